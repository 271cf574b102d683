import gzip
import json

import pytest

from spacy_bionen.errors import InputError
from spacy_bionen.kb.concepts import Concept
from spacy_bionen.kb.readers import Selection, read_vocabularies

from ..formats.test_pubtator import saved

OBO = """format-version: 1.2
default-namespace: ills

[Term]
id: X:1
name: flu\\, common ! a comment
def: "A \\"cold\\" ! of sorts." [url:http\\://a]
synonym: "grippe" EXACT []
synonym: "chill" RELATED []
synonym: "illness" BROAD []
alt_id: X:0
is_a: X:9 {source="a"} ! infection
[Term]
id: X:2
name: vapours
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


def atom(cui, name, language="ENG", source="MSH", status="S", suppress="N"):
    return f"{cui}|{language}|{status}|L|PF|S|Y|A||||{source}|MH|D|{name}|0|{suppress}||\n"


def descriptor(mesh_id, name, number):
    return (
        f"<DescriptorRecord><DescriptorUI>{mesh_id}</DescriptorUI><DescriptorName><String>{name}"
        f"</String></DescriptorName><TreeNumberList><TreeNumber>{number}</TreeNumber>"
        '</TreeNumberList><ConceptList><Concept PreferredConceptYN="Y"><ScopeNote>A note.\n'
        f"</ScopeNote><TermList><Term><String>{name}s</String></Term></TermList></Concept>"
        "</ConceptList></DescriptorRecord>"
    )


def concepts(*paths, **selection):
    return [entry.concept for entry in read_vocabularies(paths, Selection(**selection), False)]


@pytest.fixture
def umls(tmp_path):
    names = [
        atom("C0000001", "Grippe", source="NCI"),
        atom("C0000001", "Flu", status="P"),
        atom("C0000001", "Gripe", language="SPA"),
        atom("C0000001", "Old flu", suppress="O"),
        atom("C0000002", "Zinc"),
    ]
    (tmp_path / "META").mkdir()
    saved(tmp_path / "META", "".join(names), "MRCONSO.RRF")
    saved(
        tmp_path / "META", "C0000001|T047|B|Disease|A||\nC0000002|T196|A|Element|A||", "MRSTY.RRF"
    )
    saved(
        tmp_path / "META", "C0000001|A|T||NCI|Other.|N||\nC0000001|A|T||MSH|Ill.|N||", "MRDEF.RRF"
    )
    return tmp_path


def test_umls_is_filtered_by_source_language_and_type(umls):
    flu = Concept("UMLS:C0000001", "Flu", ["Grippe"], ["T047"], "Ill.")
    assert concepts(umls) == [flu, Concept("UMLS:C0000002", "Zinc", types=["T196"])]
    assert concepts(umls / "META" / "MRCONSO.RRF", types=["T047"]) == [flu]
    assert concepts(umls, types=["disease"]) == [flu]
    assert [c.canonical_name for c in concepts(umls, sources=["nci"])] == ["Grippe"]
    assert [c.canonical_name for c in concepts(umls, languages=["SPA"])] == ["Gripe"]
    with pytest.raises(InputError, match="has no source MESH; it has MSH, NCI"):
        concepts(umls, sources=["MESH"])


def test_obo_without_obsolete_terms_and_broader_synonyms(tmp_path):
    (entry,) = read_vocabularies([saved(tmp_path, OBO, "x.obo")], Selection(), False)
    assert entry.related_names == ["chill"]
    assert entry.concept == Concept(
        "X:1", "flu, common", ["grippe"], ["ills"], 'A "cold" ! of sorts.', ["X:9"], ["X:0"]
    )


def test_mesh_descriptors_and_supplementary_records(tmp_path):
    records = descriptor("D000002", "Flu", "C01.1") + descriptor("D000001", "Infection", "C01")
    packed = gzip.compress(f"<DescriptorRecordSet>{records}</DescriptorRecordSet>".encode())
    supplement = (
        '<SupplementalRecordSet><SupplementalRecord SCRClass="3"><SupplementalRecordUI>C000003'
        "</SupplementalRecordUI><SupplementalRecordName><String>Rare flu</String>"
        "</SupplementalRecordName><HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo>"
        "<DescriptorUI>*D000002</DescriptorUI></DescriptorReferredTo></HeadingMappedTo>"
        "</HeadingMappedToList></SupplementalRecord></SupplementalRecordSet>"
    )
    flu, _, rare = concepts(
        saved(tmp_path, packed, "desc.gz"), saved(tmp_path, supplement, "s.xml")
    )
    assert flu == Concept("MESH:D000002", "Flu", ["Flus"], ["DISEASE"], "A note.", ["MESH:D000001"])
    assert rare == Concept("MESH:C000003", "Rare flu", types=["DISEASE"], parents=["MESH:D000002"])


FLU = {"concept_id": "A:1", "canonical_name": "Flu", "aliases": ["Grippe", "t(9;22)"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.csv", "id,name,synonyms\nA:1,Flu,Grippe|t(9;22)\n"),
        ("v.csv", "id,name,synonyms,obsolete\nA:1,Flu,Grippe; t(9;22),\nA:2,Old,,TRUE\n"),
        (
            "v.csv",
            '\ufeffOur terms\r\n\r\nLabel;Code;Synonym 1;Synonym 2\r\nFlu;A:1;Grippe;"t(9;22)"',
        ),
        ("v.tsv", "A:1\tFlu\nA:1\tGrippe\n\nA:1\tt(9;22)\n"),
        ("v.jsonl", json.dumps(FLU)),
        ("v.json", json.dumps([FLU], indent=2)),
    ],
)
def test_ids_and_names_in_any_shape(tmp_path, name, content):
    assert concepts(saved(tmp_path, content, name)) == [Concept(**FLU)]


def test_a_tables_own_column_names(tmp_path):
    path = saved(tmp_path, "name,icd,what,also\nx,J11,Flu,Grippe\n", "v.csv")
    found = concepts(path, id_field="ICD", name_field="what", synonyms_field="also")
    assert found == [Concept("J11", "Flu", ["Grippe"])]


def test_medic_in_both_forms(tmp_path):
    ctd = (
        "# Terms, of use\n# Fields:\n# DiseaseName\tDiseaseID\tAltDiseaseIDs\tSynonyms\n#\n"
        'Flu\tMESH:D000001\tOMIM:123456\t"Bad" cold\n'
    )
    flu = Concept("MESH:D000001", "Flu", ['"Bad" cold'], ["DISEASE"], alt_ids=["OMIM:123456"])
    assert concepts(saved(tmp_path, ctd, "ctd.tsv")) == [flu]
    assert concepts(saved(tmp_path, 'D000001|123456||Flu|"Bad" cold\n\n')) == [flu]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.csv", "id,name\nA:1,\n", ', line 2: the column "name" is empty'),
        ("v.csv", "what,which\nflu,A:1\n", ", line 1: found no header"),
        ("v.csv", "id,name\n", ": holds no concept"),
        ("v.obo", OBO[: OBO.index("grippe")], ", line 8: expected a text in double quotes"),
        ("v.obo", OBO[: OBO.index("\nname")], ", line 5: the file ends inside a term"),
        ("v.xml", "<collection/>", ": XML whose root is <collection> is not MeSH's"),
        ("MRCONSO.RRF", atom("C1", "Flu")[:-9], ", line 1: expected MRCONSO's 18 fields"),
        ("v.owl", "<rdf/>", ': ".owl" is no known vocabulary format'),
    ],
)
def test_a_bad_vocabulary_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=name + message):
        concepts(saved(tmp_path, content, name))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("samples/desc-samples.xml", 43),
        ("samples/supp-samples.xml", 19),
        ("samples/DO_cancer_slim.obo", 729),
        ("samples/umls", 2),
        ("vocab/CTD_diseases_2017.tsv.gz", 11865),
    ],
)
def test_reads_the_publishers_files_whole(shared_data, name, count):
    assert len(concepts(shared_data / name)) == count
