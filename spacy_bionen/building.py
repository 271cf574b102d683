"""From vocabulary files to a knowledge base that a pipeline's linker can take."""

from collections.abc import Iterable
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .bars import progress_bar
from .errors import InputError
from .installed import DEFAULT_PIPELINE, check_pipeline
from .kb.folder import check_replaceable

if TYPE_CHECKING:
    from spacy.language import Language

    from .kb.knowledge_base import KnowledgeBase

File = str | PathLike[str]


def build_kb(
    files: File | Iterable[File],
    output: File,
    *,
    model: "File | Language" = DEFAULT_PIPELINE,
    add_to: File | None = None,
    types: str | Iterable[str] = (),
    sources: str | Iterable[str] = (),
    languages: str | Iterable[str] = (),
    id_field: str | None = None,
    name_field: str | None = None,
    synonyms_field: str | None = None,
    progress: bool = True,
) -> "KnowledgeBase":
    """Write the knowledge base to the folder `output`, and return it. The arguments are the options
    of `bionen kb build`; `model` may also be a loaded pipeline."""
    # Late, and the readers before spaCy, so that a refusal comes at once.
    from .kb.readers import Selection, read_vocabularies

    check_replaceable(Path(output))
    if isinstance(model, str | PathLike):
        check_pipeline(str(model))
    fields = id_field, name_field, synonyms_field
    selection = Selection(_listed(types), _listed(sources), _listed(languages), *fields)
    entries = read_vocabularies(map(Path, _listed(files)), selection, progress)
    if not any(entry.is_linked for entry in entries):
        raise InputError("The vocabulary holds no concept to link to")

    from .kb.growing import with_entries, with_lessons_of
    from .kb.knowledge_base import KnowledgeBase

    linker = _linker(model)
    with closing(
        progress_bar("names", desc="Embedding", delay=0, leave=True, disable=not progress)
    ) as bar:

        def embed(names: list[str]) -> Any:
            bar.update(len(names))
            return linker.ranking.embed_texts(names)

        if add_to is None:
            kb = KnowledgeBase.build(entries, embed, linker.kb.encoder, on_count=bar.reset)
            kb = with_lessons_of(kb, linker.kb)
        else:
            kb = with_entries(_existing(add_to, model, linker), entries, embed)
    kb.to_disk(Path(output))
    return kb


def _listed(given: Any) -> tuple:
    return (given,) if isinstance(given, str | PathLike) else tuple(given)


def _linker(model: "File | Language") -> Any:
    import spacy

    from .pipeline.linking import Linking
    from .pipeline.links import required_linker

    linker = required_linker(spacy.load(str(model)) if isinstance(model, str | PathLike) else model)
    if not isinstance(linker, Linking):
        raise InputError(f"{linker.name} is one of the papers', whose vocabulary is trained in")
    return linker


def _existing(add_to: File, model: "File | Language", linker: Any) -> "KnowledgeBase":
    """A knowledge base's folder, or a pipeline for its own."""
    from .kb.knowledge_base import KnowledgeBase

    try:
        check_pipeline(str(add_to))
    except InputError:
        kb = KnowledgeBase.from_disk(Path(add_to))
    else:
        kb = linker.kb if add_to == model else _linker(add_to).kb
    kb.check_encoder(linker.kb.encoder, f" {add_to}")
    return kb
