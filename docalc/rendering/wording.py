"""The sentences that formats put beside a line."""

from __future__ import annotations

from docalc.rendering.blocks import Inline, Line

_STATUS = {"right": "Right.", "doubtful": "Doubtful.", "wrong": "Wrong."}


def comment(line: Line) -> list[Inline]:
    """What is said of a line of a reader's own work."""
    sentences: list[list[Inline]] = [[_STATUS[line.status]]] if line.status else []
    if line.remark:
        sentences.append([*line.remark])
    if line.open_path:
        sentences.append(["The independence fails: the path ", line.open_path, " is open."])
    return [part for sentence in sentences for part in (" ", *sentence)][1:]
