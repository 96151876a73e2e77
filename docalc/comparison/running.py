"""Run many cases, here or on an executor, and give their records in the cases' order."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from itertools import islice

from docalc.comparison.cases import Case
from docalc.comparison.records import Record, run_case, run_cases

_BATCH_MS = 200  # Long enough to hide the cost of sending a batch, and short enough to share.
_LARGEST_BATCH = 500


def records_of(
    cases: Iterable[Case], executor: Executor | None, workers: int, time_limit: float | None
) -> Iterator[Record]:
    """Only a few batches are under way at a time, so `cases` may be as long as it likes."""
    if executor is None:
        yield from (run_case(case, time_limit) for case in cases)
        return
    waiting, size = iter(cases), 1
    pending: deque[Future[list[Record]]] = deque()
    try:
        while True:
            while len(pending) < 4 * workers and (batch := list(islice(waiting, size))):
                pending.append(executor.submit(run_cases, batch, time_limit))
            if not pending:
                return
            records = pending.popleft().result()
            yield from records
            spent = sum(record.search_ms or 0 for record in records) + 0.01
            size = max(1, min(int(_BATCH_MS * len(records) / spent), 2 * size, _LARGEST_BATCH))
    finally:
        for future in pending:
            future.cancel()
