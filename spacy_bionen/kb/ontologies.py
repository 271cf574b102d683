"""What other ontologies add to MeSH: synonyms, and the names of things that are no entity."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .concepts import Concept
from .indra import ontology, split, table
from .vocabulary import Entry

_DISEASE_ONTOLOGIES = ("mondo", "doid", "hp")
_DISEASE_ROOTS = {"mondo": "0000001", "doid": "DOID:4", "hp": "HP:0000118"}


def disease_terms(wheel: Path) -> Iterator[tuple[list[str], list[str]]]:
    """The names of each disease or phenotype, and the MeSH ids that it refers to."""
    for name in _DISEASE_ONTOLOGIES:
        for term in _below(ontology(wheel, name), _DISEASE_ROOTS[name]):
            ids = [x["id"] for x in term.get("xrefs", []) if x["namespace"] in ("MESH", "MSH")]
            yield [term["name"], *term.get("synonyms", [])], ids


def chemical_terms(wheel: Path) -> Iterator[tuple[list[str], list[str]]]:
    """The same for ChEBI's substances."""
    mesh_ids = mesh_ids_of_chebi(wheel)
    for term in _below(ontology(wheel, "chebi"), "CHEBI:24431"):
        yield [term["name"]], mesh_ids.get(term["id"], [])


def mesh_ids_of_chebi(wheel: Path) -> dict[str, list[str]]:
    """MeSH meets ChEBI directly, or by CAS numbers."""
    mesh_ids = defaultdict(list)
    for _, mesh_id, _, namespace, chebi_id, _ in table(wheel, "mesh_mappings.tsv"):
        if namespace == "CHEBI":
            mesh_ids[chebi_id].append(mesh_id)
    of_cas = {cas: f"CHEBI:{number}" for cas, number in table(wheel, "cas_to_chebi.tsv")}
    for mesh_id, cas in table(wheel, "mesh_cas_mappings.tsv"):
        mesh_ids[of_cas.get(cas, "")].append(mesh_id)
    return mesh_ids


def read_genes(wheel: Path) -> Iterator[Entry]:
    """HGNC's genes: the symbol, the full name as an alias, and other symbols as related names."""
    for gene_id, symbol, name, status, aliases, *rest in table(wheel, "hgnc_entries.tsv"):
        if status == "Approved":
            kind = "GENE" if rest[6] == "gene with protein product" else "LOCUS"
            concept = Concept(gene_id, symbol, [name], [kind])
            yield Entry(concept, related_names=split(aliases, ", "), is_linked=False)


def read_cell_lines(wheel: Path) -> Iterator[Entry]:
    """EFO's terms that Cellosaurus or the Cell Line Ontology lists."""
    for term in ontology(wheel, "efo"):
        if any(x["namespace"] in ("RRID", "CLO") for x in term.get("xrefs", [])):
            concept = Concept(f"EFO:{term['id']}", term["name"], term.get("synonyms", []))
            concept.types = ["CELL_LINE"]
            yield Entry(concept, is_linked=False)


def _below(terms: list[dict[str, Any]], root: str) -> Iterator[dict[str, Any]]:
    children = defaultdict(list)
    for term in terms:
        for parent in term.get("relations", {}).get("is_a", []):
            children[parent].append(term)
    seen, due = set(), list(children[root])
    while due:
        term = due.pop()
        if term["id"] not in seen:
            seen.add(term["id"])
            due += children[term["id"]]
            yield term
