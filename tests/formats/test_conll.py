import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bionen.errors import InputError
from spacy_bionen.formats import OutputFormat, read_records, write_records
from spacy_bionen.formats.records import Mention, Record

WRITTEN = (
    "-DOCSTART-\t7\tO\n\n"
    "Zinc\tB-CHEMICAL\tMESH:D015032\n-\tO\tO\ninduced\tO\tO\n"
    "head\tB-DISEASE\t-\npain\tI-DISEASE\t-\n.\tO\tO\n\n"
    "Rare\tO\tO\n\n"
)


def written(records):
    out = io.BytesIO()
    write_records(records, out, OutputFormat.CONLL)
    return out.getvalue()


def read(folder, content):
    (folder / "a.conll").write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_records(folder / "a.conll"))


def mentions(record):
    return [("".join(record.text_of(m).split()), m.label, m.ids) for m in record.mentions]


def test_a_worked_example(tmp_path):
    found = [Mention(0, 4, "CHEMICAL", ("MESH:D015032",)), Mention(13, 22, "DISEASE")]
    record = Record("7", "Zinc-induced head pain. Rare", found)
    assert written([record]).decode() == WRITTEN
    (back,) = read(tmp_path, WRITTEN)
    assert (back.id, back.text) == ("7", "Zinc - induced head pain .\n\nRare")
    assert mentions(back) == mentions(record)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", "  "),
        lambda text: "\n\n" + text.replace("\n\n", "\n\t\t\n\n").rstrip(),
        lambda text: text.replace("B-CHEM", "S-CHEM").replace("I-DIS", "E-DIS"),
        lambda text: text.replace("B-CHEM", "u-CHEM").replace("MESH:", ""),
    ],
)
def test_other_spellings_read_alike(tmp_path, change):
    assert read(tmp_path, change(WRITTEN)) == read(tmp_path, WRITTEN)


def test_with_no_document_line_each_sentence_is_a_document(tmp_path):
    records = read(tmp_path, "a B\nb I\nc B\n\nd O\n")
    assert [(r.id, r.text) for r in records] == [("1", "a b c"), ("2", "d")]
    assert mentions(records[0]) == [("ab", "ENTITY", ()), ("c", "ENTITY", ())]


@pytest.mark.parametrize("line", ["b", "b NN", "b NNP B-NP B-PER", "b O D000001"])
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(InputError, match=r"a\.conll, line 2"):
        read(tmp_path, f"a O\n{line}\n")


def test_overlapping_mentions_are_refused():
    with pytest.raises(InputError, match="overlaps another"):
        written([Record("1", "a b", [Mention(0, 3, "X"), Mention(2, 3, "X")])])


@given(
    st.lists(
        st.tuples(st.text("aB. \n\t-😀", max_size=8), st.sampled_from([None, (), ("A:1", "B:2")]))
    )
)
def test_tokens_labels_and_ids_survive(tmp_path_factory, parts):
    record = Record("a b", "")
    for text, ids in parts:
        if ids is not None and text.strip():
            record.mentions.append(Mention(len(record.text), len(record.text + text), "X Y", ids))
        record.text += text
    for back in read(tmp_path_factory.mktemp("conll"), written([record] * 2)):
        assert (back.id, "".join(back.text.split())) == ("a b", "".join(record.text.split()))
        assert mentions(back) == mentions(record)
