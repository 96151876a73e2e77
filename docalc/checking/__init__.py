"""Replay saved proof logs."""

from docalc.checking.replay import Check, check

__all__ = ["Check", "check"]
