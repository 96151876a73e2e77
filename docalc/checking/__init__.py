"""Replay saved proof logs."""

from docalc.checking.replay import check
from docalc.checking.result import Check

__all__ = ["Check", "check"]
