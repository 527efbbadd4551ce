"""The labelled data behind the bundled model, with every test sentence kept out."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from spacy_causal.corpora.published import (
    read_cnc,
    read_denials,
    read_fincausal,
    read_rated,
    read_tagged,
)
from spacy_causal.corpora.splits import carve, fingerprint, without_leaks
from spacy_causal.corpora.unlabelled import distinct_sentences, read_texts
from spacy_causal.records import Passage

SENTENCES = Path("assets/sentences")
RATED = Path("assets/rated")
VALIDATION_PERCENT = 8
_LONGEST_STOCK_PHRASE = 60
CNC_DEV = "cnc/V2/dev_subtask2_grouped.csv"
DENIALS_DEV = "ccnc/dev.jsonl"
TRIAL = "fincausal/fnp2020-fincausal-task1.csv"
TRIAL_SPANS = "fincausal/fnp2020-fincausal-task2.csv"


@dataclass(frozen=True)
class Split:
    train: list[Passage]
    validation: list[Passage]


def news(data: Path) -> tuple[Split, Split]:
    """The Causal News Corpus, and the denials made from it."""
    test = _news_tests(data)
    published = read_cnc(data / "cnc/V2/train_subtask2_grouped.csv")
    denials = read_denials(data / "ccnc/train.jsonl")
    train, validation = carve(without_leaks(published, test), VALIDATION_PERCENT)

    def rewrites(originals: list[Passage]) -> list[Passage]:
        ids = {passage.id for passage in originals}
        return without_leaks((denial for denial in denials if denial.id in ids), test)

    # "Despite X, Y" is causal in one corpus and a denial in the other. The denial wins.
    return (
        Split(without_leaks(train, denials), without_leaks(validation, denials)),
        Split(rewrites(train), rewrites(validation)),
    )


def written(files: Iterable[Path], lines: int | None = None) -> Split:
    """The project's model-labelled sentences: the first `lines` of each file."""
    passages = [p for path in files for p in read_tagged(path)[:lines]]
    return Split(*carve(passages, VALIDATION_PERCENT // 2))


def rated(data: Path) -> list[Passage]:
    """The project's sentences that have a probability and no spans."""
    passages = [p for path in sorted(RATED.glob("*.txt")) for p in read_rated(path)]
    return without_leaks(passages, tests(data))


def finance(data: Path) -> Split:
    """FinCausal Practice."""
    folder = data / "fincausal"
    practice = read_fincausal(
        folder / "fnp2020-fincausal2-task1.csv", folder / "fnp2020-fincausal2-task2.csv"
    )
    practice = _apart_from_trial(data, (passage for passage in practice if passage.text.strip()))
    return Split(*carve(practice, VALIDATION_PERCENT))


def blind(data: Path) -> list[str]:
    """The FinCausal passages that have no labels."""
    texts = read_texts([data / "fincausal/task1_blind.csv"])
    return [p.text for p in _apart_from_trial(data, (Passage(text, 0) for text in texts))]


def tests(data: Path) -> list[Passage]:
    """Every passage that a published score is measured on."""
    return _news_tests(data) + read_fincausal(data / TRIAL)


def _apart_from_trial(data: Path, passages: Iterable[Passage]) -> list[Passage]:
    """Without those that stand in Trial, or share a long sentence with it."""
    trial = read_fincausal(data / TRIAL)
    sentences = distinct_sentences(passage.text for passage in trial)
    shared = {fingerprint(text) for text in sentences if len(text) > _LONGEST_STOCK_PHRASE}
    return [
        passage
        for passage in without_leaks(passages, trial)
        if shared.isdisjoint(map(fingerprint, distinct_sentences([passage.text])))
    ]


def _news_tests(data: Path) -> list[Passage]:
    return read_cnc(data / CNC_DEV) + read_denials(data / DENIALS_DEV)
