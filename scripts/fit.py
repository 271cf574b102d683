"""Run `spacy train` on the base config under an encoder's overlay, resuming if it can."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import spacy
from thinc.api import Config
from weasel.util import get_checksum

from spacy_bionen.cli.running import run
from spacy_bionen.errors import InputError
from spacy_bionen.models.shim import ModuleShim
from spacy_bionen.training.checkpoints import steps_in_checkpoint

from .layout import parts

CONFIGS = Path("configs")


def main(
    encoder: str,
    corpus: Path,
    dictionary: Path,
    stand_ins: Path,
    name_encoder: Path,
    kb: Path,
    output: Path,
    steps: int,
    gpu_id: int = -1,
    model_labelled: Path | None = None,
) -> None:
    config = merged_config(encoder)
    inputs = {
        "train": corpus / "train.spacy",
        "dev": corpus / "dev.spacy",
        "dictionary": dictionary,
        "stand_ins": stand_ins,
        "name_encoder": name_encoder,
        "kb": kb,
    } | ({"model_labelled": model_labelled} if model_labelled else {})
    train(config, inputs, output, steps, gpu_id)


def train(config: Config, inputs: dict[str, Path], output: Path, steps: int, gpu_id: int) -> None:
    checkpoint = output / f"checkpoint-{settle(config, inputs, output, steps)}"
    done = steps_in_checkpoint(checkpoint)
    if done:
        print(f"Resuming after step {done} of {steps}", flush=True)
    overrides = {
        "paths.checkpoint": checkpoint.as_posix(),
        "run.steps_done": done,
        "training.max_steps": max(1, steps - done),
        # Or the resumed run would see the first run's first batches again.
        "system.seed": config["system"]["seed"] + done,
    }
    command = ["spacy", "train", output / "config.cfg", "--output", output, "--gpu-id", gpu_id]
    command += [f"--{key}={value}" for key, value in overrides.items()]
    if status := subprocess.run([sys.executable, "-u", "-m", *map(str, command)]).returncode:
        sys.exit(status)
    finish(output)
    checkpoint.unlink(missing_ok=True)


def settle(config: Config, inputs: dict[str, Path], output: Path, steps: int) -> str:
    """Write the run's config. What is saved of a run serves only one with the returned hash."""
    config["paths"].update({key: path.as_posix() for key, path in inputs.items()})
    config["run"]["steps"] = steps
    output.mkdir(parents=True, exist_ok=True)
    config.to_disk(output / "config.cfg", interpolate=False)
    settings = "".join(map(get_checksum, [output / "config.cfg", *inputs.values()]))
    return hashlib.sha256(settings.encode()).hexdigest()[:12]


def merged_config(overlays: str, paper: str | None = None) -> Config:
    """An encoder, then any of configs/ablations/, joined by "+"; then one of configs/papers/."""
    encoder, *ablations = parts(overlays)
    config = read_config(CONFIGS / "base.cfg")
    if (path := CONFIGS / "encoders" / f"{encoder}.cfg").is_file():
        config = config.merge(read_config(path))
    else:
        config["components"]["transformer"]["model"]["name"] = encoder
    for name in ablations:
        config = config.merge(read_config(CONFIGS / "ablations" / f"{name}.cfg"))
    if paper is not None:
        config["paths"]["encoder"] = config["components"]["transformer"]["model"].get("name")
        config = config.merge(read_config(CONFIGS / "papers" / f"{paper}.cfg"))
    for section in (config["components"], config["initialize"]["components"]):
        for name in section.keys() - config["nlp"]["pipeline"]:
            del section[name]
    return config


def read_config(path: Path) -> Config:
    if not path.is_file():
        raise InputError(f"{path} is missing: name a config of that folder")
    return Config().from_disk(path, interpolate=False)


def finish(output: Path) -> None:
    """Keep the last weights, rounded to fp16 now so that what is scored is what is shipped."""
    # The strings are the training corpus's words, which the pipeline does not need.
    nlp = spacy.load(output / "model-last", exclude=["strings"])
    for _, pipe in nlp.pipeline:
        for node in pipe.model.walk() if hasattr(pipe, "model") else []:
            for shim in node.shims:
                if isinstance(shim, ModuleShim):
                    shim.round_to_half()
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    nlp.config["run"]["steps_done"] = 0
    # These come from documents that may have been trained on.
    nlp.meta.pop("performance", None)
    shutil.rmtree(output / "pipeline", ignore_errors=True)
    nlp.to_disk(output / "pipeline")
    for name in ("model-last", "model-best"):
        shutil.rmtree(output / name)


if __name__ == "__main__":
    run(main)
