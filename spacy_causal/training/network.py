"""The joint network: one encoder, and for each question a verdict and up to three relations."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel, PreTrainedModel

from spacy_causal.errors import ModelError
from spacy_causal.manifest import POINTERS, SLOTS

EXIT_WIDTH = 64


class Output(NamedTuple):
    exists: Tensor
    """[batch, slot] logits. The first slot's is the verdict."""
    pointers: Tensor
    """[batch, slot * pointer, piece] logits."""
    exits: list[Tensor]
    """[batch] logits of the verdict, from lower layers."""
    layers: Sequence[Tensor]
    """[batch, piece, width] states that the head was given: the embeddings', then each layer's."""


class ExitHead(nn.Module):
    """Pools over all pieces, since the first one knows little in the lower layers."""

    def __init__(self, width: int):
        super().__init__()
        self.cues = nn.Linear(width, EXIT_WIDTH)
        self.verdict = nn.Linear(EXIT_WIDTH, 1)

    def forward(self, hidden: Tensor, mask: Tensor) -> Tensor:
        cues = self.cues(hidden).relu() * mask[..., None]
        return self.verdict(cues.amax(dim=1))[:, 0]


class JointHead(nn.Module):
    def __init__(self, width: int, exits: Sequence[int] = ()):
        super().__init__()
        self.exists = nn.Linear(width, SLOTS)
        self.pointers = nn.Linear(width, SLOTS * POINTERS)
        self.exits = nn.ModuleDict({str(layer): ExitHead(width) for layer in exits})

    def forward(self, layers: Sequence[Tensor], mask: Tensor) -> Output:
        top = nn.functional.dropout(layers[-1], 0.1, self.training)
        pointers = self.pointers(top).masked_fill(~mask[..., None], -1e4).transpose(1, 2)
        exits = [head(layers[int(layer)], mask) for layer, head in self.exits.items()]
        return Output(self.exists(top[:, 0]), pointers, exits, layers)


class JointNetwork(nn.Module):
    def __init__(self, bert: BertModel, tokenizer: Tokenizer, exits: Mapping[str, Sequence[int]]):
        """`exits` names the heads, each with the layers after which it may stop early."""
        super().__init__()
        self.bert = bert
        self.tokenizer = tokenizer
        self.exits = exits
        width = bert.config.hidden_size
        self.heads = nn.ModuleDict({name: JointHead(width, at) for name, at in exits.items()})

    def forward(self, head: str, pieces: Tensor, mask: Tensor) -> Output:
        encoded = self.bert(input_ids=pieces, attention_mask=mask, output_hidden_states=True)
        return self.heads[head](encoded.hidden_states, mask)

    def freeze(self, layers: int) -> None:
        """Stop training the embeddings and the lowest `layers` layers."""
        self.bert.embeddings.requires_grad_(False)
        self.bert.encoder.layer[:layers].requires_grad_(False)


def new_network(
    encoder: str, heads: Iterable[str], exits: bool = True, depth: int | None = None
) -> JointNetwork:
    """A pretrained encoder with new heads, and with `exits` after every layer but the last.

    With `depth`, only that many of the lowest layers are kept.
    """
    torch.manual_seed(0)
    try:
        tokenizer = plain_tokenizer(AutoTokenizer.from_pretrained(encoder).backend_tokenizer)
        model = AutoModel.from_pretrained(encoder)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"The encoder '{encoder}' could not be opened. Check the name or the folder, and the "
            f"network. ({error})"
        ) from error
    bert = as_bert(model)
    bert.encoder.layer = bert.encoder.layer[:depth]
    bert.config.num_hidden_layers = len(bert.encoder.layer)
    layers = range(1, bert.config.num_hidden_layers if exits else 1)
    return JointNetwork(bert, tokenizer, dict.fromkeys(heads, layers))


def plain_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    """A copy that neither pads nor truncates."""
    tokenizer = Tokenizer.from_str(tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def as_bert(model: PreTrainedModel) -> BertModel:
    """The same function as a BertModel, so that one engine serves BERT and RoBERTa."""
    config = model.config
    if config.model_type not in ("bert", "roberta", "xlm-roberta") or config.hidden_act != "gelu":
        raise ModelError(
            f"The int8 engine runs BERT and RoBERTa encoders, and this is '{config.model_type}'. "
            "Choose another encoder, or use the pipeline as it is, through torch."
        )
    weights = model.state_dict()
    positions = "embeddings.position_embeddings.weight"
    if config.model_type != "bert":
        weights[positions] = weights[positions][config.pad_token_id + 1 :]
    return build_bert(weights, config.num_attention_heads, config.layer_norm_eps)


def build_bert(weights: dict[str, Tensor], attention_heads: int, norm_epsilon: float) -> BertModel:
    """`attention_heads` is the number in each layer, which may have been pruned."""
    vocabulary, width = weights["embeddings.word_embeddings.weight"].shape
    head_size = len(weights["encoder.layer.0.attention.self.query.bias"]) // attention_heads
    config = BertConfig(
        vocab_size=vocabulary,
        hidden_size=width,
        num_hidden_layers=sum(name.endswith("intermediate.dense.bias") for name in weights),
        num_attention_heads=width // head_size,
        intermediate_size=len(weights["encoder.layer.0.intermediate.dense.bias"]),
        max_position_embeddings=len(weights["embeddings.position_embeddings.weight"]),
        type_vocab_size=len(weights["embeddings.token_type_embeddings.weight"]),
        layer_norm_eps=norm_epsilon,
        attention_probs_dropout_prob=0.0,  # It would rule out torch's fused attention.
        pad_token_id=None,
    )
    bert = BertModel(config, add_pooling_layer=False)
    for name, module in bert.named_modules():
        if isinstance(module, nn.Linear):
            resize(module, weights[f"{name}.weight"], weights[f"{name}.bias"])
    bert.load_state_dict({name: weights[name] for name in bert.state_dict()})
    return bert


def resize(linear: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    """Give `linear` these parameters, whatever their shape."""
    linear.weight, linear.bias = (
        nn.Parameter(weight.float().contiguous()),
        nn.Parameter(bias.float()),
    )
    linear.out_features, linear.in_features = weight.shape


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
