PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# Far quicker than letting pip compile, as it uses every core and skips the libraries' own tests.
COMPILE := $(BIN)/python -m compileall -qq -j0 -x /tests/ src .venv/lib || true

.PHONY: run setup test lint test-install test-slurm test-windows bench bench-scale reference gallery

run: .venv/.installed
	$(BIN)/snakemake --cores $(CORES)

setup: .venv/.dev

test: .venv/.dev
	$(BIN)/python -m pytest --numprocesses auto --dist loadgroup

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# Installs a wheel into a new environment, and runs it. FROM=git installs from a git URL instead.
FROM ?= wheel
test-install: .venv/.dev
	$(BIN)/python -m pytest -m install -k from_$(FROM)

# Needs root and Slurm: see docs/performance.md.
test-slurm: .venv/.dev
	$(PYTHON) -m venv .venv/slurm
	.venv/slurm/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[slurm]'
	$(BIN)/python -m pytest -m slurm

# Needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
test-windows: .venv/windows/.made
	$(BIN)/python -m pytest -m windows

bench: .venv/.dev
	$(PIP) --editable '.[bench]'
	$(BIN)/python benchmarks/benchmark.py

bench-scale: .venv/.installed
	$(BIN)/python benchmarks/benchmark_scale.py

reference: .venv/.installed
	$(BIN)/python scripts/reference.py

gallery: .venv/.installed
	$(BIN)/python scripts/gallery.py

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("dicesweep needs Python 3.11 or later: try make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	$(COMPILE)
	touch $@

.venv/windows/.made: .venv/.dev tests/windows_setup.sh
	$(PIP) uv
	PATH="$(CURDIR)/$(BIN):$$PATH" bash tests/windows_setup.sh .venv/windows
	touch $@

.venv/.dev: .venv/.installed
	$(PIP) --editable '.[dev]'
	touch $@
