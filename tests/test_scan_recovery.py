"""Scans that are killed, interrupted, repeated or short of disk space."""

import functools
import itertools
import json
import multiprocessing
import os
import random
import signal
import sys
from pathlib import Path

import pytest

from spacy_causal.batch import documents, scanner, workspace
from spacy_causal.batch.output import Output
from spacy_causal.batch.scan import scan
from spacy_causal.batch.settings import Settings
from spacy_causal.batch.workspace import Workspace
from spacy_causal.corpora.tables import read_rows
from spacy_causal.errors import CausalError, FormatVersionError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The scans run in forks.")
load_once = functools.cache(scanner.Pipeline)


@pytest.fixture(autouse=True)
def small_chunks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(documents, "CHUNK_RECORDS", 2)
    monkeypatch.setattr(scanner, "Pipeline", load_once)
    write_corpus(12)


def write_corpus(records):
    texts = (n if n % 10 == 3 else f"Prices rose {n}% because supply fell." for n in range(records))
    Path("in.jsonl").write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))


def run(output="out.csv", workers=1, overwrite=False, **settings):
    return scan(["in.jsonl"], output, Settings(**settings), workers=workers, overwrite=overwrite)


def forked(job):
    child = multiprocessing.get_context("fork").Process(target=job)
    child.start()
    child.join()
    return child.exitcode


def killed_at(line, output):
    """Run a scan that dies before the given line, in order of execution, of its file handling."""
    lines = itertools.count()

    def trace(frame, event, _):
        if frame.f_code.co_filename != workspace.__file__:
            return None
        if event == "line" and next(lines) == line:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    return forked(lambda: (sys.settrace(trace), run(output))) == -signal.SIGKILL


def after_first_commit(monkeypatch, action):
    commit = Workspace.commit

    def commit_once(self, result):
        monkeypatch.setattr(Workspace, "commit", commit)
        commit(self, result)
        action()

    monkeypatch.setattr(Workspace, "commit", commit_once)


def interrupt(monkeypatch, **options):
    after_first_commit(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        run(**options)
    assert not Path("out.csv").exists()


def assert_as_unbroken(output="out.csv"):
    unbroken = f"unbroken{Path(output).suffix}"
    counts = run(unbroken)
    for end in ("", ".skipped.log"):
        assert Path(output + end).read_bytes() == Path(unbroken + end).read_bytes()
    assert json.loads(Path(f"{output}.manifest.json").read_text())["counts"] == dict(counts)
    assert not list(Path().glob("*.partial"))


def test_twenty_kills_lose_and_double_nothing():
    write_corpus(300)
    load_once(Settings(), 1)
    lots = random.Random(0)
    for _ in range(20):
        assert killed_at(lots.randrange(250), "out.csv")
        assert not Path("out.csv").exists()
    assert json.loads(Path("out.csv.partial/checkpoint.json").read_text())["counts"]["rows"] > 20
    run()
    assert_as_unbroken()


@pytest.mark.parametrize(
    ("step", "output"),
    [("stage", "out.parquet"), ("publish", "out.csv"), ("close", "out.csv")],
)
def test_a_kill_while_finishing(monkeypatch, step, output):
    def die(*_):
        os.kill(os.getpid(), signal.SIGKILL)

    with monkeypatch.context() as patch:
        patch.setattr(Workspace, step, die)
        assert forked(lambda: run(output)) == -signal.SIGKILL
    assert run(output)["bad"] == 1
    assert_as_unbroken(output)


def test_a_full_disk():
    import resource

    def short_of_space():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        with pytest.raises(OSError, match="too large"):
            run()
        os._exit(0)

    assert forked(short_of_space) == 0
    assert Path("out.csv.partial/rows").stat().st_size == 1000
    run()
    assert_as_unbroken()


def test_ctrl_c_stops_the_workers_and_keeps_the_work(monkeypatch, caplog):
    interrupt(monkeypatch, workers=2)
    assert not multiprocessing.active_children()
    with caplog.at_level("INFO"):
        run()
    assert "Carrying on after 2 records" in caplog.text
    assert_as_unbroken()


def test_a_killed_worker_is_reported(monkeypatch):
    write_corpus(200)
    after_first_commit(monkeypatch, lambda: multiprocessing.active_children()[0].kill())
    with pytest.raises(CausalError, match="A worker was killed"):
        run(workers=2)


def test_workers_die_with_their_parent(monkeypatch):
    import select

    reader, writer = os.pipe()
    with monkeypatch.context() as patch:
        after_first_commit(patch, lambda: os.kill(os.getpid(), signal.SIGKILL))
        assert forked(lambda: run(workers=2)) == -signal.SIGKILL
    os.close(writer)
    # The pipe ends when the last process that inherited it has gone.
    assert select.select([reader], [], [], 60)[0]
    os.close(reader)
    run()
    assert_as_unbroken()


def test_changes_are_never_mixed(monkeypatch):
    interrupt(monkeypatch)
    with pytest.raises(CausalError, match="whose settings changed"):
        run(threshold=0.9)
    with pytest.raises(CausalError, match="whose model changed"):
        run(model="finance")
    write_corpus(11)
    with pytest.raises(CausalError, match=r"whose inputs changed.*--overwrite"):
        run()
    run(overwrite=True)
    assert_as_unbroken()


def test_an_input_that_changes_during_the_scan(monkeypatch):
    after_first_commit(monkeypatch, lambda: write_corpus(20))
    with pytest.raises(CausalError, match="changed while"):
        run()
    assert [path.name for path in Path().iterdir()] == ["in.jsonl"]


def test_a_damaged_or_newer_checkpoint_is_refused(monkeypatch):
    interrupt(monkeypatch)
    os.truncate("out.csv.partial/rows", 5)
    with pytest.raises(CausalError, match="damaged"):
        run()
    Path("out.csv.partial/checkpoint.json").write_text('{"format": 99}')
    with pytest.raises(FormatVersionError):
        run()


def test_nothing_is_overwritten_unasked():
    Path("out.csv").write_text("mine")
    with pytest.raises(CausalError, match="--overwrite"):
        run()
    assert Path("out.csv").read_text() == "mine"
    Path("link.jsonl").symlink_to("in.jsonl")
    Path("folder.csv").mkdir()
    Path("folder.csv/notes.txt").touch()
    for output, message in [
        ("in.jsonl", "input"),
        ("link.jsonl", "input"),
        ("folder.csv", "other"),
    ]:
        with pytest.raises(CausalError, match=message):
            run(output, overwrite=True)
    run(overwrite=True)
    assert len(list(read_rows("out.csv"))) >= 11


def test_a_second_scan_of_one_output_is_refused():
    other = Workspace(Output(Path("out.csv"), parts=False))
    with other.held(), pytest.raises(CausalError, match="Another scan"):
        run(overwrite=True)
