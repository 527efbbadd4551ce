"""Tiny lexicons in the published formats, and a tiny treebank."""

from itertools import product

import pytest
import spacy

needs_english = pytest.mark.skipif(
    not spacy.util.is_package("en_core_web_sm"),
    reason="needs en_core_web_sm: python -m spacy download en_core_web_sm",
)


def _clue(word, pos, stemmed, polarity):
    return (
        f"type=weaksubj len=1 word1={word} pos1={pos} stemmed1={stemmed} priorpolarity={polarity}\n"
    )


def _connective(words, cause, other):
    counts = [("Contingency.Cause.Reason", cause), ("Temporal.Synchrony", other)]
    if cause is None:
        uses = '<pdtb2_relation sense="Contingency.Cause.Reason"/>'
    else:
        uses = "".join(f'<pdtb2_relation sense="{s}" pdtb_freq="{n}"/>' for s, n in counts)
    return f'<entry word="{words}"><syn><sem>{uses}</sem></syn></entry>'


_CONNECTIVES = [
    ("because", 9, 0),
    ("because of", None, None),
    ("with", None, None),
    ("as a result", 9, 0),
    ("since", 5, 5),
    ("so", 9, 0),
    ("for", 3, 0),
    ("and", 1, 9),
]
LEXICONS = {
    "subjclueslen1-HLTEMNLP05.tff": _clue("profitable", "adj", "n", "positive")
    + _clue("wildly", "anypos", "n m", "negative")
    + _clue("fall", "verb", "y", "negative")
    + _clue("stock", "verb", "y", "positive")
    + _clue("just", "anypos", "n", "neutral"),
    "HIV-4.csv": "\r".join(
        [
            "Entry,Source,Econ@,ComForm,COM,EndsLw,FormLw,Solve,Rise,Othtags,Defined",
            "ESTIMATE#1,H4,Econ@,ComForm,COM,EndsLw,FormLw,,,Noun,|",
            "ESTIMATE#2,H4,,,,EndsLw,,Solve,,SUPV,|",
            'RISE,H4,,,,,,,Rise,SUPV,"| up, not down"',
            "STOCK,H4,Econ@,,,,,,,Noun,|",
        ]
    ),
    "levin_verbs.txt": "01.1  An alternation\n    estimate rise\n\n"
    ' 45.6  "change" verbs\n    climb fall\n    rise\n\n 51.1  "motion" verbs\n    fall rise\n\n'
    ' 52  "empty" verbs\n    -*-\n\n 54.4  "price" verbs\n    estimate value',
    "en_dimlex.xml": f"<dimlex>{''.join(_connective(*c) for c in _CONNECTIVES)}</dimlex>",
}


def write_lexicons(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in LEXICONS.items():
        (folder / name).write_bytes(text.encode())
    return folder


def write_treebank(folder):
    clauses = [
        f"(NP-SBJ-1 (NNS {noun})) (VP (VBD {verb}) (NP (-NONE- *-1)){{}})"
        for noun, verb in product(["prices", "costs", "sales", "wages"], ["rose", "fell", "grew"])
    ]
    trees = []
    for one, other in product(clauses, clauses[::4]):
        reason = f" (SBAR-PRP (IN because) (S {other.format('')}))"
        trees += [f"( (S {one.format(ending)} (. .)) )" for ending in ("", reason)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tiny.mrg").write_text("\n".join(trees))
    return folder


def english(lexicons, benepar=None):
    nlp = spacy.load("en_core_web_sm")
    config = {"lexicons": str(lexicons), "benepar": benepar and str(benepar)}
    nlp.add_pipe("causal_features", config=config)
    return nlp
