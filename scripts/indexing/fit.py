"""Give a pipeline an indexer that learns from the pipeline's own links, and score it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example

from spacy_bionen.cli.running import run
from spacy_bionen.installed import check_pipeline
from spacy_bionen.pipeline.indexer import Indexer
from spacy_bionen.scoring.counts import Overlap

from ..fit import CONFIGS, read_config
from ..layout import check_held_out
from .corpus import examples

NAME = "bionen_indexer"


def main(pipeline: str, method: str, headings: Path, output: Path, split: str) -> None:
    check_held_out(split)
    config = dict(read_config(CONFIGS / "indexers" / f"{method}.cfg"))
    nlp = without_indexer(pipeline)
    train, dev, scored = (examples(nlp, name) for name in ("train", "dev", split))
    # A fresh copy, so that the corpus's words are not saved with it.
    indexed = without_indexer(pipeline)
    indexer = indexed.add_pipe(NAME, config=config)
    assert isinstance(indexer, Indexer)
    spacy.util.fix_random_seed(0)
    indexer.initialize(lambda: train, nlp=nlp, headings=str(headings), dev=lambda _: dev)
    shutil.rmtree(output, ignore_errors=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    indexed.to_disk(output)
    print(f"{method}, {split}: {figures(indexer, scored)}")


def without_indexer(pipeline: str) -> Language:
    check_pipeline(pipeline)
    return spacy.load(pipeline, exclude=[NAME])


def figures(indexer: Indexer, scored: Sequence[Example]) -> str:
    chosen, candidates = Overlap(), Overlap()
    for example in scored:
        gold = {heading_id for heading_id, _ in example.y._.mesh_index}
        scores = indexer.scores(example.x)
        candidates.add(gold, scores.keys())
        chosen.add(gold, {i for i, score in scores.items() if score >= indexer.method.threshold})
    return (
        f"precision {100 * chosen.precision:.1f}, recall {100 * chosen.recall:.1f}, "
        f"F1 {100 * chosen.f1:.1f}; {candidates.predicted / len(scored):.0f} candidates for each "
        f"document, with a recall of {100 * candidates.recall:.1f}"
    )


if __name__ == "__main__":
    run(main)
