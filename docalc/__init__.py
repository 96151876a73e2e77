"""docalc: do-calculus proof search, with derivations that a small kernel checks."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docalc.errors import InputError
from docalc.version import __version__

if TYPE_CHECKING:
    from docalc.api import derive, identify
    from docalc.catalogue.audit import verify_examples
    from docalc.catalogue.listing import examples
    from docalc.checking import check
    from docalc.comparison import compare
    from docalc.counterfactuals.networks import counterfactual_graph, twin_network
    from docalc.estimation import estimate
    from docalc.graphical.report import criteria
    from docalc.graphical.structure import c_components, d_separation, latent_projection
    from docalc.reading import read_graph
    from docalc.repairing import repair
    from docalc.verification import verify

# Each job is imported on first use, so that a command pays only for its own.
_HOMES = {
    "c_components": "graphical.structure",
    "check": "checking",
    "compare": "comparison",
    "counterfactual_graph": "counterfactuals.networks",
    "criteria": "graphical.report",
    "d_separation": "graphical.structure",
    "derive": "api",
    "estimate": "estimation",
    "examples": "catalogue.listing",
    "identify": "api",
    "latent_projection": "graphical.structure",
    "read_graph": "reading",
    "repair": "repairing",
    "twin_network": "counterfactuals.networks",
    "verify": "verification",
    "verify_examples": "catalogue.audit",
}

__all__ = [
    "InputError",
    "__version__",
    "c_components",
    "check",
    "compare",
    "counterfactual_graph",
    "criteria",
    "d_separation",
    "derive",
    "estimate",
    "examples",
    "identify",
    "latent_projection",
    "read_graph",
    "repair",
    "twin_network",
    "verify",
    "verify_examples",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'docalc' has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"docalc.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
