"""Small untrained textcats, whose probabilities differ from text to text."""

import json

import numpy as np
import spacy
from spacy.training import Example
from thinc.api import fix_random_seed

TEXTS = [
    "Rain caused floods.",
    "He left.",
    "The bridge closed because the river rose overnight.",
    "Owls hunt at night, and sleep by day.",
    "Café prices rose 5% — supply fell.",
    "We met on Tuesday.",
    "Smoking causes cancer",
    "Nobody in the village had seen the mayor since the spring fair.",
]
LABELS = ("CAUSAL", "NOT_CAUSAL")


def add_textcat(nlp, name, encoder, labels=LABELS, seed=0, max_pieces=48):
    """The paper's architecture, with logits spread around zero on TEXTS."""
    fix_random_seed(seed)
    architecture = {
        "@architectures": "spacy-causal.FirstTokenClassifier.v1",
        "name": str(encoder),
        "max_pieces": max_pieces,
    }
    textcat = nlp.add_pipe("textcat", name, config={"model": architecture})
    textcat.initialize(lambda: examples(nlp, labels), nlp=nlp)
    features = textcat.model.layers[0].predict([nlp.make_doc(text) for text in TEXTS])
    output = textcat.model.get_ref("output_layer")
    weights = output.get_param("W") / (features @ output.get_param("W").T).std(axis=0)[:, None]
    output.set_param("W", weights)
    output.set_param("b", -weights @ features.mean(axis=0))
    return nlp


def first_token_textcat(encoder, **settings):
    return add_textcat(spacy.blank("en"), "textcat", encoder, **settings)


def listening_textcat(encoder=None):
    """A stock textcat that listens to a transformer, or else to a tok2vec."""
    fix_random_seed(1)
    nlp = spacy.blank("en")
    if encoder:
        add_transformer(nlp, "transformer", encoder)
        listener = {
            "@architectures": "spacy-transformers.TransformerListener.v1",
            "pooling": {"@layers": "reduce_mean.v1"},
        }
    else:
        nlp.add_pipe("tok2vec")
        listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96}
    model = {"@architectures": "spacy.TextCatCNN.v2", "exclusive_classes": True}
    textcat = nlp.add_pipe("textcat", config={"model": model | {"tok2vec": listener}})
    nlp.initialize(lambda: examples(nlp))
    output = textcat.model.get_ref("output_layer")
    noise = np.random.default_rng(0).normal(0, 0.3, output.get_param("W").shape)
    output.set_param("W", noise.astype("f"))
    return nlp


def add_transformer(nlp, name, encoder, **position):
    return nlp.add_pipe("transformer", name, config={"model": {"name": str(encoder)}}, **position)


def twitter_shaped(encoder, folder):
    """Other weights, in the old layout of the paper's second checkpoint.

    That is a three-label classifier in pytorch_model.bin, with vocab.json and merges.txt, and
    with no tokenizer.json, tokenizer_config.json or pooler.
    """
    import torch
    from transformers import AutoConfig, RobertaForSequenceClassification

    torch.manual_seed(1)
    config = AutoConfig.from_pretrained(encoder, num_labels=3)
    config.architectures = ["RobertaForSequenceClassification"]
    config.save_pretrained(folder)
    weights = RobertaForSequenceClassification(config).state_dict()
    weights["roberta.embeddings.position_ids"] = torch.arange(config.max_position_embeddings)[None]
    torch.save(weights, folder / "pytorch_model.bin")
    pieces = json.loads((encoder / "tokenizer.json").read_bytes())["model"]
    (folder / "vocab.json").write_text(json.dumps(pieces["vocab"]))
    merges = ["#version: 0.2", *map(" ".join, pieces["merges"])]
    (folder / "merges.txt").write_text("\n".join(merges) + "\n", encoding="utf-8")
    return folder


def examples(nlp, labels=LABELS):
    return [
        Example.from_dict(nlp.make_doc(text), {"cats": {x: float(x == label) for x in labels}})
        for text, label in zip(TEXTS, labels * len(TEXTS), strict=False)
    ]


def saved(nlp, folder):
    nlp.to_disk(folder)
    return folder


def cats(nlp, texts=TEXTS, label="CAUSAL"):
    return [nlp(text).cats[label] for text in texts]


def probabilities(nlp, texts=TEXTS, member=None, **options):
    verdicts = (doc._.causal for doc in nlp.pipe(texts, **options))
    return [v.scores[member] if member else v.probability for v in verdicts]
