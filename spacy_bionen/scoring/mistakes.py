"""Where a pipeline's mentions differ from the gold ones."""

from collections.abc import Container, Iterable, Iterator

from ..formats.records import Mention, Record
from ..formats.report import Mark
from .counts import span_key, span_with_ids_key
from .report import Outcome


def marked_mistakes(
    outcomes: Iterable[Outcome], labels: Container[str]
) -> Iterator[tuple[Record, list[Mark]]]:
    """The documents that have any. A span with other bounds is one missed and one spurious."""
    for outcome in outcomes:
        gold, predicted = (
            [mention for mention in mentions if mention.label in labels]
            for mentions in (outcome.gold.mentions, outcome.predicted)
        )
        if marks := list(_marks(gold, predicted)):
            yield outcome.gold, marks


def _marks(gold: list[Mention], predicted: list[Mention]) -> Iterator[Mark]:
    right = set(map(span_with_ids_key, gold)) & set(map(span_with_ids_key, predicted))
    unmet = [mention for mention in gold if span_with_ids_key(mention) not in right]
    by_range = {(mention.start, mention.end): mention for mention in unmet}
    answered = set()
    for mention in predicted:
        if span_with_ids_key(mention) in right:
            continue
        if expected := by_range.get((mention.start, mention.end)):
            answered.add(span_with_ids_key(expected))
            is_same_label = span_key(expected) == span_key(mention)
            yield Mark(mention, "wrong concept" if is_same_label else "wrong label", expected)
        else:
            yield Mark(mention, "spurious")
    yield from (Mark(m, "missed") for m in unmet if span_with_ids_key(m) not in answered)
