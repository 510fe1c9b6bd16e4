# Each target sets up what it needs in .venv: with micromamba, mamba or conda if there is one, else with venv and pip.
ENV := $(CURDIR)/.venv
CONDA_TOOL := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))

ifeq ($(CONDA_TOOL),)
CREATE := python3 -m venv --clear "$(ENV)" && "$(ENV)/bin/pip" install --quiet --editable ".[quarto]"
RUN := PATH="$(ENV)/bin:$$PATH"
else
CREATE := rm -rf "$(ENV)" && "$(CONDA_TOOL)" env create --yes --quiet --prefix "$(ENV)" --file environment.yml
RUN := "$(CONDA_TOOL)" run $(if $(filter conda,$(notdir $(CONDA_TOOL))),--no-capture-output) --prefix "$(ENV)"
endif
QMD := --config 'extension={qmd="markdown"}' index.qmd chapters/*.qmd

.PHONY: book test format bench

book: .venv/ready  ## The site and the PDF, in _book/
	$(RUN) quarto render

test: .venv/ready-dev  ## Lint, types and tests
	$(RUN) ruff check
	$(RUN) ruff format --check --exclude '*.ipynb'
	$(RUN) ruff format --check $(QMD)
	$(RUN) mypy
	$(RUN) pytest

format: .venv/ready-dev  ## Format the code, and regenerate the notebooks from the chapters
	$(RUN) ruff format --exclude '*.ipynb'
	$(RUN) ruff format $(QMD)
	$(RUN) python -m silicon_audit.publishing.twins

bench: .venv/ready-bench  ## This project beside its peers; see docs/speed.qmd
	$(RUN) python tests/benchmarks/local_scoring.py
	$(RUN) python tests/benchmarks/calibration.py

.venv/ready: environment.yml pyproject.toml
	$(CREATE)
	touch $@

.venv/ready-%: .venv/ready
	$(RUN) python -m pip install --quiet --editable ".[$*]"
	touch $@
