"""Full articles and their MeSH headings, through the commands."""

import csv
import json
from dataclasses import replace

import pytest
import spacy
from bioc import biocxml, validate
from spacy.tokens import DocBin

from spacy_bionen.formats import read_records
from spacy_bionen.formats.records import Heading, Mention, Record, whole_articles

FILLER = "<p>" + "The samples were kept in the dark until they were read. " * 40 + "</p>"
ARTICLE = f"""<article><front><article-meta><article-id pub-id-type="pmid">7</article-id>
<title-group><article-title>Doxorubicin harms the heart of rats.</article-title></title-group>
<abstract><p>We gave doxorubicin to rats. Doxorubicin caused heart failure.</p></abstract>
</article-meta></front><body>
<sec><title>Introduction</title><p>Patients take doxorubicin (DXR) for cancer.</p>{FILLER}</sec>
<sec><title>Methods</title><p>Tissue was washed in ethanol.</p>{FILLER}</sec>
<sec><title>Results</title><p>Rats given DXR died.</p>
<fig><caption><p>Survival after DXR.</p></caption></fig></sec></body></article>"""
DOXORUBICIN, ETHANOL = "MESH:D004317", "MESH:D000431"


@pytest.fixture
def annotated(bionen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "article.nxml").write_text(ARTICLE)

    def to(name):
        assert bionen("annotate", "article.nxml", "-o", name)[0] == 0
        return tmp_path / name

    return to


def test_an_abbreviation_holds_in_every_section(annotated):
    article = json.loads(annotated("out.jsonl").read_text())
    assert [(e["section"], e["kb_id"]) for e in article["ents"] if e["text"] == "DXR"] == [
        (section, DOXORUBICIN) for section in ("INTRO", "RESULTS", "FIG")
    ]
    assert ETHANOL in [ent["kb_id"] for ent in article["ents"]]
    first, *others = article["mesh_index"]
    assert (first["kb_id"], first["name"]) == (DOXORUBICIN, "Doxorubicin")
    assert ETHANOL not in [heading["kb_id"] for heading in others]


def test_bioc_has_the_passages_and_the_track_s_types(annotated, tmp_path):
    collection = biocxml.loads(annotated("out.xml").read_text())
    validate(collection)
    (given,), passages = read_records(tmp_path / "article.nxml"), collection.documents[0].passages
    assert [(p.offset, p.text) for p in passages] == [
        (p.start, given.text[p.start : p.end]) for p in given.passages
    ]
    found = {(a.infons["type"], a.infons["identifier"]) for a in passages[0].annotations}
    assert {("Chemical", DOXORUBICIN), ("MeSH_Indexing_Chemical", DOXORUBICIN)} <= found


@pytest.mark.parametrize("suffix", ["xml", "json", "spacy", "parquet"])
def test_headings_and_sections_survive_conversion(annotated, bionen, suffix):
    expected = annotated("out.jsonl").read_text()
    assert bionen("convert", annotated(f"out.{suffix}")) == (0, expected)


def test_a_format_with_no_place_for_headings_says_so(annotated, bionen):
    bionen("convert", annotated("out.jsonl"), "-o", "out.pubtator")
    assert "MeSH headings" in bionen.stderr.partition("Not carried over")[2]


def test_the_table_the_report_and_the_doc_bin_have_them(annotated):
    *_, last = csv.DictReader(annotated("out.csv").read_text().splitlines())
    assert last["section"] == "FIG" and last["mesh_index"].startswith(DOXORUBICIN)
    index = annotated("out.html").read_text().partition("MeSH index")[2].partition("</p>")[0]
    assert ">Doxorubicin</a>" in index
    (doc,) = DocBin().from_disk(annotated("out.spacy")).get_docs(spacy.blank("en").vocab)
    assert (doc.ents[-1]._.bionen_section, doc._.mesh_index[0][0]) == ("FIG", DOXORUBICIN)


def test_evaluate_scores_headings_alone(bionen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    row = {"title": "Doxorubicin in rats.", "body": "We gave it.", "mesh": ["D004317", "D015032"]}
    (tmp_path / "gold.jsonl").write_text(json.dumps(row))
    fields = "--text-field", "title", "--text-field", "body", "--index-field", "mesh"
    status, out = bionen("evaluate", "gold.jsonl", *fields, "-o", "scores.json")
    report = json.loads((tmp_path / "scores.json").read_text())
    assert status == 0 and "MeSH indexing" in out and "Spans" not in out
    assert report["indexing"]["all"]["all"]["recall"] == 1 / 2


def test_evaluate_can_join_an_article_s_passages(bionen, tmp_path):
    gold = tmp_path / "gold.pubtator"
    gold.write_text(
        "1|t|Patients take doxorubicin (DO).\n\n1|t|DO was given.\n1\t0\t2\tDO\tChemical\tD004317\n"
    )
    linked = []
    for option in [], ["--join-passages"]:
        bionen("evaluate", gold, *option, "-o", tmp_path / "scores.json")
        scores = json.loads((tmp_path / "scores.json").read_text())
        linked.append(scores["linking"]["all"]["all"]["strict_at_1"])
    assert linked == [0, 1]


def test_joined_passages_keep_their_mentions():
    part = Record("1", "Zinc", [Mention(0, 4, "C")], headings=[Heading("x")])
    first, second = whole_articles([part, part, replace(part, id="2")])
    assert [first.text_of(mention) for mention in first.mentions] == ["Zinc", "Zinc"]
    assert (first.mentions[1].start, len(first.passages), second.id) == (6, 2, "2")


def test_pubmed_s_substances_are_gold_headings(shared_data):
    (record,) = read_records(shared_data / "samples" / "pubmed-29768149.xml")
    assert Heading("MESH:D019819", "Budesonide") in record.headings
