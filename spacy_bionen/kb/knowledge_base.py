"""The knowledge base: concepts, their names, and two indexes of those names."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from operator import methodcaller
from pathlib import Path
from zipfile import BadZipFile

from ..errors import InputError
from ..files import replacing_folder
from .concepts import ConceptTable
from .folder import META, PARTS, check_replaceable
from .names import DocumentPhrases, NameTable, collect_names
from .ngrams import NgramIndex
from .vectors import Embed, VectorIndex
from .vocabulary import Entry

FORMAT_VERSION = 1

_REMEDY = "reinstall the pipeline, or build it again with `bionen kb build`"


@dataclass
class KnowledgeBase:
    cui_to_entity: ConceptTable
    names: NameTable
    ngrams: NgramIndex
    vectors: VectorIndex
    # The fingerprint of the name encoder that made the vectors.
    encoder: str
    # The row from which the names are a user's, given after training. None if there is none.
    first_own_name: int | None = None

    @classmethod
    def build(
        cls,
        entries: Iterable[Entry],
        embed: Embed,
        encoder: str,
        corpus: Iterable[DocumentPhrases] = (),
        on_count: Callable[[int], object] = lambda n_embeddings: None,
    ) -> "KnowledgeBase":
        entries = list(entries)
        concepts = ConceptTable.build(entry.concept for entry in entries if entry.is_linked)
        names, texts = collect_names(entries, concepts, corpus)
        on_count(VectorIndex.embeddings_needed(len(texts)))
        vectors = VectorIndex.build(texts, embed)
        return cls(concepts, names, NgramIndex.build(texts), vectors, encoder)

    @cached_property
    def alias_to_cuis(self) -> dict[str, set[str]]:
        """As in scispaCy: the ids of each readable name."""
        ids = defaultdict(set)
        for concept in self.cui_to_entity.values():
            for name in (concept.canonical_name, *concept.aliases):
                ids[name].add(concept.concept_id)
        return dict(ids)

    def check_encoder(self, encoder: str, place: str) -> None:
        if self.encoder != encoder:
            raise InputError(
                f"The knowledge base{place} does not fit the encoder: its vectors come from the "
                f"name encoder {self.encoder}, and the linker has {encoder}. Build it again for "
                "this pipeline: `bionen kb build --model`, or `spacy project run build-kb`"
            )

    def target_ids(self, target: int) -> list[str]:
        rows = [target] if target < self.names.nil else self.names.concept_rows(target)
        return [self.cui_to_entity.ids[row] for row in rows]

    def to_files(self) -> dict[str, bytes]:
        parts = self.cui_to_entity, self.names, self.ngrams, self.vectors
        files = dict(zip(PARTS, map(methodcaller("to_bytes"), parts), strict=True))
        meta = {
            "format_version": FORMAT_VERSION,
            "name_encoder": self.encoder,
            "concepts": len(self.cui_to_entity),
            "names": len(self.names.targets),
            "sha256": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
        }
        meta |= {} if self.first_own_name is None else {"first_own_name": self.first_own_name}
        return files | {META: json.dumps(meta, indent=2).encode()}

    @classmethod
    def from_files(cls, files: dict[str, bytes], folder: Path | None = None) -> "KnowledgeBase":
        def refusal(cause: str, remedy: str = _REMEDY) -> InputError:
            return InputError(f"The knowledge base {folder or 'in memory'} {cause}: {remedy}")

        try:
            meta = json.loads(files[META])
            version = int(meta["format_version"])
            if version <= FORMAT_VERSION:
                encoder = meta["name_encoder"]
                checksums = {name: meta["sha256"][name] for name in PARTS}
        except (KeyError, TypeError, ValueError) as error:
            raise refusal(f"has no readable {META}") from error
        if version > FORMAT_VERSION:
            cause = f"has format {version}, and this release reads up to {FORMAT_VERSION}"
            raise refusal(cause, "upgrade spacy-bionen")
        for name, checksum in checksums.items():
            if hashlib.sha256(files.get(name, b"")).hexdigest() != checksum:
                raise refusal(f"has a missing or damaged {name}")
        try:
            parts = _parts(files, folder)
        except (
            ValueError,
            TypeError,
            KeyError,
            OSError,
            EOFError,
            RuntimeError,
            BadZipFile,
        ) as error:
            raise refusal(f"is damaged ({type(error).__name__})") from error
        return cls(*parts, encoder, meta.get("first_own_name"))

    def to_disk(self, path: str | Path) -> None:
        check_replaceable(Path(path))
        with replacing_folder(Path(path)) as partial:
            for name, data in self.to_files().items():
                (partial / name).write_bytes(data)

    @classmethod
    def from_disk(cls, path: str | Path) -> "KnowledgeBase":
        if not Path(path).is_dir():
            raise InputError(f"The knowledge base {path} is missing: {_REMEDY}")
        paths = [Path(path) / name for name in (META, *PARTS)]
        return cls.from_files({p.name: p.read_bytes() for p in paths if p.is_file()}, Path(path))

    def __reduce__(self) -> tuple:
        return self.from_files, (self.to_files(),)


def _parts(
    files: dict[str, bytes], folder: Path | None
) -> tuple[ConceptTable, NameTable, NgramIndex, VectorIndex]:
    concepts, names, ngrams, vectors = (files[name] for name in PARTS)
    return (
        ConceptTable.from_bytes(concepts),
        NameTable.from_bytes(names),
        NgramIndex.from_bytes(ngrams),
        VectorIndex.from_disk(folder / PARTS[-1]) if folder else VectorIndex.from_bytes(vectors),
    )
