"""The indexed abstracts, as examples whose links are a pipeline's own."""

import hashlib
from pathlib import Path

from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example
from weasel.util import get_checksum

from spacy_bionen.bars import progress_bar
from spacy_bionen.files import replacing
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.formats.records import Fields, Record
from spacy_bionen.pipeline.running import tokenized

from ..convert import identity
from ..layout import ASSETS, required

FIELDS = Fields(("title", "abstract"), "pmid", "chemical_headings")


def split_file(split: str) -> Path:
    return required(ASSETS / "indexing" / f"{split}.jsonl.gz")


def indexed_records(split: str) -> list[Record]:
    """Those to learn from are without any document of any test split."""
    records = read_corpus([split_file(split)], fields=FIELDS)
    if split == "test":
        return records
    tests = indexed_records("test") + read_corpus(sorted(ASSETS.glob("*/test.pubtator")))
    held_out = {mark for record in tests for mark in identity(record)}
    return [record for record in records if held_out.isdisjoint(identity(record))]


def examples(nlp: Language, split: str) -> list[Example]:
    """The links are kept under corpus/, so that each method learns from one run of the pipeline."""
    records = indexed_records(split)
    parts = [Path(str(nlp.path), name) for name in nlp.pipe_names]
    marks = [get_checksum(part) for part in parts if part.exists()] + [r.text for r in records]
    digest = hashlib.sha256("".join(marks).encode()).hexdigest()[:12]
    path = Path("corpus", "indexing", f"{split}.{digest}.spacy")
    if not path.exists():
        docs = DocBin(store_user_data=True)
        with progress_bar("documents") as bar:
            for doc in nlp.pipe(tokenized(nlp, record) for record in records):
                docs.add(doc)
                bar.update()
        with replacing(path) as partial:
            docs.to_disk(partial)
    found = []
    for record, doc in zip(records, DocBin().from_disk(path).get_docs(nlp.vocab), strict=True):
        found.append(Example(doc, nlp.make_doc(record.text)))
        found[-1].y._.mesh_index = [(heading.id, 1.0) for heading in record.headings or []]
    return found
