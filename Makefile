# The benchmark data. Tests that need it skip where it is absent, except in CI.
DATA ?= $(abspath ../shared/data)
export DATA

# Go 1.27 is the first whose assembler has WebAssembly SIMD. Only wasm builds need it.
WASM_GO := GOTOOLCHAIN=go1.27.3 GOEXPERIMENT=nojsonv2 GOFLAGS= GOWASM= GOOS=wasip1 GOARCH=wasm go
BUILD_MODULE := $(WASM_GO) build -buildmode=c-shared -trimpath -buildvcs=false -ldflags='-s -w -buildid='
MODULE := wasm/toolsift.wasm
MODEL ?= core/fastmodel/fast.siftmodel
PYTHON := .cache/venv/bin/python

.PHONY: module
module: ## Build the committed WebAssembly module
	$(BUILD_MODULE) -o $(MODULE) ./wasm/guest
