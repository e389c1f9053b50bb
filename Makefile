# Needs python3 (3.11 or newer), make and git. Everything else is installed into .venv and frontend/node_modules.

PYTHON ?= python3
PORT ?= 8420

BIN := .venv/bin
DONE := .venv/.done
# The system's certificates, like pip's, so that a company's proxy works.
UV := $(BIN)/uv --system-certs
# Compiled now, because with PYTHONDONTWRITEBYTECODE set every start of every process would compile it all again.
INSTALL := $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python
LOCK := $(UV) pip compile --quiet --generate-hashes --universal --python-version 3.11 --no-header --no-annotate
NPM := cd frontend && ../$(BIN)/python ../scripts/npm.py
API_TYPES := frontend/src/lib/api.gen.ts
# Folders are listed too, since deleting a file changes only its folder.
PAGE_SOURCES := $(shell find frontend/* \( -name node_modules -o -name dist \) -prune -o -print)

.PHONY: run setup dev test check lock bench chaos types
.NOTPARALLEL:

run: setup
	@exec $(BIN)/tailbook serve --demo --port $(PORT)

setup: $(DONE)/tailbook frontend/dist/index.html

dev: $(DONE)/tailbook $(DONE)/npm
	@exec $(BIN)/python scripts/dev.py $(PORT)

test: check setup
	@sh scripts/ensure-chromium.sh
	$(NPM) run test
	$(BIN)/pytest -n 5 --dist loadfile --no-loadscope-reorder

check: $(DONE)/dev $(DONE)/npm
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy & ($(NPM) run check); pages=$$?; wait $$! && exit $$pages
	@cp -p $(API_TYPES) $(DONE)/api-types
	$(NPM) run --silent types
	@cmp -s $(API_TYPES) $(DONE)/api-types || { echo "$(API_TYPES) was stale; commit the new one." >&2; exit 1; }
	@touch -r $(DONE)/api-types $(API_TYPES)

types: $(DONE)/tailbook $(DONE)/npm
	$(NPM) run types

bench: $(DONE)/dev setup
	$(BIN)/python -m benchmarks $(ONLY)

chaos: $(DONE)/dev
	$(BIN)/python -m tests.chaos

# Keeps the versions that are locked, unless given for example LOCK_ARGS=--upgrade.
lock: $(DONE)/uv
	$(LOCK) $(LOCK_ARGS) --group uv -o requirements/uv.txt
	$(LOCK) $(LOCK_ARGS) pyproject.toml --group build -o requirements/run.txt
	$(LOCK) $(LOCK_ARGS) pyproject.toml --group build --group dev -c requirements/run.txt -o requirements/dev.txt
	$(NPM) install --package-lock-only --omit-lockfile-registry-resolved

$(DONE)/uv: requirements/uv.txt
	@command -v $(PYTHON) >/dev/null || { echo "Tailbook needs $(PYTHON), version 3.11 or newer." >&2; exit 1; }
	@$(PYTHON) scripts/check_python.py
	@echo "Creating the Python environment in .venv"
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --require-hashes -r $<
	@mkdir -p $(DONE) && touch $@

$(DONE)/packages: requirements/run.txt | $(DONE)/uv
	@echo "Installing the Python packages"
	@$(INSTALL) --require-hashes -r $<
	@touch $@

$(DONE)/tailbook: pyproject.toml $(DONE)/packages
	@$(INSTALL) --no-deps --no-build-isolation --editable .
	@$(BIN)/python -m compileall -q backend workers
	@touch $@

$(DONE)/dev: requirements/dev.txt | $(DONE)/tailbook
	@echo "Installing the tools for development"
	@$(INSTALL) --require-hashes -r $<
	@touch $@

$(DONE)/npm: frontend/package-lock.json | $(DONE)/packages
	@echo "Installing the packages of the pages"
	@$(NPM) ci --loglevel=error
	@touch $@

frontend/dist/index.html: $(PAGE_SOURCES) $(DONE)/npm
	@echo "Building the pages"
	@$(NPM) run --silent build -- --logLevel=warn
