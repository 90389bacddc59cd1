PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: site manual serve check test test-browsers lint bench

site: .venv/installed
	$(BIN)/explorable build

manual: .venv/installed
	$(BIN)/python -m manual

serve: .venv/installed
	$(BIN)/explorable serve

check: .venv/installed
	$(BIN)/explorable check

test: .venv/installed-dev
	$(BIN)/python tests/support/browser.py
	$(BIN)/python -m pytest -n auto --dist loadfile

test-browsers: .venv/installed-dev
	$(BIN)/python tests/support/webdriver.py
	$(BIN)/python -m pytest tests/browsers

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy generator
	$(BIN)/lint-imports --no-cache
	npx eslint
	npx tsc
	npx prettier --check templates/js templates/css

bench: .venv/installed-dev
	$(BIN)/python tests/support/browser.py
	$(BIN)/python -m benchmarks

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

node_modules/installed: package.json
	npm install --silent
	touch $@
