"""Whether a pipeline can be loaded, told without the seconds that importing spaCy takes."""

from importlib.metadata import distributions
from pathlib import Path

from .errors import InputError

DEFAULT_PIPELINE = "en_bionen_sci"


def check_pipeline(name: str, how: str = "with --model") -> None:
    if not ((Path(name) / "config.cfg").is_file() or (name and any(distributions(name=name)))):
        raise InputError(
            f'The pipeline "{name}" is neither installed nor a folder with a config.cfg: install '
            f"it as the README says, or give another {how}"
        )
