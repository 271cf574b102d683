"""Fitting the linker's two rankers. They need no shared encoder, so they learn before it does.

Each article is taken out of the knowledge base while it teaches, so the rankers meet unseen names
as often as they will in use, and their probabilities hold there.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy
from spacy.tokens import Doc

from ..arrays import widened
from ..ids import NIL
from ..kb.candidates import Candidates, Query
from ..kb.choices import NO_CONCEPT, NOT_FOUND
from ..kb.names import key_hash
from ..kb.supervision import forget_document
from ..kb.vocabulary import Source
from ..models.ranker import Lesson, fit_ranker
from ..typos import misspell
from .documents import gold_ids
from .phrases import articles, merge_queries, queries_of, taught_phrases
from .ranking import Ranking

# Besides as it is, each document teaches once as users may bring it. These are the odds there of
# a concept hidden from the knowledge base, of a typo, of a host's labels, and of each part off.
HIDDEN_RATE = 0.3
TYPO_RATE = 0.05
HOST_RATE = 0.5
SWITCHED_OFF_RATE = 0.15
# What a hidden concept counts for, beside a mention as it is: they are rare in use.
HIDDEN_WEIGHT = 0.15
CHANGED_WEIGHT = 0.5
PLAIN_PHRASES = 6
QUERIES_PER_DOCUMENT = 128


@dataclass
class _Case:
    ranking: Ranking
    candidates: Candidates
    vectors: numpy.ndarray
    features: numpy.ndarray
    # The right target; -1 if no name stands for the mention's set of concepts.
    gold: numpy.ndarray
    weights: numpy.ndarray

    def name_lesson(self) -> Lesson:
        right = self.candidates.targets == self.gold[:, None]
        return Lesson(self.features, self.candidates.present, right, self.weights)

    def choice_lesson(self) -> Lesson:
        name_logits = self.ranking.name_logits(self.features)
        choices = self.ranking.choices(self.candidates, name_logits, self.vectors)
        right = widened(choices.targets == self.gold[:, None], 2) & choices.present
        right[:, NO_CONCEPT] = self.gold == self.ranking.kb.names.nil
        right[:, NOT_FOUND] = ~right.any(axis=1)
        return Lesson(choices.features, choices.present, right, self.weights)


def fit_rankers(ranking: Ranking, docs: Iterable[Doc]) -> None:
    # A name that is there may be the article's own, or hidden: what else it resembles counts.
    cases = list(_cases(replace(ranking, thorough=True), docs, random.Random(0)))
    model = ranking.model
    fit_ranker(model.get_ref("name_ranker"), [c.name_lesson() for c in cases], or_none=True)
    fit_ranker(model.get_ref("choice_ranker"), [c.choice_lesson() for c in cases], or_none=False)


def _cases(ranking: Ranking, docs: Iterable[Doc], rng: random.Random) -> Iterator[_Case]:
    names = ranking.kb.names
    nil = names.nil
    is_firm = (names.sources <= Source.SYNONYM) & (names.targets != nil)
    firm_keys = set(names.keys[is_firm].tolist())
    for article in articles(docs):
        own = list(taught_phrases(article))
        queries, gold, weights = _mentions(ranking, article)
        if not queries:
            continue
        plain = [text for text, ids in own if not ids]
        drawn = rng.sample(plain, min(len(plain), PLAIN_PHRASES))
        drawn = [text for text in drawn if key_hash(text) not in firm_keys]
        yield _case(ranking, queries, gold, weights, own, set())

        switches = ("use_ngrams", "use_document", "use_hierarchy")
        off: dict = {name: False for name in switches if rng.random() < SWITCHED_OFF_RATE}
        hidden = {target for target in sorted(set(gold) - {nil}) if rng.random() < HIDDEN_RATE}
        weights = [HIDDEN_WEIGHT if target in hidden else CHANGED_WEIGHT for target in gold]
        queries = [_mistyped(q, rng) if rng.random() < TYPO_RATE else q for q in queries]
        if rng.random() < HOST_RATE:
            queries = [replace(query, label="") for query in queries]
            extra = [Query(text, text, "") for text in drawn]
        else:
            extra = [Query(text, text, rng.choice(queries).label) for text in drawn[:1]]
        gold, weights = gold + [nil] * len(extra), weights + [CHANGED_WEIGHT] * len(extra)
        yield _case(replace(ranking, **off), queries + extra, gold, weights, own, hidden)


def _mistyped(query: Query, rng: random.Random) -> Query:
    text = misspell(query.text, rng)
    return replace(query, text=text, surface=text if query.surface == query.text else query.surface)


def _mentions(ranking: Ranking, article: list[Doc]) -> tuple[list[Query], list[int], list[float]]:
    """Each name once, with its usual target. A mention with no id, or with an id that the
    knowledge base lacks, says nothing of the answer."""
    rows, found, targets = ranking.kb.cui_to_entity.rows, [], []
    for doc in article:
        ents = [ent for ent in doc.ents if ent.kb_id_ == NIL or rows(gold_ids(ent))]
        found += queries_of(doc, ents)
        targets += [ranking.kb.names.target_of(rows(gold_ids(ent))) for ent in ents]
    queries, places = merge_queries(found)
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for place, target in zip(places, targets, strict=True):
        votes[place][target] += 1
    counts = list(votes.values())[:QUERIES_PER_DOCUMENT]
    gold = [count.most_common(1)[0][0] for count in counts]
    return queries[:QUERIES_PER_DOCUMENT], gold, [min(count.total(), 9) ** 0.5 for count in counts]


def _case(
    ranking: Ranking,
    queries: list[Query],
    gold: list[int],
    weights: list[float],
    own: list[tuple[str, list[str]]],
    hidden: set[int],
) -> _Case:
    vectors = ranking.embed(queries)
    candidates = ranking.search(queries, vectors)
    forget_document(candidates, own)
    candidates.present &= ~numpy.isin(candidates.targets, list(hidden))
    features = candidates.features(vectors, ranking.use_ngrams, ranking.label_types)
    # The names' vectors are done with, and would take gigabytes.
    candidates.vectors = candidates.vectors[:0].copy()
    targets = numpy.where(numpy.isin(gold, list(hidden)), ranking.kb.names.nil, gold)
    return _Case(ranking, candidates, vectors, features, targets, numpy.array(weights, "float32"))
