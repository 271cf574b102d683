"""The knowledge base: concepts, their names, and two indexes of those names."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import methodcaller
from pathlib import Path

import numpy

from ..errors import InputError
from ..files import replacing
from .concepts import ConceptTable
from .names import DocumentPhrases, NameTable, collect_names
from .ngrams import NgramIndex
from .vectors import VectorIndex
from .vocabulary import Entry

FORMAT_VERSION = 1
EMBEDDING_BATCH = 512

_META = "meta.json"
_PARTS = ("concepts.jsonl.gz", "names.npz", "ngrams.npz", "vectors.faiss")
_REMEDY = "reinstall the pipeline, or build it with `spacy project run build-kb`"


@dataclass
class KnowledgeBase:
    cui_to_entity: ConceptTable
    names: NameTable
    ngrams: NgramIndex
    vectors: VectorIndex
    # The fingerprint of the name encoder that made the vectors.
    encoder: str

    @classmethod
    def build(
        cls,
        entries: Iterable[Entry],
        embed: Callable[[list[str]], numpy.ndarray],
        encoder: str,
        corpus: Iterable[DocumentPhrases] = (),
    ) -> "KnowledgeBase":
        entries = list(entries)
        concepts = ConceptTable.build(entry.concept for entry in entries if entry.is_linked)
        names, texts = collect_names(entries, concepts, corpus)
        starts = range(0, len(texts), EMBEDDING_BATCH)
        vectors = numpy.concatenate([embed(texts[i : i + EMBEDDING_BATCH]) for i in starts])
        return cls(concepts, names, NgramIndex.build(texts), VectorIndex.build(vectors), encoder)

    def target_ids(self, target: int) -> list[str]:
        rows = [target] if target < self.names.nil else self.names.concept_rows(target)
        return [self.cui_to_entity.ids[row] for row in rows]

    def to_files(self) -> dict[str, bytes]:
        parts = self.cui_to_entity, self.names, self.ngrams, self.vectors
        files = dict(zip(_PARTS, map(methodcaller("to_bytes"), parts), strict=True))
        meta = {
            "format_version": FORMAT_VERSION,
            "name_encoder": self.encoder,
            "concepts": len(self.cui_to_entity),
            "names": len(self.names.targets),
            "sha256": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
        }
        return files | {_META: json.dumps(meta, indent=2).encode()}

    @classmethod
    def from_files(cls, files: dict[str, bytes], folder: Path | None = None) -> "KnowledgeBase":
        def refusal(cause: str, remedy: str = _REMEDY) -> InputError:
            return InputError(f"The knowledge base {folder or 'in memory'} {cause}: {remedy}")

        try:
            meta = json.loads(files[_META])
            version = int(meta["format_version"])
            if version <= FORMAT_VERSION:
                encoder = meta["name_encoder"]
                checksums = {name: meta["sha256"][name] for name in _PARTS}
        except (KeyError, TypeError, ValueError) as error:
            raise refusal(f"has no readable {_META}") from error
        if version > FORMAT_VERSION:
            cause = f"has format {version}, and this release reads up to {FORMAT_VERSION}"
            raise refusal(cause, "upgrade spacy-bionen")
        for name, checksum in checksums.items():
            if hashlib.sha256(files.get(name, b"")).hexdigest() != checksum:
                raise refusal(f"has a missing or damaged {name}")
        concepts, names, ngrams, vectors = (files[name] for name in _PARTS)
        return cls(
            ConceptTable.from_bytes(concepts),
            NameTable.from_bytes(names),
            NgramIndex.from_bytes(ngrams),
            VectorIndex.from_disk(folder / _PARTS[-1])
            if folder
            else VectorIndex.from_bytes(vectors),
            encoder,
        )

    def to_disk(self, path: str | Path) -> None:
        for name, data in self.to_files().items():
            with replacing(Path(path) / name) as partial:
                partial.write_bytes(data)

    @classmethod
    def from_disk(cls, path: str | Path) -> "KnowledgeBase":
        if not Path(path).is_dir():
            raise InputError(f"The knowledge base {path} is missing: {_REMEDY}")
        paths = [Path(path) / name for name in (_META, *_PARTS)]
        return cls.from_files({p.name: p.read_bytes() for p in paths if p.is_file()}, Path(path))

    def __reduce__(self) -> tuple:
        return self.from_files, (self.to_files(),)
