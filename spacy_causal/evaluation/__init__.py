"""How well a model does on labelled passages."""

from spacy_causal.evaluation.findings import evaluate, evaluate_labelled
from spacy_causal.evaluation.wording import describe, describe_adaptation

__all__ = ["describe", "describe_adaptation", "evaluate", "evaluate_labelled"]
