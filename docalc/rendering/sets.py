"""Names for big sets of variables, each defined through the smaller ones."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import count

from docalc_rules.symbols import Symbol, Symbols

_MOST_LISTED = 6  # A list with more entries than this gets a name,
_MOST_LETTERS = 34  # and so does one that is longer than this.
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

    def __init__(
        self, sets: Iterable[Symbols], summed: Collection[Symbols], nodes: Iterable[str]
    ) -> None:
        self._lists: dict[Symbols, list[Symbol | Symbols]] = {}
        self._contents: dict[Symbols, list[Symbol | Symbols]] = {}  # Of the named sets.
        self._names: dict[Symbols, Symbol] = {}
        self.names: set[Symbol] = set()
        for members in sorted(sets, key=len):
            entries = self._cover(members)
            if _too_long(entries, members in summed):
                self._contents[members], entries = entries, [members]
            self._lists[members] = entries
        self._letter = _free_letter(nodes) if self._contents else ""

    def listed(self, members: Symbols) -> list[Symbol]:
        """The entries that stand for `members`: names of sets, then single symbols."""
        return self._spelled(self._lists.get(members) or self._cover(members))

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
            if len(members) < 2:
                break
            if named <= members:
                entries.append(named)
                members -= named
        return [*entries, *sorted(members, key=_natural)]


def _too_long(entries: Collection[Symbol | Symbols], summed: bool) -> bool:
    """A few long names may well tell a reader more than a set's name, but not under a sum sign."""
    if not 2 <= len(entries) <= _MOST_LISTED - 2 * summed:
        return len(entries) > 1
    lengths = (len(e.name) + len(e.value) if isinstance(e, Symbol) else 3 for e in entries)
    room = _MOST_LETTERS if summed else 2 * _MOST_LETTERS
    return sum(lengths) + 2 * len(entries) > room


def _free_letter(nodes: Iterable[str]) -> str:
    """A stem for names that no node shares, however its case or its index is written."""
    taken = {stem_and_number(name.upper())[0].rstrip("_") for name in nodes}
    return next(stem for stem in _stems() if stem not in taken)


def _stems() -> Iterator[str]:
    for length in count(1):
        yield from (letter * length for letter in "STABCDKLMN")
