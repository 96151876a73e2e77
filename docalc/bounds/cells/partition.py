"""Sort the units into cells by a few counterfactuals, and write terms as sums over the cells."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from docalc.proof_log.bounds.obstacles import PastLimit
from docalc.proof_log.bounds.tables import at_values, constants, points
from docalc_rules.assumptions import assumption
from docalc_rules.copies import Copies, Fact
from docalc_rules.expressions import ONE, ZERO, Expression, Sum, Term, addition
from docalc_rules.premises import Premises
from docalc_rules.rewriting import free
from docalc_rules.symbols import NONE, Symbol, Symbols, fresh, names, values_in, world_of
from docalc_rules.worlds import clashes
from docalc_search.equations.trails import Trail
from docalc_search.worlds.steps import equate

MOST_CELLS = 64


class Partition:
    """The `cells` that the assumptions allow, by the values of the variables in `splits`.

    A piece is a term about one cell. Pieces that say the same, by consistency, are spelled alike.
    """

    def __init__(
        self, premises: Premises, needed: Iterable[Symbol], wanted: Iterable[Symbol]
    ) -> None:
        """Split by each variable `needed`, and by each `wanted` that those before leave open."""
        self.premises, self._copies = premises, Copies(premises.graph)
        self.splits: list[Symbol] = []
        self.cells: list[Symbols] = [NONE]
        self._spelling: dict[Hashable, Term] = {}
        self._pieces: dict[Term, list[Term]] = {}
        for variable in dict.fromkeys(needed):
            self._split(variable)
        for variable in wanted:
            if not all(self._settles(cell, variable) for cell in self.cells):
                self._split(variable)

    def pieces(self, term: Term) -> list[Term]:
        """The pieces that add up to a term. A term with no outcome stands for 1."""
        if term not in self._pieces:
            found = (self._piece(term, cell) for cell in self.cells)
            self._pieces[term] = [piece for piece in found if piece]
        return self._pieces[term]

    def trail(self, term: Term) -> Trail:
        """The steps from a term to the sum of its pieces."""
        stated = {Symbol(e.name, world=e.world) for e in term.outcome if e.is_constant}
        trail = by_cases(self.premises, term, [v for v in self.splits if v not in stated])
        trail.in_atoms(lambda case: self._settled(case) if isinstance(case, Term) else None)
        return trail.regroup(addition((1, piece) for piece in self.pieces(term)))

    def _split(self, variable: Symbol) -> None:
        events = [c.within(variable.world) for c in constants(variable.name, self.premises.values)]
        finer = (cell | {event} for cell in self.cells for event in events)
        self.cells = [cell for cell in finer if not self._impossible(Term(cell))]
        self.splits.append(variable)
        if len(self.cells) > MOST_CELLS:
            raise PastLimit("MOST_CELLS")

    def _settles(self, cell: Symbols, variable: Symbol) -> bool:
        facts = self._copies.facts([*cell, variable], merge=True)
        copy = facts[variable][0]
        return isinstance(copy, Symbol) or any(facts[event][0] == copy for event in cell)

    def _impossible(self, term: Term) -> str | None:
        """The rule by which a term is 0, if there is one."""
        if self._facts(term) is None:
            return "consistency"
        return "assumption" if assumption(term, ZERO, self.premises) else None

    def _facts(self, term: Term) -> dict[Symbol, Fact] | None:
        facts = self._copies.facts(term.outcome | term.given, merge=True)
        return None if any(a.value and b.value for a, b in clashes(facts.values())) else facts

    def _piece(self, term: Term, cell: Symbols) -> Term | None:
        if (facts := self._facts(term._replace(outcome=term.outcome | cell))) is None:
            return None
        said = {facts[event] for event in cell}
        more = [e for e in term.outcome if facts[e] not in said and facts[e][0] != facts[e][1]]
        key = (cell, term.given, frozenset([facts[event] for event in more]))
        if key not in self._spelling:
            plain = (self._explicit(event, facts) for event in more)
            self._spelling[key] = term._replace(outcome=cell.union(plain))
        return self._spelling[key]

    def _explicit(self, event: Symbol, facts: dict[Symbol, Fact]) -> Symbol:
        """The event with its parents' values in the cell: Y[X=1] for an always-taker."""
        copy = facts[event][0]
        inputs = list(self._copies.numbers)[copy].inputs if isinstance(copy, int) else ()
        fixed = [i for i in inputs if isinstance(i, Symbol) and i.name in names(self.splits)]
        plain = event.within(world_of(fixed))
        same = fixed and self._copies.facts([*facts, plain], merge=True)[plain] == facts[event]
        return plain if same else event

    def _settled(self, case: Term) -> Trail:
        """From a term that fixes every split to 0, or to its piece."""
        if rule := self._impossible(case):
            return Trail(case).rewrite(rule, ZERO)
        piece = self._piece(case, next(cell for cell in self.cells if cell <= case.outcome))
        assert piece is not None
        return equate(self.premises, case, piece)


def by_cases(premises: Premises, term: Term, variables: Sequence[Symbol]) -> Trail:
    """From a term to a sum with one summand for each value of the variables."""
    trail = Trail(written(term))
    if not variables:
        return trail
    imposed = frozenset([setting for variable in variables for setting in variable.world])
    taken, added = set(free(term) | values_in(imposed)), set()
    for variable in variables:
        taken.add(symbol := fresh(variable.name, taken))
        added.add(symbol.within(variable.world))
    bound, joint = frozenset([e.stated for e in added]), term._replace(outcome=term.outcome | added)
    cases = addition((1, at_values(joint, at)) for at in points(bound, premises.values))
    return trail.rewrite("marginalisation", Sum(bound, joint)).rewrite("cases", cases)


def written(term: Term) -> Expression:
    return term if term.outcome else ONE
