PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: run test test-slow lint bench reports oldest

run: .venv/installed
	$(BIN)/durak-sim match thrifty lowest --out runs/first

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4

# Many of these wait for other processes, so three workers keep two cores busy.
test-slow: .venv/installed-dev
	$(BIN)/python -c "import torch" || $(INSTALL) -e ".[train]"
	$(BIN)/python -c "import sb3_contrib" || $(INSTALL) sb3-contrib
	$(BIN)/pytest -n 3 -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed
	$(BIN)/durak-sim bench baseline/plugin.py champion --rules teams --rules duel --unit round --unit match --baseline baseline/lowest.c --repeats 5 --seconds 1

reports: .venv/installed
	$(BIN)/python experiments/guide.py

# The lowest version of each dependency that pyproject.toml allows must do the main job, with the usual bytes.
oldest: .venv/installed
	$(PYTHON) -m venv --clear .venv-oldest
	grep -oE '"[a-z0-9]+>=[0-9.]+' pyproject.toml | sed 's/"//; s/>=/==/' > .venv-oldest/pins.txt
	.venv-oldest/bin/pip install --quiet --disable-pip-version-check -c .venv-oldest/pins.txt ".[cluster]" pytest pytest-xdist hypothesis
	.venv-oldest/bin/pytest -q $(patsubst %,tests/*/test_%.py,first_release leagues readings run records)
	.venv-oldest/bin/durak-sim run thrifty lowest --json --cluster local > .venv-oldest/result.json
	$(BIN)/durak-sim run thrifty lowest --json | cmp - .venv-oldest/result.json

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 16) and "durak-sim needs Python 3.11 to 3.15. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) -e .
	$(BIN)/python -m compileall -q durak_sim
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(INSTALL) -e ".[dev]"
	touch $@ .venv/installed
