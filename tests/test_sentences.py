from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_causal.sentences import sentence_starts

LONG_LINE = "Ferries stayed in port " + "and the crews waited on the quay " * 7 + "all day."


def split(text):
    return [text[a:b].strip() for a, b in pairwise([0, *sentence_starts(text), len(text)])]


@pytest.mark.parametrize(
    "marked",
    [
        "Oil fell. |Gas rose! |Did coal? |Yes.",
        "Storm shuts port\n\n|Ferries stopped.",
        "Storm shuts port \r\n \r\n|ferries stopped.",
        f"Storm shuts port\n|{LONG_LINE}",
        f"The port was shut on the orders of\n{LONG_LINE}",
        "The talks in\nParis failed.\n|Both sides\r\nleft.",
        'He left. |"We closed," she said.',
        "“It is over.” |They went home.",
        '"Why now?" she asked. |Nobody knew.',
        "`` We won . '' |He smiled .",
        "Mr. Hale met Sen. Ortiz and Dr. J. A. Park. |They agreed.",
        "The U.S. Senate met at 9 a.m. Monday. |It rose at noon.",
        "It sells mostly in the U.S. |The rest goes to Peru.",
        "Acme Inc. said on Jan. 5 that No. 2 diesel cost $3.10. |Rivals agreed.",
        "He said no. |She said yes.",
        "prices rose. |he left.",
        "PRICES ROSE. |HE LEFT.",
        "It was... a mistake. |He waited… |Then he left.",
        "The dam failed.[4] |It was rebuilt.",
        "Changes:\n|• Fares rise\n|• Routes close",
        "Key points:\n|- Rain fell\n|- Schools shut",
        "Storm shuts port\n|The ferries stopped.",
        "He told\nThe Times that it was\n- in short - over.",
        "She is a sales rep. |The firm grew 3 pct. in May, Rep. Hale said.",
        "1. Fares rise. |2. Routes close.",
        "See example.org/a.b for more. |It is free.",
        "\n\n  Oil fell.\n\n \n\n",
    ],
)
def test_boundaries(marked):
    assert split(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@given(st.text(alphabet="aA1.?\"' \n\r)•…", max_size=60))
def test_no_sentence_is_blank_and_each_follows_whitespace(text):
    starts = sentence_starts(text)
    assert starts == sorted(set(starts))
    assert all(text[start - 1].isspace() and not text[start].isspace() for start in starts)
    assert not text.strip() or all(split(text))
