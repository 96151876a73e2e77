"""The way on from a line of a derivation: how far it is, a hint, and the rest of the proof."""

from __future__ import annotations

from collections.abc import Sequence

from docalc.identification.solution import Solution, Solver, length
from docalc.language.problem import Problem
from docalc.language.verdicts import IDENTIFIABLE
from docalc.teaching.candidates import Candidate, Occurrence, candidates, judge, places
from docalc_rules.checker import SUBSTITUTE, Proof, Step, unavailable
from docalc_rules.expressions import Expression
from docalc_rules.rewriting import mentioned, same
from docalc_rules.surgery import project
from docalc_search.algebra import renamed
from docalc_search.equations.trails import Trail, trail_of


class Tutor:
    """Leads from any line to the data of `problem`, by asking `solve` about each of its terms.

    A line is as far from the data as its terms are together. That is the least number of steps
    wherever the solver knows its proofs to be the shortest, which `is_exact` tells.
    """

    def __init__(self, problem: Problem, solve: Solver) -> None:
        self.problem, self._solve = problem, solve
        self._solutions: dict[Expression, Solution] = {}

    def is_finished(self, line: Expression) -> bool:
        return not unavailable(line, self.problem.data)

    def finish(self, line: Expression) -> Solution:
        """The solution of the problem that has `line` for its query."""
        if line not in self._solutions:
            self._solutions[line] = self._solve(self._from(line))
        return self._solutions[line]

    def distance(self, line: Expression) -> int | None:
        """The steps that are left. None if some term of the line cannot be brought to the data."""
        proofs = [self.finish(place.term).proof for place in self._open(line)]
        return sum(map(length, filter(None, proofs))) if all(proofs) else None

    def is_exact(self, line: Expression) -> bool:
        return all(self.finish(place.term).shortest for place in self._open(line))

    def is_on_shortest_way(self, line: Expression, candidate: Candidate) -> bool:
        if not candidate.legal or (left := self.distance(candidate.line)) is None:
            return False
        now = self.distance(line)
        return now is None or left < now

    def hint(self, line: Expression) -> Candidate | None:
        """One step on a shortest way on, or else the best there is. None if no step leads on."""
        if self.is_finished(line):
            return None
        for candidate in self.first_steps(line):
            if self.is_on_shortest_way(line, candidate):
                return candidate
        legal = [c for c in candidates(self._from(line), line) if c.legal]
        ranked = [(left, c) for c in legal if (left := self.distance(c.line)) is not None]
        return min(ranked, key=lambda entry: entry[0])[1] if ranked else None

    def options(self, line: Expression) -> list[Candidate]:
        """The steps that a person might try, and any others with which the solver would begin."""
        found = candidates(self._from(line), line)
        extra = [c for c in self.first_steps(line) if not any(same(c.line, o.line) for o in found)]
        return found + extra

    def first_steps(self, line: Expression) -> list[Candidate]:
        """How the solver's proof of each open term begins, the nearest to the data first."""
        found = []
        for place in self._open(line):
            proof = self.finish(place.term).proof
            if proof and proof[-1].steps and proof[-1].steps[0].rule != SUBSTITUTE:
                after = renamed(next(proof[-1].lines()), {}, place.visible)
                step = Step(proof[-1].steps[0].rule, place.term, after, place.at)
                if candidate := judge(self.problem.premises, step, line):
                    found.append((length(proof), candidate))
        return [candidate for _, candidate in sorted(found, key=lambda entry: entry[0])]

    def continued(self, begun: Proof, lines: Sequence[Expression]) -> tuple[Solution, int]:
        """Finish the theorem of `begun` from the last of its `lines` that leads to the data.

        Also returns how many of the lines are kept. With none, the proof is the solver's own.
        """
        *lemmas, theorem = begun
        hops = trail_of(theorem).hops
        for kept in range(len(lines), 0, -1):
            ends = [k for k, hop in enumerate(hops, 1) if same(hop.line, lines[kept - 1])]
            rest = self.finish(lines[kept - 1]) if ends else None
            if rest and rest.verdict == IDENTIFIABLE and rest.proof:
                trail = Trail(theorem.left)
                for hop in (*hops[: ends[-1]], *trail_of(rest.proof[-1]).hops):
                    trail.add(hop)
                proof = (*lemmas, *rest.proof[:-1], trail.lemma(rest.estimand))
                return Solution.proved(proof), kept
        return self.finish(theorem.left), 0

    def _open(self, line: Expression) -> list[Occurrence]:
        return [place for place in places(line) if unavailable(place.term, self.problem.data)]

    def _from(self, line: Expression) -> Problem:
        """A line may name latent nodes that the query does not."""
        problem, whole = self.problem, self.problem.diagram.graph
        if named := whole.mask(mentioned(line)) & ~problem.graph.nodes:
            problem = problem._replace(graph=project(whole, problem.graph.nodes | named))
        return problem._replace(query=line)
