"""A tiny invented corpus, a vocabulary for it, and a two-layer encoder. Nothing is downloaded."""

import json
import string

from spacy.training import Example
from thinc.api import Adam
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast, set_seed

from spacy_bionen.formats.pubtator import write_pubtator
from spacy_bionen.formats.records import Mention, Record
from spacy_bionen.pipeline.documents import set_gold

CONCEPTS = {
    "MESH:D001241": ("CHEMICAL", "Aspirin", "acetylsalicylic acid"),
    "MESH:D004317": ("CHEMICAL", "Doxorubicin", "adriamycin"),
    "MESH:D008094": ("CHEMICAL", "Lithium"),
    "MESH:D006261": ("DISEASE", "Headache", "head pain"),
    "MESH:D006333": ("DISEASE", "Heart Failure", "cardiac failure"),
    "MESH:D051437": ("DISEASE", "Renal Insufficiency", "kidney failure"),
    "MESH:D003139": ("DISEASE", "Common Cold", "cold"),
    "MESH:D029424": ("DISEASE", "Chronic Obstructive Lung Disease", "cold"),
}

# A mention is written [text=ids], and its label is that of its first concept.
SENTENCES = [
    "[Aspirin=D001241] relieved the [headache=D006261] of most patients.",
    "[Doxorubicin=D004317]-induced [heart failure=D006333] was common.",
    "We saw [kidney failure=D051437] after [lithium=D008094].",
    "Rats given [adriamycin=D004317] had [cardiac failure=D006333].",
    "A sneezing child caught a [cold=D003139] in winter.",
    "The old smoker with [cold=D029424] needed oxygen.",
    "[Heart and kidney failure=D006333|D051437] followed [acetylsalicylic acid=D001241].",
    "The committee approved the budget.",
]


def record(marked_up, record_id="1"):
    text, mentions = "", []
    for i, part in enumerate(marked_up.replace("]", "[").split("[")):
        words, _, ids = part.partition("=")
        if i % 2:
            ids = tuple(f"MESH:{bare}" for bare in ids.split("|"))
            mentions.append(Mention(len(text), len(text) + len(words), CONCEPTS[ids[0]][0], ids))
        text += words
    return Record(record_id, text, mentions)


def example(nlp, marked_up, marked_labels=None):
    gold = record(marked_up)
    reference = set_gold(nlp.make_doc(gold.text), gold.mentions, marked_labels)
    return Example(nlp.make_doc(gold.text), reference)


def train(nlp, steps):
    """The rate falls, so that the result does not hang on the last steps' noise."""
    optimizer = Adam(use_averages=False)
    for step in range(steps):
        optimizer.learn_rate = 0.002 * (1 - step / steps)
        nlp.update([example(nlp, sentence) for sentence in SENTENCES], sgd=optimizer)


def links(doc):
    return [(ent.text, ent.label_, list(ent._.kb_ids)) for ent in doc.ents]


def results(doc):
    """All that a pipeline says of a document, for exact comparisons."""
    return [(e.start_char, e.end_char, e.label_, e.kb_id_, e._.kb_ents) for e in doc.ents]


def write_assets(project):
    write_corpus(project / "assets" / "toy")
    write_vocabulary(project / "assets" / "toy.jsonl")
    write_encoder(project / "encoder")


def write_corpus(folder):
    folder.mkdir(parents=True)
    for split, copies in (("train", 3), ("dev", 1), ("test", 1)):
        texts = enumerate(SENTENCES * copies)
        with (folder / f"{split}.pubtator").open("wb") as out:
            write_pubtator((record(f"{t} See {split} {i}.", f"{split}{i}") for i, t in texts), out)


def write_vocabulary(path):
    lines = [
        {"concept_id": concept_id, "canonical_name": name, "aliases": aliases, "types": [label]}
        for concept_id, (label, name, *aliases) in CONCEPTS.items()
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def write_encoder(folder):
    words = {w.strip(".").lower() for s in SENTENCES for w in record(s).text.split()}
    characters = string.ascii_lowercase + string.digits + string.punctuation
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep")}
    pieces = [*special.values(), *sorted(words | set(characters)), *(f"##{c}" for c in characters)]
    tokenizer = Tokenizer(models.WordPiece({p: i for i, p in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    set_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
    )
    BertModel(config).save_pretrained(folder)
