"""Write the indexer's table of MeSH's chemical headings."""

from pathlib import Path

import numpy

from spacy_bionen.cli.running import run
from spacy_bionen.files import replacing
from spacy_bionen.indexing.headings import Headings, Tie, Topic
from spacy_bionen.kb.mesh import MeshRecord
from spacy_bionen.models.name_transformer import build_name_transformer, embed_many
from spacy_bionen.pipeline.linking import unit

from ..layout import mesh_records
from .actions import add_actions

WIDTH = 96


def main(output: Path, encoder: str) -> None:
    model = build_name_transformer(encoder, "mean").initialize()

    def embed(names: list[str]) -> numpy.ndarray:
        return unit(embed_many(model, names))

    records = [record for record in mesh_records() if record.entry.is_linked]
    topics = {topic.id: topic for topic in map(_topic, records)}
    add_actions(topics, embed)
    descriptors = [topic for topic in topics.values() if topic.tree_numbers]
    vectors = embed([topic.name for topic in descriptors])
    vectors -= vectors.mean(axis=0)
    axes = numpy.linalg.svd(vectors, full_matrices=False).Vh[:WIDTH]
    for topic, vector in zip(descriptors, vectors @ axes.T, strict=True):
        topic.vector = vector
    with replacing(output) as partial:
        partial.write_bytes(Headings.build(topics.values()).to_bytes())


def _topic(record: MeshRecord) -> Topic:
    concept = record.entry.concept
    return Topic(
        concept.concept_id,
        concept.canonical_name,
        record.tree_numbers if record.is_descriptor else [],
        record.entry.own_names(),
        {(Tie.PARENT, parent): 1.0 for parent in concept.parents},
    )


if __name__ == "__main__":
    run(main)
