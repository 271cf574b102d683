import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bionen.errors import InputError
from spacy_bionen.formats import read_records
from spacy_bionen.formats.corpus import read_corpus, read_retired_ids
from spacy_bionen.formats.pubtator import write_pubtator
from spacy_bionen.formats.records import Mention, Record

CLEAN = (
    "7|t|Lithium harms.\n"
    '7|a|Eye and "ear" damage, by zed.\n'
    "7\t0\t7\tLithium\tChemical\tD008094\n"
    "7\t15\t35\tEye and  ear  damage\tCompositeMention\t D005128|OMIM:1+D004427\teye|ear\n"
    "7\t40\t43\tzed\tChemical\t-1\n"
    "7\tCID\tD008094\tD005128\n"
    "\n"
)
MENTIONS = [
    Mention(0, 7, "Chemical", ("MESH:D008094",)),
    Mention(15, 35, "CompositeMention", ("MESH:D005128", "OMIM:1", "MESH:D004427")),
    Mention(40, 43, "Chemical"),
]


def saved(folder, content, name="corpus.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.strip(),
    ],
    ids=["clean", "bom", "crlf", "empty lines", "no last line end"],
)
def test_reads_files_as_people_save_them(tmp_path, content):
    text = 'Lithium harms. Eye and "ear" damage, by zed.'
    assert list(read_records(saved(tmp_path, content))) == [Record("7", text, MENTIONS, 14)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0\t7\tL", "1\t8\tL", 'line 3: the mention "Lithium" does not match the text at 1-8'),
        ("40\t43", "40\t430", "line 5: .* no range in a text of 44"),
        ("0\t7\tL", "zero\t7\tL", "line 3: cannot read"),
        ("0\t7\tLithium\tChemical\tD008094", "x\t7\tLithium\tChemical", "line 3: cannot read"),
        ("\tChemical\tD008094", "", "line 3: cannot read"),
        ("7\t40", "8\t40", "line 5: an annotation of document 8 stands under document 7"),
        ("harms.", "harms. ", "line 4: .*the title ends in white space"),
        ("7|a|", "8|a|", "line 2: an abstract must follow its title"),
        ("7|t|Lithium harms.\n", "", "line 1: expected a title line"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"corpus.txt, {message}"):
        list(read_records(saved(tmp_path, CLEAN.replace(old, new))))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused(tmp_path, encoding):
    with pytest.raises(InputError, match=r"line \d: this is not UTF-8"):
        list(read_records(saved(tmp_path, CLEAN.replace("zed", "zéd").encode(encoding))))


def test_gzip_is_read_and_a_cut_one_refused(tmp_path):
    packed = gzip.compress(CLEAN.encode())
    assert next(read_records(saved(tmp_path, packed, "c.pubtator.gz"))).mentions == MENTIONS
    with pytest.raises(InputError, match="c.pubtator.gz.*: cannot be read"):
        list(read_records(saved(tmp_path, packed[:-12], "c.pubtator.gz")))


def test_a_corpus_has_one_set_of_labels_and_current_ids(tmp_path):
    retired = read_retired_ids(saved(tmp_path, "old\tcurrent\nD008094\tD000001\n", "retired.tsv"))
    (record,) = read_corpus([saved(tmp_path, CLEAN)], retired)
    assert [mention.label for mention in record.mentions] == ["CHEMICAL", "DISEASE", "CHEMICAL"]
    assert record.mentions[0].ids == ("MESH:D000001",)


@given(before=st.text(), after=st.text())
def test_offsets_survive_a_round_trip(tmp_path_factory, before, after):
    mention = Mention(len(before), len(before) + 6, "X", ("MESH:D000001", "OMIM:2"))
    out = io.BytesIO()
    write_pubtator([Record("1", f"{before}ab\ncde{after}", [mention])], out)
    (record,) = read_records(saved(tmp_path_factory.mktemp("trip"), out.getvalue()))
    assert record.mentions == [mention]
    assert record.text_of(mention) == "ab cde"


def test_reads_the_public_corpora_whole(shared_data):
    for pattern, documents, mentions in [
        ("ncbi-disease/*", 793, 6892),
        ("bc5cdr/*", 1500, 28785),
        ("nlm-chem/*", 2057, 7824),
    ]:
        records = read_corpus(shared_data.glob(pattern))
        assert (len(records), sum(len(r.mentions) for r in records)) == (documents, mentions)
