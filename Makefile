# Any Python will do for PYTHON, which only has to start uv.
PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin
# For these Pythons, all that is in constraints.txt installs with no compiler. uv finds one, or else downloads one.
SUPPORTED := 'cpython>=3.11,<3.14'
UV := .uv/bin/python -m uv --cache-dir .uv/cache
INSTALL := $(UV) pip install --quiet --compile-bytecode --constraint constraints.txt

.PHONY: run install setup test lint test-install test-slurm test-windows bench bench-scale reference gallery

run: .venv/.installed
	$(BIN)/dicesweep run --cores $(CORES)

# Puts the `dicesweep` command on the PATH.
install: .uv/.installed
	$(UV) tool install --quiet --compile-bytecode --python $(SUPPORTED) --constraints constraints.txt --editable .
	$(UV) tool update-shell

setup: .venv/.dev

# Each core has its own tests to run, so a second thread of NumPy's would only spin.
test: .venv/.dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --dist loadgroup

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

# Needs root and Slurm: see docs/using.md.
test-slurm: .venv/.dev
	$(UV) venv --quiet --clear --python .venv .venv/slurm
	$(INSTALL) --python .venv/slurm --editable '.[slurm]'
	$(BIN)/python -m pytest -m slurm

# Needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
test-windows: .venv/windows/.made
	$(BIN)/python -m pytest -m windows

bench: .venv/.dev
	$(INSTALL) --python .venv --editable '.[bench]'
	$(BIN)/python -m benchmarks

bench-scale: .venv/.installed
	$(BIN)/python -m benchmarks scale

reference: .venv/.installed
	$(BIN)/python scripts/reference.py

gallery: .venv/.installed
	$(BIN)/python scripts/gallery.py

.uv/.installed: constraints.txt
	$(PYTHON) -m venv --clear .uv
	.uv/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
	touch $@

# An environment that was never finished is made again, as it may have the wrong Python.
.venv/.installed: pyproject.toml .uv/.installed
	test -e $@ || $(UV) venv --quiet --clear --seed --no-project --python $(SUPPORTED) .venv
	$(INSTALL) --python .venv --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/windows/.made: .venv/.dev tests/windows_setup.sh
	PATH="$(CURDIR)/.uv/bin:$$PATH" bash tests/windows_setup.sh .venv/windows
	touch $@

.venv/.dev: .venv/.installed
	$(INSTALL) --python .venv --editable '.[dev]'
	touch $@
