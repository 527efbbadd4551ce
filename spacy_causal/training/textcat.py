"""The fusion paper's classifier as a spaCy textcat architecture."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.tokens import Doc, Span
from thinc.api import Dropout, Linear, Model, chain, torch2xp, xp2torch
from thinc.types import Floats2d

from spacy_causal.errors import ModelError, require_extra


def build_classifier(
    name: str, max_pieces: int = 128, freeze_word_embeddings: bool = True, nO: int | None = None
) -> Model[list[Doc], Floats2d]:
    """`spacy-causal.FirstTokenClassifier.v1`: an encoder's first token, then one linear layer.

    The encoder is part of the model: a shared `transformer` component would hide the first
    token, and would be overwritten by any other transformer in the pipeline.
    """
    require_extra("train", "spacy_transformers")
    from spacy_transformers.layers import TransformerModel

    encoder = TransformerModel(name, _whole_docs, {"model_max_length": max_pieces}, {})
    first_token: Model = Model(
        "first_token",
        _first_token,
        init=_initialize_encoder,
        layers=[encoder],
        dims={"nO": None},
        attrs={"freeze_word_embeddings": freeze_word_embeddings},
    )
    output = Linear(nO)
    model: Model = chain(first_token, Dropout(), output, Model("softmax", _softmax))
    model.set_ref("encoder", encoder)
    model.set_ref("output_layer", output)
    model.attrs["multi_label"] = False
    return model


def is_first_token_classifier(model: Model) -> bool:
    """Whether `build_classifier` made this model."""
    return any(layer.name == "first_token" for layer in model.layers)


def _whole_docs(docs: Iterable[Doc]) -> list[list[Span]]:
    return [[doc[:]] if len(doc) else [] for doc in docs]


def _initialize_encoder(model: Model, X: Any = None, Y: Any = None) -> None:
    encoder: Any = model.layers[0]
    try:
        encoder.initialize()
        # From a folder with no vocabulary, transformers makes a tokenizer that drops every word.
        if len(encoder.tokenizer) <= len(encoder.tokenizer.all_special_ids):
            raise OSError("its tokenizer files are missing")
    except OSError as error:
        raise ModelError(
            f"Could not load the encoder '{encoder.attrs['name']}' ({error}). Check the name and "
            "the network, or name another encoder or a folder that holds one."
        ) from error
    model.set_dim("nO", encoder.get_dim("nO"))
    embeddings = encoder.transformer.get_input_embeddings()
    embeddings.requires_grad_(not model.attrs["freeze_word_embeddings"])


def _first_token(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats2d, Callable]:
    batch, backprop_encoder = model.layers[0](docs, is_train)
    hidden = batch.model_output.last_hidden_state
    filled = [i for i, doc in enumerate(docs) if len(doc)]
    vectors: Any = model.ops.alloc2f(len(docs), hidden.shape[-1])
    vectors[filled] = torch2xp(hidden[:, 0].contiguous())

    def backprop(d_vectors: Any) -> list[Doc]:
        d_hidden = hidden.new_zeros(hidden.shape)
        d_hidden[:, 0] = xp2torch(d_vectors[filled], device=hidden.device)
        batch.model_output = type(batch.model_output)(last_hidden_state=d_hidden)
        return backprop_encoder(batch)

    return vectors, backprop


def _softmax(model: Model, logits: Floats2d, is_train: bool) -> tuple[Floats2d, Callable]:
    # The textcat sends back `probabilities - truths`. Passed on unchanged, that is the
    # gradient of cross-entropy; Thinc's own softmax would turn it into squared error.
    return model.ops.softmax(logits), lambda d_probabilities: d_probabilities
