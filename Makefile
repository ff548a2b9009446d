PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: run test test-agents test-vm bench format

run: .venv/.run
	@$(BIN)/python scripts/first_run.py

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/mypy plugins/*/openskilld_*
	$(BIN)/pytest -n auto

test-agents: .venv/.dev
	tests/agents/run

test-vm: .venv/.dev
	tests/vm/run

bench: .venv/.run
	$(BIN)/python -m benchmarks $(ARGS)

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/.run: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable . >&2
	@touch $@

.venv/.dev: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.run
