"""Annotated corpora, read with one set of labels and with current ids."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import InputError
from ..ids import to_curie
from ..parsing.source import name_of, read_lines
from .reading import InputFormat, read_records
from .records import Record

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
) -> list[Record]:
    """Labels come in capitals, and each id as its value in `current_ids`, if it has one."""
    current_ids = current_ids or {}
    corpus = []
    for path in paths:
        records = list(read_records(path, input_format))
        mentions = [mention for record in records for mention in record.mentions]
        if not mentions:
            raise InputError(f"{name_of(path)}: holds no mention; give an annotated file")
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
