"""What an estimator is given, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from docalc.errors import InputError, check_level
from docalc_rules.expressions import Expression, Term
from docalc_rules.graph import Graph
from docalc_rules.symbols import Symbol, Symbols, listed

if TYPE_CHECKING:
    from docalc.estimation.policies import Policies
    from docalc.language.samples import Dataset

FREQUENCIES, ONE_STEP = "frequencies", "one-step"
_MOST_RESAMPLES = 100_000
_MOST_FOLDS = 100


@dataclass(frozen=True, slots=True)
class Settings:
    """The user's choices for the statistics, checked. None leaves a choice to docalc."""

    method: str | None = None
    level: float = 0.95
    resamples: int | None = None
    seed: int = 0
    folds: int | None = None
    regressor: Any = None
    classifier: Any = None
    progress: Callable[[str], None] | None = None

    def __post_init__(self) -> None:
        if self.method not in (None, FREQUENCIES, ONE_STEP):
            raise InputError(f"method: {self.method!r} is not {FREQUENCIES!r} or {ONE_STEP!r}.")
        check_level(self.level)
        if self.resamples and not _within(self.resamples, 20, _MOST_RESAMPLES):
            raise InputError(f"resamples: give 20 to {_MOST_RESAMPLES:,}, or 0 for no interval.")
        if not (isinstance(self.seed, int) and self.seed >= 0):
            raise InputError(f"seed: {self.seed!r} is not a whole number from 0 up.")
        if self.folds is not None and not _within(self.folds, 2, _MOST_FOLDS):
            raise InputError(f"folds: give a whole number from 2 to {_MOST_FOLDS}.")
        if self.regressor is not None and not hasattr(self.regressor, "predict"):
            raise InputError("regressor: give a scikit-learn estimator that has predict.")
        if self.classifier is not None and not hasattr(self.classifier, "predict_proba"):
            raise InputError("classifier: give a scikit-learn estimator that has predict_proba.")
        if self.method == FREQUENCIES and self.has_learning:
            raise InputError("method: frequencies need no learners and no folds. Leave those out.")

    @property
    def has_learning(self) -> bool:
        """Has the user chosen something that only the one-step estimator has?"""
        return any(choice is not None for choice in (self.folds, self.regressor, self.classifier))


def _within(number: object, least: int, most: int) -> bool:
    return isinstance(number, int) and least <= number <= most


class EstimationTask(NamedTuple):
    """An estimand with its data. `asked` are the query's own variables."""

    graph: Graph
    estimand: Expression
    where: Sequence[tuple[Term, Expression]]
    asked: Symbols
    dataset: Dataset
    policies: Policies


class CellEstimate(NamedTuple):
    """The estimate at one value of each free variable, given by its code."""

    at: Mapping[Symbol, int]
    value: float | Fraction
    low: float | None = None
    high: float | None = None


class Overlap(NamedTuple):
    """How well the rows that meet some conditions can stand for the population that they must."""

    conditions: tuple[Symbol, ...]
    place: str
    rows: int
    effective: float  # Kish's effective number of rows, once they are weighted.
    beyond: float  # The share of the population that is less like them than nearly all of them.
    poor: bool


class Stratum(NamedTuple):
    """The records with some values, from which a term is estimated."""

    term: Term
    place: str
    values: tuple[Symbol, ...]
    records: int = 0

    @property
    def lack(self) -> str:
        """What to say if it is empty."""
        return f"{self.place} has no data with {listed(self.values)}, which {self.term} needs"


class Estimates(NamedTuple):
    """An estimator's result, as plain data."""

    method: str
    cells: Sequence[CellEstimate]
    used: Mapping[str, int]  # For each table, the rows that some term used.
    dropped: Mapping[str, int]  # And those that some term left out, for lack of a cell.
    resamples: int = 0
    folds: int = 0
    overlaps: Sequence[Overlap] = ()
    thinnest: Stratum | None = None
    skipped: Stratum | None = None  # An empty one, for which some cells are left out.


class Unsuited(Exception):
    """A method cannot estimate this estimand on these data. The text says why."""
