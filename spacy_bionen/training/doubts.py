"""Where a corpus's silence proves nothing.

A corpus that marks no chemicals still shows that its genes and variants are none. So only what
looks like a chemical stays in doubt, and the rest teaches "none". Corpora also differ on a label
that they share: what the leading one marks, such as symptoms, is in doubt in the others.
"""

from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..kb.dictionary import Dictionary
from ..models.features import MAX_MATCH_WORDS
from ..models.suggesters import word_spans
from ..pipeline.abbreviations import AbbreviationFinder, LongForms
from ..tokens import token_texts


def mention_dictionary(docs: Iterable[Doc]) -> Dictionary:
    """A corpus's mentions, by label. An abbreviation means something else in the next paper."""
    ents = (ent for doc in docs for ent in doc.ents if len(ent.text) > 3 and not ent.text.isupper())
    return Dictionary.build((ent.text, ent.label_.lower()) for ent in ents)


def find_doubts(doc: Doc, label: str, dictionaries: Iterable[Dictionary]) -> list[Span]:
    """The unmarked matches in the label's branches, and their abbreviations."""
    is_marked = doc.to_array("ENT_TYPE") != 0
    matches = list(_matches(doc, label, dictionaries))
    ends = {span.end_char for span in matches}
    for short, found in LongForms(AbbreviationFinder()(doc)).short_forms(doc[:]):
        if found["end"] in ends:
            matches.append(Span(doc, short.start, short.end, label))
    return [span for span in filter_spans(matches) if not is_marked[span.start : span.end].any()]


def _matches(doc: Doc, label: str, dictionaries: Iterable[Dictionary]) -> Iterator[Span]:
    spans = word_spans(doc, MAX_MATCH_WORDS)
    for dictionary in dictionaries:
        # A word that only ends names is too weak a sign.
        of_label = [
            branch.split()[-1] == label.lower() and not branch.startswith("ending ")
            for branch in dictionary.branches
        ]
        found = dictionary.lookup(token_texts(doc), *spans.T)[:, of_label].any(axis=1)
        for start, end in spans[found].tolist():
            span = Span(doc, start, end, label)
            # "in", "as" and "was" are also an element's symbol or a syndrome's initials.
            if span.text.isupper() or not all(token.is_stop for token in span):
                yield span
