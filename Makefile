# Each target does its own set-up. Only Python 3.11 or later and make are needed.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: verify test lint lean benchmark

verify: .venv/.installed
	$(BIN)/proofcheck verify

test: .venv/.installed-test
	-$(BIN)/python -m proofcheck.lean_bridge.install
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/.installed-test
	$(BIN)/ruff check proofcheck tests benchmarks
	$(BIN)/ruff format --check proofcheck tests benchmarks
	$(BIN)/mypy

lean: .venv/.installed
	$(BIN)/python -m proofcheck.lean_bridge.install

benchmark: .venv/.installed-benchmark
	$(BIN)/python -m benchmarks

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q proofcheck
	touch $@

.venv/.installed-%: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
