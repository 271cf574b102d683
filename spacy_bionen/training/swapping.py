"""Variety for a small corpus: other names in place of its mentions, and sentences in capitals."""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from spacy.util import registry

from ..errors import InputError
from ..formats.records import Mention
from ..parsing.objects import read_json_lines
from ..parsing.source import open_source
from .chunks import Chunk

# Of the mentions in a chunk that is changed.
SWAPPED_SHARE = 0.6


class StandIn(NamedTuple):
    text: str
    # The label of the mentions that it may replace, and its own: None if it is no entity.
    replaces: str
    label: str | None
    ids: list[str]


@registry.misc("spacy_bionen.NameSwapper.v1")
def create_name_swapper(
    path: str | None, rate: float = 0.25, capitals_rate: float = 0.02
) -> Callable[[Chunk], Chunk]:
    """`path` is a file that the `stand-ins` command wrote. The rates are shares of the chunks."""
    return partial(_vary, cache(partial(_read_stand_ins, path)), rate, capitals_rate)


def _read_stand_ins(path: str | None) -> dict[str, list[StandIn]]:
    if path is None or not Path(path).is_file():
        raise InputError(f"The stand-ins ({path}) are missing: run `spacy project run stand-ins`")
    by_label = defaultdict(list)
    with open_source(Path(path)) as source:
        for place, fields in read_json_lines(source):
            if set(fields) != set(StandIn._fields):
                raise InputError(f"{place}: expected the fields {', '.join(StandIn._fields)}")
            by_label[fields["replaces"]].append(StandIn(**fields))
    return by_label


def _vary(
    stand_ins: Callable[[], dict[str, list[StandIn]]],
    rate: float,
    capitals_rate: float,
    chunk: Chunk,
) -> Chunk:
    if random.random() < rate:
        # From the end, so that the offsets of those still to come hold.
        for mention in sorted(_swappable(chunk), key=lambda m: -m.start):
            names = stand_ins().get(mention.label)
            if names and random.random() < SWAPPED_SHARE:
                chunk = swap(chunk, mention, random.choice(names))
    if random.random() < capitals_rate and chunk.text.isascii():
        return replace(chunk, text=chunk.text.upper())
    return chunk


def _swappable(chunk: Chunk) -> list[Mention]:
    """A long form must go on fitting its short form, and a nested mention its host."""
    tied = [(found["start"], found["end"] + 3) for found in chunk.definitions]
    others = [(m.start, m.end) for m in chunk.mentions + (chunk.doubts or [])]
    return [
        mention
        for mention in chunk.mentions
        if not any(start < mention.end and mention.start < end for start, end in tied)
        and sum(start < mention.end and mention.start < end for start, end in others) == 1
    ]


def swap(chunk: Chunk, mention: Mention, stand_in: StandIn) -> Chunk:
    name = stand_in.text
    if (mention.start == 0 or chunk.text[: mention.start].endswith(". ")) and name.islower():
        name = name[0].upper() + name[1:]
    end = mention.start + len(name)

    def moved(at: int) -> int:
        return at + end - mention.end if at >= mention.end else at

    def others(spans: list[Mention]) -> list[Mention]:
        return [replace(m, start=moved(m.start), end=moved(m.end)) for m in spans if m != mention]

    mentions = others(chunk.mentions)
    if stand_in.label:
        mentions.append(Mention(mention.start, end, stand_in.label, tuple(stand_in.ids)))
    return replace(
        chunk,
        text=chunk.text[: mention.start] + name + chunk.text[mention.end :],
        mentions=mentions,
        doubts=chunk.doubts and others(chunk.doubts),
        definitions=[
            found | {"start": moved(found["start"]), "end": moved(found["end"])}
            for found in chunk.definitions
        ],
    )
