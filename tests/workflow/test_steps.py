import gzip
import hashlib
import shutil
import subprocess
import sys
import tarfile
import zipfile
from itertools import islice
from pathlib import Path

import pytest
import spacy
import srsly

from scripts import align, assets, convert, evaluate, label, nlm_chem
from scripts.indexing.corpus import indexed_records
from spacy_bionen.errors import InputError
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.training.checkpoints import create_checkpoint_saver, resumed_warmup_linear
from spacy_bionen.training.chunks import read_docs

from .. import toy
from ..conftest import ROOT


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BIONEN_ASSET_MIRROR", raising=False)
    shutil.copy(ROOT / "project.yml", tmp_path)


def test_a_missing_or_damaged_asset_is_named():
    with pytest.raises(
        InputError, match="cdr/train.pubtator is missing: run `spacy project assets`"
    ):
        assets.main("cdr")
    assets.write(Path("assets/cdr/train.pubtator"), b"cut short")
    with pytest.raises(InputError, match="cdr/train.pubtator does not have the checksum"):
        assets.main("cdr")
    with pytest.raises(InputError, match="assets/mine/test.pubtator is missing"):
        convert.main("mine", "train", Path("dictionary"), Path("out"))


def test_a_publishers_archive_is_unpacked():
    archive = Path("assets/downloads/CDR_Data.zip")
    assets.write(archive, b"cut short")
    with pytest.raises(InputError, match="CDR_Data.zip is damaged"):
        assets.main("cdr")
    with zipfile.ZipFile(archive, "w") as out:
        for name in ("Training", "Development", "Test"):
            out.writestr(f"CDR_Data/corpus/CDR_{name}Set.PubTator.txt", name)
    assets.main("cdr")
    assert Path("assets/cdr/dev.pubtator").read_text() == "Development"


def test_nlm_chem_comes_out_of_bioc_by_passage_and_article():
    def annotation(kind, offset, length):
        infons = f'<infon key="type">{kind}</infon><infon key="identifier">MESH:D008094</infon>'
        return f'<annotation>{infons}<location offset="{offset}" length="{length}"/></annotation>'

    marks = annotation("Chemical", 14, 7) + annotation("OTHER", 22, 4) + annotation("Index", 0, 0)
    documents = "".join(
        f'<document><id>0</id><passage><infon key="article-id_pmid">{pmid}</infon>'
        "<offset>0</offset><text>Title</text></passage><passage><offset>10</offset>"
        f"<text>The lithium pump</text>{marks}</passage></document>"
        for pmid in "12345"
    )
    Path("test.xml").write_text(f"<collection>{documents}</collection>")
    with tarfile.open("all.tar.gz", "w:gz") as archive:
        archive.add("test.xml")
    assets.write(Path("articles.pubtator"), nlm_chem.from_archive(Path("all.tar.gz"), list("1235")))
    nlm_chem.split_off_development(Path())
    title, passage = read_corpus([Path("dev.pubtator")])
    assert (title.id, title.text) == ("5", "Title")
    assert [(passage.text_of(m), m.ids) for m in passage.mentions] == [
        ("lithium", ("MESH:D008094",))
    ]
    assert {record.id for record in read_corpus([Path("train.pubtator")])} == set("123")
    with pytest.raises(InputError, match="lacks the articles 9"):
        nlm_chem.from_archive(Path("all.tar.gz"), ["9"])


def test_a_mirror_takes_the_publishers_place(tmp_path, monkeypatch):
    config = srsly.read_yaml("project.yml")
    for asset in config["assets"]:
        if "checksum" in asset:
            assets.write(Path(asset["url"].replace("${env.mirror}", "mirror")), b"copy")
            asset["checksum"] = hashlib.md5(b"copy").hexdigest()
    srsly.write_yaml("project.yml", config)
    monkeypatch.setenv("BIONEN_ASSET_MIRROR", "mirror")
    subprocess.run([sys.executable, "-m", "spacy", "project", "assets"], check=True)
    assert Path("assets/ncbi/dev.pubtator").read_bytes() == b"copy"
    assert not Path("assets/downloads").exists()


def test_no_document_of_any_test_split_is_trained_on(toy_project):
    toy.write_corpus(Path("assets/toy"))
    same_title = f"{toy.record(toy.SENTENCES[1]).text} See train 1.".upper()
    assets.write(
        Path("assets/other/test.pubtator"),
        f"train0|t|Same id\ntrain0\t0\t4\tSame\tX\t-\n\n99|t|{same_title}\n".encode(),
    )
    convert.main("toy", "train", toy_project / "dictionary", Path("out"))
    texts = [doc.text for doc in read_docs("out/train.spacy", spacy.blank("en").vocab)]
    assert len(texts) == 3 * len(toy.SENTENCES) - 2
    assert not any(text.endswith(("train 0.", "train 1.")) for text in texts)


def test_no_unlabelled_abstract_of_a_test_split_is_labelled():
    articles = [(7, "Other"), (8, "Lithium <i>in vivo</i>."), (9, "Lithium in vivos"), (10, None)]
    xml = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
        f"<ArticleTitle>{title}</ArticleTitle>"
        + "<Abstract><AbstractText>One.</AbstractText><AbstractText>Two.</AbstractText></Abstract>"
        * bool(title)
        + "</Article></MedlineCitation></PubmedArticle>"
        for pmid, title in articles
    )
    download = Path("assets/downloads/pubmed26n0500.xml.gz")
    assets.write(download, gzip.compress(f"<Set>{xml}</Set>".encode()))
    assets.write(Path("assets/x/test.pubtator"), b"7|t|LITHIUM in vivo\n7\t0\t7\tLITHIUM\tX\t-\n")
    assets.main("unlabelled")
    kept = [(record.id, record.text) for record in label.outside_test_splits()]
    assert kept == [("9", "Lithium in vivos One. Two.")]


def test_a_split_that_was_trained_on_is_not_scored():
    with pytest.raises(InputError, match='learned from "dev"'):
        evaluate.main(Path("pipeline"), "toy", "train+dev", "dev", Path("out"))


def test_a_resumed_run_has_the_saved_weights_and_the_rest_of_the_schedule(make_nlp, tmp_path):
    nlp = make_nlp()
    toy.train(nlp, steps=60)
    checkpoint = str(tmp_path / "checkpoint")
    create_checkpoint_saver(checkpoint, every=60)(nlp, {"step": 60})
    resumed = make_nlp(**{"paths.checkpoint": checkpoint, "run.steps_done": 60})
    text = toy.record(toy.SENTENCES[0]).text
    assert toy.results(resumed(text)) == toy.results(nlp(text)) != []
    rest = islice(resumed_warmup_linear(1.0, 0.1, 100, steps_done=55), 1)
    assert list(rest) == [0.5]


def test_an_interrupted_alignment_resumes(toy_project, monkeypatch, capsys):
    def align_until(last_call):
        calls = []

        def counted(*arguments):
            if len(calls) == last_call:
                raise KeyboardInterrupt
            calls.append(1)
            return 0.0

        monkeypatch.setattr(align, "align_batch", counted)
        vocabulary = toy_project / "assets" / "toy.jsonl"
        align.main(vocabulary, Path("names"), str(toy_project / "encoder"), rounds=2, width=8)
        return len(calls)

    with pytest.raises(KeyboardInterrupt):
        align_until(align.BATCHES_PER_ROUND + 1)
    assert align_until(None) == align.BATCHES_PER_ROUND
    assert [path.name for path in Path().glob("names*")] == ["names"]


def test_indexed_abstracts_come_out_of_pubmed_s_baseline():
    def citation(pmid, *ids):
        substances = "".join(f'<Chemical><NameOfSubstance UI="{i}"/></Chemical>' for i in ids)
        return (
            f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>No. {pmid}"
            "</ArticleTitle><Abstract><AbstractText>Zinc.</AbstractText></Abstract></Article>"
            f"<ChemicalList>{substances}</ChemicalList></MedlineCitation></PubmedArticle>"
        )

    found = [citation(pmid, "D015032", "C000002") for pmid in (10, 11, 12)] + [citation(13)]
    xml = f"<PubmedArticleSet>{''.join(found)}</PubmedArticleSet>"
    assets.write(Path("assets/downloads/pubmed26n0500.xml.gz"), gzip.compress(xml.encode()))
    assets.main("indexing")
    for split, pmid in ("dev", "10"), ("test", "11"), ("train", "12"):
        (record,) = indexed_records(split)
        assert (record.id, [heading.id for heading in record.headings]) == (pmid, ["MESH:D015032"])
    assets.write(Path("assets/other/test.pubtator"), b"12|t|Zinc\n12\t0\t4\tZinc\tChemical\t-\n")
    assert indexed_records("train") == []
