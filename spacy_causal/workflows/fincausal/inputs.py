"""The two slow stages: the linguistic features with their SVD, and the encoder's vectors."""

from functools import cache as once
from inspect import getfile
from pathlib import Path
from typing import Any, Literal

import numpy as np
import spacy

import spacy_causal.features
from spacy_causal.errors import InputError, ModelError, require_extra
from spacy_causal.features.benepar_files import DEFAULT_PARSER, locate
from spacy_causal.features.lexicons import FOLDER
from spacy_causal.folders import staged
from spacy_causal.members.linguistic_inputs import FrozenEncoder, Projection
from spacy_causal.workflows.fincausal import cache
from spacy_causal.workflows.fincausal.corpus import Corpus
from spacy_causal.workflows.fincausal.paper import BERT, DIMENSIONS
from spacy_causal.workflows.fincausal.parsers import OWN_PARSER, TRAINING, TREEBANK

PIPELINE = TRAINING / "pipeline"
_CODE = sorted(Path(spacy_causal.features.__file__).parent.glob("*.py"))
_ENCODER_CODE = Path(getfile(FrozenEncoder))


def features(pipeline: str = "en_core_web_sm", benepar: str = DEFAULT_PARSER) -> None:
    """Find each passage's features, and fit the SVDs on the training part."""
    require_extra("linguistic", "benepar", "sklearn")
    corpus = Corpus.read()
    benepar = str(OWN_PARSER) if benepar == TREEBANK else benepar
    try:
        nlp = spacy.load(pipeline)
    except OSError as error:
        raise ModelError(f"{pipeline} cannot be opened ({error}). Run 'parsers'.") from error
    component: Any = nlp.add_pipe("causal_features", config={"benepar": benepar})
    if not component.parser:
        raise ModelError(f"The table needs a parser. Set vars.benepar to one, or to '{TREEBANK}'.")
    with staged(PIPELINE, replace=True) as new:
        nlp.to_disk(new)
        source = cache.folder_or_name(pipeline), nlp.meta["version"]
        key = cache.digest(source, Path(FOLDER), locate(benepar), _CODE)
        found = cache.cached_by_text(
            "features",
            key,
            corpus.texts,
            lambda texts: [doc._.causal_features for doc in nlp.pipe(texts)],
        )
        key = cache.digest(key, corpus.key, DIMENSIONS, _ENCODER_CODE)
        groups = {}
        for group in DIMENSIONS:
            passages = [each[group] for each in found]
            groups[group] = _reduce(group, passages, corpus.rows("train"), key)
        about = {
            "pipeline": f"{nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}",
            "parser": component.parser.about,
        }
    cache.write("linguistic", {"corpus": corpus.key, "key": key, "about": about, "groups": groups})


def embed(
    encoder: str = "google-bert/bert-base-uncased",
    device: Literal["cpu", "cuda"] = "cpu",
) -> None:
    """Find each passage's [CLS] vector."""
    corpus = Corpus.read()
    key = cache.digest(cache.folder_or_name(encoder), _ENCODER_CODE)
    opened = once(lambda: FrozenEncoder(encoder, device))
    vectors = cache.cached_by_text("embed", key, corpus.texts, lambda texts: opened()(texts))
    cache.write(
        BERT,
        {
            "corpus": corpus.key,
            "key": cache.digest(key, corpus.key),
            "about": {"encoder": encoder},
            "groups": {BERT: {"inputs": np.array(vectors)}},
        },
    )


class Inputs:
    """What the two stages last wrote."""

    def __init__(self) -> None:
        self.corpus = Corpus.read()
        self.about: dict[str, Any] = {}
        self.groups: dict[str, dict[str, Any]] = {}
        self.keys: dict[str, str] = {}
        for name, step in (("linguistic", "features"), (BERT, "embed")):
            stage = cache.read(name, step)
            if stage["corpus"] != self.corpus.key:
                raise InputError(f"The passages have changed. Run the '{step}' step again.")
            self.about |= stage["about"]
            self.groups |= stage["groups"]
            self.keys |= dict.fromkeys(stage["groups"], stage["key"])

    def labelled(self, groups: tuple[str, ...], part: str) -> tuple[np.ndarray, np.ndarray]:
        rows = self.corpus.rows(part)
        joined = np.hstack([self.groups[group]["inputs"][rows] for group in groups])
        return joined, self.corpus.labels[rows]


def _reduce(group: str, passages: list[Any], train: np.ndarray, key: str) -> dict[str, Any]:
    from spacy_causal.training import linguistic

    def fit() -> dict[str, Any]:
        projection = linguistic.fit_projection([passages[row] for row in train], DIMENSIONS[group])
        return {"names": list(projection.rows), "matrix": projection.matrix}

    svd = cache.cached("svd", cache.digest(key, group, Path(linguistic.__file__)), fit)
    return svd | {"inputs": Projection(**svd)(passages)}
