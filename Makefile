# Each target sets up what it needs in .venv: with micromamba, mamba or conda if there is one, else with venv and pip.
ENV := $(CURDIR)/.venv
CONDA_TOOL := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))

ifeq ($(CONDA_TOOL),)
CREATE := python$(shell cat .python-version) -m venv --clear "$(ENV)" && "$(ENV)/bin/pip" install --quiet --editable ".[quarto]"
RUN := PATH="$(ENV)/bin:$$PATH"
PEER_ENV = python3 -m venv "$@"
ADD := @echo "Without conda, the tests skip what needs any of these that is not on PATH:"
ADD_OLLAMA := @echo ollama
else
CREATE := rm -rf "$(ENV)" && "$(CONDA_TOOL)" env create --yes --quiet --prefix "$(ENV)" --file environment.yml
RUN := "$(CONDA_TOOL)" run $(if $(filter conda,$(notdir $(CONDA_TOOL))),--no-capture-output) --prefix "$(ENV)"
PEER_ENV = "$(CONDA_TOOL)" create --yes --quiet --prefix "$(CURDIR)/$@" --override-channels -c conda-forge python=3.12 pip
ADD := "$(CONDA_TOOL)" install --yes --quiet --prefix "$(ENV)" --override-channels -c conda-forge
# Ollama gets an environment of its own: beside llama.cpp, its model runner crashes.
ADD_OLLAMA := rm -rf "$(ENV)/ollama" && "$(CONDA_TOOL)" create --yes --quiet --prefix "$(ENV)/ollama" --override-channels \
	-c conda-forge 'ollama=0.24.0=cpu*' && ln -sf ../ollama/bin/ollama "$(ENV)/bin/ollama"
endif
# A real chat server, a real browser with its driver, and a linter for the workflow.
# Firefox needs GTK and ALSA, and its package does not say so.
TEST_PROGRAMS := llama.cpp firefox geckodriver gtk3 alsa-lib actionlint
QMD := --config 'extension={qmd="markdown"}' *.qmd chapters/*.qmd
BENCH := $(RUN) python tests/benchmarks
PEERS := qstn curator edsl inspect
PEER_qstn := qstn
PEER_curator := bespokelabs-curator
PEER_edsl := edsl 'openai[aiohttp]'
PEER_inspect := inspect-ai openai
# Without bf16 instructions, the local peers run in fp32, which is then their best, and the longest runs are cut down.
ifeq ($(shell grep -lsE 'avx512_bf16|amx_bf16' /proc/cpuinfo),)
LLAMAS := native
SCORING := --model HuggingFaceTB/SmolLM2-360M-Instruct --precision fp32
GENERATION := --model HuggingFaceTB/SmolLM2-135M-Instruct --precision fp32
ACCURACY := -n 1
else
LLAMAS := native avx2
SCORING := --model HuggingFaceTB/SmolLM2-1.7B-Instruct --precision bf16
endif
LLAMA_avx2 := -DGGML_NATIVE=OFF $(patsubst %,-DGGML_%=ON,SSE42 AVX AVX2 FMA F16C BMI2)

.PHONY: book test lab format bench

book: .venv/ready  ## The site and the PDF, in _book/
	$(RUN) quarto render

test: .venv/ready-dev .venv/test-programs  ## Lint, types and tests
	$(RUN) ruff check
	$(RUN) ruff format --check --exclude '*.ipynb'
	$(RUN) ruff format --check $(QMD)
	$(RUN) mypy
	$(RUN) pytest --numprocesses 2 --dist worksteal

lab: .venv/ready  ## The class in JupyterLab, in a copy of the whole book that is yours to change
	$(RUN) python -m silicon_audit.publishing.lab out/lab
	$(RUN) jupyter lab --allow-root out/lab/walkthrough.ipynb

format: .venv/ready-dev  ## Format the code, and regenerate the notebooks from the chapters
	$(RUN) ruff format --exclude '*.ipynb'
	$(RUN) ruff format $(QMD)
	$(RUN) python -m silicon_audit.publishing.twins

bench: .venv/ready-bench $(PEERS:%=.venv/peers/%) $(LLAMAS:%=.venv/peers/llama-%)  ## This project beside its peers; see docs/speed.qmd
	$(BENCH)/hosted_calls.py .venv/peers
	$(BENCH)/hosted_calls.py .venv/peers --clients ours qstn --sizes 500 2500 --latency-ms 0 --repeats 3
	$(BENCH)/large_store.py
	$(BENCH)/rendering.py
	$(BENCH)/calibration.py
	$(BENCH)/release_audit.py
	$(BENCH)/twins.py
	$(BENCH)/local_scoring.py
	$(BENCH)/local_scoring.py $(SCORING) -n 2
	$(BENCH)/local_generation.py $(GENERATION)
	$(BENCH)/local_accuracy.py $(ACCURACY)
	$(BENCH)/local_processors.py .venv/peers
	$(BENCH)/local_processors.py .venv/peers --model HuggingFaceTB/SmolLM3-3B -n 2

# llama.cpp is compiled here, for this processor and, if it has bf16 instructions, for one without.
.venv/peers/llama-%: | .venv/ready
	CMAKE_ARGS="-DLLAVA_BUILD=OFF $(LLAMA_$*)" $(RUN) python -m pip install --quiet --no-cache-dir --no-deps \
		--no-binary llama-cpp-python --target "$@" llama-cpp-python==0.3.38 diskcache

# Each peer has an environment of its own, since their requirements clash. QSTN needs Python 3.12.
.venv/peers/%: | .venv/ready
	$(PEER_ENV) && "$@/bin/python" -m pip install --quiet $(PEER_$*) || (rm -rf "$@"; false)

.venv/ready: environment.yml pyproject.toml
	$(CREATE)
	touch $@

.venv/test-programs: .venv/ready Makefile
	$(ADD) $(TEST_PROGRAMS)
	$(ADD_OLLAMA)
	touch $@

.venv/ready-%: .venv/ready
	$(RUN) python -m pip install --quiet --editable ".[$*]"
	touch $@
