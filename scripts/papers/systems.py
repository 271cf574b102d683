"""What is known of each config in configs/papers/, besides the config."""

from dataclasses import dataclass, field
from pathlib import Path

import srsly

METRICS = Path("metrics") / "papers"
# The shipped design, which is configs/base.cfg with no paper's overlay.
BASELINE = "base"
_FACTS = srsly.read_yaml(Path(__file__).with_name("systems.yml"))
CLAIMS: list[dict] = _FACTS["claims"]


@dataclass
class System:
    corpus: str = "ncbi"
    # By measure and corpus.
    published: dict[str, dict[str, float]] = field(default_factory=dict)
    encoder: str = ""
    # A config that differs only in how the linker predicts, and whose run serves this one too.
    weights_of: str | None = None


SYSTEMS = {stem: System(**facts) for stem, facts in _FACTS["systems"].items()}


def metrics_file(stem: str, corpus: str, split: str) -> Path:
    return METRICS / corpus / f"{stem}.{split}.json"
