# The tasks are in make.py, which runs on Windows too.
PYTHON ?= python3
TASKS := demo test test-windows lint dev-tools benchmark strength

.PHONY: $(TASKS)
$(TASKS):
	@$(PYTHON) make.py $@
