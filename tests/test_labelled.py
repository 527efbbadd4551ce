import json

import pytest

from spacy_causal.corpora.labelled import read_labelled
from spacy_causal.errors import InputError
from spacy_causal.records import Link, Passage


@pytest.fixture
def read(tmp_path):
    def read(content, name="rows.csv", **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return read_labelled(tmp_path / name, **options)

    return read


def jsonl(*records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize(
    "pair", ["1/0", "TRUE/false", " Yes/NO ", "Causal/Non-Causal", "causal/not causal", "1.0/0.0"]
)
def test_spellings_of_labels(read, pair):
    passages = read("Text,Label\na,{}\nb,{}\n".format(*pair.split("/"))).passages
    assert passages == [Passage("a", 1, id="rows.csv:2"), Passage("b", 0, id="rows.csv:3")]


def test_json_labels_keep_their_meaning(read):
    rows = jsonl(*({"text": "a", "label": label} for label in (True, False, 1, 0, 1.0)))
    assert [passage.label for passage in read(rows, "rows.jsonl").passages] == [1, 0, 1, 0, 1]


@pytest.mark.parametrize("label", ["maybe", "2", "-1", "0.5", "", "nan"])
def test_any_other_label_names_its_row(read, label):
    with pytest.raises(InputError, match=r"rows.csv:3: the label .*Use 0/1"):
        read(f"text,label\na,1\nb,{label}\n")


def test_many_bad_labels_give_a_short_message(read):
    with pytest.raises(InputError, match=r"rows.csv:6: .*\nand 95 more rows"):
        read("text,label\n" + "a,x\n" * 100)


def test_a_text_that_is_not_text_names_its_row(read):
    with pytest.raises(InputError, match=r"rows.jsonl:1: 'text' holds a list"):
        read(jsonl({"text": ["a"], "label": 1}), "rows.jsonl")


@pytest.mark.parametrize("content", ["", "text,label\n"])
def test_a_file_without_rows(read, content):
    with pytest.raises(InputError, match="no labelled rows"):
        read(content)


def test_a_file_without_texts(read):
    with pytest.raises(InputError, match="The column 'text' is empty"):
        read("text,label\n,1\n ,0\n")


def test_other_column_names(read):
    with pytest.raises(InputError, match=r"no column 'label'.*'mark'.*--label-field"):
        read("text,mark\na,1\n")
    assert read("Body,Mark\na,1\n", text_field="Body", label_field="Mark").passages[0][:2] == (
        "a",
        1,
    )


def test_the_formula_guard_of_a_report_is_undone(read):
    passages = read("\ufefftext,label\r\n'-5% on the day,0\r\n'Tis so,0\r\n").passages
    assert [passage.text for passage in passages] == ["-5% on the day", "'Tis so"]


def test_rows_with_spans_of_one_text_are_joined(read):
    labelled = read("text,label,cause,effect,signal\nx y z,1,y,z,\nw,0,,,\nx y z,1,x,z,y\n")
    assert [passage.links for passage in labelled.passages] == [
        (Link((0, 1), (4, 5), (2, 3)), Link((2, 3), (4, 5))),
        (),
    ]


def test_a_span_that_is_not_in_the_text_names_its_row(read):
    with pytest.raises(InputError, match=r"rows.csv:2: the effect 'q' is not in the text"):
        read("text,label,cause,effect\nx y,1,x,q\n")


def test_the_spans_of_a_scan_are_not_labels(read):
    passages = read("sentence,probability,cause,effect,label\nx y,0.9,x,y,yes\n").passages
    assert passages == [Passage("x y", 1, id="rows.csv:2")]


def test_cnc_spans(read):
    header = "doc_id,sent_id,text,causal_text_w_pairs\n"
    labelled = read(header + "d,1,x y,['<ARG0>x</ARG0> <ARG1>y</ARG1>']\nd,2,z,[]\n")
    assert labelled.passages == [
        Passage("x y", 1, (Link((0, 1), (2, 3)),), "d_1"),
        Passage("z", 0, (), "d_2"),
    ]
    with pytest.raises(InputError, match="published corpus"):
        read(header + "d,1,x y,['x\n")


def test_countercausal(read):
    rows = (
        {
            "index": f"ccnc_{i}_0",
            "text": "<e1>x</e1>",
            "relations": [{"relationship": k} for k in ks],
        }
        for i, ks in enumerate([[], [1], [2], [1, 2]])
    )
    labelled = read(jsonl(*rows), "rows.jsonl")
    assert [passage.label for passage in labelled.passages] == [0, 1, 0, 1]
    assert labelled.denials == [Passage("x", 0, id="2")]


def test_fincausal(read):
    task1 = read("Index; Text; Gold\n1.1; x, y; 1\n1.2; ; 0\n")
    assert [passage[:2] for passage in task1.passages] == [("x, y", 1), ("", 0)]
    task2 = read("Index; Text; Cause; Effect\n1.1.1; x y z; x; y\n1.1.2; x y z; x; z\n")
    assert task2.fincausal
    assert [len(passage.links) for passage in task2.passages] == [2]


def test_a_file_that_only_resembles_a_corpus(read):
    rows = jsonl({"index": 0, "text": "x y", "cause": None, "effect": None, "mark": 0})
    with pytest.raises(InputError, match="--label-field"):
        read(rows, "rows.jsonl")


@pytest.mark.corpus
@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("cnc/V1/dev_subtask1.csv", 323),
        ("cnc/V2/train_subtask1.csv", 3075),
        ("cnc/V2/dev_subtask2_grouped.csv", 340),
        ("ccnc/dev.jsonl", 340),
        ("fincausal/fnp2020-fincausal-task1.csv", 8580),
        ("fincausal/fnp2020-fincausal2-task1.csv", 13478),
    ],
)
def test_published_files_are_read_whole(data, name, rows):
    assert len(read_labelled(data / name).passages) == rows
