"""Formulas in MathML Core, which browsers set without help."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import ClassVar

from docalc.rendering.notation import NUMBER, Notation, Piece, unbroken
from docalc.rendering.sets import stem_and_number
from docalc.rendering.svg import text
from docalc_rules.expressions import Symbol, Symbols

_OPERATORS = {
    ", ": ",",
    " | ": "∣",
    " ~ ": "∼",
    "=": "=",
    " = ": "=",
    " _||_ ": "⊥",
    "sum": "∑",
    "/ ": "/",
    "-> ": "→",
    "<- ": "←",
    "<-> ": "↔",
}
_MOST_STACKED = 900  # Characters of markup on one level of a fraction: about three terms.


class MathML(Notation):
    signs: ClassVar = {
        **{plain: f"<mo>{sign}</mo>" for plain, sign in _OPERATORS.items()},
        # As text, a bracket neither stretches nor needs an attribute to say so.
        **{bracket: f"<mtext>{bracket}</mtext>" for bracket in "()[]{}"},
        **{f"big{b}": f'<mo minsize="1.7em" maxsize="1.7em">{b}</mo>' for b in "()"},
        **{digit: f"<mn>{digit}</mn>" for digit in "01"},
        " ": '<mspace width=".17em"/>',
        "P": "<mi>P</mi>",
        "do": "<mi>do</mi>",
    }

    def spell(self, symbol: Symbol, name: str, hat: bool) -> str:
        if symbol in self.sets.names:
            stem, number = stem_and_number(name)
            markup = f'<msub class="set"><mtext>{stem}</mtext><mn>{number}</mn></msub>'
        elif indexed := self.indexed(name):
            markup = f"<msub><mi>{indexed[1]}</mi><mn>{indexed[2]}</mn></msub>"
        else:
            markup = f"<mi>{text(name)}</mi>"
        if hat:
            markup = f'<mover accent="true">{markup}<mo>ˆ</mo></mover>'
        if symbol.primes:
            markup = f"<msup>{markup}<mo>{'′' * symbol.primes}</mo></msup>"
        return markup + (symbol.value and "<mtext>=</mtext>" + self.value(symbol.value))

    def value(self, value: str) -> str:
        return f"<mn>{value}</mn>" if NUMBER.fullmatch(value) else f"<mtext>{text(value)}</mtext>"

    def function(self, name: str) -> str:
        return "<msup><mi>P</mi><mo>∗</mo></msup>" if name == "P*" else super().function(name)

    def subscript(self, base: str, index: str) -> str:
        return f"<msub>{base}<mrow>{index}</mrow></msub>"

    def summation(self, bound: str) -> str:
        return f"<munder>{self.sign('sum')}<mrow>{bound}</mrow></munder>"

    def cut_graph(self, into: Symbols, out_of: Symbols) -> str:
        bars = (("over", into), ("under", out_of))
        cuts = "".join(
            f'<mrow class="{b}">{self.listed(cut, False)}</mrow>' for b, cut in bars if cut
        )
        return self.subscript("<mi>G</mi>", cuts) if cuts else "<mi>G</mi>"

    def fraction(self, above: list[Piece], below: list[Piece]) -> str | None:
        sizes = (sum(len(piece.text) for piece in level) for level in (above, below))
        if max(sizes) > _MOST_STACKED or any("<mfrac>" in piece.text for piece in above + below):
            return None
        return f"<mfrac><mrow>{self.joined(above)}</mrow><mrow>{self.joined(below)}</mrow></mfrac>"

    def joined(self, pieces: Iterable[Piece]) -> str:
        space = self.sign(" ")
        groups = ((new, space.join(p.text for p in run)) for new, run in groupby(pieces, _marked))
        return space.join(f'<mrow class="new">{run}</mrow>' if new else run for new, run in groups)

    def flowing(self, pieces: Iterable[Piece], display: bool = False) -> str:
        """Browsers break no line inside <math>, so each factor gets its own."""
        opening = '<math displaystyle="true">' if display else "<math>"
        return " ".join(f"{opening}{self.joined(run)}</math>" for run in unbroken(pieces))


def _marked(piece: Piece) -> bool:
    return piece.marked
