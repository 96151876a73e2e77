"""`docalc page`: what it writes, what it refuses, and what it says when it cannot fetch."""

import json
import sys
import zipfile
from urllib.request import ProxyHandler, build_opener

import pytest

from docalc.cli import main
from docalc.errors import InputError
from docalc.page import supplies
from docalc.page.site import server, write_site
from oracles.browser import serving


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """Small files in place of all that would be fetched."""
    folder = tmp_path / "fetched"
    folder.mkdir()
    (folder / "thing.wasm").write_bytes(b"\0asm")
    monkeypatch.setattr(supplies, "pyodide", lambda: folder)
    monkeypatch.setattr(supplies, "font", lambda: folder)
    monkeypatch.setattr(supplies, "wheel", lambda module: folder / "thing.wasm")


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_site_holds_the_running_source_and_is_the_same_each_time(tmp_path, stand_ins):
    site = tmp_path / "site"
    assert main(["page", str(site), "--no-serve"]) == 0
    first = contents(site)
    write_site(site)
    assert contents(site) == first
    with zipfile.ZipFile(site / "docalc.zip") as archive:
        assert {"docalc_rules/checker.py", "docalc/language/catalogue.toml"} <= {
            *archive.namelist()
        }
    sizes = json.loads(first[site / "docalc-site.json"])["sizes"]
    assert all(len(first[site / name]) == size for name, size in sizes.items())


def test_a_folder_of_other_files_is_left_alone(tmp_path, stand_ins, capsys):
    (tmp_path / "index.html").write_text("mine")
    for place in (tmp_path, tmp_path / "index.html"):
        assert main(["page", str(place), "--no-serve"]) == 2
        assert str(place) in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "mine"


def test_the_server_is_on_loopback_and_names_the_types(tmp_path, stand_ins):
    write_site(tmp_path / "site")
    with serving(tmp_path / "site") as address:
        opened = build_opener(ProxyHandler({})).open
        for name, kind in (
            ("pyodide/thing.wasm", "application/wasm"),
            ("app.js", "text/javascript"),
        ):
            with opened(address + name) as response:
                assert response.headers["Content-Type"] == kind
    with server(tmp_path, 0) as first:
        assert first.server_address[0] == "127.0.0.1"
        for port in (first.server_port, 70_000):
            with pytest.raises(InputError, match=f"--port: cannot use {port}"):
                server(tmp_path, port)


def test_without_npm_one_error_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"Install Node\.js"):
        supplies.pyodide()
    assert not any(supplies.cache().iterdir())


def test_a_failed_fetch_is_explained_and_caches_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    failing = tmp_path / "python"
    failing.write_text("#!/bin/sh\necho 'WARNING: slow' >&2\necho 'ERROR: no route' >&2\nexit 1\n")
    failing.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(failing))
    with pytest.raises(InputError, match=r"pip could not fetch networkx==.* \(ERROR: no route\)"):
        supplies.wheel("networkx")
    assert not any(supplies.cache().iterdir())
