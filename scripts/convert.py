"""Write a corpus's training and development documents in spaCy's format."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin

from spacy_bionen.cli.running import run
from spacy_bionen.files import replacing
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.formats.records import Record
from spacy_bionen.kb.dictionary import Dictionary
from spacy_bionen.pipeline.documents import DOUBTS_KEY, GOLD_SPANS_KEY, set_gold
from spacy_bionen.spelling import words
from spacy_bionen.tokenizer import create_tokenizer
from spacy_bionen.training.doubts import find_doubts, mention_dictionary

from .layout import ASSETS, corpus_files, current_ids, parts


def main(corpus: str, splits: str, dictionary: Path | None, output: Path) -> None:
    corpus_files(corpus, "test")
    ids = current_ids()
    test_records = read_corpus(sorted(ASSETS.glob("*/test.pubtator")))
    held_out = {mark for record in test_records for mark in identity(record)}
    for name, wanted in (("train", splits), ("dev", "dev")):
        corpora = [
            list(
                to_docs(read_corpus(corpus_files(part, wanted), ids), held_out, f"{part} {wanted}")
            )
            for part in parts(corpus)
        ]
        if name == "train" and dictionary is not None:
            add_doubts(corpora, Dictionary.from_bytes(dictionary.read_bytes()))
        with replacing(output / f"{name}.spacy") as partial:
            DocBin(store_user_data=True, docs=chain(*corpora)).to_disk(partial)


def add_doubts(corpora: list[list[Doc]], vocabulary: Dictionary) -> None:
    """The first corpus leads: its guidelines hold where the others differ."""
    mentions = list(map(mention_dictionary, corpora))
    labels = sorted({label for doc in chain(*corpora) for label in doc._.bionen_marked_labels})
    for number, docs in enumerate(corpora):
        leading = mentions[:1] if number else []
        for doc in docs:
            doc.spans[DOUBTS_KEY] = []
            for label in labels:
                is_marked = label in doc._.bionen_marked_labels
                dictionaries = leading if is_marked else [vocabulary, *mentions]
                doc.spans[DOUBTS_KEY].extend(find_doubts(doc, label, dictionaries))


def identity(record: Record) -> set[str]:
    """A document is another's copy if they share the id or the title."""
    title = " ".join(words(record.text[: record.title_end]))
    return {f"id {record.id}"} | ({f"title {title}"} if title else set())


def to_docs(records: list[Record], held_out: set[str], name: str) -> Iterator[Doc]:
    tokenize = create_tokenizer()(spacy.blank("en"))
    marked = {mention.label for record in records for mention in record.mentions}
    distinct = {(record.id, record.text): record for record in records}.values()
    kept = [record for record in distinct if held_out.isdisjoint(identity(record))]
    on_tokens = 0
    for record in kept:
        doc = set_gold(tokenize(record.text), record.mentions, marked)
        doc._.bionen_article = record.id
        on_tokens += len(doc.spans[GOLD_SPANS_KEY])
        yield doc
    print(
        f"{name}: {len(kept)} documents, without {len(records) - len(distinct)} repeated and "
        f"{len(distinct) - len(kept)} in a test split; {on_tokens} of "
        f"{sum(len(record.mentions) for record in kept)} mentions fall on token boundaries"
    )


if __name__ == "__main__":
    run(main)
