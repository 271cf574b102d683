import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bionen.errors import InputError
from spacy_bionen.formats import read_records
from spacy_bionen.formats.jsonl import write_jsonl
from spacy_bionen.formats.records import Mention, Record

from .test_pubtator import saved


def test_ids_are_optional_and_fields_in_any_case(tmp_path):
    path = saved(tmp_path, '\ufeff{"ID": 0, "Text": "a"}\r\n\r\n{"text": ""}', "d.jsonl")
    assert list(read_records(path)) == [Record("0", "a"), Record("2", "")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a"', "not JSON"),
        ('["a"]', "not a JSON object"),
        ('{"abstract": "a"}', 'expected a string under "text"'),
        ('{"text": "\\ud83d"}', "half of a surrogate pair"),
        ('{"text": "a", "ents": [{"start": 0, "end": 2, "label": "X"}]}', "each of"),
        (
            '{"text": "a", "ents": [{"start": 0, "end": 1, "label": "X", "text": "b"}]}',
            "the mention",
        ),
    ],
)
def test_a_malformed_line_is_named(tmp_path, line, message):
    with pytest.raises(InputError, match=f"d.jsonl, line 2: {message}"):
        list(read_records(saved(tmp_path, '{"text": "fine"}\n' + line, "d.jsonl")))


@given(text=st.text(min_size=1), ids=st.sampled_from([(), ("MESH:D000001", "OMIM:2")]))
def test_round_trip(tmp_path_factory, text, ids):
    record = Record("a|b", text, [Mention(0, len(text), "X", ids)])
    out = io.BytesIO()
    write_jsonl([record], out)
    path = saved(tmp_path_factory.mktemp("trip"), out.getvalue(), "d.jsonl")
    assert list(read_records(path)) == [record]


def test_a_text_file_is_one_document_and_an_unknown_kind_is_refused(tmp_path):
    path = saved(tmp_path, "One.\r\n\r\nTwo.", "note.txt")
    assert list(read_records(path)) == [Record("note", "One.\n\nTwo.")]
    with pytest.raises(InputError, match='".pdf" is no known format'):
        list(read_records(saved(tmp_path, "<a/>", "note.pdf")))
