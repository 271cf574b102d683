"""Adding to a built knowledge base. No name that it has is embedded again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy

from .concepts import ConceptTable
from .knowledge_base import KnowledgeBase
from .names import NameTable, collect_names
from .ngrams import NgramIndex
from .vectors import Embed, batches
from .vocabulary import Entry, Source, merge_entries


def with_entries(kb: KnowledgeBase, entries: Sequence[Entry], embed: Embed) -> KnowledgeBase:
    """A concept that is there already gains the new names."""
    old = kb.cui_to_entity
    entries = [
        replace(e, concept=replace(e.concept, concept_id=old.main_id(e.concept.concept_id)))
        for e in entries
    ]
    entries = merge_entries(entries)
    linked = [entry.concept for entry in entries if entry.is_linked]
    concepts = old.with_concepts(linked)
    own = ConceptTable.build(linked)
    added, texts = collect_names(entries, own, ())
    added_rows = [*(concepts.rows([concept_id])[0] for concept_id in own), len(concepts)]
    added.targets = numpy.array(added_rows, "int32")[added.targets]

    names = kb.names.with_concepts(len(concepts))
    is_new = names.find(added.targets, added.keys) < 0
    added, texts = added.subset(is_new), [texts[row] for row in numpy.flatnonzero(is_new)]
    _claim_names_of_no_entity(names, added)
    return KnowledgeBase(
        concepts,
        names.joined(added),
        kb.ngrams.joined(NgramIndex.build(texts).by_name),
        kb.vectors.with_vectors(map(embed, batches(texts))),
        kb.encoder,
        len(names.targets) if kb.first_own_name is None else kb.first_own_name,
    )


def _claim_names_of_no_entity(names: NameTable, added: NameTable) -> None:
    """ "Liver" stood for NIL, and now has a concept. The index cannot drop the old name, so that
    comes to stand for the concept too."""
    is_linked = added.targets != names.nil
    keys, first = numpy.unique(added.keys[is_linked], return_index=True)
    rows = numpy.flatnonzero((names.targets == names.nil) & numpy.isin(names.keys, keys))
    names.targets[rows] = added.targets[is_linked][first[keys.searchsorted(names.keys[rows])]]
    names.sources[rows], names.documents[rows] = Source.RELATED, 0


def with_lessons_of(kb: KnowledgeBase, teacher: KnowledgeBase) -> KnowledgeBase:
    """What the teacher's corpora taught holds in any vocabulary: how they named the concepts that
    the two share, how often, and which common phrases are no entity."""
    names, taught = kb.names.with_concepts(kb.names.nil), teacher.names
    rows = numpy.flatnonzero(taught.documents > 0)
    targets = numpy.full(len(taught.target_documents), -1, "int32")
    joint: dict[tuple[int, ...], int] = {}
    for target in numpy.unique(taught.targets[rows]).tolist():
        if own := kb.cui_to_entity.rows(teacher.target_ids(target)):
            next_joint = len(names.target_documents) + len(joint)
            targets[target] = own[0] if len(own) == 1 else joint.setdefault(own, next_joint)
    targets[taught.nil] = names.nil
    names = names.with_joint_targets(list(joint))
    is_shared = (targets >= 0) & (targets != names.nil)
    numpy.add.at(names.target_documents, targets[is_shared], taught.target_documents[is_shared])

    lessons = taught.subset(rows)
    lessons.targets = targets[lessons.targets]
    lessons.sources[:] = Source.CORPUS
    # The vocabulary's own word on a name stands.
    is_kept = (lessons.targets >= 0) & ~numpy.isin(lessons.keys, names.keys)
    same = names.find(lessons.targets, lessons.keys)
    numpy.add.at(names.documents, same[same >= 0], lessons.documents[same >= 0])
    return replace(
        kb,
        first_own_name=0,
        names=names.joined(lessons.subset(is_kept)),
        ngrams=kb.ngrams.joined(teacher.ngrams.by_name[rows[is_kept]]),
        vectors=kb.vectors.with_vectors([teacher.vectors.vectors(rows[is_kept])]),
    )
