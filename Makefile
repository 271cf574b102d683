PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

PIPELINES := packages/en_bionen_sci packages/en_bionen_sci_sm

.PHONY: demo test lint check-install benchmark

demo: $(INSTALLED)
	$(BIN)/python examples/demo.py

test: $(INSTALLED)
	$(BIN)/pytest -q

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --exclude packages .
	$(BIN)/mypy

# Installs the last commit as a user would, in an environment of its own.
check-install: $(INSTALLED)
	bash .ci/check-install

# Needs the project's assets: see docs/speed.md.
benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks.compare
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.building
	$(BIN)/python -m benchmarks.indexing

$(INSTALLED): setup.cfg constraints.txt $(PIPELINES:=/meta.json)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev,ray,scispacy]' $(addprefix -e ,$(PIPELINES))
	touch $@
