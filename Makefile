PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test test-quick lint install browser firefox

demo: $(VENV)/.runtime
	$(BIN)/batchscraper demo

test: install browser firefox
	$(BIN)/pytest -n 3 --dist worksteal

test-quick: install
	$(BIN)/pytest --quick -n 2 --dist worksteal

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --platform linux
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

install: $(VENV)/.dev

# Playwright's own Chromium if there is none, or the system's package where that cannot be had.
# Without either, the browser tests are skipped; with CI set, they fail.
FIND_BROWSER := $(BIN)/python -m batchscraper.crawl.browser.discovery
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
APT := $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get -qq

browser: | $(VENV)/.dev
	@$(FIND_BROWSER) \
	|| { $(BIN)/playwright install --no-shell chromium \
		&& { $(BIN)/playwright install-deps chromium || true; }; } \
	|| { $(APT) update && $(APT) install -y --no-install-recommends chromium chromium-sandbox procps; } \
	|| { echo "No browser could be installed; install Chromium or Chrome."; test -z "$$CI"; }

# The dashboard is also tested in a stock Firefox. Without it, that test is skipped, or fails in CI.
firefox:
	@command -v firefox-esr >/dev/null || command -v firefox >/dev/null \
	|| { $(APT) update && { $(APT) install -y --no-install-recommends firefox-esr \
		|| $(APT) install -y --no-install-recommends firefox; }; } \
	|| { echo "Firefox could not be installed; put it on the PATH."; test -z "$$CI"; }

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
	|| { echo "batchscraper needs Python 3.11 or newer. Name one: make PYTHON=python3.13"; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@ $(VENV)/.runtime
