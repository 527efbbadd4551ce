"""Whether fusing the linguistic classifier with the bundled `finance` model helps."""

import numpy as np
import spacy

from spacy_causal.evaluation.findings import change
from spacy_causal.fusion import DEFAULT_THRESHOLD, fuse
from spacy_causal.manifest import BUNDLED
from spacy_causal.members.sources import model_setting
from spacy_causal.metrics import classification, floors
from spacy_causal.workflows.fincausal import cache
from spacy_causal.workflows.fincausal.inputs import Inputs
from spacy_causal.workflows.fincausal.pages import COLUMNS, METRICS, cells, lead
from spacy_causal.workflows.fincausal.runs import DROPOUT, WIDTH, final
from spacy_causal.workflows.markdown import grid, publish

_SHARES = [tenths / 10 for tenths in range(1, 10)]


def compare(width: int = WIDTH, dropout: float = DROPOUT) -> None:
    """Score `finance` alone and fused, with the weights chosen on validation."""
    inputs = Inputs()
    corpus, linguistic = inputs.corpus, final(inputs, width, dropout)
    nlp = spacy.blank("en")
    config = {"members": model_setting("finance"), "unit": "doc", "relations": False}
    nlp.add_pipe("causal_fusion", config=config)
    finance, gold = {}, {}
    for part in ("validation", "trial"):
        gold[part] = corpus.labels[corpus.rows(part)]
        finance[part] = cache.cached_by_text(
            "compare",
            cache.digest(BUNDLED),
            [corpus.texts[row] for row in corpus.rows(part)],
            lambda texts: [doc._.causal.probability for doc in nlp.pipe(texts)],
        )

    def said(part: str, share: float) -> np.ndarray:
        members = [linguistic[part], np.array(finance[part])]
        return fuse(members, [share, 1 - share]) >= DEFAULT_THRESHOLD

    def on_validation(share: float) -> float:
        return classification(gold["validation"], said("validation", share))["weighted_f1"]

    best = max(_SHARES, key=on_validation)
    alone, together = said("trial", 0), said("trial", best)
    verdicts = {
        "`finance`": alone,
        "The linguistic classifier": said("trial", 1),
        "Fused, equal weights": said("trial", 0.5),
        f"Fused, linguistic {best} and `finance` {1 - best:.1f}: best on validation": together,
    }
    rows = [[name, *cells(classification(gold["trial"], row))] for name, row in verdicts.items()]
    gain = change(gold["trial"], alone, together)["weighted_f1"]
    answer = "improves on" if gain["value"] > 0 else "is worse than"
    answer = answer if gain["more_than_noise"] else "cannot be told from"
    publish(
        METRICS / "fusion.md",
        grid(
            ["On Trial", *COLUMNS.values()],
            [*rows, ["Floor: all causal, or none", *cells(floors(gold["trial"]))]],
        ),
        f"The fusion {answer} `finance` alone. The 95% interval of its lead in weighted F1 is "
        f"{lead(gain['interval'])}.",
    )
