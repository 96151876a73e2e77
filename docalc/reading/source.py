"""Text that is being read, and errors that point into it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from docalc import limits
from docalc.errors import InputError

_PIECE = 2**20


class Source(NamedTuple):
    """`place` is what messages call the text: a file's name, or "query"."""

    text: str
    place: str

    def line(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    def error(self, at: int, message: str) -> InputError:
        column = at - self.text.rfind("\n", 0, at)
        return InputError(f"{self.place}:{self.line(at)}:{column}: {message}")

    def without(self, pattern: re.Pattern[str]) -> Source:
        """The text with each match blanked out, so that positions stay as they were."""
        return Source(pattern.sub(lambda match: blank(match[0]), self.text), self.place)


def blank(text: str) -> str:
    return "\n".join([" " * len(line) for line in text.split("\n")])


def source_of(text: object, place: str, limit: int | None = None) -> Source:
    limit = limit or limits.FILE_BYTES
    if not isinstance(text, str):
        raise InputError(f"{place}: expected text, not {type(text).__name__}.")
    if len(text) > limit:
        raise too_large(place, limit, "characters")
    return Source(text.removeprefix("\ufeff"), place)


def read_text(path: str | os.PathLike[str] | int, place: str = "", limit: int | None = None) -> str:
    """The contents of a UTF-8 file, or of an open file descriptor."""
    place, limit = place or str(path), limit or limits.FILE_BYTES
    try:
        with open(path, encoding="utf-8-sig", closefd=not isinstance(path, int)) as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise too_large(place, limit, "bytes")
            # In pieces, as one read would set aside memory for the whole limit.
            text = "".join(islice(iter(lambda: file.read(_PIECE), ""), limit // _PIECE + 1))
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(f"{place}: the file is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{place}: cannot read the file: {cause}.") from None
    if "\0" in text:
        raise InputError(f"{place}: the file is not UTF-8 text. Save it as UTF-8.")
    return source_of(text, place, limit).text


def too_large(place: str, limit: int, things: str) -> InputError:
    return InputError(
        f"{place}: more than {limit:,} {things}, which is the most that docalc takes."
    )


def shown(text: str) -> str:
    """A piece of the input, short enough to quote in a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def suggestion(word: str, known: Iterable[str], otherwise: str) -> str:
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in sorted(known)}
    near = get_close_matches(word[:100].casefold(), spellings, n=1)
    return f"Did you mean {spellings[near[0]]!r}?" if near else otherwise


def unquoted(text: str) -> str:
    """The name inside quotes. A backslash escapes a quote or a backslash."""
    inside = text[1:-1]
    if "\\" not in inside:
        return inside
    return re.sub(r"""\\(["'\\])""", r"\1", inside)
