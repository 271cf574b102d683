"""`bionen_linker`: gives each of `doc.ents` its concepts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Config, Model

from ..errors import InputError
from ..ids import NIL
from ..kb.candidates import Query, gather_candidates
from ..kb.knowledge_base import KnowledgeBase
from ..kb.supervision import telling_names
from ..models.linker import context_loss
from ..models.losses import with_gradient
from ..models.name_encoder import fingerprint
from ..models.suggesters import join_spans, split_rows
from ..threads import one_thread
from .abbreviations import LongForms
from .documents import gold_ids
from .head import SpanHead, aligned, token_ranges
from .lessons import fit_rankers
from .phrases import merge_queries, queries_of
from .ranking import Group, Odds, Ranking

# So many of a document's distinct names inform each other, which keeps the time linear.
NAMES_PER_CALL = 128
# Of a training mention's concept, so many names join those that the searches find.
GOLD_NAMES = 4

DEFAULT_CONFIG = """
[linker]
k = 20
max_entities_per_mention = 5
threshold = 0.0
nil_threshold = 0.6
context_weight = 0.3
use_text = true
use_ngrams = true
use_document = true
use_hierarchy = true
split_composites = true
loss_weight = 0.3
scorer = {"@scorers": "spacy_bionen.linker_scorer.v1"}

[linker.model]
@architectures = "spacy_bionen.ContextualLinker.v1"

[linker.model.name_encoder]
@architectures = "spacy_bionen.NameEncoder.v1"

[linker.model.mention_encoder]
@architectures = "spacy_bionen.SpanEncoder.v1"

[linker.model.mention_encoder.pooler]
@misc = "spacy_bionen.SpanPooler.v1"
poolings = ["average", "max"]
width = 256

[linker.model.mention_encoder.tok2vec]
@architectures = "spacy_bionen.TransformerListener.v1"
"""


@dataclass
class Link:
    ids: list[str]
    score: float
    ranking: list[tuple[str, float]]


class Linker(SpanHead):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "bionen_linker",
        *,
        k: int,
        max_entities_per_mention: int,
        threshold: float,
        nil_threshold: float,
        context_weight: float,
        use_text: bool,
        use_ngrams: bool,
        use_document: bool,
        use_hierarchy: bool,
        split_composites: bool,
        loss_weight: float,
        scorer: Callable | None,
    ) -> None:
        super().__init__(vocab, model, name, loss_weight, scorer)
        if min(k, max_entities_per_mention) < 1:
            raise InputError(f"{name}: `k` and `max_entities_per_mention` must be 1 or more")
        if not (use_text or context_weight):
            raise InputError(f"{name} has nothing to link by: set `use_text` or `context_weight`")
        self.k = k
        self.max_entities_per_mention = max_entities_per_mention
        self.threshold = threshold
        self.nil_threshold = nil_threshold
        self.context_weight = context_weight
        self.use_text = use_text
        self.use_ngrams = use_ngrams
        self.use_document = use_document
        self.use_hierarchy = use_hierarchy
        self.split_composites = split_composites
        self.cfg["label_types"] = {}
        self._kb: KnowledgeBase | None = None

    @property
    def kb(self) -> KnowledgeBase:
        if self._kb is None:
            raise InputError(
                f"{self.name} has no knowledge base: give its folder as `kb` under "
                f"[initialize.components.{self.name}], or call set_kb()"
            )
        return self._kb

    def set_kb(self, kb: KnowledgeBase | str | Path) -> None:
        """Take a knowledge base, or the folder of one, that this linker's name encoder made."""
        place = "" if isinstance(kb, KnowledgeBase) else f" {kb}"
        kb = kb if isinstance(kb, KnowledgeBase) else KnowledgeBase.from_disk(kb)
        own = fingerprint(self.model.get_ref("name_encoder").initialize())
        if kb.encoder != own:
            raise InputError(
                f"The knowledge base{place} does not fit the encoder: its vectors come from the "
                f"name encoder {kb.encoder}, and {self.name} has {own}. Build it again with this "
                "name encoder: `spacy project run build-kb`"
            )
        self._kb = kb

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        kb: str | None = None,
        documents: Callable[[Language], Iterable[Example]] | None = None,
    ) -> None:
        """Fits the rankers: on the reader `documents`, if the examples are not whole documents."""
        validate_get_examples(get_examples, "Linker.initialize")
        if kb is not None:
            self.set_kb(kb)
        self._initialize_model(get_examples)
        examples = get_examples() if documents is None or nlp is None else documents(nlp)
        docs = [example.y for example in examples]
        self.cfg["label_types"] = _usual_types(self.kb, docs)
        fit_rankers(self.ranking, docs)

    @property
    def ranking(self) -> Ranking:
        switches = self.use_ngrams, self.use_document, self.use_hierarchy
        return Ranking(self.kb, self.model, self.cfg["label_types"], self.k, *switches)

    @one_thread()
    def predict(self, docs: Iterable[Doc]) -> list[list[Link]]:
        """A link for each entity of each document."""
        docs = list(docs)
        mentions = [list(doc.ents) for doc in docs]
        if not any(mentions):
            return [[] for _ in docs]
        queries, inputs = self._prepare(docs, mentions)
        contexts = split_rows(self.model.predict(inputs), inputs[1], self.model.ops)
        by_doc = list(map(self._grouped, queries, contexts))
        links = map(self._decide, self._odds([group for groups, _ in by_doc for group in groups]))
        answers = []
        for groups, places in by_doc:
            own = [next(links) for group in groups for _ in group.queries]
            answers.append([own[place] for place in places])
        return answers

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Link]]) -> None:
        for doc, links in zip(docs, scores, strict=True):
            for ent, link in zip(doc.ents, links, strict=True):
                # An entity reads its id from its tokens; setting `ent.kb_id_` would be lost.
                for token in ent:
                    token.ent_kb_id_ = link.ids[0] if link.ids else NIL
                ent._.kb_ids = list(link.ids)
                ent._.kb_score = link.score
                ent._.kb_ents = list(link.ranking)

    def _backpropagate(self, examples: list[Example]) -> float:
        rows = self.kb.cui_to_entity.rows
        mentions = [[s for s in aligned(e, e.y.ents) if rows(gold_ids(s))] for e in examples]
        queries, inputs = self._prepare([example.x for example in examples], mentions)
        context, backprop = self.model.begin_update(inputs)
        loss, d_context = 0.0, self.model.ops.alloc2f(*context.shape)
        if any(queries):
            gold = [rows(gold_ids(span)) for spans in mentions for span in spans]
            loss, d_context = self._context_loss(list(chain(*queries)), context, gold)
        backprop(self.loss_weight * d_context)
        return loss

    def _context_loss(
        self, queries: list[Query], context: Any, gold: list[tuple[int, ...]]
    ) -> tuple[float, Any]:
        """The wrong names are hard ones: the nearest to the text, and to the context as it is."""
        names = self.kb.names
        vectors = self.ranking.embed(queries), _unit(self.model.ops.to_numpy(context))
        searches = [self.kb.vectors.search(rows, self.k, quick=True) for rows in vectors]
        searches.append([names.names_of(rows[0])[:GOLD_NAMES] for rows in gold])
        candidates = gather_candidates(self.kb, queries, searches)
        right = candidates.present & [
            numpy.isin(targets, [*rows, names.target_of(rows)])
            for targets, rows in zip(candidates.targets, gold, strict=True)
        ]
        allowed = telling_names(candidates, right)
        return with_gradient(context_loss, context, candidates.vectors, right, allowed)

    def _grouped(
        self, queries: list[Query], by_mention: numpy.ndarray
    ) -> tuple[list[Group], list[int]]:
        """A document's names, and the place of each mention among them."""
        places = list(range(len(queries)))
        if self.use_document:
            queries, places = merge_queries(queries)
        contexts = numpy.zeros((len(queries), by_mention.shape[1]), "float32")
        numpy.add.at(contexts, places, _unit(by_mention))
        return [Group(queries[rows], _unit(contexts[rows])) for rows in _calls(queries)], places

    def _odds(self, groups: list[Group]) -> list[Odds]:
        ranking = self.ranking
        if not self.use_text:
            return [odds for group in groups for odds in ranking.by_context(group)]
        odds = ranking.by_text(groups, self.context_weight)
        queries = [query for group in groups for query in group.queries]
        return ranking.with_splits(queries, odds) if self.split_composites else odds

    def _decide(self, odds: Odds) -> Link:
        """A concept's probability is that of all the answers that hold it."""
        concepts: dict[str, float] = defaultdict(float)
        for ids, probability in odds.of_ids.items():
            for concept_id in ids:
                concepts[concept_id] += probability
        ids, score = odds.best
        if not ids or score < self.threshold or 1 - sum(odds.of_ids.values()) > self.nil_threshold:
            ids, score = (), odds.of_nil
        ranked = sorted(concepts, key=lambda c: (c not in ids, -concepts[c]))
        ranking = [(c, min(1.0, concepts[c])) for c in ranked if concepts[c] >= self.threshold]
        return Link(ranked[: len(ids)], min(1.0, score), ranking[: self.max_entities_per_mention])

    def _prepare(
        self, docs: list[Doc], mentions: list[list[Span]]
    ) -> tuple[list[list[Query]], Any]:
        """The queries and the model's input. An abbreviation stands for its long form in both."""
        queries, ranges = [], []
        for doc, spans in zip(docs, mentions, strict=True):
            queries.append(queries_of(doc, spans))
            ranges.append(token_ranges(map(LongForms(doc).meant_span, spans)))
        return queries, (docs, join_spans(ranges, self.model.ops))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path, exclude=exclude)
        if self._kb is not None and "kb" not in exclude:
            self._kb.to_disk(Path(path) / "kb")

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Linker":
        super().from_disk(path, exclude=exclude)
        if self.model.get_ref("name_encoder").has_dim("nO") and "kb" not in exclude:
            self.set_kb(Path(path) / "kb")
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        kb = self._kb.to_files() if self._kb is not None and "kb" not in exclude else None
        return srsly.msgpack_dumps({"pipe": super().to_bytes(exclude=exclude), "kb": kb})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Linker":
        saved = srsly.msgpack_loads(bytes_data)
        super().from_bytes(saved["pipe"], exclude=exclude)
        if saved["kb"] is not None and "kb" not in exclude:
            self.set_kb(KnowledgeBase.from_files(saved["kb"]))
        return self


def find_linker(nlp: Language) -> Linker | None:
    return next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, Linker)), None)


def link_scores(nlp: Language, spans: list[Span]) -> numpy.ndarray | None:
    """What the pipeline's linker, if it has one, would score each span by its text alone."""
    linker = find_linker(nlp)
    if linker is None:
        return None
    ranking = replace(linker.ranking, use_document=False)
    queries, places = merge_queries(queries_of(spans[0].doc, spans))
    odds = ranking.by_text([Group(queries[rows]) for rows in _calls(queries)])
    return numpy.array([own.best[1] for own in odds])[places]


def _calls(queries: list[Query]) -> list[slice]:
    return [slice(at, at + NAMES_PER_CALL) for at in range(0, len(queries), NAMES_PER_CALL)]


def _unit(vectors: numpy.ndarray) -> numpy.ndarray:
    return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


def _usual_types(kb: KnowledgeBase, docs: Iterable[Doc]) -> dict[str, list[str]]:
    """For each label, the types that at least a tenth of its mentions' concepts have."""
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for doc in docs:
        for ent in doc.ents:
            for row in kb.cui_to_entity.rows(gold_ids(ent)):
                types[ent.label_].update(kb.cui_to_entity[kb.cui_to_entity.ids[row]].types)
    return {
        label: sorted(name for name, count in counts.items() if 10 * count >= counts.total())
        for label, counts in types.items()
    }


@Language.factory(
    "bionen_linker",
    requires=["doc.ents"],
    assigns=["token.ent_kb_id", "span._.kb_ids", "span._.kb_ents", "span._.kb_score"],
    default_config=Config().from_str(DEFAULT_CONFIG)["linker"],
    default_score_weights={"links_f": 1.0, "links_p": 0.0, "links_r": 0.0},
)
def make_linker(
    nlp: Language,
    name: str,
    model: Model,
    k: int,
    max_entities_per_mention: int,
    threshold: float,
    nil_threshold: float,
    context_weight: float,
    use_text: bool,
    use_ngrams: bool,
    use_document: bool,
    use_hierarchy: bool,
    split_composites: bool,
    loss_weight: float,
    scorer: Callable | None,
) -> Linker:
    return Linker(
        nlp.vocab,
        model,
        name,
        k=k,
        max_entities_per_mention=max_entities_per_mention,
        threshold=threshold,
        nil_threshold=nil_threshold,
        context_weight=context_weight,
        use_text=use_text,
        use_ngrams=use_ngrams,
        use_document=use_document,
        use_hierarchy=use_hierarchy,
        split_composites=split_composites,
        loss_weight=loss_weight,
        scorer=scorer,
    )
