"""Build a knowledge base from a vocabulary and the mentions of a training corpus."""

from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_bionen.cli.running import run
from spacy_bionen.kb.knowledge_base import KnowledgeBase
from spacy_bionen.kb.vocabulary import read_vocabulary
from spacy_bionen.models.name_encoder import build_name_encoder, fingerprint
from spacy_bionen.pipeline.abbreviations import AbbreviationFinder, LongForms
from spacy_bionen.pipeline.documents import gold_ids
from spacy_bionen.training.chunks import read_docs


def main(vocabulary: Path, name_encoder: Path, corpus: Path, output: Path) -> None:
    encoder = build_name_encoder(str(name_encoder)).initialize()
    mentions = map(mention_names, read_docs(corpus, spacy.blank("en").vocab))
    entries = read_vocabulary(vocabulary)
    kb = KnowledgeBase.build(entries, encoder.predict, fingerprint(encoder), mentions)
    kb.to_disk(output)
    print(f"{len(kb.cui_to_entity)} concepts, {len(kb.names.targets)} names")


def mention_names(doc: Doc) -> Iterator[tuple[str, list[str]]]:
    """An abbreviation is a name too, for texts that do not define it."""
    long_forms = LongForms(AbbreviationFinder()(doc))
    for ent in doc.ents:
        yield long_forms.spell_out(ent), gold_ids(ent)
        yield ent.text, gold_ids(ent)


if __name__ == "__main__":
    run(main)
