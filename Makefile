PYTHON ?= python3
VENV ?= .venv
# Pinned here so that development and CI use one build. The package itself allows later releases.
TORCH ?= torch==2.13.0
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := $(VENV)/installed

.PHONY: help install demo test lint format wheel

help: ## List these tasks
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "%-8s %s\n", $$1, $$2 }' Makefile

install: $(INSTALLED) ## Set up the virtual environment

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet $(TORCH)
	$(BIN)/python -m pip install --quiet --editable ".[probe,dask,dev]"
	touch $@

demo: $(INSTALLED) ## Train, evaluate and compare, with no data download
	@$(BIN)/gibbsvec demo

test: $(INSTALLED) ## Run the tests; GIBBSVEC_DATA adds those on real data
	$(BIN)/python -m pytest

lint: $(INSTALLED) ## Check style, types and the layering of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED) ## Format the code
	$(BIN)/ruff check --fix --select I .
	$(BIN)/ruff format .

wheel: $(INSTALLED) ## Build the wheel, and try it in a new environment
	$(BIN)/python .ci/check_wheel.py $(TORCH)
