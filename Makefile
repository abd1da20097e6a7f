PYTHON ?= python3
BIN := .venv/bin
# The folder of evaluation data, which docs/benchmarks.md describes.
DATA ?= ../shared/data
UV_VERSION := 0.13.15
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --compile-bytecode \
	--constraints constraints.txt --group dev --editable .
BROWSER := api/browser
PAGE := api/teamlore_api/page/app.js
NPM := $(BIN)/python $(BROWSER)/npm.py

.PHONY: install run chromium test test-slow lint format lock chaos fuzz bench bench-relations

# Hooks start often, and would compile these each time where Python may not write bytecode.
install: .venv/installed $(PAGE)
	@$(BIN)/python -m compileall -q client core

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Teamlore needs Python 3.11 or newer: run make with PYTHON=/path/to/python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv==$(UV_VERSION)

# PyPI's torch brings several GB of CUDA, so a machine without a GPU tries the CPU build first.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	@if command -v nvidia-smi >/dev/null; then $(INSTALL); else \
		echo "Installing Python packages with the CPU build of torch..."; \
		UV_HTTP_RETRIES=0 $(INSTALL) --torch-backend cpu 2>.venv/cpu-build.log || { \
			echo "That build is out of reach (see .venv/cpu-build.log); taking the default one."; \
			$(INSTALL); }; \
	fi
	@touch $@

$(BROWSER)/node_modules/.package-lock.json: $(BROWSER)/package-lock.json | .venv/installed
	$(NPM) ci

$(PAGE): $(BROWSER)/node_modules/.package-lock.json $(BROWSER)/build.mjs \
		$(shell find $(BROWSER)/src $(BROWSER)/public)
	$(NPM) run --silent build

run: install
	@exec $(BIN)/teamlore serve $(ARGS)

# For the browser's tests: the machine's own, or Debian's, or else the one that Playwright fetches.
chromium: install
	@which chromium chromium-browser google-chrome 2>/dev/null | grep -q . || \
	if [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && apt-get update -qq && \
		apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null; then :; \
	else $(BIN)/playwright install --only-shell chromium; fi

test: chromium
	$(BIN)/pytest $(or $(ARGS),--numprocesses 2 -m "not slow")

test-slow: install
	$(BIN)/pytest -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run --silent lint

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(NPM) run --silent format

chaos: install
	$(BIN)/python -m tests.chaos $(ARGS)

fuzz: install
	$(BIN)/uv pip install --python $(BIN)/python --quiet --constraints constraints.txt --group fuzz
	$(BIN)/python -m tests.fuzz $(ARGS)

bench: install
	$(BIN)/python -m bench $(DATA) $(ARGS)

bench-relations: install
	$(BIN)/python -m bench.relations $(DATA)

lock: | .venv/installed
	$(BIN)/uv pip compile pyproject.toml --group dev --group fuzz --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt
	$(NPM) lock
