import hashlib
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import srsly

from spacy_causal.console import run
from spacy_causal.errors import InputError, SettingError
from spacy_causal.workflows.fetch import DOWNLOADS, app, fetch

PROJECT = Path(__file__).parents[1] / "project.yml"
FILES = {"cnc/V1/a.csv": b"one", "cnc/V10/b.csv": b"two", "lexicons/c.txt": b"three"}
FIRST = "cnc/V1/a.csv"


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """A folder that is also served on this machine, and a project whose assets lie in it."""
    folder = tmp_path / "my data"
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        assets = [
            {
                "dest": f"assets/downloads/{name}",
                "url": f"http://127.0.0.1:{server.server_port}/{name}",
                "checksum": hashlib.md5(content).hexdigest(),
            }
            for name, content in FILES.items()
        ]
        srsly.write_yaml("project.yml", {"vars": {"data": ""}, "assets": assets})
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder
        server.shutdown()


@pytest.fixture(params=["download", "local folder"])
def setting(request, origin):
    return str(origin) if request.param == "local folder" else None


def fetched():
    files = (path for path in DOWNLOADS.rglob("*") if path.is_file())
    return {path.relative_to(DOWNLOADS).as_posix(): path.read_bytes() for path in files}


def test_only_the_prefixes_are_fetched(setting):
    fetch(["cnc/V1", "lexicons"], setting)
    assert fetched() == {FIRST: b"one", "lexicons/c.txt": b"three"}


def test_a_verified_file_needs_no_source(origin, setting):
    fetch([FIRST], setting)
    (origin / FIRST).unlink()
    fetch([FIRST], setting)
    assert fetched() == {FIRST: b"one"}


def test_a_damaged_copy_is_replaced(setting):
    fetch([FIRST], setting)
    (DOWNLOADS / FIRST).write_bytes(b"on")
    fetch([FIRST], setting)
    assert fetched() == {FIRST: b"one"}


@pytest.mark.parametrize(("content", "message"), [(None, "Could not fetch"), (b"on", "damaged")])
def test_a_bad_source_stops_the_run_and_is_tried_again(origin, setting, content, message):
    (origin / FIRST).unlink()
    if content:
        (origin / FIRST).write_bytes(content)
    with pytest.raises(InputError, match=message) as caught:
        fetch([FIRST], setting)
    assert "a.csv" in str(caught.value)
    assert fetched() == {}
    (origin / FIRST).write_bytes(b"one")
    fetch([FIRST], setting)
    assert fetched() == {FIRST: b"one"}


def test_the_folder_may_be_set_in_the_project_file(origin):
    srsly.write_yaml("project.yml", srsly.read_yaml("project.yml") | {"vars": {"data": "gone"}})
    with pytest.raises(InputError, match="gone"):
        fetch([FIRST])


def test_an_unknown_prefix_is_refused_before_any_fetch(origin):
    with pytest.raises(SettingError, match="cnc/V1, cnc/V10, lexicons"):
        fetch(["lexicons", "cnc/V3"])
    assert fetched() == {}


def test_the_command_fails_with_a_message(origin, monkeypatch):
    monkeypatch.setattr("sys.argv", ["fetch", "cnc", "--data=gone"])
    monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)
    with pytest.raises(SystemExit, match=r"Error: Could not fetch gone.*vars\.data"):
        run(app)


def test_every_asset_is_pinned():
    for asset in srsly.read_yaml(PROJECT)["assets"]:
        assert re.search("/[0-9a-f]{40}/", asset["url"])
        assert re.fullmatch("[0-9a-f]{32}", asset["checksum"])


@pytest.mark.corpus
def test_the_checksums_are_those_of_the_published_files(data, tmp_path, monkeypatch):
    data = data.absolute()
    monkeypatch.chdir(tmp_path)
    Path("project.yml").write_bytes(PROJECT.read_bytes())
    fetch(["cnc", "ccnc", "fincausal", "lexicons"], str(data))
    assert len(fetched()) == len(srsly.read_yaml(PROJECT)["assets"])
