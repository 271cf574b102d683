PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint check-install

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

$(INSTALLED): setup.cfg constraints.txt packages/en_bionen_sci/meta.json
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev,ray,scispacy]' -e packages/en_bionen_sci
	touch $@
