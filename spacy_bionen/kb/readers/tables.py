"""Vocabularies in rows: a user's CSV or TSV, CTD's tables, and BioSyn's copy of MEDIC."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...ids import to_curie
from ...parsing.source import Source, field_key
from ...parsing.tables import Table, read_table
from ..concepts import Concept
from ..vocabulary import Entry
from .selection import Selection

# CTD names its columns after the table: DiseaseID, ChemicalName.
_CTD_KINDS = ("disease", "chemical", "gene", "anatomy", "pathway")
_IDS = ("conceptid", "id", "cui", "curie", "kbid", "identifier", "code", "termid", "ui")
_NAMES = ["canonicalname", "preferredname", "preferredlabel", "preferredterm", "conceptname"]
_NAMES += ["name", "genesymbol", *(f"{kind}name" for kind in _CTD_KINDS), "label", "term", "text"]
_SYNONYMS = ["aliases", "alias", "synonyms", "synonym", "meshsynonyms", "ctdcuratedsynonyms"]
_SYNONYMS += ["term", "genename"]
_OBSOLETE = ("obsolete", "isobsolete", "deprecated")
_LIKE_AN_ID = re.compile(r"\S*[\d:]\S*")
# One in brackets is part of a name: "t(9;22)".
_SEMICOLON = re.compile(r";(?![^()\[\]]*[)\]])")


def read_concept_table(source: Source, selection: Selection) -> Iterator[Entry]:
    """An id may have several rows, each with a further name."""
    ids = [selection.id_field] if selection.id_field else [*_IDS, *(f"{k}id" for k in _CTD_KINDS)]
    names = [selection.name_field] if selection.name_field else [*_NAMES, "description"]
    wanted = [ids, names, *([[selection.synonyms_field]] if selection.synonyms_field else [])]
    table = read_table(
        source,
        lambda keys: all(not keys.isdisjoint(map(field_key, options)) for options in wanted),
        'a header must have the columns "id" and "name", or those given by --id-field, '
        "--name-field and --synonyms-field",
        _ids_and_names if selection == Selection(selection.types) else lambda cells: None,
    )
    id_column, name_column = table.column(*ids) or 0, table.column(*names) or 0
    given = [selection.synonyms_field] if selection.synonyms_field else _SYNONYMS
    synonyms = _columns(table, *given, but=name_column)
    kind = next((k for k in _CTD_KINDS if field_key(table.header[id_column]) == f"{k}id"), None)
    types = _columns(table, "types", "type", "semantictypes", "semantictype")
    parents = _columns(table, "parents", "parentids", "parent")
    alt_ids = _columns(table, "altids", f"alt{kind}ids")
    definition, obsolete = table.column("definition"), _columns(table, *_OBSOLETE)
    for place, cells in table.rows:
        if any(cells[column].lower() in ("true", "yes", "y", "1", "x") for column in obsolete):
            continue
        for column in id_column, name_column:
            if not cells[column]:
                raise InputError(f'{place}: the column "{table.header[column]}" is empty; fill it')
        prefix = "NCBIGene:" if kind == "gene" and cells[id_column].isdigit() else ""
        yield Entry(
            Concept(
                prefix + cells[id_column],
                " ".join(cells[name_column].split()),
                _items(cells, synonyms),
                _items(cells, types) or ([kind.upper()] if kind else []),
                None if definition is None else cells[definition] or None,
                _items(cells, parents),
                [prefix + alt_id for alt_id in _items(cells, alt_ids)],
            )
        )


def _ids_and_names(cells: list[str]) -> list[str] | None:
    """Two columns need no header, if the first holds ids."""
    is_plain = len(cells) > 1 and cells[1] and not any(cells[2:])
    return ["id", "name"] if is_plain and _LIKE_AN_ID.fullmatch(cells[0]) else None


def _columns(table: Table, *names: str, but: int = -1) -> list[int]:
    """Also those that are numbered: "Synonym 1", "Synonym 2"."""
    keys = set(map(field_key, names))
    own = enumerate(map(field_key, table.header))
    return [
        i for i, key in own if i != but and not keys.isdisjoint([key, key.rstrip("0123456789")])
    ]


def _items(cells: list[str], columns: list[int]) -> list[str]:
    lists = (cells[column] for column in columns)
    parts = (cell.split("|") if "|" in cell else _SEMICOLON.split(cell) for cell in lists)
    return [
        item.strip() for own in parts for part in own for item in part.split("\n") if item.strip()
    ]


def read_biosyn(source: Source) -> Iterator[Entry]:
    """Lines of `ids||names`, with `|` within each. An id of digits alone is OMIM's."""
    for place, line in source.lines():
        if not line.strip():
            continue
        ids, names = (
            [item.strip() for item in part.split("|") if item.strip()]
            for part in line.partition("||")[::2]
        )
        if not ids or not names:
            raise InputError(f'{place}: expected "id|id||name|name"')
        ids = [f"OMIM:{i}" if i.isdigit() else to_curie(i) for i in ids]
        yield Entry(Concept(ids[0], names[0], names[1:], ["DISEASE"], alt_ids=ids[1:]))
