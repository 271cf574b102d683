"""The attributes that the components add to documents and spans. All hold plain data."""

from spacy.tokens import Doc, Span

from ..formats.records import section_at

_DEFAULTS: list[tuple[type[Doc] | type[Span], str, list | None]] = [
    (Span, "kb_ids", []),
    (Span, "kb_ents", []),
    (Span, "kb_score", None),
    (Doc, "bionen_abbreviations", []),
    (Doc, "mesh_index", []),
    # Each section's start and end in characters, and its name.
    (Doc, "bionen_sections", []),
    # On a gold document: the labels that its corpus marks. None means all.
    (Doc, "bionen_marked_labels", None),
    # On a gold document: the id that the passages of one article share.
    (Doc, "bionen_article", None),
]


def install_extensions() -> None:
    for owner, name, default in _DEFAULTS:
        if not owner.has_extension(name):
            owner.set_extension(name, default=default)
    if not Span.has_extension("bionen_section"):
        Span.set_extension("bionen_section", getter=_section_of)


def _section_of(span: Span) -> str | None:
    return section_at(span.doc._.bionen_sections, span.start_char)
