"""PubMed's XML: each citation's title, abstract and chemical headings."""

from ..errors import InputError
from ..ids import to_curie
from ..parsing.elements import Element, text_of
from .records import Heading, Record, titled

TAGS = ("PubmedArticle", "PubmedBookArticle")


def read_citation(citation: Element, place: str) -> Record:
    """A structured abstract keeps its labels, as in PubTator3: "METHODS: We ..."."""
    pmid = text_of(citation.find("*/PMID"))
    if not pmid:
        raise InputError(f"{place}: the citation has no <PMID>")
    paths = ("ArticleTitle", "VernacularTitle", "BookTitle")
    title = next(filter(None, (text_of(citation.find(f".//{path}")) for path in paths)), "")
    abstract = " ".join(filter(None, map(_labelled, citation.iter("AbstractText"))))
    record = titled(pmid, [title, abstract], place)
    if substances := citation.findall("*/ChemicalList/Chemical/NameOfSubstance[@UI]"):
        record.headings = [Heading(to_curie(own.get("UI")), text_of(own)) for own in substances]
    return record


def _labelled(section: Element) -> str:
    label = section.get("Label", "").strip().rstrip(":")
    text = text_of(section)
    return text if label.upper() in ("", "UNLABELLED") else f"{label}: {text}".rstrip()
