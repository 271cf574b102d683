"""en_bionen_sci on the kinds of text that users bring."""

import pytest
import srsly
from spacy.tokens import Span

from ..toy import links


def linked(nlp, text, *mentions, label="ENTITY"):
    """The entities for these words, as another recognizer would hand them over."""
    doc = nlp.make_doc(text)
    spans = [doc.char_span(text.rindex(m), text.rindex(m) + len(m)) for m in mentions]
    doc.ents = [Span(doc, span.start, span.end, label) for span in spans]
    (doc,) = nlp.pipe([doc], disable=["bionen_ner"])
    return doc.ents


def passes(case, doc):
    found = {(e.start_char, e.text, e.label_, frozenset(e._.kb_ids or ["NIL"])) for e in doc.ents}
    wanted = {(m["start"], m["text"], m["label"], frozenset(m["ids"])) for m in case["expect"]}
    return wanted <= found and not any(
        ent.start_char < place["start"] + len(place["text"]) and place["start"] < ent.end_char
        for place in case["absent"]
        for ent in doc.ents
    )


def test_the_listed_cases(shipped, shared_data):
    cases = list(srsly.read_jsonl(shared_data.parent / "cases" / "text.jsonl"))
    assert len(cases) >= 24
    failed = [case["kind"] for case in cases if not passes(case, shipped(case["text"]))]
    assert len(failed) <= 2, failed


@pytest.mark.parametrize(
    ("name", "concept_id"),
    [
        ("α‑tocopherol", "D024502"),
        ("Ménière’s disease", "D008575"),
        ("oesophageal\ncancer", "D004938"),
        ("HEPATITIS\u00a0C", "D006526"),
        ("Zocor", "D019821"),
        ("ibuprofin", "D007052"),
        ("Mg2+", "D008274"),
    ],
)
def test_a_name_as_people_write_it(shipped, name, concept_id):
    text = f"😀 We studied how {name} affects sleep."
    assert [(e.start_char, e.text, e.kb_id_) for e in shipped(text).ents] == [
        (17, name, f"MESH:{concept_id}")
    ]


def test_genes_variants_and_cell_lines_are_no_entities(shipped):
    text = "Rapamycin blocked AKT1 and SOX2 in MCF-7 cells that carry BRAF V600E."
    assert links(shipped(text)) == [("Rapamycin", "CHEMICAL", ["MESH:D020123"])]


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("gastric and pancreatic cancer", {"D013274", "D010190"}),
        ("hepatitis B and C", {"D006509", "D006526"}),
        ("lung, liver or thyroid tumours", {"D008175", "D008113", "D013964"}),
        ("head and neck cancer", {"D006258"}),
    ],
)
def test_a_composite_gets_the_ids_of_its_parts(shipped, name, ids):
    (ent,) = linked(shipped, f"Patients with {name} were enrolled.", name, label="DISEASE")
    assert set(ent._.kb_ids) == {f"MESH:{bare}" for bare in ids}


@pytest.mark.parametrize("name", ["patients", "liver", "randomized trial", "BRCA1", "brelvotinib"])
def test_what_the_vocabulary_lacks_is_nil(shipped, name):
    ents = linked(shipped, f"We studied {name} and aspirin.", name, "aspirin")
    assert [ent.kb_id_ for ent in ents] == ["NIL", "MESH:D001241"]


def test_a_documents_other_concepts_settle_an_undefined_abbreviation(shipped, monkeypatch):
    def concept_of_ms(other):
        text = f"The cohort had {other}. Surgery was delayed by MS."
        return linked(shipped, text, other, "MS", label="DISEASE")[1].kb_id_

    assert concept_of_ms("mitral stenosis") == "MESH:D008946"
    assert concept_of_ms("multiple sclerosis") == "MESH:D009103"
    monkeypatch.setattr(shipped.get_pipe("bionen_linker"), "use_document", False)
    assert concept_of_ms("mitral stenosis") != "MESH:D008946"
