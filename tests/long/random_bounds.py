"""Bound random queries in random models, by numbers and by formulas.

The truth must lie within each answer, its log must check, and altered logs must not.
"""

import sys
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from docalc import limits
from long.batches import run
from oracles.bounding import examine, random_question

QUESTIONS = 10
KINDS = ["numbers", "formulas"]


def batch(kind, seed):
    # A few large programs would take most of the time. Low limits also test how they are loosened.
    limits.BOUND_HULL_WORK, limits.BOUND_TYPES = 50_000, 256
    draw, counts, faults = Random(seed), Counter(), []
    for _ in range(QUESTIONS):
        question = random_question(draw)
        try:
            counts.update(examine(question, formulas=kind == "formulas"))
        except Exception as error:
            faults.append(f"{question}: {type(error).__name__} {str(error)[:200]}")
    return counts, faults


if __name__ == "__main__":
    sys.exit(run(batch, __doc__, questions=QUESTIONS, batches=2000, kinds=KINDS))
