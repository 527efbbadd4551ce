"""From the corpus to a trained textcat."""

import logging
import math
import shutil
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin
from thinc import compat

from spacy_causal.corpora.published import read_cnc
from spacy_causal.corpora.splits import without_leaks
from spacy_causal.errors import SettingError
from spacy_causal.folders import staged
from spacy_causal.members.textcat import DEFAULT_LABEL
from spacy_causal.workflows.fetch import DOWNLOADS
from spacy_causal.workflows.fusion.layout import TRAIN_AND_DEV, Version, corpus_file, trained

CONFIG = Path("configs/textcat.cfg")
WARMUP_SHARE = 0.06

log = logging.getLogger("spacy_causal")


def convert(version: Version) -> None:
    """Write train, dev and train+dev as DocBins, with no dev sentence in train."""
    published, dev = (
        read_cnc(DOWNLOADS / "cnc" / version / f"{part}_subtask1.csv") for part in ("train", "dev")
    )
    clean = without_leaks(published, dev)
    log.info("Removed %d dev sentences from train", len(published) - len(clean))
    nlp = spacy.blank("en")
    for part, passages in {"train": clean, "dev": dev, TRAIN_AND_DEV: clean + dev}.items():
        docs = DocBin()
        for passage in passages:
            doc = nlp.make_doc(passage.text)
            doc.cats = {DEFAULT_LABEL: passage.label, "NOT_CAUSAL": 1 - passage.label}
            docs.add(doc)
        path = corpus_file(version, part)
        path.parent.mkdir(parents=True, exist_ok=True)
        docs.to_disk(path)
        log.info("Wrote %d sentences to %s", len(docs), path)


def train(member: str, encoder: str, corpus: Path, gpu: str = "auto") -> None:
    """Fine-tune an encoder with `spacy train`, into training/MEMBER/model-best."""
    overrides = {
        "vars.encoder": encoder,
        "paths.train": str(corpus),
        # `spacy train` needs something to score. It gets training text, so dev decides nothing.
        "paths.dev": str(corpus),
        **schedule(len(DocBin().from_disk(corpus))),
    }
    # `spacy train` saves an untrained model-best at its first step. If the run were cut short,
    # the later steps would take that for the result.
    with staged(trained(member).parent, replace=True) as unfinished:
        spacy_train(CONFIG, unfinished, use_gpu=gpu_id(gpu), overrides=overrides)
        shutil.rmtree(unfinished / "model-last")
    log.info("Moved the finished model to %s", trained(member))


def schedule(sentences: int) -> dict[str, Any]:
    """Overrides that fit the learning rate to the corpus, and save the last step."""
    settings = spacy.util.load_config(CONFIG)["training"]
    steps = settings["max_epochs"] * math.ceil(sentences / settings["batcher"]["size"])
    return {
        "vars.steps": steps,
        "vars.warmup_steps": math.ceil(WARMUP_SHARE * steps),
        "training.eval_frequency": max(steps - 1, 1),
    }


def gpu_id(setting: str) -> int:
    """The `gpu` variable as spaCy's GPU id, where -1 is the CPU."""
    if setting == "auto":
        if compat.has_torch_cuda_gpu and not compat.has_gpu:
            log.warning("There is a GPU, but spaCy needs CuPy to train on it. Install CuPy.")
        return 0 if compat.has_gpu else -1
    if setting != "-1" and not setting.isdecimal():
        raise SettingError(f"vars.gpu is '{setting}'. Use auto, a GPU's number, or -1 for the CPU.")
    if int(setting) >= 0 and not compat.has_gpu:
        raise SettingError(
            f"vars.gpu is {setting}, and spaCy finds no GPU. Install CuPy, or use auto."
        )
    return int(setting)
