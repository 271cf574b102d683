"""The objects of JSON Lines and of JSON, one at a time."""

import json
import re
from collections.abc import Container, Iterator
from typing import Any

import ijson

from ..errors import InputError
from .source import CHUNK, MAX_DEPTH, Source, check_size, too_deep

Objects = Iterator[tuple[str, dict[str, Any]]]

# Stands for a list of records, which is never built.
_RECORDS = object()
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_surrogates(text: str, place: str) -> None:
    """JSON can spell what is no character, and what no output could hold."""
    if _SURROGATE.search(text):
        raise InputError(f"{place}: half of a surrogate pair (\\ud800 to \\udfff); remove it")


def read_json_lines(source: Source) -> Objects:
    for place, line in source.lines():
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except RecursionError as error:
            raise too_deep(place) from error
        except ValueError as error:
            cause = getattr(error, "msg", error)
            raise InputError(f"{place}: not JSON ({cause}); write one object a line") from error
        if not isinstance(record, dict):
            raise InputError(f"{place}: not a JSON object; write one object a line")
        yield place, record


def read_json(source: Source, list_keys: Container[str] = ()) -> Objects:
    """The objects at the top or in a list there. One with a list under one of `list_keys` is a
    wrapper, and gives that list's objects in its place."""
    stack: list[Any] = [_RECORDS]
    key, place, number, record_start = "", "", 0, 0
    for event, value, position in _events(source):
        check_size(position - record_start, source.name)
        parent = stack[-1]
        if event == "map_key":
            key = value
        elif event in ("end_map", "end_array"):
            done = stack.pop()
            if event == "end_map" and stack[-1] is _RECORDS and _RECORDS not in done.values():
                number, record_start = number + 1, position
                yield f"{place}, record {number}", done
        else:
            if event == "start_map":
                value = {}
            elif event == "start_array":
                is_wrapped = isinstance(parent, dict) and stack[-2] is _RECORDS and key in list_keys
                value = _RECORDS if is_wrapped or len(stack) == 1 else []
            if isinstance(parent, dict):
                parent[key] = value
            elif parent is not _RECORDS:
                parent.append(value)
            elif event == "start_map":
                place = source.place
            elif value is not _RECORDS:
                raise InputError(f"{source.place}: expected an object, or a list of objects")
            if event.startswith("start"):
                stack.append(value)
                if len(stack) > MAX_DEPTH + 1:
                    raise too_deep(source.place)


def _events(source: Source) -> Iterator[tuple[str, Any, int]]:
    """Each with the number of characters read so far."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    position = last_event = 0
    try:
        for piece in source.pieces(CHUNK):
            position += len(piece)
            check_size(position - last_event, source.place)
            parser.send(piece.encode())
            for event, value in events:
                last_event = position
                yield event, value, position
            events.clear()
        parser.close()
    except (ijson.JSONError, UnicodeError) as error:
        message = error.args[0].decode(errors="replace") if type(error.args[0]) is bytes else error
        cause = str(message).splitlines()[0].rstrip(".")
        raise InputError(f"{source.place}: not JSON, or cut short ({cause})") from error
    yield from ((event, value, position) for event, value in events)
