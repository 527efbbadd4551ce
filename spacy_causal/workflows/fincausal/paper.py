"""What the paper specifies and reports."""

from typing import NamedTuple

DIMENSIONS = {"lexical": 100, "constituency": 2000, "dependency": 2000}
BERT = "bert"
EVERYTHING = (*DIMENSIONS, BERT)
WIDTHS = (256, 512, 1024, 2048, 4096)
DROPOUTS = tuple(tenths / 10 for tenths in range(1, 10))


class Row(NamedTuple):
    groups: tuple[str, ...]
    blind_f1: float
    """The paper's weighted F1, on the blind set."""


TOGETHER = "Linguistic + BERT"
TABLE_1 = {
    "Only lexical": Row(("lexical",), 0.936),
    "Only constituency": Row(("constituency",), 0.936),
    "Only dependency": Row(("dependency",), 0.930),
    "Only syntactical": Row(("constituency", "dependency"), 0.935),
    "Only BERT": Row((BERT,), 0.938),
    "Only linguistic": Row(tuple(DIMENSIONS), 0.942),
    TOGETHER: Row(EVERYTHING, 0.951),
}
TABLE_2 = {
    "0194.00006": True,
    "0016.00011": False,
    "0311.00009": False,
    "0088.00025": False,
    "0126.00018": False,
    "0366.00003": True,
    "0102.00016": True,
    "0288.00031": True,
}
"""The paper's verdict on eight passages of Trial, by index."""
