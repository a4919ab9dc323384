PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed

.PHONY: lab test lint demo install

lab: $(READY)
	$(BIN)/labkit start

test: $(READY)
	$(BIN)/pytest --nbval --numprocesses auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

demo: $(READY)
	$(BIN)/python -m examples.demo examples/output

install: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("labkit needs Python 3.11 or newer: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
