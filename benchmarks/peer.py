"""The scispaCy pipeline that the benchmark compares with: built once, then loaded from disk.

scispaCy's own trained pipelines and indexes are not on PyPI, so this makes their like.
"""

import csv
import gzip
import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import joblib
import nmslib
import numpy
import scipy.sparse
import spacy
import srsly
from scispacy.candidate_generation import CandidateGenerator, LinkerPaths
from scispacy.custom_tokenizer import combined_rule_tokenizer
from scispacy.linking import EntityLinker
from scispacy.linking_utils import KnowledgeBase
from sklearn.feature_extraction.text import TfidfVectorizer
from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import DocBin, Span
from spacy.util import filter_spans

from spacy_bionen.formats.records import Mention, Record

# scispaCy's, but for `efConstruction`: at its 2000 the build takes hours.
INDEX_SETTINGS = {"M": 100, "efConstruction": 200, "post": 0}
NER_EPOCHS = 8


def build_ner(records: list[Record], folder: Path) -> None:
    """spaCy's default CNN recognizer over scispaCy's tokenizer."""
    folder.mkdir(parents=True, exist_ok=True)
    tokenize = combined_rule_tokenizer(spacy.blank("en"))
    docs = [tokenize(record.text) for record in records]
    for doc, record in zip(docs, records, strict=True):
        spans = (doc.char_span(m.start, m.end, m.label) for m in record.mentions)
        doc.ents = filter_spans(span for span in spans if span is not None)
    DocBin(docs=docs).to_disk(folder / "train.spacy")
    config = init_config(lang="en", pipeline=["ner"], optimize="efficiency", silent=True)
    config["paths"]["train"] = config["paths"]["dev"] = str(folder / "train.spacy")
    config["corpora"]["dev"]["limit"] = 20
    config["training"].update(max_epochs=NER_EPOCHS, patience=0, eval_frequency=500)
    config["initialize"]["before_init"] = {"@callbacks": "scispacy_tokenizer"}
    config.to_disk(folder / "config.cfg", interpolate=False)
    train = ["spacy", "train", folder / "config.cfg", "--output", folder, "--code", __file__]
    subprocess.run([sys.executable, "-m", *map(str, train)], check=True)
    (folder / "model-last").rename(folder / "ner")


@spacy.registry.callbacks("scispacy_tokenizer")
def use_scispacy_tokenizer() -> Callable[[Language], None]:
    return lambda nlp: setattr(nlp, "tokenizer", combined_rule_tokenizer(nlp))


def build_index(entry_terms: Path, folder: Path) -> None:
    """What `create_tfidf_ann_index` does, which fails on current SciPy."""
    folder.mkdir(parents=True, exist_ok=True)
    concepts: dict[str, dict] = {}
    with gzip.open(entry_terms, "rt", encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            fields = {"concept_id": f"MESH:{row['id']}", "canonical_name": row["name"]}
            concepts.setdefault(row["id"], fields | {"aliases": []})["aliases"].append(row["term"])
    srsly.write_jsonl(folder / "kb.jsonl", concepts.values())
    aliases = list(KnowledgeBase(str(folder / "kb.jsonl")).alias_to_cuis)
    vectorizer = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 3), min_df=10, dtype=numpy.float32
    )
    vectors = vectorizer.fit_transform(aliases)
    kept = numpy.flatnonzero(vectors.getnnz(axis=1))
    paths = LinkerPaths.from_directory(folder)
    joblib.dump(vectorizer, paths.tfidf_vectorizer)
    scipy.sparse.save_npz(paths.tfidf_vectors, vectors[kept])
    Path(paths.concept_aliases_list).write_text(json.dumps([aliases[row] for row in kept]))
    index = nmslib.init(
        method="hnsw", space="cosinesimil_sparse", data_type=nmslib.DataType.SPARSE_VECTOR
    )
    index.addDataPointBatch(vectors[kept])
    index.createIndex(INDEX_SETTINGS, print_progress=True)
    index.saveIndex(paths.ann_index)


def is_indexed(folder: Path) -> bool:
    return folder.is_dir() and LinkerPaths.from_directory(folder).is_locally_cached()


def load(folder: Path) -> Callable[[Iterable[Record]], Iterator[Record]]:
    aliases, vectorizer, index = LinkerPaths.from_directory(folder).load(ef_search=200)
    generator = CandidateGenerator(
        index, vectorizer, aliases, KnowledgeBase(str(folder / "kb.jsonl"))
    )
    # The terms come with no definitions, and the filter would drop all but near-exact matches.
    linker = EntityLinker(candidate_generator=generator, k=30, filter_for_definitions=False)
    nlp = spacy.load(folder / "ner")

    def annotate(records: Iterable[Record]) -> Iterator[Record]:
        for doc, record in nlp.pipe(((r.text, r) for r in records), as_tuples=True):
            yield replace(record, mentions=list(map(_mention, linker(doc).ents)))

    return annotate


def _mention(ent: Span) -> Mention:
    ids = tuple(concept_id for concept_id, _ in ent._.kb_ents[:1])
    return Mention(ent.start_char, ent.end_char, ent.label_, ids)
