# The benchmark data. Tests that need it skip where it is absent, except in CI.
DATA ?= $(abspath ../shared/data)
export DATA

# Go 1.27 is the first whose assembler has WebAssembly SIMD. Only wasm builds need it.
WASM_TOOLCHAIN := GOTOOLCHAIN=go1.27.3
WASM_GO := $(WASM_TOOLCHAIN) GOEXPERIMENT=nojsonv2 GOFLAGS= GOWASM= GOOS=wasip1 GOARCH=wasm go
# Inlining everywhere would add 0.2 MB to the gzipped module, so only the packages of inner loops get it.
INLINED := $(addprefix github.com/toolsift/toolsift/core/internal/,align embed keyword num rank section tensor text vector) \
	runtime internal/runtime/... internal/abi internal/bytealg math math/bits encoding/binary unicode/utf8 github.com/cespare/xxhash/v2
WAZERO = $(abspath .cache/bin/wazero)
LINTER := .cache/bin/golangci-lint
MODULE := wasm/toolsift.wasm
MODEL ?= core/fastmodel/fast.siftmodel
PYTHON := .cache/venv/bin/python
PYTHON_READY := .cache/venv/installed
NODE_READY := build/bench/node_modules/.package-lock.json
FIT_AGENT := go test -tags tune -count=1 -timeout 1h -run TestFit ./core/internal/agent
BENCH := cd build/bench && node --expose-gc --import tsx

.PHONY: help build module fresh-module test test-go test-kernels check-module lint model tune agent
.PHONY: bench bench-reference bench-quality bench-encoder bench-learning bench-agent bench-speed bench-llm bench-agent-llm

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' Makefile

build: ## Build the command into bin/
	go build -o bin/ ./cmd/toolsift

module: fresh-module ## Build the committed WebAssembly module
	cp .cache/module.wasm $(MODULE)

fresh-module:
	@rm -f .cache/module.wasm
	$(WASM_GO) build -buildmode=c-shared -trimpath -buildvcs=false -ldflags='-s -w -buildid=' \
		-gcflags=all=-l $(INLINED:%=-gcflags=%=) -o .cache/module.wasm ./wasm/guest
	go run ./build/shrink .cache/module.wasm

test: check-module test-kernels test-go ## Run every test

test-go:
	go test -race -timeout 12m ./...

# The SIMD kernels against their scalar twins, inside wazero; and the engine with no assembly at all.
test-kernels: $(WAZERO)
	$(WASM_GO) test -exec '$(WAZERO) run' ./core/internal/vector ./core/internal/tensor
	go test -tags purego ./core/protocol

check-module: fresh-module
	@cmp .cache/module.wasm $(MODULE) || { echo "$(MODULE) is not what the source builds: run make module"; exit 1; }

lint: $(LINTER) .cache/lint/installed $(NODE_READY) ## Run the linters and type checkers
	go mod tidy -diff
	go vet -tags tune ./...
	$(WASM_GO) vet ./core/... ./wasm/guest
	$(LINTER) run ./...
	GOOS=wasip1 GOARCH=wasm $(LINTER) run ./wasm/guest
	cd build && ../.cache/lint/bin/ruff check --no-cache . && ../.cache/lint/bin/ruff format --no-cache --check .
	cd build && for folder in $$(dirname */*.py | sort -u); do ../.cache/lint/bin/mypy --cache-dir ../.cache/mypy $$folder || exit; done
	cd build/bench && npx biome ci . && npx tsc

bench: bench-reference bench-quality bench-encoder bench-learning bench-agent bench-speed ## Measure everything but the LLMs into docs/benchmarks.md

bench-reference: $(PYTHON_READY) $(NODE_READY) build
	$(PYTHON) build/reference/tokens.py --data $(DATA) > .cache/tokens.jsonl
	TOKENS=$(abspath .cache/tokens.jsonl) go test -count=1 -run Tokenizer ./core/internal/embed
	$(PYTHON) build/reference/vectors.py --data $(DATA) --count 1000 > .cache/vectors.jsonl
	$(BENCH) agreement.ts

bench-quality: $(NODE_READY)
	$(BENCH) quality.ts

bench-encoder: $(NODE_READY) build
	$(BENCH) encoder.ts

bench-learning: $(NODE_READY) build
	$(BENCH) learning.ts

bench-agent: $(NODE_READY) build
	@mkdir -p .cache/agent
	for seed in 1 2 3; do SEED=$$seed OUT=$(abspath .cache/agent)/$$seed- $(FIT_AGENT) || exit; done
	for set in movies selfhosted; do SEED=1 WITHOUT=$$set OUT=$(abspath .cache/agent)/without-$$set- $(FIT_AGENT) || exit; done
	$(BENCH) agent.ts

bench-speed: $(NODE_READY) build
	$(BENCH) speed.ts
	$(BENCH) encoder-speed.ts
	$(BENCH) scale.ts

bench-llm: $(PYTHON_READY) $(NODE_READY) build ## Train a small LLM to rewrite, and measure it
	$(PYTHON) build/llm/loop.py --toolsift bin/toolsift --set $(DATA)/tools/mtrb-restbench --out .cache/llm > .cache/llm.md
	$(BENCH) llm.ts llm

model: $(PYTHON_READY) ## Distil the fast model again
	$(PYTHON) build/fastmodel/distil.py --data $(DATA) --cache .cache/fastmodel --out core/fastmodel/fast.siftmodel

tune: ## Fit the ranker's weights on the train splits, and print them
	MODEL=$(abspath $(MODEL)) go test -tags tune -count=1 -timeout 2h -v -run Tune ./core/internal/rank

agent: ## Train the agent's default weights again
	SEED=1 $(FIT_AGENT)

$(WAZERO):
	go build -o $@ github.com/tetratelabs/wazero/cmd/wazero

$(LINTER):
	GOBIN=$(abspath .cache/bin) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.cache/lint/installed:
	python3 -m venv .cache/lint && .cache/lint/bin/pip install -q ruff==0.17.8 mypy==2.5.0 && touch $@

$(PYTHON_READY): build/requirements.txt
	python3 -m venv .cache/venv && .cache/venv/bin/pip install -q -r $< && touch $@

$(NODE_READY): build/bench/package-lock.json
	cd build/bench && npm ci --no-audit --no-fund
