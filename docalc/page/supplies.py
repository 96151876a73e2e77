"""What the site bundles besides docalc, at pinned versions. npm and pip fetch each thing once."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from docalc.errors import InputError

_PYODIDE = "pyodide@314.0.8"
_PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
)
# Runs the Python file that it is given in the Pyodide of the current folder.
_IN_PYODIDE = """
import { readFileSync } from "node:fs";
import { loadPyodide } from "./pyodide.mjs";
const python = await loadPyodide({ indexURL: process.cwd() });
python.mountNodeFS("/site", ".");
python.runPython(readFileSync(process.argv[1], "utf8"));
"""
_FONT = "@fontsource/stix-two-math@5.3.0"  # Phones have no font for mathematics.
_FONT_FILES = ("files/stix-two-math-latin-400-normal.woff2", "LICENSE")
# By the name that each is imported as. They must suit that Pyodide's Python and platform.
WHEELS = {
    "msgspec": "msgspec==0.23.0",
    "networkx": "networkx==3.7",
    "z3": "z3-solver==5.3.3.0",
}
_TARGET = ("--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32")


def cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "docalc"


def pyodide() -> Path:
    """A folder with Python for WebAssembly."""
    return _cached(_PYODIDE, _fetch_pyodide)


def font() -> Path:
    """A folder with a font for mathematics, and its licence."""
    return _cached(_FONT, lambda folder: _unpack_npm(_FONT, _FONT_FILES, folder))


def wheel(module: str) -> Path:
    """The wheel that holds one of `WHEELS`."""
    pin = WHEELS[module]
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", *_TARGET]
    return next(_cached(pin, lambda folder: _fetch("pip", pip, pin, folder)).glob("*.whl"))


def _cached(pin: str, fetch: Callable[[Path], None]) -> Path:
    """The folder appears only once it is whole, so an interrupted fetch is simply tried again."""
    folder = cache() / pin.replace("/", "-")
    if not (folder.is_dir() and any(folder.iterdir())):
        print(f"Fetching {pin}", file=sys.stderr)
        cache().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache()) as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            fetch(draft)
            with suppress(OSError):  # Another docalc may have been quicker.
                draft.replace(folder)
    return folder


def _fetch_pyodide(folder: Path) -> None:
    _unpack_npm(_PYODIDE, _PYODIDE_FILES, folder)
    script = str(Path(__file__).with_name("precompile.py"))
    command = [_from_node("node"), "--input-type=module", "--eval", _IN_PYODIDE, script]
    _run(command, folder, "node could not run Pyodide", "Install Node.js 20 or later")
    (folder / "faster.zip").replace(folder / "python_stdlib.zip")


def _unpack_npm(pin: str, names: Sequence[str], folder: Path) -> None:
    _fetch("npm", [_from_node("npm"), "pack", "--ignore-scripts"], pin, folder)
    [packed] = folder.iterdir()
    with tarfile.open(packed) as archive:
        for name in names:
            member = archive.extractfile(f"package/{name}")
            assert member
            (folder / Path(name).name).write_bytes(member.read())
    packed.unlink()


def _from_node(program: str) -> str:
    if found := shutil.which(program):
        return found
    raise InputError(f"page: {program} is needed once, to get Pyodide. Install Node.js and npm.")


def _fetch(client: str, command: Sequence[str], pin: str, folder: Path) -> None:
    mend = f"Check that {client} works and can reach its registry"
    _run([*command, pin], folder, f"{client} could not fetch {pin}", mend)


def _run(command: Sequence[str], folder: Path, failure: str, mend: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = done.stderr.splitlines() or ["no reason given"]
        cause = next((line for line in said if "error" in line[:40].lower()), said[0]).strip()[:200]
        raise InputError(f"page: {failure} ({cause}). {mend}, then try again.")
