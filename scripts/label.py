"""Let a teacher pipeline mark the mentions in unlabelled abstracts. An interrupted run resumes."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import DocBin
from spacy.util import minibatch
from weasel.util import get_checksum

from spacy_bionen.cli.running import run
from spacy_bionen.files import replacing
from spacy_bionen.formats import read_records
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.formats.records import Record
from spacy_bionen.jobs.worker import Pipeline
from spacy_bionen.spelling import words

from .layout import ASSETS, UNLABELLED, required

DOCUMENTS_PER_PART = 500


def main(teacher: str, output: Path) -> None:
    nlp = Pipeline(teacher).load()
    inputs = get_checksum(required(UNLABELLED)) + get_checksum(Path(str(nlp.path)))
    run_id = hashlib.sha256(inputs.encode()).hexdigest()[:12]
    parts = []
    for number, records in enumerate(minibatch(outside_test_splits(), DOCUMENTS_PER_PART)):
        parts.append(output.with_name(f"{output.name}.{run_id}.{number}"))
        if not parts[-1].exists():
            with replacing(parts[-1]) as partial:
                labelled(nlp, records).to_disk(partial)
            print(f"{number * DOCUMENTS_PER_PART + len(records)} documents", flush=True)
    joined = DocBin()
    for part in parts:
        joined.merge(DocBin().from_disk(part))
    with replacing(output) as partial:
        joined.to_disk(partial)
    for part in parts:
        part.unlink()


def labelled(nlp: Language, records: list[Record]) -> DocBin:
    """Spans alone: the student takes over the teacher's names, and needs no links of it."""
    docs = DocBin()
    texts = (record.text for record in records)
    for doc in nlp.pipe(texts, disable=["bionen_linker", "bionen_indexer"]):
        doc.spans.clear()
        docs.add(doc)
    return docs


def outside_test_splits() -> Iterator[Record]:
    """Less any abstract that has a test document's id, or starts with its title."""
    tests = read_corpus(sorted(ASSETS.glob("*/test.pubtator")))
    ids = {record.id for record in tests}
    titles = tuple({" ".join(words(r.text[: r.title_end])) + " " for r in tests} - {" "})
    for record in read_records(UNLABELLED, with_mentions=False):
        if record.id not in ids and not f"{' '.join(words(record.text))} ".startswith(titles):
            yield record


if __name__ == "__main__":
    run(main)
