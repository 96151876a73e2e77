"""Ask random questions, and test each answer against exact enumeration in a random model.

A batch has one graph and one model.
"""

import random
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import docalc
from docalc.counterfactuals.obstructions import find_obstruction
from docalc.identification import strategy
from docalc.proof_log.factors import theorem_applies
from docalc_search.guides import exact
from long.batches import run
from oracles import questions
from oracles.discrete import Enumeration, random_admg, random_roles, spell
from oracles.mutation import mutated, still_true
from oracles.units import Units

QUESTIONS = 50
REPLAYED = 0.05  # The share of answers that are also saved and checked.


def valued(draw, roles, chance):
    fixed = {v: f"{v}={draw.randrange(2)}" for p in roles for v in p if draw.random() < chance}
    return spell(*([fixed.get(v, v) for v in part] for part in roles))


def effect(draw, names):
    return valued(draw, random_roles(draw, names), draw.choice([0, 0.4]))


def experiments(draw, names):
    acted = (draw.sample(names, draw.randrange(min(3, len(names)))) for _ in range(3))
    return [spell([v for v in names if v not in x], x) for x in acted]


def partial_data(draw, names, chance=0):
    return [valued(draw, random_roles(draw, names, (5, 1, 1, 1)), chance) for _ in range(4)]


def any_joints(draw, names):
    return draw.choice([None, experiments(draw, names)])


def any_data(draw, names):
    return draw.choice([None, None, experiments(draw, names), partial_data(draw, names)])


# Each kind of question: how to draw the query, and how to draw the data.
KINDS = {
    "observed": (effect, lambda draw, names: None),
    "experiments": (effect, experiments),
    "partial": (effect, partial_data),
    "pinned": (effect, partial(partial_data, chance=0.15)),
    "logs": (effect, any_joints),
}
WIDER = {
    "policies": (questions.random_plan, any_data),
    "counterfactuals": (questions.random_counterfactual, any_data),
    "means": (questions.random_mean, any_data),
    "mediation": (questions.random_mediation, any_data),
    "contrasts": (questions.random_contrast, any_data),
}
KINDS |= WIDER


def fault_of(answer, model, draw):
    if answer.id_agrees is False:
        return "the search and ID disagree"
    if answer.estimand is not None:
        problem = answer.problem
        if theorem_applies(problem.premises, problem.query) and find_obstruction(problem):
            return "a theorem rules out the estimand"
        if isinstance(model, Units):
            right = model.confirms(answer, 3)
        else:
            equations = (*answer.where, (answer.problem.query, answer.estimand))
            right = all(model.equates(*equation, 2) for equation in equations)
        if not right:
            return f"{answer.estimand} is false"
    checkable = draw.random() < REPLAYED and (answer.proof or answer.verdict == "not identifiable")
    if checkable and (result := docalc.check(answer.to_json())).verdict != "valid":
        return result.reason
    return None


def batch(kind, seed):
    """The count of each outcome, and the faults."""
    draw = random.Random(seed)
    functional = kind in WIDER
    size = draw.choice([3, 4, 4, 5] if functional else [3, 4, 5, 5, 6, 7])
    admg = random_admg(draw, size, draw.uniform(0.3, 0.7), draw.uniform(0.05, 0.3))
    latent = draw.sample(admg.names, draw.choice([0, 0, min(2, size - 3)]))
    names = [name for name in admg.names if name not in latent]
    binary = [name for name in names if functional and seed % 3 == 0 and draw.random() < 0.7]
    marks = [*(f"{name} [latent]" for name in latent), *(f"{name} [binary]" for name in binary)]
    graph = "; ".join([str(admg), *marks])
    diagram = docalc.read_graph(graph)
    states = 2 + (size < 5)
    model = (
        Units(admg, seed, states, dict.fromkeys(binary, 2))
        if functional
        else Enumeration(admg, seed, states)
    )
    counts, faults = Counter(), []
    # Half the batches give the guides for large graphs these small ones.
    tables = draw.choice([0, exact.MOST_VARIABLES])
    with (
        patch.object(exact, "MOST_VARIABLES", tables),
        patch.object(strategy, "TEXTBOOK", min(tables, strategy.TEXTBOOK)),
    ):
        for _ in range(QUESTIONS):
            query, data = (make(draw, names) for make in KINDS[kind])
            jobs = [docalc.derive, partial(docalc.derive, unaided=True), docalc.identify]
            try:
                answer = draw.choice(jobs[: 2 if kind == "logs" else 3])(diagram, query, data)
                # Reading `answer.verdict` would look for two models after every failure.
                outcome, fault = answer.solution.verdict, fault_of(answer, model, draw)
                if kind == "logs":
                    log = mutated(answer.to_dict(), draw, names)
                    true = still_true(log)
                    outcome = "rejected" if true is None else "accepted"
                    fault = f"a false log checks: {log}" if true is False else fault
            except Exception as error:
                impossible = isinstance(error, docalc.InputError) and "cannot happen" in str(error)
                outcome, fault = "refused", None if impossible else repr(error)
            counts[outcome] += 1
            if fault:
                faults.append(f"{graph} | {query} | {data}: {fault}")
    return counts, faults


if __name__ == "__main__":
    sys.exit(run(batch, __doc__, questions=QUESTIONS, batches=700, kinds=KINDS))
