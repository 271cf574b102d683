"""NLM's XML of MeSH's descriptors and supplementary records."""

from collections.abc import Iterator

from ...errors import InputError
from ...parsing.elements import Element, read_elements, text_of
from ...parsing.source import Source
from ..concepts import Concept
from ..vocabulary import Entry

_TAGS = ("DescriptorRecord", "SupplementalRecord")
TREES_OF_TYPE = {"CHEMICAL": ("D",), "DISEASE": ("C", "F03")}
_OTHER_TREES = {"ANATOMY": ("A",), "ORGANISM": ("B",), "PROCEDURE": ("E",), "PROCESS": ("G",)}
# By `SCRClass`. The second is that of chemotherapy protocols.
_TYPE_OF_CLASS = {
    "1": "CHEMICAL",
    "2": "PROCEDURE",
    "3": "DISEASE",
    "4": "ORGANISM",
    "6": "ANATOMY",
}


def read_mesh_xml(source: Source) -> Iterator[Entry]:
    """A descriptor's parents are filled in at the file's end, where the whole tree is known."""
    owners: dict[str, str] = {}
    descriptors = []
    roots = [f"{tag}Set" for tag in _TAGS]
    for place, record in read_elements(source, _TAGS, roots, "MeSH's"):
        concept = _concept(record, place)
        if record.tag == "DescriptorRecord":
            numbers = list(map(text_of, record.iterfind("TreeNumberList/TreeNumber")))
            concept.types = types_of(numbers, TREES_OF_TYPE | _OTHER_TREES) or ["OTHER"]
            owners |= dict.fromkeys(numbers, concept.concept_id)
            descriptors.append((concept, numbers))
        else:
            concept.types = [_TYPE_OF_CLASS.get(record.get("SCRClass", "1"), "OTHER")]
            headings = record.iterfind("HeadingMappedToList/*/DescriptorReferredTo/DescriptorUI")
            concept.parents = [f"MESH:{text_of(heading).lstrip('*')}" for heading in headings]
        yield Entry(concept)
    for concept, numbers in descriptors:
        concept.parents += parents_in_tree(numbers, owners)


def types_of(tree_numbers: list[str], trees: dict[str, tuple[str, ...]]) -> list[str]:
    return [kind for kind, tops in trees.items() if any(n.startswith(tops) for n in tree_numbers)]


def parents_in_tree(tree_numbers: list[str], owners: dict[str, str]) -> list[str]:
    above = (number.rpartition(".")[0] for number in tree_numbers)
    return sorted({owners[number] for number in above if number in owners})


def _concept(record: Element, place: str) -> Concept:
    prefix = "Descriptor" if record.tag == "DescriptorRecord" else record.tag
    mesh_id, name = (text_of(record.find(prefix + path)) for path in ("UI", "Name/String"))
    if not mesh_id or not name:
        raise InputError(f"{place}: the record lacks its <{prefix}UI> or its <{prefix}Name>")
    terms = dict.fromkeys(map(text_of, record.iterfind("ConceptList/Concept/TermList/Term/String")))
    note = record.find("ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote")
    definition = text_of(note) or text_of(record.find("Note")) or None
    aliases = [term for term in terms if term not in ("", name)]
    return Concept(f"MESH:{mesh_id}", name, aliases, definition=definition)
