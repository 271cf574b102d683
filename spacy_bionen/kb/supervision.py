"""Which candidates are right for a training mention, and which it may not learn from."""

from collections.abc import Sequence

import numpy

from .candidates import Candidates
from .vocabulary import Source


def right_names(candidates: Candidates, gold: Sequence[tuple[int, ...]]) -> numpy.ndarray:
    """Names of exactly the gold concepts, or of some of them. `gold` holds rows of concepts."""
    concept_rows = candidates.kb.names.concept_rows
    right = [
        [set(concept_rows(target)) <= set(concepts) for target in targets]
        for targets, concepts in zip(candidates.targets, gold, strict=True)
    ]
    return candidates.present & right


def forget_own_document(candidates: Candidates, right: numpy.ndarray) -> numpy.ndarray:
    """Take each mention's own document out of the candidates' counts, and give the names that
    remain. The training mentions are names too, and a mention that finds itself teaches nothing
    about new text."""
    is_itself = right & (candidates.is_text | candidates.is_surface)
    candidates.documents = (candidates.documents - is_itself).clip(min=0)
    candidates.target_documents = (candidates.target_documents - right).clip(min=0)
    candidates.documents = numpy.minimum(candidates.documents, candidates.target_documents)
    return (candidates.sources != Source.CORPUS) | (candidates.documents > 0)
