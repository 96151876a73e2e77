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
    from docalc.estimation import estimate
    from docalc.graphical import criteria
    from docalc.reading import read_graph
    from docalc.repairing import repair
    from docalc.verification import verify

# Each job is imported on first use, so that a command pays only for its own.
_HOMES = {
    "check": "checking",
    "compare": "comparison",
    "criteria": "graphical",
    "derive": "api",
    "estimate": "estimation",
    "examples": "catalogue.listing",
    "identify": "api",
    "read_graph": "reading",
    "repair": "repairing",
    "verify": "verification",
    "verify_examples": "catalogue.audit",
}

__all__ = [
    "InputError",
    "__version__",
    "check",
    "compare",
    "criteria",
    "derive",
    "estimate",
    "examples",
    "identify",
    "read_graph",
    "repair",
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
