"""Run the batches of a long test, a seed each, and report their counts and faults."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial


def run(batch, description, *, questions, batches, kinds):
    """The exit status: 1 if there is a fault.

    `batch(kind, seed)` asks `questions` questions. It returns a Counter of their outcomes, and a
    list of faults. The seeds take the kinds in turn.
    """
    parser = argparse.ArgumentParser(
        description=description,
        epilog="A batch depends on its kind and seed alone, so\n"
        "--kinds KIND --first SEED --batches 1 repeats a fault.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--batches", type=int, default=batches, help=f"of {questions} questions")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--kinds", nargs="+", choices=kinds, default=list(kinds))
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--every", type=int, metavar="N", help="print the counts every N batches")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.batches)
    counts, faulty = Counter(), 0
    with ProcessPoolExecutor(options.jobs) as pool:
        results = pool.map(partial(_labelled, batch, options.kinds), seeds)
        for done, (found, faults) in enumerate(results, 1):
            counts += found
            faulty += len(faults)
            for fault in faults:
                print(fault)
            if done == len(seeds) or (options.every and done % options.every == 0):
                for label, count in sorted(counts.items()):
                    print(f"{label}: {count}")
                last = seeds[done - 1]
                print(f"seeds {seeds[0]} to {last}: {done * questions} questions, {faulty} faults")
            sys.stdout.flush()
    return int(faulty > 0)


def _labelled(batch, kinds, seed):
    kind = kinds[seed % len(kinds)]
    counts, faults = batch(kind, seed)
    return (
        Counter({f"{kind}, {outcome}": count for outcome, count in counts.items()}),
        [f"{kind}, seed {seed}: {fault}" for fault in faults],
    )
