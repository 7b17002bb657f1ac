# PYTHON makes the environment in VENV. It must be Python 3.11, 3.12 or 3.13.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install --quiet

.PHONY: sweep test test-quick lint benchmark

sweep: $(VENV)/.installed
	$(BIN)/python -m parity_bench -m wavelet=haar,db2 boundary=zero,symmetric

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto --dist loadgroup

test-quick: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto -m 'not slow'

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.installed-dev
	$(BIN)/python benchmarks/compare.py

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) --editable '.[dev]'
	touch $@
