# The targets set up .venv on first use. They need Go, and Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
EXTRA ?= dev
BIN := $(VENV)/bin
FUZZ ?= Fuzz
FUZZTIME ?= 10m

.PHONY: binary example test lint race portable heavy notebooks soak fuzz bench

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[$(EXTRA)]'
	touch $@

binary: $(VENV)/installed
	go build -o python/hamelin/bin/ ./cmd/hamelin

example: binary
	$(BIN)/python python/examples/train_sb3.py

test: binary
	go test ./...
	$(BIN)/pytest -q

# Needs golangci-lint 2.
lint: $(VENV)/installed
	golangci-lint run
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

race:
	go test -race -short ./...

# Needs qemu-aarch64.
portable:
	for os in linux darwin windows; do for arch in amd64 arm64; do GOOS=$$os GOARCH=$$arch go build ./... || exit 1; done; done
	HAMELIN_SIMD=off go test -short ./...
	GOARCH=arm64 go test -short -exec qemu-aarch64 ./envs/... ./agents/... ./internal/... ./catalog/...

# RLlib and the peers pin versions of their own, so each has its own environment.
heavy:
	$(MAKE) binary VENV=$(VENV)-heavy EXTRA=heavy
	$(VENV)-heavy/bin/pytest -q --timeout 900 python/tests/heavy

notebooks: binary
	$(BIN)/jupyter execute --inplace notebooks/*.ipynb

soak: binary
	$(BIN)/python python/benchmarks/soak.py

# Each fuzz target in turn, under a cap of 8 GB of address space. Only our own packages
# are instrumented: with Gorgonia's too, nearly all the time goes into the coverage map.
fuzz:
	ulimit -v 8000000; git grep -o '^func $(FUZZ)[A-Za-z]*' | while IFS=': ' read -r file _ name; do \
		(cd $$(dirname $$file) && echo "$$file: $$name" && go test -c -gcflags='hamelin/...=-d=libfuzzer' -o fuzz.test && \
		./fuzz.test -test.run '^$$' -test.fuzz "^$$name$$" -test.fuzztime $(FUZZTIME) -test.fuzzminimizetime 20x \
			-test.fuzzcachedir "$$(go env GOCACHE)/fuzz/$$(go list)") || exit 1; done

bench:
	$(MAKE) binary VENV=$(VENV)-peers EXTRA=peers
	$(VENV)-peers/bin/hamelin bench
	$(VENV)-peers/bin/python python/benchmarks/peers.py
