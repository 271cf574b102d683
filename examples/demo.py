"""Print the linked entities of a short text."""

from pathlib import Path

import spacy

text = Path(__file__).with_name("abstract.txt").read_text(encoding="utf-8")
nlp = spacy.load("en_bionen_sci")
concepts = nlp.get_pipe("bionen_linker").kb.cui_to_entity

print(text)
for ent in nlp(text).ents:
    names = " + ".join(concepts[concept_id].canonical_name for concept_id in ent._.kb_ids)
    print(f"{ent.text:22}{ent.label_:10}{ent.kb_id_:17}{ent._.kb_score:.2f}  {names}")
