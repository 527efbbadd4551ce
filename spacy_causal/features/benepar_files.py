"""Opening and saving benepar's networks.

Its own files are pickles, so a parser that this package saves has its weights in safetensors.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import srsly

from spacy_causal.errors import CausalError, ModelError, check_version, require_extra
from spacy_causal.manifest import damaged

FORMAT = 1
DEFAULT_PARSER = "benepar_en3"
DESCRIPTION = "parser.json"
_WEIGHTS = "parser.safetensors"


def locate(name: str) -> Path | None:
    """Where a path or a downloaded model's name leads, if benepar is there to open it."""
    if not name or find_spec("benepar") is None:
        return None
    from benepar.integrations.downloader import locate_model

    try:
        return Path(locate_model(str(Path(name).expanduser())))
    except LookupError:
        return None


def open_network(name: str) -> tuple[Any, dict[str, Any]]:
    """A `ChartParser`, and what is known about it."""
    require_extra("linguistic", "benepar")
    from benepar.parse_chart import ChartParser
    from safetensors.torch import load_model

    if (path := locate(name)) is None:
        raise ModelError(
            f"There is no benepar parser at or named '{name}'. Check the path, or run: python -c "
            f"\"import benepar; benepar.download('{DEFAULT_PARSER}')\". "
            "To go without constituency features, set 'benepar' to None."
        )
    try:
        if not (path / DESCRIPTION).exists():
            with _older_tokenizers():
                return ChartParser.from_trained(str(path)).eval(), {"name": path.name}
        description: Any = srsly.read_json(path / DESCRIPTION)
        check_version(str(path / DESCRIPTION), description["format"], FORMAT)
        network = build_network(**description["config"], pretrained_model_path=str(path))
        load_model(network, path / _WEIGHTS)
    except CausalError:
        raise
    except Exception as error:  # torch, transformers and benepar each have their own.
        raise damaged(path, error) from error
    return network.eval(), description["about"]


def build_network(hparams: dict[str, Any], **config: Any) -> Any:
    from benepar.nkutil import HParams
    from benepar.parse_chart import ChartParser

    with _older_tokenizers():
        return ChartParser(hparams=HParams(**hparams), **config)


def save_network(network: Any, about: dict[str, Any], folder: Path) -> None:
    from safetensors.torch import save_model

    if network.pretrained_model is not None:
        network.pretrained_model.config.save_pretrained(folder)
        network.retokenizer.tokenizer.save_pretrained(folder)
    save_model(network, str(folder / _WEIGHTS))
    description = {"format": FORMAT, "about": about, "config": network.config}
    srsly.write_json(folder / DESCRIPTION, description)


@contextmanager
def _older_tokenizers() -> Iterator[None]:
    """Lend tokenizers a method that benepar calls as it starts, and transformers 5 dropped."""
    from transformers import PreTrainedTokenizerFast

    def with_special_tokens(tokenizer: Any, ids: list[int]) -> list[int]:
        sample = tokenizer("a", return_special_tokens_mask=True)
        pieces, special = sample["input_ids"], sample["special_tokens_mask"]
        return pieces[: special.index(0)] + ids + pieces[len(pieces) - special[::-1].index(0) :]

    name = "build_inputs_with_special_tokens"
    with patch.object(PreTrainedTokenizerFast, name, with_special_tokens, create=True):
        yield
