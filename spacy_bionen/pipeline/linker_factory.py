"""`bionen_linker`: gives each of `doc.ents` its concepts."""

from collections.abc import Callable

from spacy.language import Language
from thinc.api import Config, Model

from .concept_linker import ConceptLinker
from .linker import Linker
from .links import BaseLinker, Settings
from .pretrained import PretrainedLinker
from .synonym_linker import SynonymLinker

# The papers' models learn in ways of their own.
_COMPONENT_OF_MODEL = {"synonym_linker": SynonymLinker, "concept_linker": ConceptLinker}

DEFAULT_CONFIG = """
[linker]
pretrained = null
kb = null
labels = null
candidates_attribute = "kb_ents"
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
resolve_abbreviations = true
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
    pretrained: str | None,
    kb: str | None,
    labels: list[str] | None,
    candidates_attribute: str,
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
    resolve_abbreviations: bool,
    loss_weight: float,
    scorer: Callable | None,
) -> BaseLinker:
    settings = Settings(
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
        resolve_abbreviations=resolve_abbreviations,
        candidates_attribute=candidates_attribute,
        linked_labels=labels,
    )
    if pretrained is not None:
        return PretrainedLinker(nlp, name, settings, pretrained, kb, scorer)
    component = _COMPONENT_OF_MODEL.get(model.name, Linker)
    return component(nlp.vocab, model, name, settings, kb, loss_weight, scorer)
