"""Score the development splits with each part of the pipeline switched off in turn."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from spacy_bionen.cli.running import run
from spacy_bionen.errors import InputError
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.formats.records import Record
from spacy_bionen.pipeline.documents import predicted_mentions
from spacy_bionen.pipeline.running import encode_gold_mentions, link_encoded, with_main_ids
from spacy_bionen.scoring.report import Outcome, score, seen_forms
from spacy_bionen.scoring.tables import format_table

from .layout import corpus_files, current_ids, parts, trained

SPAN_VARIANTS: dict[str, dict[str, Any]] = {
    "everything": {},
    "no abbreviations": {"use_abbreviations": False},
    "no document": {"document_weight": 0.0},
    "no link score": {"link_weight": 0.0},
}
LINK_VARIANTS: dict[str, dict[str, Any]] = {
    "everything": {},
    "no document": {"use_document": False},
    "no hierarchy": {"use_hierarchy": False},
    "no splitting": {"split_composites": False},
    "no context": {"context_weight": 0.0},
    "no n-grams": {"use_ngrams": False},
    "context alone": {"use_text": False},
}


def main(pipeline: Path, corpus: str, splits: str) -> None:
    if "dev" in parts(splits):
        raise InputError('The pipeline learned from "dev": use --vars.splits train')
    seen = seen_forms(read_corpus(corpus_files(corpus, splits)))
    ids = current_ids()
    rows = [["corpus", "variant", "measure", "label", "all", "seen", "unseen"]]
    nlp = spacy.load(trained(pipeline))
    for name in parts(corpus):
        gold = with_main_ids(nlp, read_corpus(corpus_files(name, "dev"), ids))
        labels = sorted({mention.label for record in gold for mention in record.mentions})
        for variant, outcomes in recognized(nlp, gold):
            groups = score(outcomes, labels, seen)["spans"]["all"]
            rows.append([name, variant, "span F1", "all", *percentages(groups, "f1")])
        for variant, outcomes in linked(nlp, gold):
            by_label = score(outcomes, labels, seen)["linking"]
            for label in labels:
                figures = percentages(by_label[label], "strict_at_1")
                rows.append([name, variant, "linking", label, *figures])
    print(format_table(rows))


def recognized(nlp: Language, gold: Sequence[Record]) -> Iterator[tuple[str, list[Outcome]]]:
    ner: Any = nlp.get_pipe("bionen_ner")
    later = nlp.pipe_names[nlp.pipe_names.index("bionen_ner") :]
    found: dict[str, list[Outcome]] = {variant: [] for variant in SPAN_VARIANTS}
    for record, doc in zip(gold, nlp.pipe((r.text for r in gold), disable=later), strict=True):
        scores = ner.predict([doc])
        for variant, settings in SPAN_VARIANTS.items():
            doc.ents = []
            with changed(ner, settings):
                ner.set_annotations([doc], scores)
            found[variant].append(Outcome(record, predicted_mentions(doc), []))
    return iter(found.items())


def linked(nlp: Language, gold: Sequence[Record]) -> Iterator[tuple[str, list[Outcome]]]:
    docs = list(encode_gold_mentions(nlp, gold))
    for variant, settings in LINK_VARIANTS.items():
        with changed(nlp.get_pipe("bionen_linker"), settings):
            links = link_encoded(nlp, docs, len(gold))
        yield variant, [Outcome(record, [], m) for record, m in zip(gold, links, strict=True)]


@contextmanager
def changed(pipe: Any, settings: dict[str, Any]) -> Iterator[None]:
    before = {key: getattr(pipe, key) for key in settings}
    vars(pipe).update(settings)
    yield
    vars(pipe).update(before)


def percentages(groups: dict[str, dict[str, float]], figure: str) -> list[str]:
    return [f"{100 * figures[figure]:.1f}" for figures in groups.values()]


if __name__ == "__main__":
    run(main)
