"""Annotated corpora, read with one set of labels and with current ids."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import InputError
from ..ids import to_curie
from ..parsing.source import name_of, read_lines
from .reading import InputFormat, read_records
from .records import Fields, Record

# The NCBI disease corpus tells four kinds of disease mention apart; no published system does.
_LABEL_OF_TYPE = dict.fromkeys(
    ("SPECIFICDISEASE", "DISEASECLASS", "MODIFIER", "COMPOSITEMENTION"), "DISEASE"
)
# NLM-Chem's marks on what holds a chemical's name but is none, such as "dopamine transporter".
_NO_ENTITY = {"OTHER", "NONSTANDARDREF"}


def read_corpus(
    paths: Iterable[Path],
    current_ids: Mapping[str, str] | None = None,
    input_format: InputFormat | None = None,
    fields: Fields | None = None,
) -> list[Record]:
    """Labels come in capitals, and each id as its value in `current_ids`, if it has one."""
    current_ids = current_ids or {}
    corpus = []
    for path in paths:
        records = list(read_records(path, input_format, fields=fields or Fields()))
        mentions = [mention for record in records for mention in record.mentions]
        headings = [heading for record in records for heading in record.headings or []]
        if not mentions and not headings:
            raise InputError(
                f"{name_of(path)}: holds no mention and no MeSH heading; give an annotated file"
            )
        for heading in headings:
            heading.id = current_ids.get(heading.id, heading.id)
        for mention in mentions:
            mention.label = _LABEL_OF_TYPE.get(mention.label.upper(), mention.label.upper())
            mention.ids = tuple(dict.fromkeys(current_ids.get(i, i) for i in mention.ids))
        if {mention.label for mention in mentions} - _NO_ENTITY == {"CHEMICAL"}:
            for record in records:
                record.mentions = [m for m in record.mentions if m.label not in _NO_ENTITY]
        corpus += records
    return corpus


def read_retired_ids(path: Path) -> dict[str, str]:
    """A table whose first two columns are an old id and the current one, under any header."""
    current_ids = {}
    for place, line in read_lines(path):
        cells = [cell.strip('"') for cell in line.replace(",", " ").replace(";", " ").split()]
        ids = [to_curie(cell) for cell in cells[:2]]
        is_id = [":" in cell[1:-1] for cell in ids]
        if is_id == [True, True]:
            current_ids[ids[0]] = ids[1]
        elif any(is_id[:1]) or (current_ids and any(cells)):
            raise InputError(f"{place}: expected an old id and the current one, in two columns")
    if not current_ids:
        raise InputError(f"{path}: holds no row that starts with an old id and the current one")
    return current_ids


def read_parents(path: Path) -> dict[str, list[str]]:
    """BioCreative VII's table: one JSON object, with each id's parents as a list."""
    try:
        table = json.loads("".join(line for _, line in read_lines(path)))
        if not all(isinstance(own, list) for own in table.values()):
            raise ValueError("a value is no list")
        return {to_curie(child): list(map(to_curie, own)) for child, own in table.items()}
    except InputError:
        raise
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path}: expected a JSON object with a list of parents for each id ({error})"
        ) from error
