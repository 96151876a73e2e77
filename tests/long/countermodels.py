"""Set the search for two models against the solver, on random questions of every kind.

A question must never have both a proof and two models, and `check` must accept every pair.
"""

import random
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import docalc
from docalc.evidence.two_models import two_models
from long.batches import run
from oracles import marked, questions

QUESTIONS = 10
QUERIES = {
    "contrast": questions.random_contrast,
    "counterfactual": questions.random_counterfactual,
    "mean": questions.random_mean,
    "mediation": questions.random_mediation,
    "plan": questions.random_plan,
}
KINDS = [*marked.KINDS, *QUERIES]


def question(kind, draw):
    """A graph, a query and its data."""
    if kind in marked.KINDS:
        graph, ask = marked.KINDS[kind](draw)
        return str(graph), *ask()
    graph = marked.with_values(draw, draw.randint(3, 5))
    return str(graph), QUERIES[kind](draw, graph.observed), None


def batch(kind, seed):
    draw, counts, faults = random.Random(seed), Counter(), []
    for _ in range(QUESTIONS):
        asked = question(kind, draw)
        try:
            answer = docalc.derive(*asked)
        except docalc.InputError:
            counts["refused"] += 1
            continue
        if answer.verdict == "identifiable":
            counts["identifiable"] += 1
            is_sound = two_models(answer.problem, 2**19) is None
        else:
            counts["no, with two models" if answer.models else "no, without models"] += 1
            is_sound = not answer.models or docalc.check(answer.to_json()).verdict == "valid"
        if not is_sound:
            faults.append(f"{answer.verdict}: {asked}")
    return counts, faults


if __name__ == "__main__":
    sys.exit(run(batch, __doc__, questions=QUESTIONS, batches=32, kinds=KINDS))
