import json
import os
from contextlib import suppress
from pathlib import Path

import pytest

from spacy_causal.batch import parquet
from spacy_causal.batch.documents import CHUNK_RECORDS
from spacy_causal.batch.scan import scan
from spacy_causal.batch.workspace import Workspace
from spacy_causal.corpora.tables import read_rows

pytest.importorskip("ray.data")


def test_ray_gives_the_local_rows_though_a_worker_is_killed(tmp_path, monkeypatch):
    import psutil  # Ray brings its own.

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1000)
    monkeypatch.setattr(parquet, "GROUPS_IN_PART", 4)
    # Most texts are empty, to make many cheap chunks.
    texts = (
        "" if n % 200 else f"Prices rose {n}% because supply fell."
        for n in range(16 * CHUNK_RECORDS)
    )
    Path("in.jsonl").write_text("".join(f"{json.dumps({'text': t})}\n" for t in [*texts, 7]))
    local = scan(["in.jsonl"], "local.parquet", workers=1)
    commit, seen = Workspace.commit, []

    def commit_and_kill(self, result):
        commit(self, result)
        for child in psutil.Process(os.getpid()).children(recursive=True):
            with suppress(psutil.NoSuchProcess):  # The killed worker lingers as a zombie.
                if "MapWorker" in "".join(child.cmdline()[:1]) and child.pid not in seen:
                    seen.append(child.pid)
                    if len(seen) == 1:
                        child.kill()

    monkeypatch.setattr(Workspace, "commit", commit_and_kill)
    assert scan(["in.jsonl"], "parts", engine="ray", workers=1) == local
    assert len(seen) == 2
    assert len(list(Path("parts").iterdir())) > 1
    assert list(read_rows("parts")) == list(read_rows("local.parquet"))
