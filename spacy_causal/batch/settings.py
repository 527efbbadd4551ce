"""What a scan is asked to do."""

from collections.abc import Collection
from dataclasses import dataclass

from spacy_causal.errors import SettingError

SENTENCE = ("sentence", "sentence_start", "sentence_end", "probability")
CLAIM = tuple(r + end for r in ("cause", "effect", "signal") for end in ("", "_start", "_end"))
SHAPES = {
    "claims": ("id", *SENTENCE, *CLAIM),
    "sentences": ("id", *SENTENCE, "causal"),
    "documents": ("id", "sentences", "causal_sentences", "probability", "causal"),
}


@dataclass(frozen=True)
class Settings:
    """Everything that can change a row. None leaves the choice to the model or the file."""

    model: str = "news"
    rows: str = "claims"
    unit: str | None = None
    threshold: float | None = None
    device: str = "cpu"
    text_field: str = "text"
    id_field: str | None = None
    keep: tuple[str, ...] = ()
    encoding: str = "utf-8"
    format: str | None = None

    def __post_init__(self) -> None:
        require_choice("--rows", self.rows, SHAPES)

    @property
    def kept(self) -> dict[str, str]:
        """The input column behind each kept column. One named like a result is renamed."""
        return {
            f"input_{name}" if name.lower() in SHAPES[self.rows] else name: name
            for name in self.keep
        }

    @property
    def columns(self) -> list[str]:
        return [*SHAPES[self.rows], *self.kept]


def require_choice(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise SettingError(f"{option} is '{value}'. Use one of: {', '.join(choices)}.")
