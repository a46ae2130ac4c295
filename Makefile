# make crawl [SEEDS=…] [OUT=…] [ARGS="-a max_pages=100"]    crawl, by default the demo site on loopback
# make demo                                                 serve the demo site, for the manual's examples
# make render                                               set up -a render: Playwright, and Debian's Chromium
# make test                                                 run the tests
# make lint                                                 run ruff and mypy
# make scrapyd [PORT=6800]                                  start a scrapyd on loopback, and deploy to it

PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
VENV ?= .venv
BIN := $(VENV)/bin
PORT ?= 6800

# Through the environment and unexpanded, so that the & and $ of a URL reach the spider.
override SEEDS := $(value SEEDS)
export SEEDS OUT

.PHONY: crawl demo render test lint scrapyd

crawl: $(VENV)/requirements.txt
	@$(BIN)/python -m demo $(ARGS)

demo: $(VENV)/requirements.txt
	@$(BIN)/python -m demo.site

render: $(VENV)/requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements-dev.txt -e '.[render]'
	@$(BIN)/python -c 'from crawler.crawl.browser.chromium import find_browser; print(find_browser(None))' 2>/dev/null || { \
		command -v apt-get >/dev/null || { echo "Install Chromium, or give its path in SITEMILL_BROWSER" >&2; exit 1; }; \
		root=$$([ "$$(id -u)" = 0 ] || echo sudo); $$root apt-get update -qq && \
		$$root apt-get install -y -qq --no-install-recommends chromium-headless-shell chromium-sandbox; }

test: $(VENV)/requirements-dev.txt
	$(BIN)/python -m pytest -n auto --dist loadgroup $(ARGS)

lint: $(VENV)/requirements-dev.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

scrapyd: $(VENV)/requirements-dev.txt
	@$(BIN)/python -m demo.scrapyd $(PORT)

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Sitemill needs Python 3.11 or later: give it as make PYTHON=…" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

# A copy of each requirements file marks what is installed.
$(VENV)/requirements.txt: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $< -e .
	@cp $< $@

$(VENV)/requirements-dev.txt: requirements-dev.txt $(VENV)/requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -r $<
	@cp $< $@
