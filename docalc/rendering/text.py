"""Plain text: prose at the margin, mathematics indented. Only users' names go beyond ASCII."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import ClassVar

from docalc.rendering.blocks import (
    Block,
    Chain,
    Definitions,
    Equation,
    Heading,
    Inline,
    Line,
    NodeSet,
    Paragraph,
    Shown,
    Table,
)
from docalc.rendering.document import Document
from docalc.rendering.notation import BELOW, TIMES, Notation, Piece, is_list, unbroken
from docalc.rendering.wording import comment
from docalc_rules.expressions import Term
from docalc_rules.separation import Path, Separation
from docalc_rules.symbols import Symbol, Symbols

_COLUMNS = 100
_SLACK = 10  # A reason may run this far past the width rather than take a line of its own.
_INDENT = " " * 6
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def write(document: Document) -> str:
    writer = Text(document)
    return "\n\n".join(filter(None, map(writer.block, document.blocks)))


def _printable(cell: str) -> str:
    """A line break or an escape code in a label must not reshape the table."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], cell)


class Text(Notation):
    signs: ClassVar = {
        "big(": "(",
        "big)": ")",
        "value=": "=",
        "claim(": "",
        "claim)": "",
        "big{": "{",
        "big}": "}",
    }

    @property
    def width(self) -> int:
        return self.style.width or _COLUMNS

    def spell(self, name: str, primes: int = 0, hat: bool = False) -> str:
        spelled = str(Symbol(name, primes))
        return f"hat({spelled})" if hat else spelled

    def set_name(self, name: str, hat: bool) -> str:
        return self.spell(name, 0, hat)

    def label(self, constant: Symbol) -> str:
        return constant.label

    def in_world(self, event: Symbol, spelled: str, settings: str) -> str:
        return f"{spelled}[{settings}]"

    def superscript(self, base: str, index: str) -> str:
        return f"{base}^{{{index}}}"

    def function(self, name: str) -> str:
        return name

    def subscript(self, base: str, index: str) -> str:
        return f"{base}_{{{index}}}"

    def cut_graph(self, into: Symbols, out_of: Symbols) -> str:
        cuts = [
            f"{how} {self.nodes(cut)}" for how, cut in (("into", into), ("out of", out_of)) if cut
        ]
        return f"G cut {', '.join(cuts)}" if cuts else "G"

    def fraction(self, above: list[Piece], below: list[Piece]) -> None:
        return None

    def block(self, block: Block) -> str:
        match block:
            case Heading(text):
                return text
            case Paragraph(parts):
                return self._prose(parts)
            case Equation(left, right, sign):
                line = f"  {self.inline(left)} {sign} {self.inline(right)}"
                if len(line) <= self.width and not is_list(right):
                    return line
                return "\n".join(self._rows("", left) + self._rows(f"{sign} ", right))
            case Chain():
                return self._chain(block)
            case Table():
                return self._table(block)
            case Definitions(sets):
                return "\n".join(self._definition(*entry) for entry in sets)
        return ""

    def _prose(self, parts: Iterable[Inline], indent: str = "") -> str:
        """Lines break before a word or within a list, so that none can be taken for a claim."""
        words = [""]
        for part in parts:
            if isinstance(part, Term | NodeSet | Path) and words[-1].endswith((", ", "; ")):
                words[-1:] = [words[-1].rstrip(), ""]
            first, *rest = part.split(" ") if isinstance(part, str) else [self.inline(part)]
            words[-1] += first
            for word in rest:
                if word[:2].isalpha():
                    words.append(word)
                else:
                    words[-1] += " " + word
        return self._filled(indent + words[0], words[1:], indent)

    def _definition(self, name: Symbol, members: Sequence[Symbol]) -> str:
        *entries, last = (self.symbol(member, False) for member in members)
        first, *rest = [*(f"{entry}," for entry in entries), f"{last}}}."]
        return self._filled(f"Let {name} = {{{first}", rest, "  ")

    def _rows(self, start: str, formula: Shown) -> list[str]:
        first, *runs = unbroken(self.pieces(formula))
        rows = [f"  {start}{self.joined(first)}"]
        going_on = _INDENT + "    " if is_list(formula) else _INDENT
        for run in runs:
            text = self.joined(run)
            if run[0].joins == BELOW:
                rows.append(_INDENT + text)
            elif len(rows[-1]) + len(text) < self.width:
                rows[-1] += " " + text
            else:
                rows.append(going_on + ("* " if run[0].joins == TIMES else "") + text)
        return rows

    def _chain(self, chain: Chain) -> str:
        formulas = [self._rows(f"{line.sign} ", line.formula) for line in chain.lines]
        reasons = [
            ": ".join(filter(None, [line.reason, self.condition(line)])) for line in chain.lines
        ]
        edge = self.width + _SLACK
        widest = max((len(rows[-1]) for rows in formulas), default=0) + 2
        column = min(widest, max(edge - max(map(len, reasons), default=0) - 2, self.width * 3 // 5))
        shown = ([chain.title] if chain.title else []) + self._rows("", chain.left)
        for line, rows, reason in zip(chain.lines, formulas, reasons, strict=True):
            for part in self._split(line, reason):
                start = max(min(column, edge - len(part) - 2), len(_INDENT))
                if len(rows[-1]) + 2 > start:
                    rows.append("")
                rows[-1] = f"{rows[-1]:{start}}[{part}]"
            shown += rows
            if parts := comment(line):
                shown.append(self._prose(parts, _INDENT))
        return "\n".join(shown)

    def _split(self, line: Line, reason: str) -> list[str]:
        """The cut graph of a long condition gets a line of its own."""
        needs = line.needs
        is_long = len(reason) > self.width
        if is_long and isinstance(needs, Separation) and (needs.cut_into or needs.cut_out_of):
            first = ": ".join(filter(None, [line.reason, self.independence(needs)]))
            return [first, f"in {self.graph_of(needs)}{self.without(line)}"]
        return [reason] if reason else []

    def _table(self, table: Table) -> str:
        cells = ([c if isinstance(c, str) else self.inline(c) for c in row] for row in table.rows)
        rows = [list(map(_printable, row)) for row in (table.header, *cells)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)

    def _filled(self, first: str, words: Iterable[str], indent: str) -> str:
        rows = [first]
        for word in words:
            if len(rows[-1]) + len(word) < self.width:
                rows[-1] += " " + word
            else:
                rows.append(indent + word)
        return "\n".join(rows)
