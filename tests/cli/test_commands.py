import json
from dataclasses import replace

import pytest

from spacy_bionen.formats import read_records

from ..pipeline.test_shipped import LINKS, TEXT

GOLD = (
    f"5|t|A trial.\n5|a|{TEXT}\n"
    "5\t9\t18\tCisplatin\tChemical\tD002945\n"
    "5\t27\t39\thearing loss\tDisease\tD034381\n"
    "5\t35\t39\tloss\tDisease\tD000001\n"
    "5\t55\t60\tamifo\tChemical\tD004999\n"
    "5\t2\t7\ttrial\tStudy\t-1\n"
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note.txt").write_text(TEXT)
    (tmp_path / "docs.jsonl").write_text(json.dumps({"id": "j", "text": TEXT}) + '\n{"text": ""}\n')
    (tmp_path / "gold.txt").write_text(GOLD)


def test_annotates_each_format(bionen):
    status, out = bionen("annotate", "note.txt", "docs.jsonl", "gold.txt")
    records = [json.loads(line) for line in out.splitlines()]
    assert (status, [record["id"] for record in records]) == (0, ["note", "j", "2", "5"])
    for record in filter(lambda record: record["text"], records):
        assert [(e["text"], e["label"], e["kb_ids"]) for e in record["ents"]] == LINKS
        assert all(record["text"][e["start"] : e["end"]] == e["text"] for e in record["ents"])
    first = records[0]["ents"][0]
    assert (first["kb_id"], first["name"]) == ("MESH:D002945", "Cisplatin")
    assert 0.5 < first["score"] <= 1


def test_both_outputs_say_the_same(bionen, tmp_path):
    for name in ("out.jsonl", "out.pubtator"):
        assert bionen("annotate", "gold.txt", "-o", name) == (0, "")
    (one,), (other,) = read_records(tmp_path / "out.jsonl"), read_records(tmp_path / "out.pubtator")
    unscored = [replace(mention, name=None, score=None) for mention in one.mentions]
    assert (one.text, unscored) == (other.text, other.mentions)
    assert len(one.mentions) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.txt"], "gone.txt: no such file"),
        (["docs.jsonl", "-o", "docs.jsonl"], "is an input too"),
        (["note.txt", "-o", "out.doc"], "out.doc: name the output"),
        (["note.txt", "-m", "en_gone"], '"en_gone" is neither installed'),
        (["note.txt", "--input-format", "jsonl"], "note.txt, line 1: not JSON"),
    ],
)
def test_a_fault_ends_in_one_message(bionen, arguments, message):
    assert message in bionen("annotate", *arguments)[0]


def test_a_failed_run_leaves_the_old_output(bionen, tmp_path, shipped):
    (tmp_path / "huge.txt").write_text("a" * (shipped.max_length + 1))
    (tmp_path / "out.jsonl").write_text("old")
    before = set(tmp_path.iterdir())
    status, _ = bionen("annotate", "huge.txt", "-o", "out.jsonl")
    assert "huge.txt: the document has 1,000,001 characters" in status
    assert (tmp_path / "out.jsonl").read_text() == "old" and set(tmp_path.iterdir()) == before


def test_evaluate_scores_by_offsets_against_the_file(bionen, tmp_path):
    (tmp_path / "train.txt").write_text("1|t|cisplatin\n1\t0\t9\tcisplatin\tChemical\tD002945\n")
    status, out = bionen("evaluate", "gold.txt", "--train", "train.txt", "-o", "scores.json")
    report = json.loads((tmp_path / "scores.json").read_text())
    assert status == 0 and "Not scored" in out and report["unscored_labels"] == ["STUDY"]
    spans = report["spans"]["all"]["all"]
    assert (spans["precision"], spans["recall"]) == (2 / 3, 2 / 4)
    chemicals = report["linking"]["CHEMICAL"]
    assert (chemicals["seen"]["strict_at_1"], chemicals["unseen"]["strict_at_1"]) == (1, 0)
    assert report["linking"]["DISEASE"]["all"]["strict_at_1"] == 1 / 2


def test_evaluate_refuses_a_file_with_no_mentions(bionen):
    assert "note.txt: holds no mention" in bionen("evaluate", "note.txt")[0]
