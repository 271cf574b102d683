"""What lets `spacy train` go on where it was interrupted."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.util import registry
from thinc.api import Model, warmup_linear

from ..files import replacing


@registry.callbacks("spacy_bionen.save_checkpoint.v1")
def create_checkpoint_saver(path: str | None, every: int, steps_done: int = 0) -> Callable:
    """For `training.before_update`. `steps_done` are those of earlier, interrupted runs."""
    return partial(_save, path, every, steps_done)


@registry.callbacks("spacy_bionen.load_checkpoint.v1")
def create_checkpoint_loader(path: str | None, steps_done: int = 0) -> Callable:
    """For `initialize.after_init`. It does nothing unless steps are done."""
    return partial(_load, path if steps_done else None)


@registry.schedules("spacy_bionen.warmup_linear.v1")
def resumed_warmup_linear(
    peak_rate: float, warmup_share: float, total_steps: int, steps_done: int = 0
) -> Iterator[float]:
    warmup_steps = int(warmup_share * total_steps)
    yield from islice(warmup_linear(peak_rate, warmup_steps, total_steps), steps_done, None)


def steps_in_checkpoint(path: Path) -> int:
    return srsly.read_msgpack(path)["steps"] if path.exists() else 0


def _models(nlp: Language) -> dict[str, Model]:
    return {name: pipe.model for name, pipe in nlp.pipeline if isinstance(pipe, TrainablePipe)}


def _save(
    path: str | None, every: int, steps_done: int, nlp: Language, info: dict[str, Any]
) -> None:
    if path is None or info["step"] == 0 or info["step"] % every:
        return
    models = {name: model.to_bytes() for name, model in _models(nlp).items()}
    with replacing(Path(path)) as partial_path:
        srsly.write_msgpack(partial_path, {"steps": steps_done + info["step"], "models": models})


def _load(path: str | None, nlp: Language) -> Language:
    if path is not None:
        saved = srsly.read_msgpack(path)["models"]
        for name, model in _models(nlp).items():
            model.from_bytes(saved[name])
    return nlp
