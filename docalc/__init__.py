"""docalc: do-calculus proof search, with derivations that a small kernel checks."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docalc.errors import InputError
from docalc.version import __version__

if TYPE_CHECKING:
    from docalc.api import derive, identify

# Each job is imported on first use, so that a command pays only for its own.
_HOMES = {
    "derive": "docalc.api",
    "identify": "docalc.api",
}

__all__ = [
    "InputError",
    "__version__",
    "derive",
    "identify",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'docalc' has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(_HOMES[name]), name)
    return found


def __dir__() -> list[str]:
    return __all__
