"""From a mention's names to its targets, and what the document and the hierarchy say of those."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy

from ..arrays import as_features, softmax, widened
from ..spelling import singular, words
from .candidates import N_QUERY_FEATURES, Candidates, LabelTypes, Query
from .knowledge_base import KnowledgeBase

OWN_TARGETS = 8
BORROWED_TARGETS = 3
N_CHOICE_FEATURES = N_QUERY_FEATURES + 22
# The last two choices: the mention has no concept, or has one that no search found.
NO_CONCEPT, NOT_FOUND = -2, -1

_FLOOR = 1e-4
_N_TIES = 6


@dataclass
class Choices:
    """A row for each mention. The features have two more columns than the targets."""

    targets: numpy.ndarray
    present: numpy.ndarray
    features: numpy.ndarray


def list_choices(
    candidates: Candidates,
    name_logits: numpy.ndarray,
    text_vectors: numpy.ndarray,
    label_types: LabelTypes,
    use_document: bool,
    use_hierarchy: bool,
) -> Choices:
    """The mentions are those of one document, if that is to be used."""
    kb, queries = candidates.kb, candidates.queries
    targets, own, unnamed, named_nil = _by_target(candidates, name_logits)
    ties = numpy.zeros((_N_TIES, len(queries), len(queries)), "float32")
    if use_document:
        _tie(ties, queries, text_vectors)
    supports = (ties @ own).clip(max=1)
    is_parent = _parents(kb, targets) * use_hierarchy
    by_target = [
        own,
        *supports,
        *((likely @ is_parent).clip(max=1) for likely in (own, supports[0])),
        *((likely @ is_parent.T).clip(max=1) for likely in (own, supports[0])),
    ]
    # A name that no vocabulary has may be a way to write another mention of the document.
    borrowed = supports[1:].max(axis=0) * (own == 0)
    picks = [_best(own, OWN_TARGETS), _best(borrowed * (borrowed > 0.3), BORROWED_TARGETS)]
    columns, present = (numpy.hstack(arrays) for arrays in zip(*picks, strict=True))
    rows = numpy.arange(len(queries))[:, None]
    of_choice = widened(as_features(by_target, own.shape)[rows, columns], 2)
    of_choice[:, NO_CONCEPT, 0] = named_nil + unnamed / 2
    of_choice[:, NOT_FOUND, 0] = unnamed / 2
    width = of_choice.shape[1]
    of_mention = numpy.array([query.features(label_types) for query in queries])
    in_document = (own * supports[0]).sum(axis=1)
    features = [
        numpy.log(of_choice[:, :, 0] + _FLOOR) / 4,
        *of_choice.transpose(2, 0, 1),
        *numpy.eye(width)[[NO_CONCEPT, NOT_FOUND]],
        *numpy.stack([unnamed, named_nil, own.max(axis=1), in_document])[:, :, None],
        *of_mention.T[:, :, None],
        borrowed.max(axis=1, keepdims=True),
        of_choice[:, :, 0] == own.max(axis=1, keepdims=True),
        use_document,
        use_hierarchy,
    ]
    return Choices(
        targets[columns], widened(present, 2, True), as_features(features, of_choice.shape[:2])
    )


def _by_target(candidates: Candidates, name_logits: numpy.ndarray) -> tuple[numpy.ndarray, ...]:
    """The likeliest targets of all the mentions, and each mention's probability of each. Then the
    probabilities that no name is meant, and that a name of no entity is."""
    logits = widened(numpy.where(candidates.present, name_logits, -numpy.inf), 1)
    probabilities = softmax(logits)
    of_names, unnamed = probabilities[:, :-1], probabilities[:, -1]
    is_nil = candidates.targets == candidates.kb.names.nil
    targets, columns = numpy.unique(candidates.targets, return_inverse=True)
    own = numpy.zeros((len(logits), len(targets)), "float32")
    rows = numpy.arange(len(logits))[:, None]
    numpy.add.at(own, (rows, columns.reshape(is_nil.shape)), of_names * ~is_nil)
    best, _ = _best(own, OWN_TARGETS)
    is_kept = numpy.zeros(own.shape, bool)
    is_kept[rows, best] = True
    used = numpy.unique(best)
    return targets[used], (own * is_kept)[:, used], unnamed, (of_names * is_nil).sum(axis=1)


def _best(scores: numpy.ndarray, count: int) -> tuple[numpy.ndarray, numpy.ndarray]:
    """`count` columns for each row, the highest first, and which of them score above zero."""
    columns = numpy.argsort(-scores, axis=1, kind="stable")[:, :count]
    is_scored = scores[numpy.arange(len(scores))[:, None], columns] > 0
    missing = count - columns.shape[1]
    return widened(columns, missing), widened(is_scored, missing)


def _tie(ties: numpy.ndarray, queries: Sequence[Query], text_vectors: numpy.ndarray) -> None:
    """Fill in, by kind of tie and pair of mentions, whether the first is so tied to the other.
    The kinds: any, like in meaning, glossed, abbreviating, part of, containing."""
    ties[0] = 1
    ties[1] = (text_vectors @ text_vectors.T).clip(min=0) ** 2
    word_lists = [words(query.text) for query in queries]
    word_sets = [set(map(singular, found)) for found in word_lists]
    joined = ["".join(found) for found in word_lists]
    for i, query in enumerate(queries):
        ties[2, i] = [other.text in query.glosses for other in queries]
        if 1 < len(joined[i]) <= 6:
            ties[3, i] = [_abbreviates(joined[i], text) for text in joined]
        ties[4, i] = [word_sets[i] <= other for other in word_sets]
    ties[5] = ties[4].T
    labels = numpy.array([query.label for query in queries])
    ties[1:] *= labels[:, None] == labels
    ties *= 1 - numpy.eye(len(queries), dtype="float32")


def _abbreviates(short: str, text: str) -> bool:
    rest = iter(text)
    return text[:1] == short[0] and text != short and all(letter in rest for letter in short)


def _parents(kb: KnowledgeBase, targets: numpy.ndarray) -> numpy.ndarray:
    """Whether the column's target is a parent of the row's."""
    columns = {target: column for column, target in enumerate(targets.tolist())}
    is_parent = numpy.zeros((len(targets), len(targets)), "float32")
    for target, row in columns.items():
        if target < kb.names.nil:
            for parent in kb.cui_to_entity.parent_rows(target):
                if parent in columns:
                    is_parent[row, columns[parent]] = 1
    return is_parent
