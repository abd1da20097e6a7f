IS_SUPPORTED := (3, 11) <= sys.version_info[:2] <= (3, 14)
PYTHON ?= $(shell for each in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$each -c 'import sys; sys.exit(not $(IS_SUPPORTED))' 2>/dev/null && echo $$each && exit; \
	done; echo python3)
BIN := .venv/bin
# The folder of evaluation data, which docs/reference/benchmarks.md describes.
DATA ?= ../shared/data
UV_VERSION := 0.13.15
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
	--constraints constraints.txt
PRODUCT := --editable . --group bundle
BROWSER := api/browser
PAGE := api/teamlore_api/page/app.js
CLIENT := engine/teamlore_engine/accounts/wheel/.built
IN_FIREFOX := code graph inbox log memory overview proxy signing_in tending topics
NPM := $(BIN)/python $(BROWSER)/npm.py

.PHONY: install install-dev run chromium test test-fast test-slow test-firefox test-agents \
	lint format docs lock chaos fuzz bench bench-relations

# Hooks start often, and would compile these each time where Python may not write bytecode.
install: .venv/installed $(PAGE) $(CLIENT)
	@$(BIN)/python -m compileall -q client core

install-dev: install .venv/installed-dev

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(not $(IS_SUPPORTED) and \
		"The server needs Python 3.11 to 3.14: run make with PYTHON=/path/to/python3.14")'
	@$(PYTHON) -c 'import platform as p, sys; sys.exit((p.system(), p.machine()) == ("Darwin", "x86_64") and \
		"On a Mac the server needs Apple silicon and an arm64 Python: torch has no Intel build.")'
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)

# PyPI's torch brings several GB of CUDA, so a machine without a GPU tries the CPU build first.
# Nor does it need triton, a gigabyte that only compiles for GPUs.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing Python packages. This takes a few minutes the first time."
	@if command -v nvidia-smi >/dev/null; then $(INSTALL) $(PRODUCT); else \
		UV_HTTP_RETRIES=0 $(INSTALL) $(PRODUCT) --torch-backend cpu 2>.venv/cpu-build.log || { \
			echo "torch's CPU build is out of reach (see .venv/cpu-build.log); taking the larger one."; \
			echo triton | $(INSTALL) $(PRODUCT) --excludes -; }; \
	fi
	@touch $@

.venv/installed-dev: .venv/installed $(BROWSER)/package-lock.json | $(PAGE)
	$(INSTALL) --group dev
	$(NPM) install --silent --no-save
	@touch $@

$(BROWSER)/node_modules: $(BROWSER)/package-lock.json | .venv/installed
	@$(NPM) ci --silent --omit dev

$(PAGE): $(BROWSER)/package-lock.json $(BROWSER)/build.mjs \
		$(shell find $(BROWSER)/src $(BROWSER)/public -type f ! -name '*.d.ts') \
		| $(BROWSER)/node_modules
	@$(NPM) run --silent build

# The server hands this wheel to colleagues.
$(CLIENT): client/pyproject.toml $(shell find client/teamlore core -type f ! -name '*.pyc') \
		| .venv/installed
	@$(BIN)/uv build --quiet --wheel --clear --python $(BIN)/python --out-dir $(@D) client
	@touch $@

run: install
	@exec $(BIN)/teamlore serve $(ARGS)

# For the browser's tests: the machine's own, or Debian's, or else the one that Playwright fetches.
chromium: install-dev
	@which chromium chromium-browser google-chrome 2>/dev/null | grep -q . || \
	if [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && apt-get update -qq && \
		apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null; then :; \
	else $(BIN)/playwright install --only-shell chromium; fi

# A third process uses the cores while the tests of faults wait for leases and restarts.
test: chromium
	$(BIN)/pytest $(or $(ARGS),--numprocesses 3 -m "not slow")

test-fast: install-dev
	$(BIN)/pytest --numprocesses 2 -m "not server and not slow" $(ARGS)

test-slow: chromium test-firefox
	$(BIN)/pytest -m slow

test-firefox: install-dev
	$(BIN)/pytest $(IN_FIREFOX:%=tests/browser/test_%.py) --firefox

test-agents: install-dev
	$(BIN)/pytest -m agents tests/agents $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -c 'import json, teamlore_api.app as api; print(json.dumps(api.openapi_schema()))' \
		| $(NPM) run --silent types
	$(NPM) run --silent lint

format: install-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(NPM) run --silent format

docs: install
	$(BIN)/python docs/generate.py
	$(BIN)/python plugins/generate.py

chaos: install-dev
	$(BIN)/python -m tests.chaos $(ARGS)

fuzz: install-dev
	$(INSTALL) --group fuzz
	$(BIN)/python -m tests.fuzz $(ARGS)

bench: install-dev
	$(BIN)/python -m bench $(DATA) $(if $(GUIDANCE),--guidance $(GUIDANCE)) $(ARGS)

bench-relations: install-dev
	$(BIN)/python -m bench.relations $(DATA)

lock: | .venv/installed
	$(BIN)/uv pip compile pyproject.toml --group bundle --group dev --group fuzz --universal \
		--python-version 3.11 --no-header --no-annotate --quiet --output-file constraints.txt
	$(NPM) lock
