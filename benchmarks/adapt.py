"""Adapt the news model on FinCausal Practice rows: the time, the gain on Trial, and CNC spans.

taskset -c 0,1 python benchmarks/adapt.py DATA
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spacy_causal.corpora.published import read_cnc, read_fincausal
from spacy_causal.evaluation import evaluate
from spacy_causal.members.sharing import usable_cores
from spacy_causal.records import Passage
from spacy_causal.workflows.bundled import mixture


def timed_adapt(rows: list[Passage], model: str, output: Path) -> None:
    labelled = output.with_suffix(".csv")
    with labelled.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *((p.text, int(p.label)) for p in rows)])
    command = [sys.executable, "-m", "spacy_causal", "adapt", str(labelled), "-o", str(output)]
    started = time.monotonic()
    printed = subprocess.check_output([*command, "--model", model, "--drop-conflicts", "--json"])
    seconds = time.monotonic() - started
    usage, findings = resource.getrusage(resource.RUSAGE_CHILDREN), json.loads(printed)
    print(
        f"adapt on {findings['n']} rows: {seconds:.0f} s on {usable_cores()} cores "
        f"({usage.ru_utime + usage.ru_stime:.0f} CPU-seconds); cross-validated MCC "
        f"{findings['before']['mcc']:.3f} -> {findings['after']['mcc']:.3f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published corpora")
    parser.add_argument("--model", default="news")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--causal", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0, help="chooses the rows")
    parser.add_argument("--test-rows", type=int, help="score only this many rows of each test set")
    parser.add_argument(
        "--validation", action="store_true", help="test on held-out training data, for tuning"
    )
    args = parser.parse_args()

    practice, rng = mixture.finance(args.data), random.Random(args.seed)
    rows = rng.sample([p for p in practice.train if p.label], args.causal)
    rows += rng.sample([p for p in practice.train if not p.label], args.rows - args.causal)
    if args.validation:
        names = "Practice validation", "CNC validation"
        tests = practice.validation, mixture.news(args.data)[0].validation
    else:
        names = "FinCausal Trial", "CNC dev"
        tests = (
            read_fincausal(args.data / "fincausal/fnp2020-fincausal-task1.csv"),
            read_cnc(args.data / "cnc/V2/dev_subtask2_grouped.csv"),
        )
    finance, news = (passages[: args.test_rows] for passages in tests)

    with tempfile.TemporaryDirectory() as scratch:
        models = args.model, Path(scratch, "adapted")
        timed_adapt(rows, *models)
        mcc = [evaluate(model, [p._replace(links=()) for p in finance])["mcc"] for model in models]
        spans = [evaluate(model, news)["spans"]["official"]["f1"] for model in models]
    for title, (old, new) in ((f"{names[0]} MCC", mcc), (f"{names[1]} span F1", spans)):
        print(f"{title}: {old:.3f} -> {new:.3f} ({new - old:+.3f})")


if __name__ == "__main__":
    main()
