"""Whether fusing the linguistic classifier with the bundled `finance` model helps."""

from typing import Any

import numpy as np
import spacy

from spacy_causal.fusion import DEFAULT_THRESHOLD, fuse
from spacy_causal.manifest import BUNDLED
from spacy_causal.members.sources import model_setting
from spacy_causal.metrics import best_threshold, classification, difference, floors
from spacy_causal.workflows.fincausal import cache
from spacy_causal.workflows.fincausal.inputs import Inputs
from spacy_causal.workflows.fincausal.pages import COLUMNS, METRICS, cells, lead
from spacy_causal.workflows.fincausal.runs import DROPOUT, WIDTH, final
from spacy_causal.workflows.markdown import grid, publish

_SHARES = [tenths / 10 for tenths in range(1, 10)]


def compare(width: int = WIDTH, dropout: float = DROPOUT) -> None:
    """Score `finance` alone and fused, with the weight and threshold chosen on validation."""
    inputs = Inputs()
    corpus, linguistic = inputs.corpus, final(inputs, width, dropout)
    nlp = spacy.blank("en")
    config = {"members": model_setting("finance"), "unit": "doc", "relations": False}
    component: Any = nlp.add_pipe("causal_fusion", config=config)
    finance, gold = {}, {}
    for part in ("validation", "trial"):
        gold[part] = corpus.labels[corpus.rows(part)]
        finance[part] = cache.cached_by_text(
            "compare",
            cache.digest(BUNDLED),
            [corpus.texts[row] for row in corpus.rows(part)],
            lambda texts: [doc._.causal.probability for doc in nlp.pipe(texts)],
        )

    def fused(part: str, share: float) -> np.ndarray:
        return fuse([linguistic[part], np.array(finance[part])], [share, 1 - share])

    def tuned(share: float) -> tuple[float, float, float]:
        probabilities = fused("validation", share)
        threshold = round(best_threshold(gold["validation"], probabilities, "weighted_f1"), 3)
        scores = classification(gold["validation"], probabilities >= threshold)
        return scores["weighted_f1"], share, threshold

    _, share, threshold = max(map(tuned, _SHARES))
    alone, together = fused("trial", 0) >= component.threshold, fused("trial", share) >= threshold
    verdicts = {
        "finance": alone,
        "linguistic": linguistic["trial"] >= DEFAULT_THRESHOLD,
        f"fused: linguistic {share}, finance {1 - share:.1f}, threshold {threshold}": together,
    }
    rows = [[name, *cells(classification(gold["trial"], said))] for name, said in verdicts.items()]
    low, high = difference(gold["trial"], together, alone)["weighted_f1"]
    answer = "improves on" if low > 0 else "is worse than" if high < 0 else "cannot be told from"
    publish(
        METRICS / "fusion.md",
        grid(
            ["On Trial", *COLUMNS.values()],
            [*rows, ["Floor: all causal, or none", *cells(floors(gold["trial"]))]],
        ),
        f"The fusion {answer} `finance` alone. The 95% interval of its lead in weighted F1 is "
        f"{lead(gold['trial'], together, alone)}.",
    )
