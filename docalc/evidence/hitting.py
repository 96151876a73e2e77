"""The cheapest set that meets every obstacle, when obstacles can only be found one at a time.

Implicit hitting sets (Moreno-Centeno and Karp 2013): z3 meets the obstacles known so far, and
its optimum is either a solution, and so the best, or reveals further obstacles.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

Items = frozenset[int]
# Some items, none of them chosen, of which any solution holds one; None if the chosen suffice.
Obstacle = Callable[[Items], Items | None]

_EFFORT = 20_000  # z3's resource units for each obstacle of the budget. They do not count time.


class OutOfBudget(Exception):
    """The optimum is not known."""


def cheapest_hitting_set(costs: Sequence[int], obstacle: Obstacle, budget: int) -> Items | None:
    """The best of the solutions: by cost, then size, then the earliest last item, and so on.

    No two sets tie, so the answer does not depend on z3's version. None if there is no solution.
    """
    everything = frozenset(range(len(costs)))
    if obstacle(everything) is not None:
        return None
    known: list[Items] = []
    counts: Counter[int] = Counter()
    best: Items = frozenset()
    while (found := obstacle(best)) is not None:
        # Completing the choice greedily finds many obstacles for the price of one optimum.
        while found is not None:
            if len(known) >= budget:
                raise OutOfBudget
            known.append(found := _minimal(found, everything, obstacle))
            counts.update(found)
            best |= {min(found, key=lambda item: (costs[item] / counts[item], item))}
            found = obstacle(best)
        best = _optimum(costs, known, _EFFORT * budget)
    return best


def _minimal(found: Items, everything: Items, obstacle: Obstacle) -> Items:
    for item in sorted(found):
        if item in found and len(found) > 1:
            found = obstacle(everything - found | {item}) or found
    return found


def _optimum(costs: Sequence[int], known: Sequence[Items], effort: int) -> Items:
    import z3

    items = sorted(set().union(*known), reverse=True)
    lines = [f"(declare-const i{item} Bool)" for item in items]
    lines += (f"(assert (or {' '.join(f'i{item}' for item in sorted(k))}))" for k in known)
    scale = len(items) + 1
    lines += (f"(assert-soft (not i{i}) :weight {costs[i] * scale + 1} :id cost)" for i in items)
    lines += (f"(assert-soft (not i{item}) :id tie{item})" for item in items)
    context = z3.Context()  # The shared one is not safe between threads.
    optimiser = z3.Optimize(ctx=context)
    optimiser.set(rlimit=min(effort, 2**32 - 1), ctrl_c=False)
    optimiser.from_string("\n".join(lines))
    if optimiser.check() != z3.sat:
        raise OutOfBudget
    model = optimiser.model()
    return frozenset(item for item in items if z3.is_true(model.eval(z3.Bool(f"i{item}", context))))
