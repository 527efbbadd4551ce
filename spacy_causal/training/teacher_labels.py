"""A teacher's labels, kept by the hash of each sentence and with none of its text."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import cast
from zipfile import BadZipFile

import numpy as np
import spacy

from spacy_causal.component import CausalFusion
from spacy_causal.errors import InputError, SettingError, check_version
from spacy_causal.folders import folder_sha256
from spacy_causal.manifest import POINTERS, SLOTS
from spacy_causal.members.sources import BUNDLED_MODELS, model_folder, model_setting
from spacy_causal.records import Link, Passage, Prediction

FORMAT = 1
SPANS_FROM = 0.3
"""The teacher's threshold: below this probability its spans are not worth learning."""
_SAVE_EVERY = 2000
log = logging.getLogger("spacy_causal")


class Teacher:
    """Scores whole Docs, and gives spans for the doubtful ones too."""

    def __init__(self, model: str):
        """`model` is a bundled model's name or a folder."""
        self.nlp = spacy.blank("en")
        config = {"members": model_setting(model), "unit": "doc", "threshold": SPANS_FROM}
        self.fusion = cast(CausalFusion, self.nlp.add_pipe("causal_fusion", config=config)).fusion
        head = model if model in BUNDLED_MODELS else ""
        self.identity = head + folder_sha256(model_folder(model))


def text_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


class TeacherLabels:
    """Labels that are read from `path` if it exists, and written there as they are made."""

    def __init__(self, path: Path | None = None):
        self._path = path
        self._teacher, self._known = _read(path) if path and path.exists() else ("", {})

    def __len__(self) -> int:
        return len(self._known)

    def add(self, sentences: Sequence[str], teacher: Teacher) -> None:
        """Have `teacher` label the sentences that are new."""
        if self._known and self._teacher != teacher.identity:
            raise SettingError(
                f"{self._path} holds the labels of another teacher. Delete it, or name a new file."
            )
        self._teacher = teacher.identity
        new = [text for text in sentences if text_hash(text) not in self._known]
        for count, (text, doc) in enumerate(zip(new, teacher.nlp.pipe(new), strict=True), 1):
            _, judgement = doc._.causal.judged[0]
            self._known[text_hash(text)] = Prediction(judgement.probability, judgement.links)
            if count % _SAVE_EVERY == 0 or count == len(new):
                log.info("The teacher has labelled %d of %d sentences", count, len(new))
                if self._path:
                    _write(self._path, self._teacher, self._known)

    def passages(self, sentences: Iterable[str]) -> list[Passage]:
        """Those of the sentences that have a label."""
        found = ((text, self._known.get(text_hash(text))) for text in sentences)
        return [Passage(text, *label) for text, label in found if label]


def _write(path: Path, teacher: str, labels: dict[int, Prediction]) -> None:
    offsets = np.full((len(labels), SLOTS, POINTERS), -1, np.int16)
    for row, label in enumerate(labels.values()):
        for slot, link in enumerate(label.links[:SLOTS]):
            offsets[row, slot, : len(link.flat)] = link.flat
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial.npz")
    np.savez_compressed(
        partial,
        format=FORMAT,
        teacher=teacher,
        hashes=np.array(list(labels), np.uint64),
        probabilities=np.array([label.probability for label in labels.values()], np.float16),
        offsets=offsets,
    )
    partial.replace(path)


def _read(path: Path) -> tuple[str, dict[int, Prediction]]:
    try:
        with np.load(path) as file:
            arrays = {name: file[name].tolist() for name in file}
        version = arrays["format"]
    except (ValueError, KeyError, TypeError, BadZipFile, EOFError) as error:
        raise InputError(f"{path} is not a file of teacher labels. Name a new file.") from error
    check_version(str(path), version, FORMAT)
    columns = [arrays[name] for name in ("hashes", "probabilities", "offsets")]
    return arrays["teacher"], {
        key: Prediction(
            probability,
            tuple(Link.from_flat([n for n in slot if n >= 0]) for slot in slots if slot[0] >= 0),
        )
        for key, probability, slots in zip(*columns, strict=True)
    }
