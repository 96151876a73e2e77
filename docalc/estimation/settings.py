"""The user's choices for `estimate`, checked."""

from __future__ import annotations

from dataclasses import dataclass

from docalc.errors import InputError

_RESAMPLES = 100_000


@dataclass(frozen=True, slots=True)
class Settings:
    count: str | bool | None
    drop_missing: bool
    literal: bool
    level: float
    resamples: int | None
    seed: int

    def __post_init__(self) -> None:
        if not (isinstance(self.level, float) and 0 < self.level < 1):
            raise InputError(f"level: {self.level!r} is not between 0 and 1. Write 95% as 0.95.")
        resamples = self.resamples
        if resamples and not (isinstance(resamples, int) and 20 <= resamples <= _RESAMPLES):
            raise InputError(f"resamples: give 20 to {_RESAMPLES:,}, or 0 for no interval.")
        if not (isinstance(self.seed, int) and self.seed >= 0):
            raise InputError(f"seed: {self.seed!r} is not a whole number from 0 up.")
        if self.count is True:
            raise InputError("count: give the name of the column, or False for records.")
