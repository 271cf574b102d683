"""Link the development split's gold mentions with parts of the linker switched off."""

from pathlib import Path
from typing import Any

import spacy

from spacy_bionen.cli.running import run
from spacy_bionen.errors import InputError
from spacy_bionen.formats.corpus import read_corpus
from spacy_bionen.pipeline.running import encode_gold_mentions, link_encoded, with_main_ids
from spacy_bionen.scoring.report import Outcome, score, seen_forms
from spacy_bionen.scoring.tables import format_table

from .layout import corpus_files, current_ids, parts, trained

VARIANTS: dict[str, dict[str, Any]] = {
    "everything": {},
    "no context": {"context_weight": 0.0},
    "no n-grams": {"use_ngrams": False},
    "no n-grams, no context": {"use_ngrams": False, "context_weight": 0.0},
    "context alone": {"use_text": False, "context_weight": 1.0},
}


def main(pipeline: Path, corpus: str, splits: str) -> None:
    if "dev" in parts(splits):
        raise InputError('The pipeline learned from "dev": use --vars.splits train')
    seen = seen_forms(read_corpus(corpus_files(corpus, splits)))
    ids = current_ids()
    rows = [["corpus", "linker", "label", "strict@1", "seen", "unseen"]]
    nlp = spacy.load(trained(pipeline))
    linker = nlp.get_pipe("bionen_linker")
    defaults = {key: getattr(linker, key) for settings in VARIANTS.values() for key in settings}
    for name in parts(corpus):
        gold = with_main_ids(nlp, read_corpus(corpus_files(name, "dev"), ids))
        labels = {mention.label for record in gold for mention in record.mentions}
        docs = list(encode_gold_mentions(nlp, gold))
        for variant, settings in VARIANTS.items():
            vars(linker).update(defaults | settings)
            linked = link_encoded(nlp, docs, len(gold))
            outcomes = [Outcome(record, [], m) for record, m in zip(gold, linked, strict=True)]
            scores = score(outcomes, labels, seen)["linking"]
            for label in sorted(labels):
                figures = [f"{100 * group['strict_at_1']:.1f}" for group in scores[label].values()]
                rows.append([name, variant, label, *figures])
    print(format_table(rows))


if __name__ == "__main__":
    run(main)
