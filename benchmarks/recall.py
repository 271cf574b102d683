"""How much of exact search the quantized index finds, for the names in CDR's test set."""

from pathlib import Path

import faiss
import numpy
from spacy.util import minibatch

from scripts.layout import corpus_files
from spacy_bionen.cli.running import run
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.jobs.worker import Pipeline
from spacy_bionen.kb.names import collect_names
from spacy_bionen.kb.vocabulary import read_vocabulary
from spacy_bionen.pipeline.linker import Linker
from spacy_bionen.pipeline.links import find_linker
from spacy_bionen.pipeline.phrases import articles, taught_phrases
from spacy_bionen.training.chunks import read_docs


def main(
    pipeline: str = "en_bionen_sci",
    vocabulary: Path = Path("corpus/mesh.jsonl"),
    corpus: Path = Path("corpus/cdr+ncbi+nlm-chem/train+dev/train.spacy"),
) -> None:
    """The index keeps no names, so they come from the files that it was built from."""
    nlp = Pipeline(pipeline).load()
    linker = find_linker(nlp)
    assert isinstance(linker, Linker)
    kb, embed = linker.kb, linker.network.get_ref("name_encoder").predict
    phrases = map(taught_phrases, articles(read_docs(corpus, nlp.vocab)))
    table, names = collect_names(list(read_vocabulary(vocabulary)), kb.cui_to_entity, phrases)
    assert numpy.array_equal(table.keys, kb.names.keys), "the index was built from other files"
    exact_vectors = numpy.concatenate([embed(batch) for batch in minibatch(names, 512)])

    records = read_corpus(corpus_files("cdr", "test"))
    mentions = sorted({record.text_of(m) for record in records for m in record.mentions})
    for is_name in (True, False):
        texts = [text for text in mentions if bool(len(kb.names.names_like(text))) == is_name]
        queries = embed(texts)
        _, exact = faiss.knn(queries, exact_vectors, linker.k)
        found = kb.vectors.search(queries, linker.k, quick=is_name)
        is_found = numpy.array([numpy.isin(*pair) for pair in zip(exact, found, strict=True)])
        print(
            f"{len(texts)} mentions that are {'a' if is_name else 'no'} name: "
            f"{is_found[:, 0].mean():.1%} of the nearest names, "
            f"{is_found.mean():.1%} of the nearest {linker.k}"
        )


if __name__ == "__main__":
    run(main)
