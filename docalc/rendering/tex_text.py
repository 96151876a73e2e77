"""Any text as TeX that pdflatex sets without a package, the way back, and how wide TeX is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi "
    "ΣSigma ΦPhi ΨPsi ΩOmega"
)
_SIGNS = (
    "→rightarrow ←leftarrow ↔leftrightarrow ⊥perp ≠neq ≤leq ≥geq ≈approx ×times ·cdot ⊕oplus ∪cup "
    "∩cap ⊂subset ⊆subseteq ∈in ∖setminus ∅emptyset ±pm"
)
_ESCAPES = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{entry[0]: rf"\ensuremath{{\{entry[1:]}}}" for entry in f"{_GREEK} {_SIGNS}".split()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\symbol{34}}",
    "[": "{[}",
    "−": r"\ensuremath{-}",
}
_MEANINGS = {escaped: character for character, escaped in _ESCAPES.items()}
# What is left out of the ranges is not in LaTeX's default font encoding.
_PLAIN = " -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-ťŨ-űŴ-ž–—‘’“”…"
_SPECIAL = re.compile(f"[{re.escape(''.join(_ESCAPES))}]|[^{_PLAIN}]")
_ESCAPED = re.compile(
    "|".join([*map(re.escape, _MEANINGS), r"\[U\+(10[0-9A-F]{4}|[0-9A-F]{4,5})\]"])
)


def escape(text: str) -> str:
    """A character that pdflatex has no glyph for is shown as its code point, [U+4E2D]."""
    return _SPECIAL.sub(lambda m: _ESCAPES.get(m[0]) or f"[U+{ord(m[0]):04X}]", text)


def unescape(tex: str) -> str:
    return _ESCAPED.sub(lambda m: chr(int(m[1], 16)) if m[1] else _MEANINGS[m[0]], tex)


_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.")
_POINTS = {
    **dict.fromkeys("ABCDEFGIJLOPQRSTUVYZ", 8.0),
    **dict.fromkeys("HKMNWXm", 9.8),
    **dict.fromkeys("fijlrt()[].:'", 4.2),
    **dict.fromkeys(["=", r"\perp", r"\times", r"\sim"], 13.4),
    **dict.fromkeys([r"\rightarrow", r"\leftarrow", r"\leftrightarrow"], 15.6),
    **dict.fromkeys([r"\mathrm", r"\mathit", r"\mathbf", r"\text", r"\ensuremath"], 0.0),
    **dict.fromkeys([r"\hat", r"\widehat", r"\overline", r"\underline", r"\not"], 0.0),
    " ": 1.7,
    ",": 2.8,
    "w": 7.5,
    r"\mid": 5.0,
}


@lru_cache(maxsize=1 << 14)
def points(tex: str) -> float:
    """About how wide our own mathematics comes out at 10 pt; never much too little."""
    return _group(iter(_TOKEN.findall(tex)))


def _group(tokens: Iterator[str]) -> float:
    total = 0.0
    for token in tokens:
        if token == "}":
            break
        total += _atom(token, tokens)
    return total


def _atom(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _group(tokens)
    if token == "_":
        return 0.82 * _atom(next(tokens), tokens)
    if token == r"\frac":
        return 2.4 + max(_atom(next(tokens), tokens), _atom(next(tokens), tokens))
    if token == r"\sum":
        return 1.7 + max(14.5, _atom(next(tokens), tokens))
    return _POINTS.get(token, 5.4 if len(token) == 1 and token.isascii() else 8.0)
