"""CoNLL in three columns: a token, its tag and its concept. An empty line ends a sentence."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, groupby
from operator import itemgetter
from typing import BinaryIO, NamedTuple

from .. import tags
from ..errors import InputError
from ..ids import split_ids
from ..parsing.source import Source, check_size
from .records import Mention, Record

DOCUMENT_START = "-DOCSTART-"
# The label of bare tags, "B" and "I".
UNNAMED_LABEL = "ENTITY"


class Row(NamedTuple):
    token: str
    tag: str
    ids: tuple[str, ...]


def read_conll(source: Source, with_mentions: bool) -> Iterator[Record]:
    """A line `-DOCSTART-`, with any id beside it, starts a document. Before the first, each
    sentence is one."""
    sentences: list[list[Row]] = []
    number, size, record_id, start = 0, 0, None, ""
    for place, line in chain(source.lines(), [("", DOCUMENT_START)]):
        cells = [cell.strip() for cell in line.strip().split("\t" if "\t" in line else None)]
        is_start = bool(cells) and cells[0].upper() == DOCUMENT_START
        if any(cells) and not is_start:
            check_size(size := size + len(line), start := start or place)
            sentences = sentences or [[]]
            sentences[-1].append(_row(cells, place))
            continue
        if sentences and (is_start or record_id is None):
            number += 1
            yield _record(record_id or str(number), sentences, with_mentions, start)
            sentences, size, start = [], 0, ""
        if is_start:
            record_id = cells[1] if cells[1:] and cells[1] not in ("-X-", tags.OUTSIDE) else ""
            sentences, start = [[]], place
        elif sentences and sentences[-1]:
            sentences.append([])


def _row(cells: list[str], place: str) -> Row:
    token, tag, concept = [*cells, "", ""][:3]
    tag = tag[:1].upper() + tag[1:]
    tag += f"-{UNNAMED_LABEL}" if len(tag) == 1 and tag != tags.OUTSIDE else ""
    if any(cells[3:]) or not tags.is_tag(tag):
        raise InputError(
            f'{place}: cannot read "{" ".join(cells)[:60]}"; a line has a token, a tag such as '
            "O or B-DISEASE, and perhaps a concept, separated by tabs or spaces"
        )
    ids = () if concept.upper() == tags.OUTSIDE else split_ids(concept)
    if ids and tag == tags.OUTSIDE:
        raise InputError(f'{place}: "{token}" has a concept and is in no mention; give it a tag')
    return Row(token, tag, ids)


def _record(record_id: str, sentences: list[list[Row]], with_mentions: bool, place: str) -> Record:
    """The format has no spacing: a space follows each token, and an empty line each sentence."""
    texts, mentions, at = [], [], 0
    for rows in filter(None, sentences):
        starts = list(accumulate((len(row.token) + 1 for row in rows), initial=at))
        for first, end, label in tags.to_mentions([row.tag for row in rows]):
            ids = dict.fromkeys(i for row in rows[first:end] for i in row.ids)
            mentions.append(Mention(starts[first], starts[end] - 1, label, tuple(ids)))
        texts.append(" ".join(row.token for row in rows))
        at = starts[-1] + 1
    return Record(record_id, "\n\n".join(texts), mentions if with_mentions else [], place=place)


def write_conll(records: Iterable[Record], out: BinaryIO) -> None:
    """In the scheme IOB, with tokens that are cut further where a mention needs it."""
    # Late, so that reading needs no spaCy.
    import spacy

    from ..tokenizer import create_tokenizer, sentence_starts, with_boundaries

    tokenize = create_tokenizer()(spacy.blank("en"))
    for record in records:
        record.leave_out_headings()
        _check_writable(record)
        doc = with_boundaries(tokenize(record.text), [(m.start, m.end) for m in record.mentions])
        columns = [f"{tags.OUTSIDE}\t{tags.OUTSIDE}"] * len(doc)
        for m in record.mentions:
            inside = [
                token.i for token in doc.char_span(m.start, m.end) or [] if not token.is_space
            ]
            own = tags.to_tags([(0, len(inside), m.label)], len(inside), "IOB")
            for i, tag in zip(inside, own, strict=True):
                columns[i] = f"{tag}\t{record.joined_ids(m, '|', 'CoNLL')}"
        firsts = sentence_starts([t.text for t in doc], [bool(t.whitespace_) for t in doc])
        cuts = {i for i in firsts if not columns[i].startswith("I-")}
        numbers = list(accumulate(i in cuts for i in range(len(doc))))
        out.write(f"{DOCUMENT_START}\t{record.id}\t{tags.OUTSIDE}\n\n".encode())
        rows = ((numbers[t.i], f"{t.text}\t{columns[t.i]}\n") for t in doc if not t.is_space)
        for _, sentence in groupby(rows, itemgetter(0)):
            lines = [line for _, line in sentence]
            out.write("".join([*lines, "\n"]).replace("\x00", "\ufffd").encode())
        out.flush()


def _check_writable(record: Record) -> None:
    if not all(text.isprintable() for text in (record.id, *(m.label for m in record.mentions))):
        raise InputError(
            f"{record.place}: CoNLL cannot hold a tab or a line break in an id or a label; write "
            "JSON Lines"
        )
    end = 0
    for m in sorted(record.mentions, key=lambda m: m.start):
        if m.start < end or record.text_of(m).isspace():
            raise InputError(
                f'{record.place}: CoNLL cannot hold the mention "{record.text_of(m)}" at '
                f"{m.start}, which overlaps another or is white space; remove it, or write JSON "
                "Lines"
            )
        end = m.end
