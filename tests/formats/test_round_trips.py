"""What one format writes, its reader gives back: alone, and through any other format."""

import io
from dataclasses import replace

import pytest
from bioc import biocjson, biocxml, validate
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_bionen.errors import InputError
from spacy_bionen.formats import OutputFormat, read_records, write_records
from spacy_bionen.formats.records import Mention, Passage, Record

EXACT = ["jsonl", "bioc-json", "docbin", "parquet"]
# These turn control characters into spaces.
ANNOTATED = [*EXACT, "bioc-xml", "pubtator"]
IDS = [(), ("MESH:D000001",), ("OMIM:2", "MESH:C000606551"), ("C0000005",), ("rs#1;p.V600E",)]
CHARACTERS = st.characters(codec="utf-8") | st.sampled_from(' \n\r\t\x00\x0b<&"|=😀aé-')


@st.composite
def records(draw):
    text = draw(st.text(CHARACTERS, max_size=40))
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    labels = st.sampled_from(["CHEMICAL", "Disease", "Cell Line"])
    mentions = st.builds(lambda at, *rest: Mention(*at, *rest), edges, labels, st.sampled_from(IDS))
    found = draw(st.lists(mentions, max_size=4)) if text else []
    return Record(draw(st.sampled_from(["7", "PMC1", "a <b>"])), text, found)


def written(given, name):
    out = io.BytesIO()
    write_records(given, out, OutputFormat(name))
    return out.getvalue()


def through(given, name, folder):
    path = folder / f"trip{OutputFormat(name).suffix}"
    path.write_bytes(written(given, name))
    return list(read_records(path))


@pytest.mark.parametrize("first", ANNOTATED)
@settings(max_examples=25)
@given(given=st.lists(records(), max_size=3), second=st.sampled_from(ANNOTATED))
def test_offsets_labels_and_ids_survive(tmp_path_factory, first, given, second):
    folder = tmp_path_factory.mktemp("trip")
    back = through(through(given, first, folder), second, folder)
    assert [(r.id, r.mentions) for r in back] == [(r.id, r.mentions) for r in given]
    for before, after in zip(given, back, strict=True):
        changed = [pair for pair in zip(before.text, after.text, strict=True) if len({*pair}) > 1]
        assert all(not old.isprintable() and new == " " for old, new in changed)
        assert not (changed and first in EXACT and second in EXACT)


@pytest.mark.parametrize("name", ["bioc-xml", "bioc-json", "docbin"])
def test_passages_names_and_scores_survive(tmp_path, name):
    passages = [Passage(0, 5, {"type": "title"}), Passage(7, 11, {"section_type": "FIG"})]
    mention = Mention(7, 11, "CHEMICAL", ("MESH:D015032",), "Zinc", 0.5)
    record = Record("1", "Title\n\nZinc", [mention], 5, passages, {"licence": "CC0"})
    assert through([record], name, tmp_path) == [record]


def test_a_title_survives_bioc(tmp_path):
    record = Record("1", "Title Zinc", title_end=5)
    (back,) = through([record], "bioc-xml", tmp_path)
    assert replace(back, passages=[]) == record


@pytest.mark.parametrize(("name", "library"), [("bioc-xml", biocxml), ("bioc-json", biocjson)])
def test_the_bioc_package_reads_and_validates_the_output(name, library):
    record = Record("1", "Title é zinc", [Mention(8, 12, "CHEMICAL", ("MESH:D015032",))], 5)
    collection = library.loads(written([record, record], name).decode())
    validate(collection)
    (annotation,) = collection.documents[1].passages[1].annotations
    assert (annotation.text, annotation.infons["type"]) == ("zinc", "Chemical")


@pytest.mark.parametrize("name", ["pubtator", "bioc-xml", "docbin"])
def test_an_id_that_would_be_read_as_two_is_refused(name):
    with pytest.raises(InputError, match="cannot hold the ids"):
        written([Record("1", "a", [Mention(0, 1, "X", ("A|B",))])], name)


def test_cdr_is_the_same_in_bioc_and_pubtator(shared_data):
    (pubtator,) = shared_data.glob("bc5cdr/*Development*")
    in_bioc = read_records(shared_data / "samples" / "CDR_DevelopmentSet.BioC.xml")
    assert [replace(record, passages=[]) for record in in_bioc] == list(read_records(pubtator))
