"""The English that stands around formulas: what joins them, denies them or calculates with them."""

from __future__ import annotations

import re

# The words that may touch an equation with no punctuation between.
CONNECTIVES = frozenset(
    """
    a according adjustment after again all also and apply applying are as assume assuming be because
    become becomes but by check claim clearly compute conclude consider consistency definition
    derive due equality equation equivalently expand finally find first follows for formula from
    furthermore general get gets give given gives giving has have having hence here hold holds
    identity if iff implies implying in indeed is it know lemma let likewise marginalise marginalize
    mean means meaning moreover namely need next note now obtain obtains on once or proof prove
    provided qed recall rewrite rule say says second see show shows similarly since so state states
    still such suppose than that the then therefore third this through thus to trivially under
    unless use using via want we when whence whenever where whereas whether which while why with
    write yet yield yielding yields
    """.split()  # noqa: SIM905
)
# After these, a number is a label.
NUMBERED = frozenset("eq eqn equation lemma line rule rules step theorem case part".split())  # noqa: SIM905

_SPACE = r"(?:[\s$(){}:\\[]|\\(?:q?quad|text\w*))*"
CALCULATES = re.compile(
    r"\b((?:which|this|that|it) (?:equals|becomes|(?:is equal|simplifies|reduces) to)"
    rf"|(?:divided|multiplied) by|times|plus|minus|over|log|logit|ln|exp){_SPACE}\Z",
    re.IGNORECASE,
)
SCALES = re.compile(
    rf"{_SPACE}((?:divided|multiplied) by|times|plus|minus|squared|up to)\b", re.IGNORECASE
)
# What makes the equation after it part of a reason.
GROUNDS = re.compile(
    rf"(?:\b(?:by|since|because|using|as|from|with|for|if|provided)|\brule\W*\w+\W*:|∵){_SPACE}\Z",
    re.IGNORECASE,
)
SENTENCE_END = re.compile(r"(?<!\b[a-z])[.!?][$*]*(?:\s+(?=[A-Z])|\s*\Z)|\n\s*(?=[A-Z#])")
NEW_CLAUSE = re.compile(
    r"(?s:.*)(?:;|,\s*(?:and|but|while)\b|\b(?:so|hence|thus|therefore)\b)", re.IGNORECASE
)
_NOT = r"(?:\bnot|\bcannot|n['’]t|\bnever|\bno longer)"
_ASSERTED = r"(?:say|write|conclude|claim|assume|have|get|expect|true|hold|case|follow|imply|mean)"
DENIES_NEXT = re.compile(
    rf"""(?: {_NOT}(?:\W+(?:\w+\W+){{0,2}}{_ASSERTED})?
           | \b(?:wrong|false|incorrect|mistaken?|tempting)(?:ly)?(?:\s+(?:to\s+)?{_ASSERTED})?
           | \bif\b.*\b(?:were|had)\b.*\bwould\s+\w+
         )(?:,?\s+(?:that|in\ general|here))*,?{_SPACE}\Z""",
    re.IGNORECASE | re.VERBOSE,
)
SUPPOSES = re.compile(rf"\bIf(?: we (?:assume|suppose|have)(?: that)?)?,?{_SPACE}\Z")
ENDS_SUPPOSING = re.compile(r"(?<!\b[a-z])[.!?][$*\s]|\n\s*(?:[A-Z#]|[-*] )")
DENIES_LAST = re.compile(
    rf"[\s$,({{]*(?:\\text\{{)?\s*(?:which |this )?"
    rf"(?:(?:\w{{1,5}} ?)?{_NOT} (?:\w+ )?(?:hold|true|follow|valid|correct|case)"
    r"|is (?:\w+ )?(?:false|wrong|incorrect)|fails)",
    re.IGNORECASE,
)
REFUSES_RULE = re.compile(rf"{_NOT}\W+(?:\w+\W+)?(?:appl|use|need|help)|\bfails?\b", re.IGNORECASE)
# Words that speak of another graph than the user's.
CUTS = re.compile(
    r"mutilat|manipulat|modified|remov|delet|\bcut|surg|interven|G[_'^]", re.IGNORECASE
)
_TYPESET = r"(?:[\s$&({[]|\\[a-z]++(?:\{[a-z*]*\})?|\\[([{,;])*+"
_LEADS_ON = re.compile(r"(?:[:,]|\b(?:get|gives|have|obtain|that|so|is))[\s}$]*\Z")
_LABEL = re.compile(rf"(?:[^:⊥]*:|\s*[-*•]|\W*\w{{1,3}}[.)])?{_TYPESET}")
_PRECEDES = re.compile(rf"(?:\A|[^\W\d]|[.,;:$}}⇒⟹]|=>|\n){_TYPESET}\Z")
_REMARK = r"(?:[(\[]\s*(?:[^\W\d]{2}|\\|[\d.]+[)\]])|\#|\\(?:tag|text|label|end|forall))"
_CLOSES = r"(?:[\s$&)}]|\\[)\],;]|\\(?:q?quad|right|big))*+"
_ASIDE = re.compile(rf"{_CLOSES}[.,;]?{_CLOSES}(?:{_REMARK}.*)?", re.DOTALL)
_FOLLOWS = re.compile(rf"{_CLOSES}(?:\Z|[.,;:?!⇒⟹]|=>|\\|[^\W\d]{{2}}|{_REMARK})")


def is_label(text: str) -> bool:
    """Is this no more than a bullet, a number or a title with a colon?"""
    return len(text) < 200 and bool(_LABEL.fullmatch(text))


def is_aside(text: str) -> bool:
    """Is this no more than punctuation and a remark in brackets?"""
    return bool(_ASIDE.fullmatch(text))


def may_precede(text: str) -> bool:
    """Does this end as the start of a sentence would, and not as mathematics?"""
    return is_label(text) or bool(_PRECEDES.search(text[-100:]))


def may_follow(text: str) -> bool:
    """Does this begin as the rest of a sentence would, and not as more mathematics?"""
    return bool(_FOLLOWS.match(text))


def leads_on(text: str) -> bool:
    """Does this line stop short, so that it is about what comes next?"""
    return bool(_LEADS_ON.search(text[-40:]))


def sentence_start(text: str, start: int, end: int) -> int:
    """Where the sentence begins that is still going on at `end`."""
    for match in SENTENCE_END.finditer(text, start, end):
        start = match.end()
    return start
