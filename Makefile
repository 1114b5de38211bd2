PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --disable-pip-version-check -c constraints.txt
DATA = $(if $(LOCOMO),--locomo '$(LOCOMO)') $(if $(LONGMEMEVAL),--longmemeval '$(LONGMEMEVAL)') \
	$(if $(MEM0_PYTHON),--mem0-python '$(MEM0_PYTHON)')
# Empty without Node 20 and npm. The TypeScript client's tests are then skipped.
NODE_TOOLS := $(shell command -v npm >/dev/null && node -e 'process.exit(+(parseInt(process.versions.node) < 20))' \
	2>/dev/null && echo client/typescript/node_modules/.installed)

# The tests start hundreds of processes, each of which would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test lint pytest test-clients client reference bench-recall bench-currency bench-lasting bench-speed bench-growth bench-faults \
	bench-upgrade bench-answers train train-lasting

install: .venv/.installed

# It needs none of what the tests install.
run: .venv/.service-installed
	$(BIN)/pgrecall serve --demo

test:
	@$(MAKE) --no-print-directory --jobs=2 install $(NODE_TOOLS)
	@$(MAKE) --no-print-directory --jobs=2 lint pytest

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Left alone, xdist runs the files with fewest tests last. They are the slowest, so one worker would finish alone.
# A third worker uses the time in which the others wait for background jobs.
# On cores that are already full, numpy's threads only slow each other.
pytest: install $(NODE_TOOLS)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=3 --dist=loadfile --no-loadscope-reorder

# Runs the real Claude Code, Codex and Gemini CLI against a mock model. It needs Linux, npm, unshare and ip.
test-clients: install .cache/clients/.installed
	$(BIN)/python -m tests.real_clients.fetch
	HF_HUB_OFFLINE=1 PGRECALL_TEST_DATABASE_URL= tests/real_clients/isolated $(BIN)/pytest tests/real_clients $(FLAGS)

# Rewrites the clients' types and methods after a change to an operation.
client: install $(NODE_TOOLS)
	$(BIN)/python -m client.generate

# Rewrites docs/reference.md and docs/sql-reference.md from the code.
reference: install
	$(BIN)/python -m tests.reference
	$(BIN)/python -m tests.sql.catalogue

# Rewrites the pair classifier's weights, on a GPU if there is one. See training/pairs/README.md.
train: .cache/training/.installed
	.cache/training/bin/python -m training.pairs $(FLAGS)

# Rewrites the weights of the probe for what is lasting, in under a minute. See training/lasting/README.md.
train-lasting: install
	$(BIN)/python -m training.lasting

bench-recall: install
	$(BIN)/python -m benchmarks.recall $(DATA) $(if $(REALTALK),--realtalk '$(REALTALK)') $(if $(BEAM),--beam '$(BEAM)') \
		$(if $(XQUAD),--xquad '$(XQUAD)') $(if $(SCIFACT),--scifact '$(SCIFACT)') $(if $(VAULT),--vault '$(VAULT)') $(FLAGS)

bench-answers: install
	$(BIN)/python -m benchmarks.answers $(if $(LOCOMO),--locomo '$(LOCOMO)') \
		$(if $(LONGMEMEVAL),--longmemeval '$(LONGMEMEVAL)') $(if $(BEAM),--beam '$(BEAM)') $(FLAGS)

bench-currency: install
	$(BIN)/python -m benchmarks.currency $(if $(SCENARIOS),--scenarios '$(SCENARIOS)') \
		$(if $(REPOSITORIES),--repositories '$(REPOSITORIES)') $(if $(SEDIMENT),--sediment '$(SEDIMENT)') \
		$(if $(FACTCONSOLIDATION),--factconsolidation '$(FACTCONSOLIDATION)') $(if $(USERS),--users '$(USERS)') $(FLAGS)

bench-lasting: install
	$(BIN)/python -m benchmarks.lasting $(if $(USERS),--users '$(USERS)') \
		$(if $(REPOSITORIES),--repositories '$(REPOSITORIES)') $(FLAGS)

bench-speed: install
	$(BIN)/python -m benchmarks.speed $(DATA) $(FLAGS)

bench-growth: install
	$(BIN)/python -m benchmarks.growth $(FLAGS)

bench-faults: install
	$(BIN)/python -m benchmarks.faults $(FLAGS)

bench-upgrade: install
	$(BIN)/python -m benchmarks.upgrade $(FLAGS)

client/typescript/node_modules/.installed: client/typescript/package.json client/typescript/package-lock.json
	cd client/typescript && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

.cache/clients/.installed: tests/real_clients/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-package-lock --no-audit --no-fund
	@touch $@

.cache/training/.installed: training/pairs/requirements.txt pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --disable-pip-version-check -c constraints.txt -r $< -e .
	@touch $@

.venv/.installed: .venv/.service-installed client/pyproject.toml
	$(PIP_INSTALL) -e '.[dev]' -e ./client
	@touch $@

.venv/.service-installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "pgrecall needs Python 3.11 or newer, and $(PYTHON) is missing or older." >&2; \
		echo "Name another, as in: make install PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) -e .
	@touch $@
