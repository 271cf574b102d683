"""Write a corpus's training and development documents in spaCy's format."""

from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin

from spacy_bionen.cli.running import run
from spacy_bionen.files import replacing
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.formats.records import Record
from spacy_bionen.pipeline.documents import GOLD_SPANS_KEY, set_gold
from spacy_bionen.spelling import words
from spacy_bionen.tokenizer import create_tokenizer

from .layout import ASSETS, corpus_files, current_ids, parts


def main(corpus: str, splits: str, output: Path) -> None:
    corpus_files(corpus, "test")
    ids = current_ids()
    test_records = read_corpus(sorted(ASSETS.glob("*/test.pubtator")))
    held_out = {mark for record in test_records for mark in identity(record)}
    for name, wanted in (("train", splits), ("dev", "dev")):
        docs = DocBin(store_user_data=True)
        for part in parts(corpus):
            records = read_corpus(corpus_files(part, wanted), ids)
            for doc in to_docs(records, held_out, f"{part} {wanted}"):
                docs.add(doc)
        with replacing(output / f"{name}.spacy") as partial:
            docs.to_disk(partial)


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
        on_tokens += len(doc.spans[GOLD_SPANS_KEY])
        yield doc
    print(
        f"{name}: {len(kept)} documents, without {len(records) - len(distinct)} repeated and "
        f"{len(distinct) - len(kept)} in a test split; {on_tokens} of "
        f"{sum(len(record.mentions) for record in kept)} mentions fall on token boundaries"
    )


if __name__ == "__main__":
    run(main)
