"""Folders, standard input, `convert`, `link` and the reports, through the command."""

import csv
import gzip
import io
import json
import sys
from pathlib import Path

import pytest
import srsly
from lxml import html
from spacy.tokens import DocBin

from ..formats.test_xml import JATS, PUBMED
from ..pipeline.test_shipped import TEXT
from ..toy import results
from .test_commands import GOLD


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    for name in ("in/note.txt", "in/deep/note.txt", "in/.hidden"):
        Path(name).write_text(TEXT)
    Path("in/cited.xml.gz").write_bytes(gzip.compress(PUBMED.encode()))
    Path("gold.txt").write_text(GOLD)


@pytest.fixture
def feed(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def ids_in(path):
    return [record["id"] for record in srsly.read_jsonl(path)]


def test_a_folder_is_read_to_its_depth_and_without_its_results(bionen):
    for _ in range(2):
        assert bionen("annotate", "in", "-o", "in/out/")[0] == 0
    written = sorted(path.as_posix() for path in Path("in/out").rglob("*.*"))
    assert written == ["in/out/cited.jsonl", "in/out/deep/note.jsonl", "in/out/note.jsonl"]
    assert ids_in("in/out/deep/note.jsonl") == ["deep/note"]


def test_a_bad_file_costs_neither_the_others_nor_an_earlier_result(bionen):
    Path("in/cut.jsonl").write_text('{"text": "a"}\n' * 40 + '{"te')
    assert bionen("annotate", "in", "-o", "all.jsonl")[0] == "1 of 4 inputs have no result"
    assert "cut.jsonl, line 41: not JSON" in bionen.stderr
    assert ids_in("all.jsonl") == ["12", "13", "deep/note", "note"]
    Path("old.jsonl").write_text("old")
    assert "old.incomplete.jsonl" in bionen("annotate", "in", "-o", "old.jsonl")[0]
    assert Path("old.jsonl").read_text() == "old"
    assert ids_in("old.incomplete.jsonl") == ids_in("all.jsonl")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (TEXT.encode(), "stdin"),
        (gzip.compress(GOLD.encode()), "5"),
        (json.dumps({"id": "j", "text": TEXT}).encode(), "j"),
        (JATS.encode(), "5"),
    ],
    ids=["text", "gzipped pubtator", "json", "xml"],
)
def test_standard_input_tells_its_format(bionen, feed, data, expected):
    feed(data)
    record = json.loads(bionen("annotate", "-")[1])
    assert record["id"] == expected and record["ents"]


def test_a_table_in_and_a_table_out(bionen):
    Path("notes.csv").write_text(f"Case,Note\nc1,{TEXT}\n")
    bionen("annotate", "notes.csv", "--text-field", "note", "--id-field", "case", "-o", "out.tsv")
    first, *_ = csv.DictReader(io.StringIO(Path("out.tsv").read_text()), delimiter="\t")
    assert list(first.values())[:6] == ["c1", "0", "9", "Cisplatin", "CHEMICAL", "MESH:D002945"]
    assert "a table of mentions lacks" in bionen("convert", "out.tsv")[0]


def test_a_doc_bin_is_as_the_pipeline_leaves_it(bionen, shipped):
    bionen("annotate", "in/note.txt", "-o", "out.spacy")
    (doc,) = DocBin().from_disk("out.spacy").get_docs(shipped.vocab)
    assert json.dumps(results(doc)) == json.dumps(results(shipped(TEXT)))
    DocBin(docs=[shipped(TEXT)], store_user_data=True).to_disk("own.spacy")
    ours, theirs = (json.loads(bionen("convert", name)[1]) for name in ("out.spacy", "own.spacy"))
    assert [ent | {"name": None} for ent in ours["ents"]] == theirs["ents"]


def test_convert_says_what_it_leaves_out(bionen):
    Path("related.txt").write_text(GOLD + "5\tCID\tD002945\tD034381\n")
    assert bionen("convert", "related.txt", "-o", "gold.xml")[0] == 0
    assert "Not carried over: 1 relations" in bionen.stderr
    assert bionen("evaluate", "gold.xml") == bionen("evaluate", "gold.txt")


def test_evaluate_reports_its_errors(bionen):
    Path("gold.txt").write_text(GOLD.replace("D034381", "D003638"))
    assert bionen("evaluate", "gold.txt", "-o", "errors.html")[0] == 0
    tags = [tag.text_content() for tag in html.parse("errors.html").getroot().find_class("tag")]
    assert [tag.split()[0] for tag in tags] == ["wrong", "missed", "missed", "spurious"]
    assert "Hearing Loss" in tags[0] and "gold disease: Deafness" in tags[0]


def test_link_ranks_names_from_arguments_and_standard_input(bionen, feed):
    status, out = bionen("link", "heart attack", "the weather", "--top", "2")
    rows = list(csv.reader(io.StringIO(out), delimiter="\t"))
    assert status == 0 and [row[1] for row in rows] == ["rank", "1", "2", "0", "1", "2"]
    assert (rows[1][2:4], rows[3][2]) == (["MESH:D009203", "Myocardial Infarction"], "NIL")
    feed(b"heart attack\r\n\r\nthe weather")
    assert bionen("link", "--top", "2")[1] == out


def test_link_keeps_a_spreadsheets_rows_and_columns(bionen):
    Path("ward.csv").write_text("Ward 3\nBed;Diagnosis\n=1;pnuemonia\n2;\n3;pnuemonia\n")
    bionen("link", "-i", "ward.csv", "--field", "diagnosis", "--top", "1", "-o", "out.csv")
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text())))
    assert [(row["Bed"], row["kb_name"]) for row in rows] == [
        ("'=1", "Pneumonia"),
        ("2", ""),
        ("3", "Pneumonia"),
    ]
    assert "give it with --input" in bionen("link", "ward.csv")[0]


@pytest.mark.parametrize(
    "name",
    [
        "ehp-116-1694.nxml",
        "mds526.nxml",
        "pubmed-29768149.xml",
        "pubtator3_abstract.json",
        "pubtator3_full.json",
        "pubtator3_full.pubtator",
    ],
)
def test_the_publishers_samples_annotate(shared_data, bionen, name):
    status, out = bionen("annotate", shared_data / "samples" / name)
    record = json.loads(out)
    assert status == 0 and record["ents"]
    assert all(record["text"][e["start"] : e["end"]] == e["text"] for e in record["ents"])
