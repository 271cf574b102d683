"""`bionen_indexer`: the MeSH headings of the chemicals that a document is about."""

import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy
import srsly
from spacy.attrs import IDX, SPACY
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples

from ..errors import InputError
from ..formats.docbin import extension_key
from ..ids import to_curie
from ..indexing.article import MAX_TITLE_TOKENS, Article, Places, token_weights
from ..indexing.headings import Headings
from ..indexing.method import Indexed, Method
from ..threads import one_thread
from ..tokenizer import sentence_starts
from ..tokens import token_texts
from .documents import gold_ids
from .head import Documents

FORMAT_VERSION = 1


class Indexer(Pipe):
    """It learns when it is initialized, from documents that the pipeline has annotated."""

    def __init__(self, name: str, method: Method, threshold: float | None) -> None:
        self.name = name
        self.method = method
        self.threshold = threshold
        self._headings: Headings | None = None

    @property
    def headings(self) -> Headings:
        if self._headings is None:
            raise InputError(f"{self.name} has learned nothing yet: initialize it, or load it")
        return self._headings

    def __call__(self, doc: Doc) -> Doc:
        least = self.method.threshold if self.threshold is None else self.threshold
        chosen = [pair for pair in self.scores(doc).items() if pair[1] >= least]
        doc._.mesh_index = sorted(chosen, key=lambda pair: (-pair[1], pair[0]))
        return doc

    @one_thread()
    def scores(self, doc: Doc) -> dict[str, float]:
        """Of all the candidates, by id."""
        ids = self.headings.ids
        scores = self.method.scores(self.article(doc)) if len(doc) else {}
        return {ids[row]: score for row, score in scores.items()}

    def name_of(self, heading_id: str) -> str | None:
        row = self._heading_row(heading_id)
        return None if row is None else self.headings.names[row]

    def _heading_row(self, heading_id: str) -> int | None:
        row = self.headings.row(heading_id)
        return row if row is not None and row < len(self.headings) else None

    def article(self, doc: Doc) -> Article:
        tokens = token_texts(doc)
        sections = []
        if given := doc._.bionen_sections:
            edges = doc.to_array(IDX).astype(int).searchsorted([own[:2] for own in given]).tolist()
            sections = [(*edge, own[2].upper()) for edge, own in zip(edges, given, strict=True)]
        if sections and sections[0][2] == "TITLE":
            title_end = sections[0][1]
        else:
            spaces = doc.to_array(SPACY)[:MAX_TITLE_TOKENS].tolist()
            title_end = [*sentence_starts(tokens[:MAX_TITLE_TOKENS], spaces), len(spaces)][0]
        weights = token_weights(len(doc), sections)
        return Article(self.headings, tokens, weights, title_end, self._mentions(doc))

    def _mentions(self, doc: Doc) -> Places:
        """Another linker's entities have no `kb_ids` and no score."""
        places: list[float] = []
        row_of, user_data = self.headings.row, doc.user_data
        for ent in doc.ents:
            # `ent._` would take longer than all else that is done for a mention.
            ids = user_data.get(extension_key("kb_ids", ent)) or map(to_curie, gold_ids(ent))
            score = user_data.get(extension_key("kb_score", ent)) or 1.0
            for row in map(row_of, ids):
                if row is not None:
                    places += row, ent.start, ent.end, score
        columns = numpy.array(places, float).reshape(-1, 4).T
        rows, starts, ends = columns[:3].astype(int)
        return Places(rows, starts, ends, columns[3])

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        headings: str | None = None,
        dev: Documents | None = None,
    ) -> None:
        """Each example's prediction has the links, and its reference the right `mesh_index`. The
        threshold is chosen on `dev`, or with none on the same examples."""
        validate_get_examples(get_examples, f"{self.name}.initialize")
        if headings is None or not Path(headings).is_file():
            raise InputError(
                f"{self.name}: `headings` ({headings}) is missing: run `spacy project run headings`"
            )
        self._headings = Headings.from_bytes(Path(headings).read_bytes())
        train = list(map(self.indexed, get_examples()))
        if not any(item.gold for item in train):
            raise InputError(f"{self.name}: no example has a chemical heading in doc._.mesh_index")
        tuning = train if dev is None or nlp is None else list(map(self.indexed, dev(nlp)))
        self.method.fit(train, tuning)

    def indexed(self, example: Example) -> Indexed:
        rows = (self._heading_row(heading_id) for heading_id, _ in example.y._.mesh_index)
        return Indexed(self.article(example.x), frozenset(r for r in rows if r is not None))

    def _files(self) -> dict[str, bytes]:
        if self._headings is None:
            return {}
        state = {"format_version": FORMAT_VERSION, "name": type(self.method).__name__}
        method = srsly.msgpack_dumps(state | self.method.state())
        return {"headings": self._headings.to_bytes(), "method": method}

    def _restore(self, files: Any) -> "Indexer":
        try:
            if files:
                self._load(files)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error) as error:
            raise InputError(
                f"{self.name}: its files are damaged or missing ({error!r}): install the pipeline "
                "again"
            ) from error
        return self

    def _load(self, files: dict[str, bytes]) -> None:
        state = srsly.msgpack_loads(files["method"])
        if state["format_version"] > FORMAT_VERSION:
            raise InputError(f"{self.name} was saved in a newer format: upgrade spacy-bionen")
        if state["name"] != type(self.method).__name__:
            raise InputError(
                f"{self.name} was trained with another `method`: train this one with "
                "`spacy project run index`"
            )
        self._headings = Headings.from_bytes(files["headings"])
        self.method.set_state(state, self._headings)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, data in self._files().items():
            Path(path, name).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Indexer":
        paths = [Path(path, name) for name in ("headings", "method")]
        return self._restore({own.name: own.read_bytes() for own in paths if own.exists()})

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._files())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Indexer":
        return self._restore(srsly.msgpack_loads(bytes_data))


@Language.factory(
    "bionen_indexer",
    requires=["doc.ents"],
    assigns=["doc._.mesh_index"],
    default_config={"method": {"@misc": "spacy_bionen.RankerIndexer.v1"}, "threshold": None},
)
def make_indexer(nlp: Language, name: str, method: Method, threshold: float | None) -> Indexer:
    return Indexer(name, method, threshold)


def find_indexer(nlp: Language) -> Indexer | None:
    return next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, Indexer)), None)
