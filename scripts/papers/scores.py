"""Score a pipeline by the papers' measures, into a metrics file."""

import srsly
from spacy.language import Language

from spacy_bionen.files import replacing
from spacy_bionen.formats.corpus import read_corpus

from ..layout import corpus_files, current_ids
from .bootstrap import f1
from .measures import count
from .systems import metrics_file


def write_scores(nlp: Language, stem: str, corpus: str, split: str, encoder: str) -> None:
    counts = count(nlp, read_corpus(corpus_files(corpus, split), current_ids()))
    facts = {"encoder": encoder, "steps": nlp.config["run"]["steps"], "counts": counts}
    with replacing(metrics_file(stem, corpus, split)) as partial:
        partial.write_text(srsly.json_dumps(facts) + "\n")
    for measure, by_document in counts.items():
        print(f"{stem}, {corpus} {split}, {measure}: {f1(by_document):.1f}")
