"""The `members` setting: checking it, and opening what it names."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from spacy.language import Language

from spacy_causal.errors import ModelError, SettingError
from spacy_causal.manifest import BUNDLED, MANIFEST, Manifest
from spacy_causal.members.compiled import CompiledMember
from spacy_causal.members.fused import FusedMember, member_folder
from spacy_causal.members.linguistic import LinguisticMember
from spacy_causal.members.pipeline import CONFIG, open_pipeline
from spacy_causal.members.protocol import Hardware, Member
from spacy_causal.members.textcat import TextcatMember

BUNDLED_MODELS = ("news", "finance")
_EXAMPLE = '{"news": {"bundled": "news", "weight": 1}}'


@dataclass(frozen=True)
class Source:
    """One member, as the setting describes it."""

    bundled: str | None = None
    path: Path | None = None
    component: str | None = None
    weight: float = 1.0
    label: str | None = None
    head: str | None = None

    def open(self, nlp: Language, hardware: Hardware) -> Member:
        if self.component:
            return TextcatMember(nlp, self.component, self.label)
        if self.path and self.head:
            return CompiledMember(self.path, self.head, hardware)
        if self.path:
            return open_folder(self.path, hardware, self.label)
        return CompiledMember(BUNDLED, self.bundled, hardware)


def model_folder(model: str) -> Path:
    """The folder that a command's `--model` names."""
    return BUNDLED if model in BUNDLED_MODELS else Path(model).expanduser()


def model_setting(model: str | Path) -> dict[str, dict[str, str]]:
    """The `members` setting for a command's `--model`: a bundled model's name, or a folder."""
    if model in BUNDLED_MODELS:
        return {str(model): {"bundled": str(model)}}
    return {"model": {"path": str(model)}}


def parse_members(members: Any) -> dict[str, Source]:
    if members is None:
        members = model_setting("news")
    if not isinstance(members, Mapping) or not members:
        raise SettingError(
            f"'members' is {members!r}, and needs at least one named member, as in {_EXAMPLE}. "
            "Leave it out to use the bundled news model."
        )
    sources = {name: _parse(name, settings) for name, settings in members.items()}
    if not any(source.weight for source in sources.values()):
        raise SettingError("Every member's weight is zero. Give at least one a positive weight.")
    return sources


def open_folder(folder: Path, hardware: Hardware, label: str | None = None) -> Member:
    if not folder.is_dir():
        raise ModelError(
            f"There is no model folder at {folder}. Check the path; "
            f"the bundled models are {' and '.join(BUNDLED_MODELS)}."
        )
    if (folder / CONFIG).exists():
        return open_pipeline(folder, hardware, label)
    manifest = Manifest.read(folder)
    if label:
        raise SettingError(f"The label '{label}' is for a textcat, and {folder} has none. Drop it.")
    if manifest.kind == "fusion":
        if not manifest.members:
            raise ModelError(f"{folder / MANIFEST} names no members. Rebuild the folder.")
        members = {
            name: open_folder(member_folder(folder, position), hardware)
            for position, name in enumerate(manifest.members)
        }
        return FusedMember(members, manifest.members, manifest.threshold)
    if manifest.kind == "linguistic":
        return LinguisticMember.from_folder(folder, hardware)
    return CompiledMember(folder, None, hardware)


def _parse(name: str, settings: Any) -> Source:
    def bad(problem: str) -> SettingError:
        return SettingError(f"Member '{name}' {problem}.")

    if not isinstance(name, str) or "." in name:
        raise bad("cannot be saved in a spaCy config. Name it with text that has no dot")
    if not isinstance(settings, Mapping):
        raise bad(f"is {settings!r}. Give it a dict, as in {_EXAMPLE}")
    known = [field.name for field in fields(Source)]
    if unknown := [key for key in settings if key not in known]:
        raise bad(f"has the unknown key '{unknown[0]}'. Use only: {', '.join(known)}")
    origins = [key for key in ("bundled", "path", "component") if settings.get(key)]
    if len(origins) != 1:
        raise bad(f"has {len(origins)} sources. Give exactly one of: bundled, path, component")
    if not isinstance(settings[origins[0]], str | Path):
        raise bad(f"has the {origins[0]} {settings[origins[0]]!r}. Give it as text")
    weight = settings.get("weight", 1.0)
    if (
        isinstance(weight, bool)
        or not isinstance(weight, int | float)
        or not 0 <= weight < math.inf
    ):
        raise bad(f"has the weight {weight!r}. Use a number that is zero or more")
    if settings.get("head") and origins != ["path"]:
        raise bad("has a head, which only the path of a compiled model takes. Drop it")
    if origins == ["bundled"]:
        if settings["bundled"] not in BUNDLED_MODELS:
            raise bad(
                f"names the bundled model '{settings['bundled']}'. "
                f"Use one of: {', '.join(BUNDLED_MODELS)}"
            )
        if settings.get("label"):
            raise bad(f"has the label '{settings['label']}', which only a textcat takes. Drop it")
    path = Path(settings["path"]).expanduser().absolute() if origins == ["path"] else None
    return Source(**{**settings, "path": path, "weight": float(weight)})
