"""The scores that `spacy train` and `spacy evaluate` show."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from spacy.training import Example
from spacy.util import registry

from ..formats.records import Mention
from ..scoring.counts import Overlap, span_key, span_with_ids_key
from .documents import gold_mentions, predicted_mentions


@registry.scorers("spacy_bionen.ner_scorer.v1")
def make_ner_scorer() -> Callable:
    return partial(_score, "ents", span_key)


@registry.scorers("spacy_bionen.linker_scorer.v1")
def make_linker_scorer() -> Callable:
    """A link is right if its span, its label and all its ids are."""
    return partial(_score, "links", span_with_ids_key)


def _score(
    prefix: str, key: Callable[[Mention], tuple], examples: Iterable[Example], **settings: Any
) -> dict[str, float]:
    overlap = Overlap()
    for example in examples:
        marked = example.y._.bionen_marked_labels
        predicted = [m for m in predicted_mentions(example.x) if not marked or m.label in marked]
        overlap.add(set(map(key, gold_mentions(example.y.ents))), set(map(key, predicted)))
    return {
        f"{prefix}_p": overlap.precision,
        f"{prefix}_r": overlap.recall,
        f"{prefix}_f": overlap.f1,
    }
