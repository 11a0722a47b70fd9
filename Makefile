# The targets set up .venv on first use. They need Go, and Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
REPORTS := $(VENV)/reports
FUZZ ?= Fuzz
FUZZTIME ?= 10m

# Go would otherwise ask git, which refuses a checkout that another user owns.
export GOFLAGS := $(shell go env GOFLAGS 2>/dev/null) -buildvcs=false

.PHONY: example example-sb3 test binary tools lint generated race portable heavy notebooks soak fuzz bench

example: $(VENV)/base binary
	. $(BIN)/activate && python python/examples/quick_start.py

example-sb3: $(VENV)/with-sb3 binary
	$(BIN)/python python/examples/train_sb3.py

# Both runners end by naming the tests that they skipped, with the reasons.
test: $(VENV)/with-dev $(BIN)/gotestsum binary
	$(BIN)/gotestsum --junitfile $(REPORTS)/go.xml ./...
	$(BIN)/pytest -q --junitxml $(REPORTS)/python.xml

# As python/build_hook.py builds it, so that the two share Go's cache.
binary: | tools
	CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o python/hamelin/bin/ ./cmd/hamelin

tools:
	@go list -m >/dev/null || { echo 'Hamelin needs Go 1.26 or later on the PATH: https://go.dev/dl/' >&2; exit 1; }
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { echo 'Hamelin needs Python 3.11 or later; name one with PYTHON=' >&2; exit 1; }

$(VENV)/base: pyproject.toml internal/version/version.go | tools
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable .
	touch $@

# One of pyproject.toml's extras. They are large, and uv installs them much faster than pip.
$(VENV)/with-%: $(VENV)/base
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[$*]'
	touch $@

$(BIN)/gotestsum: | $(VENV)/base
	GOBIN="$$(cd $(BIN) && pwd)" go install gotest.tools/gotestsum@v1.13.0

# Needs golangci-lint 2.
lint: $(VENV)/with-dev
	golangci-lint run
	cd internal/kernelgen && golangci-lint run
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Runs the generators, and fails if that changed a file.
CHECKSUMS = find . -path './.*' -prune -o \( -name '*.go' -o -name '*.s' \) -exec cksum {} + | sort
generated:
	@before=$$($(CHECKSUMS)) && go generate ./... && \
		if $(CHECKSUMS) | grep -vxF "$$before"; then echo 'These generated files were out of date.' >&2; exit 1; fi

race:
	go test -race -short ./...

# Needs qemu-aarch64. Go's test cache does not see HAMELIN_SIMD, which is read at start-up.
portable:
	for os in linux darwin windows; do for arch in amd64 arm64; do GOOS=$$os GOARCH=$$arch go build ./... || exit 1; done; done
	HAMELIN_SIMD=off go test -count=1 -short ./...
	GOARCH=arm64 go test -short -exec qemu-aarch64 ./envs/... ./agents/... ./internal/... ./catalog/...

# RLlib, BenchMARL and the peers pin versions of their own, so they have environments of their own.
heavy:
	$(MAKE) VENV=$(VENV)-heavy $(VENV)-heavy/with-heavy binary
	$(VENV)-heavy/bin/pytest -q --timeout 900 python/tests/heavy

notebooks: $(VENV)/with-notebooks binary
	$(BIN)/jupyter execute --inplace notebooks/*.ipynb

soak: $(VENV)/with-dev binary
	$(BIN)/python python/benchmarks/soak.py

# Each fuzz target in turn, under a cap of 8 GB of address space. Only our own packages
# are instrumented: with Gorgonia's too, nearly all the time goes into the coverage map.
fuzz:
	ulimit -v 8000000; git grep -o '^func $(FUZZ)[A-Za-z]*' | while IFS=': ' read -r file _ name; do \
		(cd $$(dirname $$file) && echo "$$file: $$name" && go test -c -gcflags='hamelin/...=-d=libfuzzer' -o fuzz.test && \
		./fuzz.test -test.run '^$$' -test.fuzz "^$$name$$" -test.fuzztime $(FUZZTIME) -test.fuzzminimizetime 20x \
			-test.fuzzcachedir "$$(go env GOCACHE)/fuzz/$$(go list)") || exit 1; done

bench:
	$(MAKE) VENV=$(VENV)-peers $(VENV)-peers/with-peers binary
	$(VENV)-peers/bin/hamelin bench
	$(VENV)-peers/bin/python python/benchmarks/peers.py
