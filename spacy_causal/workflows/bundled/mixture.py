"""The labelled data behind the bundled model, with every test sentence kept out."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from spacy_causal.corpora.published import read_cnc, read_denials, read_fincausal, read_tagged
from spacy_causal.corpora.splits import carve, without_leaks
from spacy_causal.corpora.unlabelled import read_texts
from spacy_causal.records import Passage

VALIDATION_PERCENT = 8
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


def finance(data: Path) -> Split:
    """FinCausal Practice."""
    folder = data / "fincausal"
    practice = read_fincausal(
        folder / "fnp2020-fincausal2-task1.csv", folder / "fnp2020-fincausal2-task2.csv"
    )
    practice = without_leaks(practice, read_fincausal(data / TRIAL))
    return Split(*carve((p for p in practice if p.text.strip()), VALIDATION_PERCENT))


def blind(data: Path) -> list[str]:
    """The FinCausal passages that have no labels."""
    return list(read_texts([data / "fincausal/task1_blind.csv"]))


def tests(data: Path) -> list[Passage]:
    """Every passage that a published score is measured on."""
    return _news_tests(data) + read_fincausal(data / TRIAL)


def _news_tests(data: Path) -> list[Passage]:
    return read_cnc(data / CNC_DEV) + read_denials(data / DENIALS_DEV)
