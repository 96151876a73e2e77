"""Symbols: the values, events and settings that terms are made of."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import count
from operator import itemgetter
from typing import NamedTuple

# The "value" of an outcome that is averaged, not matched. P(Y=MEAN, z) is Σy y P(y, z), which is
# linear in the distribution of Y, so the rules for probabilities hold for means as they stand.
MEAN = "\0"

_BARE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_BARE_VALUE = re.compile(r"-?[0-9]+(\.[0-9]+)?|[A-Za-z][A-Za-z0-9_]*'*")
_NUMBER = re.compile(r"-?[0-9]{1,100}(\.[0-9]{1,100})?")


class Symbol(NamedTuple):
    """A value of the node `name`: a variable (X, X', ...) or, with `value`, a constant (X=1).

    With a `world` it is the event that the node takes this value had those settings been imposed,
    as in Y[X=1]. A setting with a world of its own is nested: in Y[M[X=0]], M is set to whatever
    it would have been had X been 0. Build a world with `world_of`.
    """

    name: str
    primes: int = 0
    value: str = ""
    world: tuple[Symbol, ...] = ()

    def __str__(self) -> str:
        text = _quoted(self.name, _BARE_NAME) + "'" * self.primes
        if self.world:
            settings = sorted(self.world, key=lambda setting: bool(setting.world))
            text += f"[{', '.join(map(spelled, settings))}]"
        return f"{text}={self.label}" if self.is_constant else text

    @property
    def label(self) -> str:
        """The constant as it is written. Without quotes, M=m and M=M_0 are not constants."""
        value, name = self.value.rstrip("'").lower(), self.name.lower()
        own_name = value == name or value.startswith(f"{name}_")
        return _quoted(self.value, None if own_name else _BARE_VALUE)

    @property
    def is_constant(self) -> bool:
        return self.value not in ("", MEAN)

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self.value))

    @property
    def stated(self) -> Symbol:
        """The value that an event states, without its world."""
        return Symbol(self.name, self.primes, self.value) if self.world else self

    def within(self, world: World) -> Symbol:
        """The event that states this value in `world`."""
        return Symbol(self.name, self.primes, self.value, world)


World = tuple[Symbol, ...]
Symbols = frozenset[Symbol]
NONE: Symbols = frozenset()
spelled = lru_cache(maxsize=1 << 15)(Symbol.__str__)
_NAME, _VALUE, _WORLD = itemgetter(0), itemgetter(2), itemgetter(3)


def world_of(settings: Iterable[Symbol]) -> World:
    return tuple(sorted(settings))


def fresh(name: str, taken: Container[Symbol]) -> Symbol:
    """The symbol for a variable that has the fewest primes and is not `taken`."""
    return next(symbol for primes in count() if (symbol := Symbol(name, primes)) not in taken)


def listed(symbols: Iterable[Symbol]) -> str:
    return ", ".join(sorted(map(spelled, symbols)))


def names(symbols: Iterable[Symbol]) -> frozenset[str]:
    return frozenset(map(_NAME, symbols))


@lru_cache(maxsize=256)
def nodes_of(symbols: Symbols) -> frozenset[str]:
    """`names`, remembered: the steps of a proof hand the same sets on from one to the next."""
    return names(symbols)


@lru_cache(maxsize=256)
def are_simple(parts: tuple[Symbols, Symbols, Symbols]) -> bool:
    """Is each symbol of a node of its own, and of no other world?"""
    y, x, w = map(nodes_of, parts)
    return len(y | x | w) == sum(map(len, parts)) and not any(map(has_worlds, parts))


@lru_cache(maxsize=256)
def valued(symbols: Symbols) -> Symbols:
    """The constants, and any mean."""
    return frozenset(filter(_VALUE, symbols))


def has_worlds(symbols: Iterable[Symbol]) -> bool:
    return any(map(_WORLD, symbols))


def values_in(events: Symbols) -> Symbols:
    """The values that the events state, and those that their worlds impose."""
    if not has_worlds(events):
        return events
    found = {event.stated for event in events}
    worlds = {event.world for event in events}
    while worlds:
        settings = {setting for world in worlds for setting in world}
        found.update(setting for setting in settings if not setting.world)
        worlds = {setting.world for setting in settings if setting.world}
    return frozenset(found)


def _quoted(text: str, bare: re.Pattern[str] | None) -> str:
    if bare and bare.fullmatch(text):
        return text
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
