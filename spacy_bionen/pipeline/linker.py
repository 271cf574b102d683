"""`bionen_linker`: gives each of `doc.ents` its concepts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Config, Model

from ..errors import InputError
from ..ids import NIL
from ..kb.candidates import N_FEATURES, Query, find_candidates
from ..kb.knowledge_base import KnowledgeBase
from ..kb.supervision import forget_own_document, right_names
from ..models.linker import context_loss, target_probabilities, text_loss
from ..models.losses import with_gradient
from ..models.name_encoder import fingerprint
from ..models.suggesters import join_spans
from .abbreviations import LongForms
from .documents import gold_ids
from .head import SpanHead, aligned, token_ranges

MENTIONS_PER_CALL = 256
# In training, the share of mentions whose concept is hidden, which teaches NIL, and the share
# that go without n-grams, which keeps the linker able to link by vectors alone.
HIDDEN_CONCEPT_RATE = 0.02
NO_NGRAMS_RATE = 0.15

DEFAULT_CONFIG = """
[linker]
k = 20
max_entities_per_mention = 5
threshold = 0.0
nil_threshold = 0.7
context_weight = 0.3
use_text = true
use_ngrams = true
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
    ) -> None:
        validate_get_examples(get_examples, "Linker.initialize")
        if kb is not None:
            self.set_kb(kb)
        self.cfg["label_types"] = _usual_types(self.kb, get_examples())
        self.model.get_ref("ranker").set_dim("nI", N_FEATURES)
        self._initialize_model(get_examples)

    def predict(self, docs: Iterable[Doc]) -> list[list[Link]]:
        """A link for each entity of each document."""
        return [self._link_document(doc) for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Link]]) -> None:
        for doc, links in zip(docs, scores, strict=True):
            for ent, link in zip(doc.ents, links, strict=True):
                # An entity reads its id from its tokens; setting `ent.kb_id_` would be lost.
                for token in ent:
                    token.ent_kb_id_ = link.ids[0] if link.ids else NIL
                ent._.kb_ids = link.ids
                ent._.kb_score = link.score
                ent._.kb_ents = link.ranking

    def _backpropagate(self, examples: list[Example]) -> float:
        mentions = [self._teachable_mentions(example) for example in examples]
        queries, inputs = self._prepare([example.x for example in examples], mentions)
        context, backprop = self.model.begin_update(inputs)
        loss, d_context = 0.0, self.model.ops.alloc2f(*context.shape)
        if queries:
            gold = [self.kb.cui_to_entity.rows(gold_ids(s)) for spans in mentions for s in spans]
            loss, d_context = self._learn(queries, context, gold)
        backprop(self.loss_weight * d_context)
        return loss

    def _teachable_mentions(self, example: Example) -> list[Span]:
        """Those with no id, or an id that the knowledge base lacks, say nothing of the answer."""
        return [
            span
            for span in aligned(example, example.y.ents)
            if span.kb_id_ == NIL or self.kb.cui_to_entity.rows(gold_ids(span))
        ]

    def _learn(
        self, queries: list[Query], context: Any, gold: list[tuple[int, ...]]
    ) -> tuple[float, Any]:
        """Backpropagate the ranker's loss, and give both losses and the context's gradient.

        The two learn apart. The encoder soon knows the training mentions by heart, and under one
        loss the ranker would learn to trust it further than new text allows.
        """
        text_vectors = self._embed(queries)
        candidates = find_candidates(
            self.kb, queries, self.k, text_vectors, self._unit(context), self.use_ngrams
        )
        right = right_names(candidates, gold)
        loss, d_context = with_gradient(
            context_loss, context, candidates.vectors, right, candidates.present
        )
        draws = numpy.random.random((2, len(queries), 1))
        use_ngrams = self.use_ngrams & (draws[0] >= NO_NGRAMS_RATE)
        allowed = candidates.by_text | (candidates.by_ngrams & use_ngrams)
        allowed &= forget_own_document(candidates, right)
        allowed &= ~(right & (draws[1] < HIDDEN_CONCEPT_RATE))
        features = candidates.features(text_vectors, use_ngrams[:, 0], self.cfg["label_types"])
        logits, backprop_ranker = self.model.get_ref("ranker").begin_update(features)
        ranker_loss, d_logits = with_gradient(text_loss, logits, right, allowed)
        backprop_ranker(d_logits)
        return loss + ranker_loss, d_context

    def _link_document(self, doc: Doc) -> list[Link]:
        mentions = list(doc.ents)
        if not mentions:
            return []
        queries, inputs = self._prepare([doc], [mentions])
        context = self._unit(self.model.predict(inputs))
        links = []
        for rows in minibatch(range(len(queries)), MENTIONS_PER_CALL):
            links += self._link([queries[row] for row in rows], context[rows])
        return links

    def _link(self, queries: list[Query], context: numpy.ndarray) -> list[Link]:
        text_vectors = self._embed(queries) if self.use_text else None
        use_ngrams = self.use_text and self.use_ngrams
        search_context = context if self.context_weight else None
        candidates = find_candidates(
            self.kb, queries, self.k, text_vectors, search_context, use_ngrams
        )
        text_logits = None
        if text_vectors is not None:
            flags = numpy.full(len(queries), use_ngrams)
            features = candidates.features(text_vectors, flags, self.cfg["label_types"])
            text_logits = self.model.ops.to_numpy(self.model.get_ref("ranker").predict(features))
        cosines = numpy.einsum("mnw,mw->mn", candidates.vectors, context)
        links = []
        for i, present in enumerate(candidates.present):
            logits = None if text_logits is None else text_logits[i, present]
            targets, nil = target_probabilities(
                candidates.targets[i, present], logits, cosines[i, present], self.context_weight
            )
            links.append(self._decide(targets, nil))
        return links

    def _decide(self, targets: dict[int, float], nil: float) -> Link:
        """A concept's probability is that of all the targets that hold it."""
        concepts: dict[str, float] = defaultdict(float)
        for target, probability in targets.items():
            for concept_id in self.kb.target_ids(target):
                concepts[concept_id] += probability
        ids, score = [], nil
        best = max(targets, key=targets.__getitem__, default=None)
        if best is not None and targets[best] >= self.threshold and nil <= self.nil_threshold:
            ids, score = self.kb.target_ids(best), targets[best]
        ranked = sorted(concepts, key=lambda c: (c not in ids, -concepts[c]))
        ranking = [(c, min(1.0, concepts[c])) for c in ranked if concepts[c] >= self.threshold]
        return Link(ranked[: len(ids)], score, ranking[: self.max_entities_per_mention])

    def _prepare(self, docs: list[Doc], mentions: list[list[Span]]) -> tuple[list[Query], Any]:
        """The queries and the model's input. An abbreviation stands for its long form in both."""
        queries, ranges = [], []
        for doc, spans in zip(docs, mentions, strict=True):
            long_forms = LongForms(doc)
            queries += [Query(long_forms.spell_out(span), span.text, span.label_) for span in spans]
            ranges.append(token_ranges(map(long_forms.meant_span, spans)))
        return queries, (docs, join_spans(ranges, self.model.ops))

    def _embed(self, queries: list[Query]) -> numpy.ndarray:
        vectors = self.model.get_ref("name_encoder").predict([query.text for query in queries])
        return self.model.ops.to_numpy(vectors)

    def _unit(self, vectors: Any) -> numpy.ndarray:
        vectors = self.model.ops.to_numpy(vectors)
        return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)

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


def _usual_types(kb: KnowledgeBase, examples: Iterable[Example]) -> dict[str, list[str]]:
    """For each label, the types that at least a tenth of its mentions' concepts have."""
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for ent in example.y.ents:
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
        loss_weight=loss_weight,
        scorer=scorer,
    )
