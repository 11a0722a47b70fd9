# Every target sets up .venv on first use. They need Go and Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: binary example test lint race portable heavy notebooks soak fuzz bench

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@

binary: $(VENV)/installed
	CGO_ENABLED=0 go build -trimpath -o python/hamelin/bin/ ./cmd/hamelin

example: binary
	$(BIN)/python python/examples/train_sb3.py

test: binary
	go test ./...
	$(BIN)/pytest -q

lint: $(VENV)/installed
	golangci-lint run
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
