"""CSV, TSV and JSON whose fields the user names."""

import csv
import io
import json

import pytest

from spacy_bionen.errors import InputError
from spacy_bionen.formats import read_records
from spacy_bionen.formats.records import Fields, Mention, Record

from .test_pubtator import saved
from .test_round_trips import written

CLEAN = 'PMID,Title,Abstract\n7,Zinc,"Up, and ""down""\nagain"\n8,Tin,\n'
FIELDS = Fields(("title", "abstract"), "pmid")
RECORDS = [Record("7", 'Zinc Up, and "down"\nagain', title_end=4), Record("8", "Tin", title_end=3)]


def separated(separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(csv.reader(io.StringIO(CLEAN)))
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        separated("\t"),
        "sep=;\n" + separated(";"),
        "Our export,,\n\n" + CLEAN.replace("\n8", "\n,,\n\n8"),
        CLEAN.replace("PMID,Title,Abstract", " pmid , TITLE,Abstract,,"),
    ],
    ids=["clean", "bom and crlf", "tabs", "semicolons", "title and empty rows", "header"],
)
def test_reads_tables_as_people_save_them(tmp_path, content):
    assert list(read_records(saved(tmp_path, content, "d.csv"), fields=FIELDS)) == RECORDS


@pytest.mark.parametrize("content", ['text\n"Mad" cow, too\n', 'text\tid\n"Mad" cow, too\t1\n'])
def test_a_table_need_not_quote_what_is_unambiguous(tmp_path, content):
    assert list(read_records(saved(tmp_path, content, "d.tsv"))) == [Record("1", '"Mad" cow, too')]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN[:40], "line 2: a quoted cell is cut short"),
        (CLEAN + "9,Iron,up, down\n", "line 5: 4 cells under a header of 3"),
        (CLEAN + "9", 'line 5: "9" is no row of 3 cells'),
        (CLEAN + ",Iron,up\n", 'line 5: the column "PMID" is empty'),
        (CLEAN.replace("Abstract", "Summary"), "line 1: found no header .*Summary"),
        (CLEAN.replace("Abstract", "Abstract,title"), 'line 1: two columns are named "title"'),
    ],
)
def test_a_bad_table_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"d.csv, {message}"):
        list(read_records(saved(tmp_path, content, "d.csv"), fields=FIELDS))


OBJECTS = [
    {"pmid": 7, "Title": "Zinc", "abstract": 'Up, and "down"\nagain'},
    {"pmid": 8, "title": "Tin", "abstract": None},
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.jsonl", "\n".join(map(json.dumps, OBJECTS))),
        ("d.json", "\n".join(map(json.dumps, OBJECTS))),
        ("d.json", json.dumps(OBJECTS, indent=2)),
        ("d", json.dumps([{"documents": OBJECTS}])),
    ],
)
def test_reads_json_in_its_usual_shapes(tmp_path, name, content):
    assert list(read_records(saved(tmp_path, content, name), fields=FIELDS)) == RECORDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(OBJECTS, indent=2)[:-8], r"line \d+: not JSON, or cut short"),
        ("[1]", "line 1: expected an object"),
        ('{"a": ' * 300, "line 1: nested deeper than the limit of 256"),
    ],
    ids=["cut", "number", "deep"],
)
def test_bad_json_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"d.json, {message}"):
        list(read_records(saved(tmp_path, content, "d.json"), fields=FIELDS))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-OH", "@SUM(1)", " =1", "\t1", "a\r=1"])
def test_a_formula_stays_text_in_a_table(text):
    record = Record(text, text, [Mention(0, len(text), text, (text,), text, 0.5)])
    _, row = csv.reader(io.StringIO(written([record], "csv").decode(), newline=""))
    assert row[1:3] == ["0", str(len(text))]
    assert {row[0], *row[3:8]} == {"a\n=1" if text[0] == "a" else f"'{text}"}
