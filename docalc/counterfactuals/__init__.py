"""Queries beyond a single term: plans, effects on the treated and other counterfactuals."""

from docalc.counterfactuals.solving import answer, logged_graph, replay

__all__ = ["answer", "logged_graph", "replay"]
