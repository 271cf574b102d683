"""Which candidates a training mention may learn from."""

import numpy

from .candidates import Candidates
from .names import DocumentPhrases, key_hash
from .vocabulary import Source


def forget_document(candidates: Candidates, phrases: DocumentPhrases) -> None:
    """Take the mentions' own document out of the candidates. The training mentions are names too,
    and a mention that finds itself teaches nothing about new text."""
    kb = candidates.kb
    rows = ((text, ids, kb.cui_to_entity.rows(ids)) for text, ids in phrases)
    own = [
        (kb.names.target_of(found), key_hash(text)) for text, ids, found in rows if found or not ids
    ]
    targets, keys = numpy.array(own, "int64").reshape(-1, 2).T
    names = candidates.targets.astype("int64") << 32 | candidates.keys
    candidates.documents = (candidates.documents - numpy.isin(names, targets << 32 | keys)).clip(0)
    is_own_target = numpy.isin(candidates.targets, targets)
    candidates.target_documents = (candidates.target_documents - is_own_target).clip(0)
    candidates.present &= (candidates.sources != Source.CORPUS) | (candidates.documents > 0)


def telling_names(candidates: Candidates, right: numpy.ndarray) -> numpy.ndarray:
    """All but the names that a right and a wrong concept share. The context would settle on such
    a name, and never learn which of the two is meant."""
    wrong = candidates.present & ~right
    is_same = candidates.keys[:, :, None] == candidates.keys[:, None, :]
    is_shared = (is_same & right[:, None]).any(axis=2) & (is_same & wrong[:, None]).any(axis=2)
    return candidates.present & ~is_shared
