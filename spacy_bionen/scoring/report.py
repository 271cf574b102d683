"""The scores of `bionen evaluate`, by character offsets against the corpus file."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from ..formats.records import Mention, Record
from .approximate import Hierarchy, span_scores
from .calibration import calibration_error
from .counts import Overlap, span_key, span_with_ids_key

ALL = "all"

# Whose they are, and gold and predicted ids.
KeyedIds = tuple[Hashable, Sequence[str], Sequence[str]]


@dataclass
class Outcome:
    gold: Record
    predicted: list[Mention]
    # The gold mentions as the linker links them, less any that it could not be given.
    linked: list[Mention]
    # The ids that the indexer chose.
    headings: list[str] = field(default_factory=list)


def seen_forms(training: Iterable[Record]) -> set[str]:
    return {_form(record.text_of(m)) for record in training for m in record.mentions}


def _form(text: str) -> str:
    return " ".join(text.lower().split())


def score(
    outcomes: Sequence[Outcome],
    labels: Iterable[str],
    seen: Set[str] | None = None,
    hierarchy: Hierarchy | None = None,
) -> dict[str, Any]:
    """Scores by measure, label (or "all") and group ("all", and with `seen`: seen and unseen).

    `seen` comes from `seen_forms`. Other labels than `labels` are ignored.
    """
    labels = sorted(labels)
    report: dict[str, Any] = defaultdict(lambda: defaultdict(dict))
    for name, wanted in [(ALL, labels), *((label, [label]) for label in labels)]:
        for group in (ALL,) if seen is None else (ALL, "seen", "unseen"):
            chosen = [_select(outcome, wanted, group, seen or set()) for outcome in outcomes]
            report["spans"][name][group] = _mention_scores(chosen, span_key)
            report["spans_with_ids"][name][group] = _mention_scores(chosen, span_with_ids_key)
            if group == ALL:
                pairs = ((outcome.gold.mentions, outcome.predicted) for outcome in chosen)
                report["approximate_spans"][name][group] = span_scores(pairs)
                ids = _by_document(_ids_of_mentions(chosen))
                report["document_ids"][name][group] = _strict_scores(ids)
                if hierarchy is not None:
                    report["approximate_document_ids"][name][group] = hierarchy.id_scores(ids)
            report["linking"][name][group] = _linking_scores(chosen)
            report["scores"][name][group] = _score_quality(chosen)
    return {measure: dict(by_label) for measure, by_label in report.items()}


def _select(outcome: Outcome, labels: list[str], group: str, seen: Set[str]) -> Outcome:
    gold = outcome.gold

    def chosen(mentions: list[Mention]) -> list[Mention]:
        return [
            m
            for m in mentions
            if m.label in labels
            and (group == ALL or (_form(gold.text_of(m)) in seen) == (group == "seen"))
        ]

    part = Record(gold.id, gold.text, chosen(gold.mentions))
    return Outcome(part, chosen(outcome.predicted), outcome.linked)


def _mention_scores(outcomes: list[Outcome], key: Callable[[Mention], tuple]) -> dict[str, float]:
    overlap = Overlap()
    for outcome in outcomes:
        overlap.add(set(map(key, outcome.gold.mentions)), set(map(key, outcome.predicted)))
    return _figures(overlap)


def score_indexing(outcomes: Iterable[Outcome], hierarchy: Hierarchy) -> dict[str, Any]:
    """Of the documents that the corpus gives headings, in the shape of `score`'s measures."""
    ids = _by_document(
        (o.gold.id, [heading.id for heading in o.gold.headings], o.headings)
        for o in outcomes
        if o.gold.headings is not None
    )
    figures = {"indexing": _strict_scores(ids), "approximate_indexing": hierarchy.id_scores(ids)}
    return {measure: {ALL: {ALL: own}} for measure, own in figures.items()}


def _ids_of_mentions(outcomes: list[Outcome]) -> Iterator[KeyedIds]:
    for outcome in outcomes:
        yield from (((outcome.gold.id, m.label), m.ids, ()) for m in outcome.gold.mentions)
        yield from (((outcome.gold.id, m.label), (), m.ids) for m in outcome.predicted)


def _by_document(keyed: Iterable[KeyedIds]) -> list[tuple[set[str], set[str]]]:
    """Records with the same id are passages of one document."""
    sets: dict[Hashable, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for key, gold, predicted in keyed:
        sets[key][0].update(gold)
        sets[key][1].update(predicted)
    return list(sets.values())


def _strict_scores(pairs: Iterable[tuple[Set[str], Set[str]]]) -> dict[str, float]:
    overlap = Overlap()
    for gold, predicted in pairs:
        overlap.add(gold, predicted)
    return _figures(overlap)


def _figures(overlap: Overlap) -> dict[str, float]:
    return {
        "precision": overlap.precision,
        "recall": overlap.recall,
        "f1": overlap.f1,
        "gold": overlap.gold,
    }


def _linking_scores(outcomes: list[Outcome]) -> dict[str, float]:
    """Strict needs all the gold ids, and at 1 no others. Lenient needs one of them. By parts, each
    id given must be a gold one, and NIL gives way to the best candidate: BioSyn's protocol."""
    measures = "strict_at_1", "parts_at_1", "lenient_at_1", "strict_at_5", "lenient_at_5"
    hits = dict.fromkeys(measures, 0)
    total = 0
    for mention, found in _links(outcomes):
        if not mention.ids:
            continue
        total += 1
        if found:
            gold, best, five = set(mention.ids), set(found.ids), set(found.candidates[:5])
            parts = best or set(found.candidates[:1])
            hits["strict_at_1"] += gold == best
            hits["parts_at_1"] += bool(parts) and parts <= gold
            hits["lenient_at_1"] += bool(gold & best)
            hits["strict_at_5"] += gold <= five
            hits["lenient_at_5"] += bool(gold & five)
    return {name: count / max(1, total) for name, count in hits.items()} | {"gold": total}


def _links(outcomes: Iterable[Outcome]) -> Iterator[tuple[Mention, Mention | None]]:
    for outcome in outcomes:
        linked = {span_key(mention): mention for mention in outcome.linked}
        yield from ((m, linked.get(span_key(m))) for m in outcome.gold.mentions)


def judged_scores(outcomes: Iterable[Outcome]) -> list[tuple[float, bool]]:
    """For each gold mention that got a concept: the score, and whether its ids are just right."""
    return [
        (found.score, set(found.ids) == set(mention.ids))
        for mention, found in _links(outcomes)
        if found and found.ids and found.score is not None
    ]


def _score_quality(outcomes: list[Outcome]) -> dict[str, float]:
    links = list(_links(outcomes))
    nil = Overlap()
    nil.add(
        {i for i, (mention, _) in enumerate(links) if not mention.ids},
        {i for i, (_, found) in enumerate(links) if found and not found.ids},
    )
    return {
        "calibration_error": calibration_error(judged_scores(outcomes)),
        "nil_precision": nil.precision,
        "nil_recall": nil.recall,
        "gold": len(links),
    }
