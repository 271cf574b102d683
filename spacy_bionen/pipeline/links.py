"""What every model of `bionen_linker` has: its settings, and what it writes on a document."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..errors import InputError
from ..formats.names import MAX_NAME_LENGTH
from ..ids import NIL
from ..threads import one_thread

# So many of a document's distinct names inform each other, which keeps the time linear.
NAMES_PER_CALL = 128


@dataclass(kw_only=True, eq=False, repr=False)
class Settings:
    k: int
    max_entities_per_mention: int
    threshold: float
    nil_threshold: float
    context_weight: float
    use_text: bool
    use_ngrams: bool
    use_document: bool
    use_hierarchy: bool
    split_composites: bool
    resolve_abbreviations: bool
    # The config's `labels`. To spaCy, a component's `labels` are those that it predicts.
    linked_labels: list[str] | None
    candidates_attribute: str


@dataclass
class Link:
    ids: list[str]
    score: float
    ranking: list[tuple[str, float]]


class BaseLinker(Settings):
    """The settings are attributes, as scispaCy's are, and may be changed at any time."""

    name: str

    def _configure(self, settings: Settings) -> None:
        if min(settings.k, settings.max_entities_per_mention) < 1:
            raise InputError(f"{self.name}: `k` and `max_entities_per_mention` must be 1 or more")
        if not (settings.use_text or settings.context_weight):
            raise InputError(
                f"{self.name} has nothing to link by: set `use_text` or `context_weight`"
            )
        vars(self).update(vars(settings))
        self._add_attribute()

    def _add_attribute(self) -> None:
        if not Span.has_extension(self.candidates_attribute):
            Span.set_extension(self.candidates_attribute, default=[], force=True)

    @property
    def kb(self) -> Any:
        """It has `cui_to_entity`."""
        raise NotImplementedError

    def set_kb(self, kb: Any) -> None:
        raise NotImplementedError

    def _link_texts(self, texts: list[str], label: str) -> list[Link]:
        raise NotImplementedError

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Link]]) -> None:
        # A process that unpickles the linker never runs its factory.
        self._add_attribute()
        for doc, links in zip(docs, scores, strict=True):
            for ent, link in zip(self._mentions(doc), links, strict=True):
                # An entity reads its id from its tokens; setting `ent.kb_id_` would be lost.
                for token in ent:
                    token.ent_kb_id_ = link.ids[0] if link.ids else NIL
                ent._.kb_ids = list(link.ids)
                ent._.kb_score = link.score
                ent._.set(self.candidates_attribute, list(link.ranking))

    @one_thread()
    def link_names(self, names: Iterable[str], label: str = "") -> list[dict[str, Any]]:
        """For each string, with no context: `text`, `kb_id`, `kb_ids`, `name`, `score`, and the
        ranked `candidates`, each with `kb_id`, `name` and `score`."""
        if isinstance(names, str):
            raise InputError(f"Give a list of names, such as [{names[:40]!r}]")
        names = list(names)
        for place, name in enumerate(names):
            if not isinstance(name, str) or len(name) > MAX_NAME_LENGTH:
                raise InputError(
                    f"Name {place + 1} ({str(name)[:40]}) must be a string of at most "
                    f"{MAX_NAME_LENGTH:,} characters"
                )
        links: dict[str, Link] = defaultdict(lambda: Link([], 1.0, []))
        for batch in minibatch(dict.fromkeys(filter(None, map(str.strip, names))), NAMES_PER_CALL):
            links.update(zip(batch, self._link_texts(batch, label), strict=True))
        return [self._described(name, links[name.strip()]) for name in names]

    def _described(self, text: str, link: Link) -> dict[str, Any]:
        def name(concept_id: str) -> str | None:
            concept = self.kb.cui_to_entity.get(concept_id)
            return concept.canonical_name if concept else None

        return {
            "text": text,
            "kb_id": link.ids[0] if link.ids else NIL,
            "kb_ids": list(link.ids),
            "name": name(link.ids[0]) if link.ids else None,
            "score": link.score,
            "candidates": [
                {"kb_id": concept_id, "name": name(concept_id), "score": score}
                for concept_id, score in link.ranking
            ],
        }

    def _mentions(self, doc: Doc) -> list[Span]:
        if self.linked_labels is None:
            return list(doc.ents)
        wanted = {label.casefold() for label in self.linked_labels}
        return [ent for ent in doc.ents if ent.label_.casefold() in wanted]


def find_linkers(nlp: Language) -> list[BaseLinker]:
    pipes: list[object] = [pipe for _, pipe in nlp.pipeline]
    return [pipe for pipe in pipes if isinstance(pipe, BaseLinker)]


def find_linker(nlp: Language) -> BaseLinker | None:
    return next(iter(find_linkers(nlp)), None)


def required_linker(nlp: Language) -> BaseLinker:
    if (linker := find_linker(nlp)) is None:
        raise InputError(f"The pipeline has no bionen_linker: its components are {nlp.pipe_names}")
    return linker
