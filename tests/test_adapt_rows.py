import pytest

from spacy_causal.errors import InputError
from spacy_causal.records import Passage
from spacy_causal.training.adapt_rows import MOST_PIECES, affordable, usable


def rows(causal, other):
    return [Passage(f"Text {i}.", i < causal, id=f"row {i}") for i in range(causal + other)]


@pytest.mark.parametrize(
    ("passages", "message"),
    [
        (rows(10, 10), "Too few rows.* there are 20"),
        (rows(10, 10) * 5, "Too few rows.* there are 20"),
        (rows(40, 0), "one class only.* Add non-causal rows"),
        (rows(3, 40), "Too few causal rows.* there are 3"),
        ([*rows(20, 20), Passage("TEXT  3", 0, id="row 99")], "row 3 is causal and row 99 is not"),
    ],
)
def test_rows_that_cannot_teach(passages, message):
    with pytest.raises(InputError, match=message):
        usable(passages)


def test_copies_conflicts_and_empty_rows_are_left_out():
    passages = [*rows(20, 20), Passage("text 0", 0), Passage("text 1", 1), Passage(" - ", 1)]
    assert usable(passages, drop_conflicts=True) == rows(20, 20)[1:]


def test_a_large_file_is_sampled_by_class(caplog):
    assert affordable(rows(10, 30), [50] * 40, seed=0) == list(range(40))
    chosen = affordable(rows(100, 900), [MOST_PIECES // 500] * 1000, seed=0)
    assert (len(chosen), sum(row < 100 for row in chosen)) == (500, 50)
    assert "sample of 500 of its 1000" in caplog.text


def test_a_document_in_a_row_is_refused():
    with pytest.raises(InputError, match="row 39 is too long"):
        affordable(rows(20, 20), [50] * 39 + [5000], seed=0)
