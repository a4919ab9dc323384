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
	$(BIN)/mypy --python-version 3.13 labkit notebooks/checks labkit_teach/authoring/templates
	$(BIN)/lint-imports --no-logo

demo: $(READY)
	$(BIN)/python -m examples.demo examples/output

install: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 15) and sys.exit("labkit needs Python 3.15 or newer: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q labkit labkit_teach  # pip compiles only what it copies
	touch $@
