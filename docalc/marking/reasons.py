"""Is the reason for a true line right: the rules that it names, and the condition that it gives?"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from docalc.language.work import WorkedChain
from docalc.marking.conditions import condition_flaw
from docalc.marking.criteria import CRITERIA, is_met
from docalc.marking.findings import Flaw, Mark, MarkedLine
from docalc_rules import docalculus, policies, probability, values
from docalc_rules.checker import RULES, SUBSTITUTE
from docalc_rules.expressions import Expression, Term
from docalc_rules.rewriting import rewrites, same
from docalc_search.equations.proving import Found, Prover
from docalc_search.equations.steps import rule_of
from docalc_search.equations.trails import Hop, Trail, differences

# People name the laws that need no graph loosely, so any one of them may stand for another.
_LAWS = frozenset([*probability.LAWS, *values.RULES, *policies.RULES])
_DO_RULES = frozenset(docalculus.RULES)
_MEANINGS: dict[str, Collection[str]] = {
    **dict.fromkeys([*_LAWS, "probability", "iterated expectation", "definition"], _LAWS),
    "ignorability": ("independence", "rule 1", "rule 2"),
    "independence": ("independence", "rule 1", "rule 2"),
    "consistency": ("consistency", "exclusion"),
    "exclusion": ("exclusion", "rule 3"),
    "rule 1": ("rule 1", "independence"),
    "rule 3": ("rule 3", "exclusion"),
}


class Judged(NamedTuple):
    found: Found
    mark: Mark
    flaw: Flaw | None


def judged(prover: Prover, chain: WorkedChain, line: MarkedLine) -> Judged:
    """The line's mark and any flaw in its reason, with the steps that fit that reason best."""
    assert line.found
    reason = line.written.reason
    allowed = {"subscripts"}.union(*(_MEANINGS.get(name, [name]) for name in reason.rules))
    found = _by_rules(prover, line, allowed) if reason.rules else line.found
    several, by_the_named = found.trail.length > 1, _is_within(found, allowed)
    flaw = None
    if criteria := [name for name in reason.rules if name in CRITERIA]:
        if not all(is_met(prover.premises.graph, name, chain, line) for name in criteria):
            flaw = Flaw("criterion")
        elif not by_the_named and _LAWS.issuperset(found.rules()):
            flaw = Flaw("rule")
    elif reason.rules and not (
        by_the_named or _may_go_another_way(prover, found, reason.rules, allowed)
    ):
        flaw = Flaw("rule")
    mark: Mark = "other rule" if flaw else "follows"
    if several and not by_the_named:
        mark = "several steps"
    return Judged(found, mark, flaw or condition_flaw(prover.premises, reason, found))


def _by_rules(prover: Prover, line: MarkedLine, allowed: set[str]) -> Found:
    """Steps by the allowed rules, if there are such. One step may follow by several rules."""
    assert line.found
    if allowed.issuperset(line.found.rules()):
        return line.found
    trail = Trail(line.before)
    for hop in line.found.trail.hops:
        others = [] if hop.rule in allowed else sorted(allowed.intersection(RULES))
        rule = rule_of(prover.premises, hop.before, hop.after, others)
        trail.add(hop._replace(rule=rule or hop.rule))
    found = line.found._replace(trail=trail)
    if not (allowed.issuperset(found.rules()) or allowed.isdisjoint(_DO_RULES)):
        in_effects = _in_effects(prover, line.before, line.written.formula)
        if in_effects and _is_within(in_effects, allowed):
            return in_effects
    return found


def _in_effects(prover: Prover, before: Expression, after: Expression) -> Found | None:
    """The three rules, on a term that is written in potential outcomes."""
    from docalc_search.worlds.graphs import as_effect
    from docalc_search.worlds.steps import equate

    *_, (old, new) = differences(before, after)
    if not (isinstance(old, Term) and isinstance(new, Term)):
        return None
    premises, known = prover.products.premises, prover.products
    one, other = as_effect(premises.graph, old), as_effect(premises.graph, new)
    if not (one and other and known.equal(one, other)):
        return None
    part = equate(premises, old, one).follow(known.link(one, other))
    part.follow(equate(premises, other, new))
    places = (at for at, line in enumerate(rewrites(before, old, new)) if same(line, after))
    found = Found([], Trail(before).inside(part, next(places)))
    return found if prover.accepts(found) else None


def _is_within(found: Found, allowed: set[str]) -> bool:
    """On the way to one of the three rules, `exclusion` only brings events into one world."""
    used = set(found.rules())
    return allowed.issuperset(used - {"exclusion"} if used & _DO_RULES else used)


def _may_go_another_way(
    prover: Prover, found: Found, named: Collection[str], allowed: set[str]
) -> bool:
    """Where several rules are named, the writer's steps need not be those that were found."""
    if len(named) < 2:
        return False
    if SUBSTITUTE in named:
        return True
    return all(
        hop.rule in allowed or (hop.rule in _DO_RULES and _by_the_others(prover, hop, named))
        for hop in found.trail.hops
    )


def _by_the_others(prover: Prover, hop: Hop, named: Collection[str]) -> bool:
    """Can a step by one of the three rules be made by the other two, through the third role?"""
    before, after = hop.before, hop.after
    assert isinstance(before, Term) and isinstance(after, Term)
    moved = (before.do ^ after.do) | (before.given ^ after.given)
    do, given = before.do - moved, before.given - moved
    stops = {
        "rule 1": before._replace(do=do | moved, given=given),
        "rule 2": before._replace(do=do, given=given),
        "rule 3": before._replace(do=do, given=given | moved),
    }
    others = _DO_RULES - {hop.rule}
    return others.issubset(named) and prover.products.equal(before, stops[hop.rule])
