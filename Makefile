# Each target installs what it needs into .venv, at the versions in constraints.txt.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest --dist loadfile --no-loadscope-reorder

.PHONY: demo test lint benchmark strength

# The main path on a game file, and then a paper's experiment.
demo: $(VENV)/.has-web
	@echo "First, a player learns Connect Four from its rules alone."
	$(BIN)/sparring train examples/connect_four.py --minutes 0.3 --out results/four
	@echo
	@echo "Next, a paper's experiment: nine backgammon players evolve, and meet the program PUBEVAL."
	$(BIN)/sparring reproduce hc-gammon --quick --out results/demo
	@echo
	@echo "Open results/demo/report.html. Then try:"
	@echo "  source $(BIN)/activate"
	@echo "  sparring play examples/connect_four.py results/four@200ms"
	@echo "  sparring diagnose results/four --game examples/connect_four.py"
	@echo "docs/guides/your-own-game.md does the same for a game that you write."

# A third process uses the core while another waits for a browser or an engine.
test: $(VENV)/.has-test
	$(PYTEST) -n 3
	NUMBA_BOUNDSCHECK=1 NUMBA_OPT=0 $(PYTEST) -n 2 -m bounds $$(grep -rl --include='*.py' mark.bounds tests)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.has-benchmark
	$(BIN)/python -m benchmarks

# The long matches behind the strength figures, and the slow suites: some CPU-hours.
strength: $(VENV)/.has-benchmark
	$(BIN)/python -m benchmarks best analysis review sweep
	$(BIN)/python -m benchmarks.automatic results/automatic
	$(BIN)/python -m benchmarks.alphazero results/alphazero

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Sparring needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[$*]'
	touch $@
