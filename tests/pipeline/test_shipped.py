"""The two packaged pipelines, end to end."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import faiss
import pytest
import spacy
from spacy.tokens import DocBin

from ..conftest import ROOT
from ..toy import links, results

TEXT = "Cisplatin-induced hearing loss was reduced by amifostine."
LINKS = [
    ("Cisplatin", "CHEMICAL", ["MESH:D002945"]),
    ("hearing loss", "DISEASE", ["MESH:D034381"]),
    ("amifostine", "CHEMICAL", ["MESH:D004999"]),
]
ABSTRACT = (ROOT / "examples" / "abstract.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module", params=["large", "small"])
def shipped(request, shipped):
    return shipped if request.param == "large" else spacy.load("en_bionen_sci_sm")


def in_new_process(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_loads_by_name_with_no_import_and_no_network(shipped):
    code = f"""
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(event)
sys.addaudithook(refuse)
import spacy
doc = spacy.load("en_{shipped.meta["name"]}")({ABSTRACT!r})
print([(e.start_char, e.end_char, e.label_, e.kb_id_, e._.kb_ents) for e in doc.ents])
"""
    assert in_new_process(code) == str(results(shipped(ABSTRACT)))


def test_finds_and_links(shipped):
    doc = shipped(TEXT)
    assert links(doc) == LINKS
    for ent in doc.ents:
        assert ent._.kb_ents[0] == (ent.kb_id_, pytest.approx(ent._.kb_score))


def test_the_knowledge_base_has_descriptors_and_supplementary_records(shipped):
    kb = shipped.get_pipe("bionen_linker").kb
    assert kb.cui_to_entity["MESH:D002945"].canonical_name == "Cisplatin"
    assert kb.cui_to_entity["MESH:C000606551"].canonical_name == "remdesivir"
    assert isinstance(kb.vectors.index, faiss.IndexIVFPQ)


@pytest.mark.parametrize(
    ("long_form", "concept_id"),
    [("Multiple sclerosis", "MESH:D009103"), ("Mitral stenosis", "MESH:D008946")],
)
def test_an_abbreviation_links_as_its_long_form(shipped, long_form, concept_id):
    doc = shipped(f"{long_form} (MS) is disabling. We treated 40 patients with MS.")
    assert links(doc)[-1] == ("MS", "DISEASE", [concept_id])


@pytest.mark.parametrize("text", ["", " ", "\n\n", "\u200b"])
def test_an_empty_document_has_no_entities(shipped, text):
    assert shipped(text).ents == ()
    assert [links(doc) for doc in shipped.pipe([text, TEXT, text])] == [[], LINKS, []]


@pytest.mark.parametrize(
    "filler",
    ["The meeting was held in May. " * 300, "x" * 5000, "病" * 1500, "(1,2-" * 400, "😀\x00 " * 50],
    ids=["sentences", "long token", "token of many pieces", "marks", "emoji"],
)
def test_a_document_is_read_to_its_end(shipped, filler):
    text = f"{filler}. {TEXT}"
    doc = shipped(text)
    assert links(doc)[-1] == LINKS[-1]
    assert doc.ents[-1].end_char == len(text) - 1


def test_a_line_break_changes_nothing(shipped):
    broken, plain = shipped(TEXT.replace("hearing ", "hearing\n")), shipped(TEXT)
    assert results(broken) == results(plain)


def test_results_are_the_same_again_in_a_batch_and_reloaded(shipped, tmp_path):
    first = shipped(ABSTRACT)
    shipped.to_disk(tmp_path)
    assert results(shipped(ABSTRACT)) == results(spacy.load(tmp_path)(ABSTRACT)) == results(first)
    batch = shipped.pipe([TEXT, ABSTRACT])
    assert list(map(results, batch)) == [results(shipped(TEXT)), results(first)]


def test_a_doc_bin_keeps_the_links_and_no_tensor(shipped):
    data = DocBin(docs=[shipped(ABSTRACT)], store_user_data=True).to_bytes()
    (doc,) = DocBin().from_bytes(data).get_docs(shipped.vocab)
    assert links(doc) == links(shipped(ABSTRACT))
    assert len(data) < 20_000


def test_two_threads(shipped):
    texts = [ABSTRACT[start:] for start in range(0, 400, 20)]
    with ThreadPoolExecutor(2) as pool:
        assert list(map(results, pool.map(shipped, texts))) == [results(shipped(t)) for t in texts]


def test_bare_names_are_linked_each_by_itself(shipped):
    link_names = shipped.get_pipe("bionen_linker").link_names
    names = ["Tylenol", " ", "hepatitis B and C", "=😀"]
    drug, blank, both, junk = found = link_names(names)
    assert found == [link_names([name])[0] for name in names]
    assert (drug["name"], drug["candidates"][0]["kb_id"]) == ("Acetaminophen", "MESH:D000082")
    assert (blank["kb_id"], junk["kb_id"], len(both["kb_ids"])) == ("NIL", "NIL", 2)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes(method):
    code = f"""
import multiprocessing, spacy
multiprocessing.set_start_method({method!r})
nlp = spacy.load("en_bionen_sci")
nlp({ABSTRACT!r})
docs = nlp.pipe([{TEXT!r}] * 4, n_process=2, batch_size=2)
print({{doc.ents[0].kb_id_ for doc in docs}})
"""
    assert in_new_process(code) == "{'MESH:D002945'}"


def test_the_package_keeps_to_its_size(shipped):
    sizes = [path.stat().st_size for path in shipped.path.rglob("*") if path.is_file()]
    assert max(sizes) < 50e6 and sum(sizes) < 120e6


def test_git_holds_the_knowledge_base_once():
    large, small = (
        {path.name: path.read_bytes() for path in ROOT.glob(f"packages/{name}/*/*/*/kb/*")}
        for name in ("en_bionen_sci", "en_bionen_sci_sm")
    )
    assert len(large) == 5 and large == small


def test_indexes_a_drug_with_its_class(shipped):
    doc = shipped(
        "Chloroquine for malaria. We treated 80 children with chloroquine. Chloroquine cured "
        "most cases of malaria, and serum sodium was measured once."
    )
    names = [shipped.get_pipe("bionen_indexer").name_of(i) for i, _ in doc._.mesh_index]
    assert names[:2] == ["Chloroquine", "Antimalarials"] and "Sodium" not in names
