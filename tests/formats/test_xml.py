import pytest

from spacy_bionen.errors import InputError
from spacy_bionen.formats import read_records
from spacy_bionen.formats.records import Mention
from spacy_bionen.parsing import source

from .test_pubtator import saved

PUBMED = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE PubmedArticleSet SYSTEM "absent.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>12</PMID><Article>
<ArticleTitle>CO<sub>2</sub> and <i>&beta;-carot&#232;ne</i>.</ArticleTitle>
<Abstract><AbstractText Label="AIM">To <b>see</b>
   it.</AbstractText><AbstractText Label="RESULTS">None é.</AbstractText></Abstract>
</Article></MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>13</PMID><Book><BookTitle>Zinc</BookTitle></Book>
</BookDocument></PubmedBookArticle></PubmedArticleSet>
"""
JATS = """<article xmlns="urn:jats"><front><article-meta>
<article-id pub-id-type="pmid">5</article-id><contrib-group>Dr Who</contrib-group>
<title-group><article-title>On <italic>zinc</italic></article-title></title-group>
<abstract><sec><title>Aim</title><p>Ca<sup>2+</sup> rose.</p></sec></abstract>
</article-meta></front><body><sec><title>Methods</title>
<p>We gave cisplatin<sup><xref ref-type="bibr">12</xref></sup> to<fig><label>Fig 1</label>
<caption><p>A rat.</p></caption></fig>rats: <list><list-item><p>one</p></list-item></list> End.</p>
<table-wrap><table><tr><td>iron</td><td>tin<break/>lead</td></tr></table></table-wrap></sec></body>
<back><ref-list><ref>Cited.</ref></ref-list></back></article>"""


def bioc(*passages):
    inner = "".join(f"<passage><offset>{at}</offset>{rest}</passage>" for at, rest in passages)
    return f"<collection><document><id>1</id>{inner}</document></collection>"


def mark(offset, length, text):
    return (
        '<annotation><infon key="type">X</infon><infon key="MESH">D015032</infon>'
        f'<location offset="{offset}" length="{length}"/><text>{text}</text></annotation>'
    )


def read(folder, content):
    return list(read_records(saved(folder, content, "d.xml")))


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_pubmed_keeps_markups_text_and_section_labels(tmp_path, encoding):
    article, book = read(tmp_path, PUBMED.replace("UTF-8", encoding).encode(encoding))
    assert article.text == "CO2 and β-carotène. AIM: To see it. RESULTS: None é."
    assert (article.id, article.title_end, book.id, book.text) == ("12", 19, "13", "Zinc")


def test_jats_gives_passages_with_their_sections(tmp_path):
    (article,) = read(tmp_path, JATS)
    assert [
        (article.text[p.start : p.end], p.infons["section_type"]) for p in article.passages
    ] == [
        ("On zinc", "TITLE"),
        ("Aim", "ABSTRACT"),
        ("Ca2+ rose.", "ABSTRACT"),
        ("Methods", "METHODS"),
        ("We gave cisplatin 12 to rats:", "METHODS"),
        ("Fig 1", "FIG"),
        ("A rat.", "FIG"),
        ("one", "METHODS"),
        ("End.", "METHODS"),
        ("iron tin lead", "TABLE"),
    ]
    assert (article.id, article.title_end) == ("5", 7)


@pytest.mark.parametrize(
    "second",
    [
        (3, "<text>é zinc</text>" + mark(5, 4, "zinc")),
        (3, "<text>é zinc</text>" + mark(6, 4, "zinc")),
        (8, "<text>é zinc</text>" + mark(5, 4, "zinc")),
        (0, "<text>é zinc</text>" + mark(2, 4, "zinc")),
        (3, f"<sentence><offset>3</offset><text>é zinc</text>{mark(5, 4, 'zinc')}</sentence>"),
    ],
    ids=["characters", "bytes", "passage too late", "by passage", "sentences"],
)
def test_bioc_offsets_as_tools_count_them(tmp_path, second):
    (record,) = read(tmp_path, bioc((0, "<text>On</text>"), second))
    assert (record.text, record.mentions) == ("On é zinc", [Mention(5, 9, "X", ("MESH:D015032",))])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PUBMED[:-30], r"line \d+: not XML, cut short"),
        (PUBMED.encode("latin-1"), "line 6: not XML, cut short or in another encoding"),
        ("", "line 1: not XML"),
        ("<html><p>a</p></html>", ": XML whose root is <html> is not BioC"),
        ("<html><article>a</article></html>", "line 1: this <article> has neither"),
        (PUBMED.replace("<PMID>12</PMID>", ""), "line 3: the citation has no <PMID>"),
        (bioc((0, "<text>a zinc</text>" + mark(1, 4, "zinc"))), 'document 1: the mention "zinc"'),
        (bioc(("x", "")), "document 1: a value is not of the kind"),
        (bioc((10**12, "<text>a</text>")), "passes the limit"),
        (bioc().replace("<id>1</id>", ""), "line 1: this is not whole BioC: 'id' is missing"),
        (JATS.replace("one", "<b>" * 300 + "</b>" * 300), "nested deeper than the limit of 256"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"d.xml.*{message}"):
        read(tmp_path, content)


def test_nesting_up_to_the_limit_is_read(tmp_path):
    (article,) = read(tmp_path, JATS.replace("one", "<sec>" * 245 + "deep" + "</sec>" * 245))
    assert "deep" in article.text


def test_no_entity_and_no_dtd_is_read_from_outside(tmp_path):
    secret = saved(tmp_path, "SECRET", "secret.txt").as_uri()
    dtd = saved(tmp_path, '<!ENTITY own "SECRET">', "own.dtd").as_uri()
    for doctype in (
        f'[<!ENTITY own SYSTEM "{secret}">]',
        f'SYSTEM "{dtd}"',
        f'[<!ENTITY % outer SYSTEM "{dtd}"> %outer;]',
    ):
        with pytest.raises(InputError, match="d.xml, line .*own") as refusal:
            read(tmp_path, f"<!DOCTYPE article {doctype}>" + JATS.replace("one", "&own;"))
        assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.xml", JATS.replace("one", "<b>one</b>" * 20_000)),
        ("d.txt", "word\n" * 30_000),
        ("d.jsonl", '{"text": "' + "a" * 200_000 + '"}'),
        ("d.json", '{"text": "' + "a" * 200_000 + '"}'),
        ("d.csv", "text\n" + "a" * 200_000),
    ],
    ids=lambda value: value[:7],
)
def test_a_record_past_the_limit_is_refused(tmp_path, monkeypatch, name, content):
    path = saved(tmp_path, content, name)
    assert len(list(read_records(path))) == 1
    monkeypatch.setattr(source, "MAX_RECORD_SIZE", 100_000)
    with pytest.raises(InputError, match=f"{name}.*passes the limit of 100,000"):
        list(read_records(path))
