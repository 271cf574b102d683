"""Write a trained pipeline to packages/ as a distribution, by `spacy package`."""

import shutil
import tempfile
from importlib.metadata import version as installed_version
from pathlib import Path

import srsly
from spacy.cli.package import package

from spacy_bionen.cli.running import run

from .layout import trained

# A package's description and credits: NAME.json here, with the licence texts in sources.txt.
DESCRIPTIONS = Path("configs/packages")


def main(pipeline: Path, name: str, version: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        staged, built = Path(scratch) / "staged", Path(scratch) / "built"
        shutil.copytree(trained(pipeline), staged)
        meta = srsly.read_json(staged / "meta.json") | {"name": name, "version": version}
        if (description := DESCRIPTIONS / f"{name}.json").exists():
            meta |= srsly.read_json(description)
            shutil.copy("LICENSE", staged)
            shutil.copy(DESCRIPTIONS / "sources.txt", staged / "LICENSES_SOURCES")
        # With no upper bound, since every later release opens what this one stores.
        meta["requirements"] = [
            f"{needed}>={installed_version(needed)}"
            for needed in ("spacy-bionen", "spacy-transformers")
        ]
        srsly.write_json(staged / "meta.json", meta)
        built.mkdir()
        package(staged, built, create_sdist=False)
        target = Path("packages") / f"{meta['lang']}_{name}"
        shutil.rmtree(target, ignore_errors=True)
        shutil.move(built / f"{target.name}-{version}", target)
        # Its setup.py makes these copies, and installing should change no committed file.
        for folder in (target / target.name, target / target.name / f"{target.name}-{version}"):
            shutil.copy(target / "meta.json", folder)
    print(f"Install it with: pip install {target}")


if __name__ == "__main__":
    run(main)
