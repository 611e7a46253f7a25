# Needs Python 3.11 to 3.14. Name another with: make install PYTHON=python3.12
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
EXTRAS := destinations,mysql,postgres,s3,spark,test
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --compile-bytecode --constraints constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: help install demo test test-quick test-faults lint docs constraints up

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z.-]+:.*## /{printf "make %-12s %s\n", $$1, $$2}' Makefile

install: $(VENV)/.everything ## create .venv with every extra and test tool

demo: $(VENV)/.core ## take a simulated shop through the Airflow DAG
	$(BIN)/serpmart demo

test: install ## run every test but those of test-faults
	$(PYTEST) -m "not faults"

test-faults: install ## kill runs, damage files and fail each Airflow task in turn
	$(PYTEST) -m faults

test-quick: install ## run the tests that start no server or browser
	$(PYTEST) -m "not slow"

lint: install ## check style, types and SQL
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/sqlfluff lint dbt_project/models
	$(BIN)/sqlfluff lint include --templater jinja --ignore templating --processes 0

docs: install ## write the metric, table and settings references from their declarations
	$(BIN)/python docs/generate.py

constraints: $(BIN)/uv ## pin what pyproject.toml newly asks for; add UPGRADE=1 to move every pin
	echo uv | $(BIN)/uv pip compile pyproject.toml - --all-extras --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make constraints" $(if $(UPGRADE),--upgrade) --output-file constraints.txt

up: .env ## start Airflow and PostgreSQL in Docker
	mkdir -p workspace
	docker compose up --build --detach --wait

.env:
	$(PYTHON) docker/write_env.py $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "serpmart needs Python 3.11 to 3.14: set PYTHON")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

$(VENV)/.core: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) .
	$(BIN)/python -m compileall -q include
	touch $@

$(VENV)/.everything: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) ".[$(EXTRAS)]"
	$(BIN)/python -m compileall -q include
	touch $@ $(VENV)/.core
