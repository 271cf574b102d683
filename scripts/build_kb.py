"""Build a knowledge base from a vocabulary and the mentions of a training corpus."""

from pathlib import Path

import spacy

from spacy_bionen.cli.running import run
from spacy_bionen.kb.knowledge_base import KnowledgeBase
from spacy_bionen.kb.vocabulary import read_vocabulary
from spacy_bionen.models.name_encoder import build_name_encoder, fingerprint
from spacy_bionen.pipeline.phrases import articles, taught_phrases
from spacy_bionen.training.chunks import read_docs


def main(vocabulary: Path, name_encoder: Path, corpus: Path, output: Path) -> None:
    encoder = build_name_encoder(str(name_encoder)).initialize()
    phrases = map(taught_phrases, articles(read_docs(corpus, spacy.blank("en").vocab)))
    entries = read_vocabulary(vocabulary)
    kb = KnowledgeBase.build(entries, encoder.predict, fingerprint(encoder), phrases)
    kb.to_disk(output)
    print(f"{len(kb.cui_to_entity)} concepts, {len(kb.names.targets)} names")


if __name__ == "__main__":
    run(main)
