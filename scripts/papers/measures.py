"""The papers' measures, as counts for each document, which a bootstrap can draw from."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_bionen.formats.records import Mention, Record
from spacy_bionen.pipeline.concept_linker import ConceptLinker
from spacy_bionen.pipeline.documents import gold_mentions, predicted_mentions
from spacy_bionen.pipeline.links import find_linker
from spacy_bionen.pipeline.running import encode_gold_mentions, link_encoded, with_main_ids
from spacy_bionen.pipeline.tagger import CONCEPTS_KEY, Tagger
from spacy_bionen.scoring.counts import Overlap, span_key
from spacy_bionen.tokenizer import sentence_starts

# A measure, a document's id, and what the corpus and the system have there.
Compared = tuple[str, str, set, set]
# By measure and document: the numbers of right, gold and predicted items.
Counts = dict[str, dict[str, list[int]]]


def count(nlp: Language, gold: Sequence[Record]) -> Counts:
    """Records with one id are the passages of one document."""
    sets: dict[tuple[str, str], tuple[set, set]] = defaultdict(lambda: (set(), set()))
    for measure, document, wanted, found in (*_recognized(nlp, gold), *_linked(nlp, gold)):
        sets[measure, document][0].update(wanted)
        sets[measure, document][1].update(found)
    counts: Counts = defaultdict(dict)
    for (measure, document), pair in sets.items():
        overlap = Overlap()
        overlap.add(*pair)
        counts[measure][document] = list(astuple(overlap))
    return dict(counts)


def _recognized(nlp: Language, gold: Sequence[Record]) -> Iterator[Compared]:
    if not {"bionen_ner", "bionen_tagger"} & set(nlp.pipe_names):
        return
    taggers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Tagger)]
    wanted: set[tuple]
    found: set[tuple]
    docs = nlp.pipe((record.text for record in gold), disable=["bionen_linker"])
    for number, (record, doc) in enumerate(zip(gold, docs, strict=True)):
        if all(tagger.tag_weight for tagger in taggers):
            both = record.mentions, predicted_mentions(doc)
            wanted, found = ({(number, span_key(m)) for m in mentions} for mentions in both)
            yield "spans", record.id, wanted, found
        if CONCEPTS_KEY in doc.spans:
            both = record.mentions, gold_mentions(doc.spans[CONCEPTS_KEY])
            wanted, found = ({(number, *pair) for pair in _by_sentence(doc, m)} for m in both)
            yield "sentence concepts", record.id, wanted, found


def _by_sentence(doc: Doc, mentions: Iterable[Mention]) -> Iterator[tuple[int, str]]:
    firsts = sentence_starts([t.text for t in doc], [bool(t.whitespace_) for t in doc])
    starts = [doc[first].idx for first in firsts]
    return ((bisect_right(starts, m.start), i) for m in mentions for i in m.ids)


def _linked(nlp: Language, gold: Sequence[Record]) -> Iterator[Compared]:
    """The linker gets the gold mentions. One that the tokenizer cannot mark is a miss."""
    if (linker := find_linker(nlp)) is None:
        return
    gold = with_main_ids(nlp, gold)
    labels = sorted({mention.label for record in gold for mention in record.mentions})
    linked = link_encoded(nlp, encode_gold_mentions(nlp, gold), len(gold))
    for number, (record, links) in enumerate(zip(gold, linked, strict=True)):
        if isinstance(linker, ConceptLinker):
            wanted, found = ({i for m in own for i in m.ids} for own in (record.mentions, links))
            yield "article ids", record.id, wanted, found
            continue
        answers = {span_key(link): set(link.ids) for link in links}
        for label in labels:
            asked = {span_key(m): set(m.ids) for m in record.mentions if m.label == label and m.ids}
            lenient = {key: bool(ids & answers.get(key, set())) for key, ids in asked.items()}
            strict = {key: ids == answers.get(key) for key, ids in asked.items()}
            # With one answer for each question, F1 is the accuracy.
            questions = {(number, key, True) for key in asked}
            for name, verdicts in ("links", lenient), ("links, strict", strict):
                given = {(number, *pair) for pair in verdicts.items()}
                yield f"{label.lower()} {name}", record.id, questions, given
