"""Names for big sets of variables, each defined through the smaller ones."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import count

from docalc_rules.expressions import Symbol, Symbols

_MOST_LISTED = 8  # A list with more entries than this gets a name,
_MOST_LETTERS = 32  # and so does one that is longer than this, or much longer if it has few.
_DIGITS = re.compile("[0-9]+")


@lru_cache(maxsize=1 << 15)
def _natural(symbol: Symbol) -> str:
    """A sorting key that puts V2 before V10."""
    return f"{_DIGITS.sub(lambda m: m[0].zfill(12), symbol.name)}\0{symbol}"


def stem_and_number(name: str) -> tuple[str, str]:
    stem = name.rstrip("0123456789")
    return stem, name[len(stem) :]


class SetNames:
    """How each set of a document is listed. A set's name is a symbol that is no node's."""

    def __init__(self, sets: Collection[Symbols], nodes: Iterable[str]) -> None:
        self._lists: dict[Symbols, list[Symbol | Symbols]] = {}  # Of the big sets.
        self._contents: dict[Symbols, list[Symbol | Symbols]] = {}  # Of the named sets.
        self._names: dict[Symbols, Symbol] = {}
        self.names: set[Symbol] = set()
        big = sorted(filter(_too_long, sets), key=len)
        self._letter = _free_letter(nodes) if big else ""
        for members in big:
            entries = self._cover(members)
            if _too_long(entries):
                self._contents[members], entries = entries, [members]
            self._lists[members] = entries

    def listed(self, members: Symbols) -> list[Symbol]:
        """The entries that stand for `members`: names of sets, then single symbols."""
        if _too_long(members):
            return self._spelled(self._lists.get(members) or self._cover(members))
        return sorted(members, key=_natural)

    def introduce(self, sets: Iterable[Symbols]) -> list[tuple[Symbol, list[Symbol]]]:
        """Number the names that `sets` need and that are new, and give their definitions."""
        found = []
        waiting = [entry for members in sets for entry in self._lists.get(members, ())][::-1]
        while waiting:
            members = waiting.pop()
            if isinstance(members, Symbol) or members in self._names:
                continue
            contents = self._contents[members]
            if unnamed := [e for e in contents if type(e) is frozenset and e not in self._names]:
                waiting += [members, *unnamed]
                continue
            self._names[members] = name = Symbol(f"{self._letter}{len(self._names) + 1}")
            self.names.add(name)
            found.append((name, self._spelled(contents)))
        return found

    def _spelled(self, entries: list[Symbol | Symbols]) -> list[Symbol]:
        return [entry if isinstance(entry, Symbol) else self._names[entry] for entry in entries]

    def _cover(self, members: Symbols) -> list[Symbol | Symbols]:
        """Named sets within `members`, the largest first, and then what they leave."""
        entries: list[Symbol | Symbols] = []
        for named in reversed(self._contents):
            if named <= members:
                entries.append(named)
                members -= named
                if len(members) < 2:
                    break
        return [*entries, *sorted(members, key=_natural)]


def _too_long(entries: Collection[Symbol | Symbols]) -> bool:
    if not 2 <= len(entries) <= _MOST_LISTED:
        return len(entries) > _MOST_LISTED
    lengths = (len(e.name) + len(e.value) if isinstance(e, Symbol) else 3 for e in entries)
    return sum(lengths) + 2 * len(entries) > _MOST_LETTERS * (1 if len(entries) > 3 else 1.6)


def _free_letter(nodes: Iterable[str]) -> str:
    """A stem for names that no node shares, however its case or its index is written."""
    taken = {stem_and_number(name.upper())[0].rstrip("_") for name in nodes}
    return next(stem for stem in _stems() if stem not in taken)


def _stems() -> Iterator[str]:
    for length in count(1):
        yield from (letter * length for letter in "STABCDKLMN")
