"""The entry points. `spacy.blank` imports this module in every process, so it stays light."""

from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_causal.features.summary import get_features
from spacy_causal.verdict import get_verdict

for _owner in (Doc, Span):
    _owner.set_extension("causal", getter=get_verdict, force=True)
    _owner.set_extension("causal_features", getter=get_features, force=True)


@Language.factory(
    "causal_fusion",
    assigns=["doc._.causal", "span._.causal", "token.is_sent_start"],
    default_config={
        "members": None,
        "unit": "sentence",
        "threshold": None,
        "relations": True,
        "spans_key": None,
        "device": "cpu",
        "threads": None,
    },
    default_score_weights={
        "causal_f": 1.0,
        "causal_p": 0.0,
        "causal_r": 0.0,
        "causal_accuracy": 0.0,
        "causal_mcc": 0.0,
    },
)
def make_causal_fusion(
    nlp: Language,
    name: str,
    members: Any,
    unit: str,
    threshold: float | None,
    relations: bool,
    spans_key: str | None,
    device: str,
    threads: int | None,
) -> Any:
    from spacy_causal.component import CausalFusion

    return CausalFusion(
        nlp,
        name,
        members=members,
        unit=unit,
        threshold=threshold,
        relations=relations,
        spans_key=spans_key,
        device=device,
        threads=threads,
    )


@Language.factory(
    "causal_features",
    requires=["token.dep", "token.ent_iob", "token.tag", "token.pos", "token.lemma"],
    assigns=["doc._.causal_features", "span._.causal_features"],
    default_config={"lexicons": "assets/downloads/lexicons", "benepar": "auto"},
)
def make_causal_features(nlp: Language, name: str, lexicons: str, benepar: str | None) -> Any:
    from spacy_causal.features.component import CausalFeatures

    return CausalFeatures(name, lexicons, benepar)
