PYTHON ?= python3
BIN := .venv/bin

NEWEST ?= 3.15
LOWEST ?= 3.11
# The tests start many processes, which would each compile the source again if bytecode were not kept.
TEST_VARIABLES := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=

.PHONY: demo test test-versions test-lowest test-newest reference pictures

demo: .venv/installed
	$(BIN)/gpvision demo --out demo --overwrite

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(TEST_VARIABLES) $(BIN)/pytest -n auto --dist worksteal

# Training, applying and video, with the lowest versions that setup.cfg allows and with the newest of everything.
# LOWEST and NEWEST are Python versions, which uv fetches, or paths of interpreters.
test-versions:
	$(MAKE) -j 2 --output-sync test-lowest test-newest

test-lowest: VENV_OPTIONS = --python $(LOWEST)
test-lowest: RESOLUTION = lowest-direct
test-newest: VENV_OPTIONS = --python $(NEWEST)
test-newest: RESOLUTION = highest
test-lowest test-newest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear $(VENV_OPTIONS) .venv/$@
	$(BIN)/uv pip install --quiet --python .venv/$@ --resolution $(RESOLUTION) -e ".[export]"
	$(BIN)/uv pip install --quiet --python .venv/$@ pytest hypothesis
	$(TEST_VARIABLES) .venv/$@/bin/pytest -q -p no:cacheprovider --basetemp .venv/$@/tmp \
		tests/data/test_*.py tests/cli tests/plugins/motion/test_commands.py tests/gp/test_estimators.py

reference: .venv/installed
	$(BIN)/python -m gpvision.harness.config.reference docs/reference.md
	$(BIN)/python tests/docs/write_api.py

# Follows the tutorials, and keeps what they show. It needs Chromium.
pictures: .venv/installed-dev
	$(BIN)/python -m tests.docs.draw_pictures

# Not python, which a venv that failed for want of ensurepip leaves behind.
$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/installed-dev: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet -e ".[dev,bench,cluster,export]" -e experiments/translation
	touch $@ .venv/installed
