# Each target sets up what it needs in .venv. Only Python 3.15+ and make are assumed.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint clean

demo: .venv/product
	$(BIN)/avmledger run ames --report report.html

test: .venv/test
	$(BIN)/python hatch_build.py
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses auto --dist loadgroup $(PYTEST_OPTIONS)

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src tests/api/typed_calls.py
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint --processes 0 src/avmledger/sql

clean:
	rm -rf .venv

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[test]"
	touch $@

.venv/lint: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dask,lint]"
	touch $@
