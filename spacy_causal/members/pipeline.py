"""A saved spaCy pipeline as a member: its `causal_fusion` if it has one, or else its textcat."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import use_ops
from thinc.compat import has_cupy_gpu

from spacy_causal.errors import SettingError
from spacy_causal.features.threads import set_torch_threads
from spacy_causal.manifest import damaged
from spacy_causal.members.fused import FusedMember
from spacy_causal.members.protocol import Hardware
from spacy_causal.members.textcat import TextcatMember, load_pipeline

CONFIG = "config.cfg"


class PipelineFusion(FusedMember):
    """Saves the whole pipeline, since its members may be other components of it."""

    def __init__(self, nlp: Language, component: Any):
        fusion = component.fusion
        super().__init__(fusion.members, fusion.weights, fusion.threshold)
        self._nlp = nlp

    def to_disk(self, folder: Path) -> None:
        self._nlp.to_disk(folder)


def fusions_in(folder: Path) -> list[str]:
    """A saved pipeline's enabled `causal_fusion`s. A Doc keeps the last one's verdicts."""
    try:
        config = spacy.util.load_config(folder / CONFIG)
        names = (
            name for name in config["nlp"]["pipeline"] if name not in config["nlp"]["disabled"]
        )
        parts = {name: config["components"][name] for name in names}
    except (OSError, KeyError, ValueError) as error:
        raise damaged(folder / CONFIG, error) from error
    return [name for name, part in parts.items() if part.get("factory") == "causal_fusion"]


def open_pipeline(
    folder: Path, hardware: Hardware, label: str | None
) -> PipelineFusion | TextcatMember:
    fusions = fusions_in(folder)
    on_gpu = hardware.device == "cuda" and not fusions
    if on_gpu and not has_cupy_gpu:
        raise SettingError(
            'device="cuda" with a textcat needs an NVIDIA GPU and CuPy. '
            'Install CuPy, or use device="cpu".'
        )
    with use_ops("cupy" if on_gpu else "cpu"):
        nlp = load_pipeline(folder, {"components": dict.fromkeys(fusions, vars(hardware))})
    if hardware.threads:
        set_torch_threads(hardware.threads)
    if not fusions:
        return TextcatMember.from_pipeline(nlp, folder, label)
    if label:
        raise SettingError(f"The members of {folder} name their own labels. Drop the label.")
    return PipelineFusion(nlp, nlp.get_pipe(fusions[-1]))
