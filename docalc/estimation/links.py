"""Order a product of conditionals so that each is conditioned only on those before it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docalc.estimation.settings import EstimationTask, Unsuited
from docalc_rules.expressions import Indicator, Policy, Term
from docalc_rules.separation import Separation, separated
from docalc_rules.symbols import names

_MOST_TRIES = 2000


class Slot(NamedTuple):
    """A variable at the value with this code or, with no code, one that a sum runs over."""

    name: str
    code: int | None = None
    number: int = 0  # Tells apart the sums over one variable.


class Conditional(NamedTuple):
    """P(outcome | given), in the table of the data term `source`."""

    source: Term
    outcome: tuple[Slot, ...]
    given: tuple[Slot, ...]

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.outcome + self.given


class KnownFactor(NamedTuple):
    """A factor that needs no estimating. With no `rule` it is a variable's value."""

    rule: Policy | Indicator | None
    slots: tuple[Slot, ...]

    def at(self, task: EstimationTask, codes: Sequence[int]) -> float:
        if self.rule is None:
            return task.dataset.variables[self.slots[0].name].number(codes[0])
        if isinstance(self.rule, Policy):
            return float(task.policies.chance(self.rule, codes))
        return float(codes[0] == codes[1])


class Link(NamedTuple):
    """P(drawn, event | history, context), times known factors. Events and contexts are fixed."""

    source: Term
    history: tuple[str, ...]
    context: tuple[Slot, ...]
    event: tuple[Slot, ...]
    drawn: tuple[str, ...]
    known: tuple[KnownFactor, ...] = ()


class LinkChain(NamedTuple):
    """The sum, over all that the links draw, of their product."""

    links: tuple[Link, ...]


def ordered(
    task: EstimationTask, conditionals: Sequence[Conditional], known: Sequence[KnownFactor]
) -> LinkChain:
    """The product as a chain. Each summed variable must be the outcome of just one conditional."""
    links = _links(task, conditionals) or _links(task, _one_at_a_time(task, conditionals))
    if links is None:
        raise Unsuited("its terms cannot be ordered so that each is given all that come before it")
    # Each known factor goes to the first link after which its variables have values.
    waiting = sorted(
        (k._replace(slots=tuple(Slot(s.name, s.code) for s in k.slots)) for k in known), key=str
    )
    placed = []
    for link in links:
        ready = [k for k in waiting if set(_summed(k.slots)) <= {*link.history, *link.drawn}]
        waiting = [k for k in waiting if k not in ready]
        placed.append(link._replace(known=tuple(ready)))
    return LinkChain(tuple(placed))


def _links(task: EstimationTask, conditionals: Sequence[Conditional]) -> tuple[Link, ...] | None:
    """Search the orders, first those with the fewest links and the fewest fixed conditions."""
    failed: set[frozenset[int]] = set()

    def extended(links: tuple[Link, ...], left: frozenset[int]) -> tuple[Link, ...] | None:
        if not left:
            return links
        if left in failed or len(failed) > _MOST_TRIES:
            return None
        history = tuple(sorted(links[-1].history + links[-1].drawn)) if links else ()
        options = {
            i: _joined(task, links, _link(task, conditionals[i], history))
            for i in sorted(left)
            if _may_follow(task, conditionals[i], history)
        }
        for i in sorted(options, key=lambda i: (len(options[i]), len(options[i][-1].context))):
            if found := extended(options[i], left - {i}):
                return found
        failed.add(left)
        return None

    return extended((), frozenset(range(len(conditionals))))


def _one_at_a_time(task: EstimationTask, conditionals: Iterable[Conditional]) -> list[Conditional]:
    """The chain rule, so that another term can come between two outcomes of a joint one."""
    found = []
    for conditional in conditionals:
        outcomes = _in_causal_order(task, conditional.outcome)
        for i, slot in enumerate(outcomes):
            found.append(Conditional(conditional.source, (slot,), conditional.given + outcomes[:i]))
    return found


def _summed(slots: Iterable[Slot]) -> tuple[str, ...]:
    return tuple(slot.name for slot in slots if slot.code is None)


def _may_follow(task: EstimationTask, conditional: Conditional, history: Sequence[str]) -> bool:
    """Does the graph say that the rest of the history makes no difference to the conditional?"""
    if not set(_summed(conditional.given)) <= set(history):
        return False
    given = frozenset(slot.name for slot in conditional.given)
    if not (rest := frozenset(history) - given):
        return True
    source = conditional.source
    known = names(symbol for symbol in source.outcome if not symbol.value)
    if not rest <= known.intersection(task.dataset.source(source).sample.codes):
        return False
    outcome = frozenset(slot.name for slot in conditional.outcome)
    return separated(task.graph, Separation(outcome, rest, given, names(source.do)))


def _link(task: EstimationTask, conditional: Conditional, history: tuple[str, ...]) -> Link:
    context, event = (
        _in_causal_order(task, (slot for slot in slots if slot.code is not None))
        for slots in (conditional.given, conditional.outcome)
    )
    return Link(conditional.source, history, context, event, _summed(conditional.outcome))


def _joined(task: EstimationTask, links: tuple[Link, ...], link: Link) -> tuple[Link, ...]:
    """By the chain rule, a link on the rows that the last one ends with is part of that one."""
    last = links[-1] if links else None
    if not last or last.source != link.source or {*link.context} != {*last.context, *last.event}:
        return (*links, link)
    event = _in_causal_order(task, last.event + link.event)
    return (*links[:-1], last._replace(event=event, drawn=tuple(sorted(last.drawn + link.drawn))))


def _in_causal_order(task: EstimationTask, slots: Iterable[Slot]) -> tuple[Slot, ...]:
    return tuple(sorted(slots, key=lambda slot: task.graph.index[slot.name]))
