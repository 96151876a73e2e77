"""Ask random questions with fixed values, gaps and contexts, and test them by exact enumeration.

A batch has one graph and one model. An estimand must equal its query in the model. A "no" must
stay a "no" on fewer data, and no question may be left unknown. Some logs are saved and checked.
"""

import random
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import docalc
from docalc_search.guides import exact
from docalc_search.terms import searching
from long.batches import run
from oracles.marked import KINDS

USUAL = exact.MOST_VARIABLES, searching.FEW_TERMS
QUESTIONS = 25
POINTS = 6  # The values of its variables at which an estimand is tested.
SAMPLED = 0.05  # The share of answers that get the slower tests.


def fault_of(answer, diagram, model, draw):
    """The search's own verdict is tested: `verdict` would go on to look for two models."""
    verdict, problem = answer.solution.verdict, answer.problem
    if verdict == "unknown":
        return "it is left unknown"
    if verdict == "identifiable":
        if not model.confirms(answer, POINTS):
            return f"{answer.estimand} is false"
        if draw.random() < SAMPLED and docalc.check(answer.to_json()).verdict != "valid":
            return "its log is not valid"
    elif len(problem.data) > 1 and draw.random() < 4 * SAMPLED:
        fewer = [str(term) for term in draw.sample(problem.data, len(problem.data) - 1)]
        if docalc.derive(diagram, str(problem.query), fewer).estimand is not None:
            return f"fewer data give an answer: {fewer}"
    return None


def batch(kind, seed):
    """The count of each kind of answer, and the faults."""
    draw = random.Random(seed)
    graph, question = KINDS[kind](draw)
    diagram, model = docalc.read_graph(str(graph)), graph.model(seed)
    counts, faults = Counter(), []
    # Half the batches give the methods for large graphs these small ones.
    exact.MOST_VARIABLES, searching.FEW_TERMS = draw.choice([USUAL, (0, 3**2)])
    for _ in range(QUESTIONS):
        query, data = question()
        try:
            answer = docalc.derive(diagram, query, data)
            counts[answer.solution.verdict] += 1
            fault = fault_of(answer, diagram, model, draw)
        except Exception as error:
            fault = repr(error)
        if fault:
            faults.append(f"{query} from {data} on {graph}: {fault}")
    return counts, faults


if __name__ == "__main__":
    sys.exit(run(batch, __doc__, questions=QUESTIONS, batches=8000, kinds=KINDS))
