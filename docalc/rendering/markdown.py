"""Markdown that both GitHub and Quarto render.

GitHub undoes backslashes before punctuation even inside `$`, and MathJax reads no escapes inside
`\\text`. So a document with a name that would need one shows its formulas as code instead.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise

from docalc.rendering.blocks import (
    Block,
    Chain,
    Definitions,
    Equation,
    Heading,
    Inline,
    Line,
    Paragraph,
    Table,
)
from docalc.rendering.document import STAR, Document
from docalc.rendering.tex import TeX
from docalc.rendering.text import Text
from docalc.rendering.wording import comment

_POINTS = 380
_SAFE = re.compile(r"([^\W_]|[ .,:;()/+=?-])*")
_PUNCTUATION = re.compile(r"[\\`*_{}\[\]<>#$&|~^@]|(?<=\w):(?=\S)|(?<=www)\.")
_OPENS_BLOCK = re.compile(r"^ *([0-9]*)([-+=:.)])(?= |$|\2)")


def write(document: Document) -> str:
    writer = Markdown(document)
    return "\n\n".join(filter(None, map(writer.block, document.blocks)))


class Markdown(TeX):
    def __init__(self, document: Document) -> None:
        super().__init__(document, document.style.width or _POINTS)
        names = document.nodes | (document.policies - {f"P{STAR}"})
        spelled = [name for name in names if not self.indexed(name)]
        spelled += [symbol.value for symbol in document.symbols if symbol.is_constant]
        self._code = None
        if not all(map(_SAFE.fullmatch, spelled)):
            self._code = Text(document._replace(style=self.style._replace(width=None)))

    def words(self, text: str) -> str:
        return rf"\text{{{text}}}"

    def subscript(self, base: str, index: str) -> str:
        """After a sign, an underscore could open emphasis, unless spaces stand around it."""
        return super().subscript(base, index) if base[-1].isalnum() else f"{base} _ {{{index}}}"

    def block(self, block: Block) -> str:
        match block:
            case Heading(text):
                return f"### {_escape(text)}"
            case Paragraph(parts):
                return _OPENS_BLOCK.sub(r"\1\\\2", self._prose(parts).lstrip())
            case Table(header, rows):
                cells = [[self._cell(c) for c in row] for row in (header, *rows)]
                cells.insert(1, ["---"] * len(header))
                return "\n".join(f"| {' | '.join(row)} |" for row in cells)
            case Equation() | Chain() | Definitions() if self._code:
                text = self._code.block(block)
                fence = _ticks(text, 3)
                return f"{fence}text\n{text}\n{fence}"
            case Equation():
                return _display(self.equation(block))
            case Chain():
                return "\n\n".join(self._chain(block))
            case Definitions(sets):
                return "\n\n".join(f"Let ${self.definition(*entry)}$." for entry in sets)
        return ""

    def _prose(self, parts: Iterable[Inline]) -> str:
        # Two spans that touched would read as one longer fence.
        shown = [part for part in parts if part != ""]
        return "".join(
            ("" if isinstance(before, str) or isinstance(part, str) else " ") + self._part(part)
            for before, part in pairwise(["", *shown])
        )

    def _part(self, part: Inline) -> str:
        if isinstance(part, str):
            return _escape(part)
        if not self._code:
            return f"${self.inline(part)}$"
        text = " ".join(self._code.inline(part).splitlines())
        return f"{_ticks(text, 1)}{text}{_ticks(text, 1)}"

    def _cell(self, cell: Inline) -> str:
        return self._part(cell) if isinstance(cell, str) else self._part(cell).replace("|", r"\|")

    def _chain(self, chain: Chain) -> Iterable[str]:
        """A display, interrupted wherever something is said of a line."""
        if chain.title:
            yield f"**{_escape(chain.title)}**"
        rows = [f"&{row}" for row in self.rows(chain.left)]
        for line in chain.lines:
            rows += self.step(line.formula, line.sign)
            if reason := self._reason(line):
                rows[-1] += f" && {reason}"
            if parts := comment(line):
                yield from (_display(rows), self._prose(parts))
                rows = []
        if rows:
            yield _display(rows)

    def _reason(self, line: Line) -> str:
        words = "".join(c if _SAFE.fullmatch(c) else " " for c in line.reason)
        if not line.needs:
            return words and self.words(words)
        return (words and self.words(f"{words}: ") + " ") + self.condition(line)


def _escape(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", re.sub(r"[\n\r]", " ", text))


def _ticks(text: str, least: int) -> str:
    """A run of backticks that is longer than any in `text`."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _display(rows: Iterable[str]) -> str:
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$"
