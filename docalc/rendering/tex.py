"""Formulas in TeX, for LaTeX and for Markdown."""

from __future__ import annotations

import re
from typing import ClassVar

from docalc.language.tex_escapes import escape
from docalc.rendering.blocks import Equation, Shown
from docalc.rendering.document import Document
from docalc.rendering.notation import BELOW, TIMES, Notation, Piece, is_list, unbroken
from docalc.rendering.sets import stem_and_number
from docalc.rendering.spelling import NUMBER
from docalc.rendering.tex_widths import points
from docalc_rules.symbols import Symbol, Symbols

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_BREAK = re.compile(
    r"\\.|[{}]|, |= (?!\\lbrace)"
    r"| (?=[PE][(_^\[]|[-+] |\["
    r"|\\(?:sum|frac|mid|sim|perp|Big|[a-z]+arrow|text\{ (?:in|without) \}))"
)
_SIGN_ALONE = re.compile(r"[-+]|(?:[-+] |\\Bigl\()*\\sum_[^()\[]*")  # These must not end a row.
_QQUAD = 20  # Points.
_LEAD = 36  # Points that come before a formula's own: "= ", or an indent and a "×".


class TeX(Notation):
    """Lines are broken to `width` points."""

    signs: ClassVar = {
        "do": r"\mathrm{do}",
        "sum": r"\sum",
        " | ": r" \mid ",
        " in ": r" \text{ in } ",
        " without ": r" \text{ without } ",
        "=": " = ",
        " <= ": r" \leq ",
        " >= ": r" \geq ",
        " != ": r" \neq ",
        "*": r"\ast",
        "* ": r"\cdot ",
        "max": r"\max",
        "min": r"\min",
        "big{": r"\Bigl\lbrace ",
        "big}": r" \Bigr\rbrace",
        "claim(": "(",
        "claim)": ")",
        "value=": "{=}",
        " ~ ": r" \sim ",
        " _||_ ": r" \perp ",
        "{": r"\lbrace ",
        "}": r" \rbrace",
        "big(": r"\Bigl(",
        "big)": r"\Bigr)",
        "/ ": r"\Big/ ",
        "-> ": r"\rightarrow ",
        "<- ": r"\leftarrow ",
        "<-> ": r"\leftrightarrow ",
    }

    def __init__(self, document: Document, width: int) -> None:
        super().__init__(document)
        self.width = width

    def spell(self, name: str, primes: int = 0, hat: bool = False) -> str:
        if indexed := self.indexed(name):
            tex = self.subscript(indexed[1], self._word(indexed[2]))
        else:
            tex = self._word(name) if _WORD.fullmatch(name) else self.words(name)
        return (_hatted(tex) if hat else tex) + "'" * primes

    def _word(self, word: str) -> str:
        return word if len(word) == 1 or word.isdecimal() else rf"\mathit{{{escape(word)}}}"

    def set_name(self, name: str, hat: bool) -> str:
        tex = rf"\mathbf{{{self.subscript(*stem_and_number(name))}}}"
        return _hatted(tex) if hat else tex

    def label(self, constant: Symbol) -> str:
        return constant.value if NUMBER.fullmatch(constant.value) else self.words(constant.value)

    def words(self, text: str) -> str:
        return rf"\text{{{escape(text)}}}"

    def superscript(self, base: str, index: str) -> str:
        return f"{base}^{{{index}}}"

    def subscript(self, base: str, index: str) -> str:
        return f"{base}_{{{index}}}"

    def in_world(self, event: Symbol, spelled: str, settings: str) -> str:
        """No line can break inside a subscript, so a very long one is written Y(x)."""
        if points(settings) > self.width / 2:
            return f"{spelled}({settings})"
        return super().in_world(event, spelled, settings)

    def cut_graph(self, into: Symbols, out_of: Symbols) -> str:
        bars = (("overline", into), ("underline", out_of))
        cuts = "".join(rf"\{bar}{{{self.listed(cut, False)}}}" for bar, cut in bars if cut)
        return self.subscript("G", cuts) if cuts else "G"

    def fraction(self, above: list[Piece], below: list[Piece]) -> str | None:
        tex = rf"\frac{{{self.joined(above)}}}{{{self.joined(below)}}}"
        # A fraction cannot be broken, and one inside another is too small to read.
        return tex if points(tex) < 0.7 * self.width and tex.count(r"\frac") == 1 else None

    def rows(self, formula: Shown, taken: float = 0) -> list[str]:
        """`formula`, broken between factors or, where one alone is too wide, after commas."""
        room, used = self.width - _LEAD - taken, 0.0
        rows, going_on = [""], r"\qquad"
        if is_list(formula):
            room, going_on = room - _QQUAD, r"\qquad\qquad"
        for run in unbroken(self.pieces(formula)):
            tex = self.joined(run)
            if run[0].joins == BELOW:
                rows.append(r"\qquad")
                used = 0
            elif rows[-1] and used + points(tex) > room:
                rows.append(rf"{going_on} \times" if run[0].joins == TIMES else going_on)
                used = 0
            for part in [tex] if points(tex) <= room else self.cut(tex):
                if used and used + points(part) > room:
                    rows.append(going_on)
                    used = 0
                rows[-1] += " " + part
                used += points(part) + 1.7
        return [row.lstrip() for row in rows]

    def equation(self, equation: Equation) -> list[str]:
        """The rows of an alignment."""
        lefts = self.rows(equation.left)
        rights = self.rows(equation.right, points(lefts[0]))
        if len(lefts) == len(rights) == 1 and points(lefts[0] + rights[0]) < self.width - _LEAD:
            return [f"{lefts[0]} {self.step(equation.right, equation.sign)[0]}"]
        return [f"&{row}" for row in lefts] + self.step(equation.right, equation.sign)

    def step(self, formula: Shown, sign: str) -> list[str]:
        first, *rest = self.rows(formula)
        return [f"&{self.sign(f' {sign} ').lstrip()}{first}", *(f"&{row}" for row in rest)]

    @staticmethod
    def cut(tex: str) -> list[str]:
        """Cut at the commas, the bars and the factors that no braces enclose."""
        parts, start, depth = [], 0, 0
        for found in _BREAK.finditer(tex):
            depth += (found[0] == "{") - (found[0] == "}")
            if (
                not depth
                and found[0].endswith(" ")
                and not _SIGN_ALONE.fullmatch(tex, start, found.start())
            ):
                parts.append(tex[start : found.end() - 1])
                start = found.end()
        return [*parts, tex[start:]]


def _hatted(tex: str) -> str:
    return rf"\hat{{{tex}}}" if len(tex) == 1 else rf"\widehat{{{tex}}}"
