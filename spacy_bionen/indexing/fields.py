"""The fields of medicine, in which MeSH's classes of drugs meet the diseases that they treat."""

from collections.abc import Sequence

import numpy

_USE, _EFFECT = "D27.505.954.", "D27.505.696."
# Tree numbers: of the classes, and of the diseases.
_FIELDS = {
    "allergy": ((f"{_USE}016",), ("C20.543",)),
    "bacteria": ((f"{_USE}122.085", f"{_USE}122.237"), ("C01.150.252",)),
    "blood": ((f"{_USE}502",), ("C15.378", "C14.907.355", "C14.907.253", "C14.280.067.198")),
    "bones": ((f"{_EFFECT}242",), ("C05.116",)),
    "cancer": ((f"{_USE}248",), ("C04",)),
    "circulation": ((f"{_USE}411", f"{_EFFECT}560"), ("C14",)),
    "diabetes": ((f"{_EFFECT}422",), ("C18.452.394",)),
    "digestion": ((f"{_USE}483",), ("C06",)),
    "eyes": ((f"{_USE}069",), ("C11",)),
    "fungi": ((f"{_USE}122.136",), ("C01.150.703",)),
    "immunity": ((f"{_EFFECT}477",), ("C20",)),
    "inflammation": ((f"{_USE}158", f"{_USE}329"), ("C05.550", "C05.799", "C23.550.470")),
    "lipids": ((f"{_USE}557",), ("C18.452.584", "C14.907.137")),
    "lungs": ((f"{_USE}796",), ("C08",)),
    "nerves": ((f"{_USE}427", f"{_EFFECT}277", f"{_EFFECT}282"), ("C10", "F03", "C23.888.592")),
    "obesity": ((f"{_USE}203",), ("C18.654.726",)),
    "parasites": ((f"{_USE}122.250",), ("C01.610",)),
    "skin": ((f"{_USE}444",), ("C17.800",)),
    "urogenital": ((f"{_USE}493", f"{_USE}705"), ("C12",)),
    "viruses": ((f"{_USE}122.388",), ("C01.925",)),
    "infection": ((f"{_USE}122",), ("C01",)),
}
_BITS = numpy.arange(len(_FIELDS))


def field_bits(tree_numbers: Sequence[str]) -> int:
    return sum(
        1 << bit
        for bit, (classes, diseases) in enumerate(_FIELDS.values())
        if any(number.startswith(classes + diseases) for number in tree_numbers)
    )


def field_flags(bits: numpy.ndarray) -> numpy.ndarray:
    """With a column for each field."""
    return (bits[:, None] >> _BITS & 1).astype(bool)
