"""The paper's arithmetic, and project.yml's workflow on a tiny corpus with tiny encoders."""

import csv
import hashlib
import shutil
import subprocess
import sys
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin
from textcats import TEXTS, cats, first_token_textcat, probabilities, saved, twitter_shaped
from weasel.cli.run import project_run

from spacy_causal.corpora.published import read_tagged
from spacy_causal.errors import InputError, SettingError
from spacy_causal.metrics import classification
from spacy_causal.workflows.fusion.results import results_page
from spacy_causal.workflows.fusion.scores import Scores, score
from spacy_causal.workflows.fusion.textcats import gpu_id, schedule, train

ROOT = Path(__file__).parents[1]
PASSAGES = read_tagged(ROOT / "assets/sentences/everyday.txt")
TRAIN, DEV = PASSAGES[:20], PASSAGES[20:32]
LEAK = DEV[0]._replace(text=DEV[0].text.upper().replace(".", " ."))
percent = st.integers(0, 100)


def two_members(roberta, twitter, gold=()):
    encoders = {"roberta": "roberta-base", "twitter": "other"}
    columns = {"roberta": roberta, "twitter": twitter}
    return Scores(corpus="V1", encoders=encoders, gold=gold, probabilities=columns)


@given(percent, percent, st.integers(1, 9))
def test_equation_1_of_the_paper(x, y, r):
    w0, w1 = (100 - x) * r + (100 - y) * (10 - r), x * r + y * (10 - r)
    assert two_members([x / 100], [y / 100]).verdicts(r / 10)[0] == (0 if w0 > w1 else 1)


def test_a_tie_is_causal():
    scores = two_members([0.5, 0.7, 0.3, 0.7], [0.5, 0.2, 0.8, 0.1999])
    assert scores.verdicts(0.6).tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The farmworkers ' strike resumed on Tuesday when their demands were not met", 1),
        ("He said he was about 100 metres away when he witnessed the attack .", 0),
    ],
)
def test_table_1_of_the_paper(nlp, text, label):
    assert bool(nlp(text)._.causal) == label


def test_the_table_says_whether_the_fusion_gains_more_than_noise():
    def page(copies):
        columns = [0.9, 0.4, 0.9, 0.1], [0.4, 0.9, 0.4, 0.1], [1, 1, 1, 0]
        return results_page(two_members(*(column * copies for column in columns)), 0.6)

    assert "within noise" in page(1)
    assert "within noise" in page(5)  # Its interval excludes zero, but five rows are too few.
    assert "a gain of more than noise" in page(50)
    assert "best member is roberta: `roberta-base`. The fusion's F1 differs" in page(50)
    assert "by +0.2000" in page(50)
    assert "| twitter: `other`, in place of `cardiffnlp/" in page(50)
    assert "| 1.0000 | 0.7500 | 0.8571 | 0.7500 | 0.0000 |" in page(50)


def test_the_defaults_are_the_papers():
    with chdir(ROOT):
        variables = srsly.read_yaml("project.yml")["vars"]
        config = spacy.util.load_config("configs/textcat.cfg", interpolate=True)
        assert list(schedule(2919).values()) == [915, 55, 914]
    assert variables["roberta"] == "roberta-base"
    assert variables["twitter"] == "cardiffnlp/twitter-roberta-base-sentiment"
    assert (variables["weight"], variables["corpus"]) == (0.6, "V1")
    training = config["training"]
    assert (training["max_epochs"], training["batcher"]["size"], training["seed"]) == (5, 16, 4)
    assert training["optimizer"]["learn_rate"]["initial_rate"] == pytest.approx(3e-5)
    assert config["components"]["textcat"]["model"]["max_pieces"] == 128


def test_the_gpu_setting(monkeypatch):
    monkeypatch.setattr("thinc.compat.has_gpu", True)
    assert [gpu_id(setting) for setting in ("auto", "1", "-1")] == [0, 1, -1]
    monkeypatch.setattr("thinc.compat.has_gpu", False)
    assert gpu_id("auto") == -1
    for setting in ("0", "yes"):
        with pytest.raises(SettingError, match=r"vars\.gpu"):
            gpu_id(setting)


def clone(folder, encoder):
    """The project's files, with the checksums of a tiny corpus and with tiny encoders."""
    project = srsly.read_yaml(ROOT / "project.yml")
    data = folder / "my data"
    (data / "cnc/V1").mkdir(parents=True)
    for part, passages in {"train": [*TRAIN, LEAK], "dev": DEV}.items():
        name = f"cnc/V1/{part}_subtask1.csv"
        with (data / name).open("w", encoding="utf-8-sig", newline="") as file:
            rows = [(f"row_{i}", p.text, int(p.label)) for i, p in enumerate(passages)]
            csv.writer(file).writerows([("index", "text", "label"), *rows])
        asset = next(asset for asset in project["assets"] if asset["dest"].endswith(name))
        asset["checksum"] = hashlib.md5((data / name).read_bytes()).hexdigest()
    for asset in project["assets"]:
        asset["url"] = (folder / "offline").as_uri()
    shutil.copytree(encoder, folder / "first encoder")
    twitter_shaped(encoder, folder / "second")
    project["vars"] |= {"data": "my data", "roberta": "first encoder", "twitter": "second"}
    srsly.write_yaml(folder / "project.yml", project)
    for name in ("configs", "spacy_causal"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("models"))
    return folder


def run(folder, name, **variables):
    """`spacy project run` in this process, which saves importing torch for each step."""
    steps = []

    def in_process(command, **_):
        _, _, module, *arguments = command
        steps.append(arguments[0])
        module += ".__main__" if module.endswith("fusion") else ""
        import_module(module).app(arguments, standalone_mode=False)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("weasel.cli.run.run_command", in_process)
        project_run(folder, name, overrides={f"vars.{k}": v for k, v in variables.items()})
    return steps


@pytest.fixture(scope="module")
def finished(tiny_encoder, tmp_path_factory):
    folder = clone(tmp_path_factory.mktemp("project"), tiny_encoder)
    run(folder, "all")
    return folder


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    """A copy of the finished project, as the working directory."""
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "project"))
    return Path.cwd()


@pytest.fixture
def discerning(project, tiny_encoder):
    """Members whose verdicts vary, as ten steps of training do not give, and their fusion."""
    for seed, member in enumerate(("roberta", "twitter")):
        nlp = first_token_textcat(tiny_encoder, seed=seed)
        nlp.config["paths"]["train"] = "corpus/V1/train.spacy"
        saved(nlp, f"training/{member}/model-best")
    run(project, "assemble")
    return spacy.load("training/fusion")


def texts_of(path):
    return [doc.text for doc in DocBin().from_disk(path).get_docs(spacy.Vocab())]


def test_the_leak_is_removed(project):
    assert texts_of("corpus/V1/train.spacy") == [p.text for p in TRAIN]
    assert texts_of("corpus/V1/train+dev.spacy") == [p.text for p in TRAIN + DEV]


def test_a_member_is_the_last_step_and_never_saw_dev(project, tiny_encoder):
    from safetensors.torch import load_file

    nlp = spacy.load("training/roberta/model-best")
    assert Path(nlp.config["paths"]["dev"]) == Path("corpus/V1/train.spacy")
    assert (nlp.config["vars"]["steps"], nlp.config["training"]["eval_frequency"]) == (10, 9)
    # The only other checkpoint is that of step 0, whose learning rate is zero.
    name = "encoder.layer.0.intermediate.dense.weight"
    tuned = nlp.get_pipe("textcat").model.get_ref("encoder").transformer.state_dict()[name]
    assert not tuned.equal(load_file(tiny_encoder / "model.safetensors")[name])


def test_the_table_and_the_sweep_are_those_of_the_pipeline(project, discerning):
    assert (
        "| roberta: `first encoder`, in place of" in Path("metrics/fusion/results.md").read_text()
    )
    for name in ("score", "sweep", "evaluate"):
        run(project, name)
    texts = [p.text for p in DEV]
    for member, stored in Scores.read().probabilities.items():
        own = cats(spacy.load(f"training/{member}/model-best"), texts)
        assert stored == pytest.approx(own, abs=1e-5)
    verdicts = [bool(doc._.causal) for doc in discerning.pipe(texts)]
    assert set(verdicts[:-1]) == {True, False}
    recall = classification([p.label for p in DEV], verdicts)["recall"]
    table, sweep = (Path(f"metrics/fusion/{name}.md").read_text() for name in ("results", "sweep"))
    assert f"| fusion, 0.6 / 0.4 | {recall:.4f} (" in table
    assert f"| 0.6 / 0.4 | {recall:.4f} |" in sweep
    assert sweep.count("\n| 0.") == 9
    assert Path("metrics/fusion/sweep.png").read_bytes().startswith(b"\x89PNG")


def test_the_wheel_loads_without_the_project(finished, tmp_path, monkeypatch):
    (wheel,) = (finished / "packages").iterdir()
    shutil.unpack_archive(wheel, tmp_path, "zip")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    members = [spacy.load(finished / f"training/{m}/model-best") for m in ("roberta", "twitter")]
    expected = np.array([0.6, 0.4]) @ [cats(member) for member in members]
    assert probabilities(spacy.load("en_causal_fusion")) == pytest.approx(expected, abs=1e-5)
    for path in tmp_path.rglob("*"):
        assert path.is_dir() or str(finished).encode() not in path.read_bytes()


def test_a_new_weight_trains_and_scores_nothing_again(project):
    steps = ["fetch-cnc", "convert", "train-roberta", "score", "assemble", "evaluate"]
    ran = [step for name in steps for step in run(project, name, weight=0.7)]
    assert ran == ["cnc/V1", "convert", "assemble", "evaluate"]
    members = spacy.load("training/fusion").get_pipe("causal_fusion").fusion.weights
    assert members == pytest.approx({"roberta": 0.7, "twitter": 0.3})


def test_training_on_dev_leaves_no_dev_score(project):
    run(project, "train-twitter", train_on="train+dev")
    for name in ("score", "sweep", "evaluate"):
        run(project, name)
    assert Scores.read().probabilities == {}
    assert not Path("metrics/fusion/sweep.png").exists()
    for name in ("results", "sweep"):
        assert "no dev score" in Path(f"metrics/fusion/{name}.md").read_text()


def test_a_member_is_not_scored_on_the_other_version(project):
    with pytest.raises(SettingError, match=r"Set vars\.corpus to V1"):
        score("V2")


def test_a_run_that_is_cut_short_leaves_the_last_model(project, monkeypatch):
    def cut_short(nlp, *args, **kwargs):
        if next(steps) == 3:
            raise KeyboardInterrupt
        return update(nlp, *args, **kwargs)

    steps, update = iter(range(9)), spacy.Language.update
    monkeypatch.setattr(spacy.Language, "update", cut_short)
    model = Path("training/roberta/model-best/textcat/model")
    before = model.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        train("roberta", "second", Path("corpus/V1/train.spacy"))
    assert model.read_bytes() == before


def test_a_damaged_corpus_stops_the_workflow(project):
    shutil.rmtree("assets/downloads")
    Path("my data/cnc/V1/dev_subtask1.csv").write_text("index,text")
    with pytest.raises(InputError, match="damaged"):
        run(project, "all")


def test_the_submission(project, discerning):
    texts = [*TEXTS, ""]
    with Path("test set.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("index", "text"), *((f"t_{len(t)}", t) for t in texts)])
    run(project, "submit", unlabelled="test set.csv")
    verdicts = [bool(doc._.causal) for doc in discerning.pipe(texts)]
    assert set(verdicts[:-1]) == {True, False}
    with ZipFile("metrics/fusion/submission.zip") as archive:
        (name,) = archive.namelist()
        lines = list(map(srsly.json_loads, archive.read(name).splitlines()))
    assert lines == [{"index": i, "prediction": int(found)} for i, found in enumerate(verdicts)]
    with pytest.raises(SettingError, match=r"vars\.unlabelled"):
        run(project, "submit")


@pytest.mark.slow
def test_the_one_command(tiny_encoder, tmp_path):
    command = [sys.executable, "-m", "spacy", "project", "run", "all"]
    assert "Using " in subprocess.check_output(
        command, cwd=clone(tmp_path, tiny_encoder), text=True
    )
    assert len(list(tmp_path.glob("packages/en_causal_fusion-*.whl"))) == 1
    assert "fusion, 0.6 / 0.4" in (tmp_path / "metrics/fusion/results.md").read_text()
