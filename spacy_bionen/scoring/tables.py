"""A report as text."""

from typing import Any

_TITLES = {
    "spans": "Spans",
    "approximate_spans": "Spans, approximate",
    "spans_with_ids": "Spans with ids",
    "document_ids": "A document's ids",
    "approximate_document_ids": "A document's ids, approximate",
    "linking": "Linking of gold mentions",
    "scores": "Scores and NIL, on gold mentions",
    "indexing": "MeSH indexing",
    "approximate_indexing": "MeSH indexing, approximate",
}


def format_report(report: dict[str, Any]) -> str:
    tables = []
    for measure, title in _TITLES.items():
        if measure not in report:
            continue
        rows = [
            [label, group, *(_figure(name, value) for name, value in figures.items())]
            for label, groups in report[measure].items()
            for group, figures in groups.items()
        ]
        names = [name.replace("_at_", "@") for name in report[measure]["all"]["all"]]
        tables.append(f"{title}\n{format_table([['label', 'mentions', *names], *rows])}")
    return "\n\n".join(tables)


def format_table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _figure(name: str, value: float) -> str:
    return str(value) if name == "gold" else f"{100 * value:.1f}"
