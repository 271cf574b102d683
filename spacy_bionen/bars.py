"""Progress bars on standard error, which do not flood a log."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

SECONDS_BETWEEN_LOG_LINES = 30


def progress_bar(unit: str, items: Iterable | None = None, **settings: Any) -> Any:
    pause = 0.5 if sys.stderr.isatty() else SECONDS_BETWEEN_LOG_LINES
    defaults = {"leave": False, "mininterval": pause, "maxinterval": 2 * pause, "delay": pause}
    return tqdm(items, unit=f" {unit}", **defaults | settings)
