import sys
from pathlib import Path
from typing import Annotated

import typer

from ..building import build_kb
from ..installed import DEFAULT_PIPELINE
from .options import ModelOption
from .running import new_app

app = new_app(help="Knowledge bases: what the linker links to.")


@app.command()
def build(
    files: Annotated[
        list[Path],
        typer.Argument(help="MeSH XML, CTD's tables, OBO, a UMLS folder, JSON Lines, CSV or TSV."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    model: ModelOption = DEFAULT_PIPELINE,
    add_to: Annotated[
        str | None, typer.Option(help="Start from this knowledge base, or from a pipeline's.")
    ] = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", help="Only concepts of a type, such as T047.")
    ] = None,
    sources: Annotated[
        list[str] | None, typer.Option("--source", help="UMLS: only a source, such as MSH.")
    ] = None,
    languages: Annotated[
        list[str] | None, typer.Option("--language", help="UMLS: a language.", show_default="ENG")
    ] = None,
    id_field: Annotated[str | None, typer.Option(help="A table's column of ids.")] = None,
    name_field: Annotated[str | None, typer.Option(help="A table's column of names.")] = None,
    synonyms_field: Annotated[str | None, typer.Option(help="Its column of synonyms.")] = None,
) -> None:
    """Build a knowledge base from vocabularies, with no training."""
    kb = build_kb(
        files,
        output,
        model=model,
        add_to=add_to,
        types=_split(types),
        sources=_split(sources),
        languages=_split(languages),
        id_field=id_field,
        name_field=name_field,
        synonyms_field=synonyms_field,
    )
    print(f"Wrote {len(kb.cui_to_entity):,} concepts to {output}", file=sys.stderr)


def _split(values: list[str] | None) -> list[str]:
    """ "T047,T191" is two, and "Amino Acid, Peptide, or Protein" is one."""
    return [part for v in values or [] for part in ([v] if " " in v else v.split(",")) if part]
