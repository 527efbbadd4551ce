"""Several weighted members as one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Span

from spacy_causal.fusion import DECIMALS, DEFAULT_THRESHOLD, fuse, needed
from spacy_causal.manifest import Manifest
from spacy_causal.members.protocol import Member
from spacy_causal.records import Prediction


def member_folder(folder: Path, position: int) -> Path:
    """By position, since a member's name need not be a valid file name."""
    return folder / "members" / str(position)


class FusedMember:
    def __init__(
        self, members: dict[str, Member], weights: dict[str, float], threshold: float | None
    ):
        self.members = members
        self.weights = weights
        own = {members[name].threshold for name, weight in weights.items() if weight}
        agreed = own.pop() if len(own) == 1 else None
        self.own_threshold = DEFAULT_THRESHOLD if agreed is None else agreed
        """The threshold that the members share, if they do."""
        # Older spaCy reads 0.7 from a config as 0.7000000000000001, which would lose a tie.
        self.threshold = self.own_threshold if threshold is None else round(threshold, DECIMALS)
        able = [name for name, member in members.items() if member.gives_relations]
        self._relater = max(able, key=weights.__getitem__, default=None)
        self.gives_relations = self._relater is not None

    def predict(self, spans: Sequence[Span], cutoffs: np.ndarray) -> list[Prediction]:
        return self.predict_with_scores(spans, cutoffs)[0]

    def predict_with_scores(
        self, spans: Sequence[Span], cutoffs: np.ndarray
    ) -> tuple[list[Prediction], dict[str, np.ndarray]]:
        """The fused predictions, and each member's probabilities."""
        scores = {name: np.zeros(len(spans)) for name in self.members}
        weights = [self.weights[name] for name in scores]
        # The member that gives relations goes last, so that it decodes only those that count.
        for name in sorted(self.members, key=lambda name: name == self._relater):
            bounds = np.full(len(spans), np.inf)
            if name == self._relater:
                share = self.weights[name] / sum(weights)
                bounds = needed(fuse(list(scores.values()), weights), share, cutoffs)
            last = self.members[name].predict(spans, bounds)
            scores[name] = np.array([prediction.probability for prediction in last])
        fused = fuse(list(scores.values()), weights).tolist()
        predictions = [
            Prediction(probability, prediction.links if probability >= cutoff else ())
            for probability, prediction, cutoff in zip(fused, last, cutoffs, strict=True)
        ]
        return predictions, scores

    def to_disk(self, folder: Path) -> None:
        for name, own in self.lay_out(folder).items():
            self.members[name].to_disk(own)

    def lay_out(self, folder: Path) -> dict[str, Path]:
        """Write the manifest, and make an empty folder for each member."""
        Manifest(kind="fusion", members=self.weights, threshold=self.threshold).write(folder)
        folders = {name: member_folder(folder, at) for at, name in enumerate(self.weights)}
        for own in folders.values():
            own.mkdir(parents=True)
        return folders
