"""What a step's reason says: the rules and criteria that it names."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from docalc.reading.derivations import prose
from docalc_rules.checker import RULES, SUBSTITUTE

_NUMBER = r"(?:[123]|iii|ii|i|one|two|three)\b"
_NUMBERED = re.compile(
    rf"(?:\b(?:rules?|r|do-?calculus)[\s~_#{{($-]*|规则\s*)"
    rf"({_NUMBER}(?:\s*(?:,|and|&|\+|/|then)\s*{_NUMBER})*)"
    r"|\b(first|second|third|1st|2nd|3rd)\s+(?:do-calculus\s+)?rule"
)
_SPELLINGS = ("1 i one first 1st", "2 ii two second 2nd", "3 iii three third 3rd")
_RULES = {word: f"rule {n}" for n, words in enumerate(_SPELLINGS, 1) for word in words.split()}
_PHRASES = {
    "rule 1": r"(?:insert|delet|ignor)\w* (?:of |an )?observation",
    "rule 2": r"action\W+observation|observation\W+action",
    "rule 3": r"(?:insert|delet|ignor)\w* (?:of |an )?(?:action|intervention)",
    "back-door": r"(?<!no )back\W?door(?!\W+paths?\b)",
    "front-door": r"front\W?door(?!\W+paths?\b)",
    SUBSTITUTE: r"substitut|\blemma\b",
    "consistency": r"consistency|\bsutva\b",
    "ignorability": r"ignorab|exchangeab|unconfounded|no unmeasured confound|randomi[sz]|\bcia\b"
    r"|selection on observables",
    "exclusion": r"\bexclusion\b",
    "iterated expectation": r"(?:iterated|total|double) expectation|\btower\b|\blie\b",
    "assumption": r"monotonicity|no defiers",
}
_PROBABILITY = re.compile(
    r"probabilit|bayes|chain|product rule|sum rule|margin|conditioning|algebra|cancel|axiom"
    r"|linearity"
)
_SEVERAL = re.compile(r"\band\b|\bthen\b|[+&]")
_ANNOUNCES = re.compile(r"\W*(?:\w+\W+){0,3}?(?:by|using|apply|applying|from|via)\b", re.IGNORECASE)
_TYPESETTING = re.compile(
    r"""\\(?:text\w*|mbox|mathrm|tag\*?|(?:short)?intertext)\s*\{?
      | \\[a-z]++\s*+\{\Z  # The font of the next formula's head.
      | \\(?:label|end|begin)\{[^{}]*\} | \\[,;:\ ()[\]] | [$&]
      | \\(?:small|q?quad|no(?:number|tag)|space|left|right|[bB]igg?[lr]?)(?![a-zA-Z])""",
    re.VERBOSE,
)
_OVER_A_SIGN = re.compile(r"\\(?:overset|stackrel|underset)\s*\{(.*)\}\s*\{?", re.DOTALL)
_ENCLOSED = re.compile(r"\[.*\]|\((?:[^()]|\([^()]*\))*\)")


class Span(NamedTuple):
    """A part of the text."""

    start: int
    end: int


def rules_in(reason: str) -> tuple[str, ...]:
    """What stands before a colon counts first, as the rest is then the rule's condition."""
    lowered = reason.lower()
    return _rules(lowered.partition(":")[0].strip()) or _rules(lowered)


@lru_cache(maxsize=256)
def _rules(text: str) -> tuple[str, ...]:
    if text in RULES:
        return (text,)
    words = re.findall(r"\w+", " ".join(map(" ".join, _NUMBERED.findall(text))))
    named = [_RULES[word] for word in words if word in _RULES]
    named = named or [rule for rule, phrase in _PHRASES.items() if re.search(phrase, text)]
    if _PROBABILITY.search(text) and (not named or _SEVERAL.search(text)):
        named.append("probability")
    return tuple(dict.fromkeys(named))


def announces(lead: str) -> bool:
    """Do these words, which lead up to one step, give its reason? As in "By rule 2, ..."."""
    rules = rules_in(lead)
    if not rules or prose.REFUSES_RULE.search(lead):
        return False
    return all(rule.startswith("rule") for rule in rules) or bool(_ANNOUNCES.match(lead))


def tidied(reason: str) -> str:
    """The reason without the brackets, signs and typesetting around it."""
    if "\\" in reason or "$" in reason or "&" in reason:
        if mark := _OVER_A_SIGN.fullmatch(reason.strip()):  # There a bare number is a rule's.
            reason = re.sub(r"^\(?([123])\)?$", r"rule \1", mark[1])
        kept, depth = [], 0
        for character in _TYPESETTING.sub(" ", reason):
            depth += (character == "{") - (character == "}")
            if depth < 0:  # It closed a command that is gone.
                depth = 0
            else:
                kept.append(character)
        reason = "".join(kept)
    text = " ".join(reason.split()).lstrip("#/%-—–←,;:.?! ").rstrip(".,;: ")
    return text[1:-1].strip() if _ENCLOSED.fullmatch(text) else text
