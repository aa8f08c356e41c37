# environment.yml and environment-cuda.yml are installed in these folders on first use.
ENV := $(CURDIR)/.env
CUDA_ENV := $(CURDIR)/.env-cuda
TOOLS := $(ENV)/.ready $(CUDA_ENV)/.ready
export PATH := $(ENV)/bin:$(CUDA_ENV)/bin:$(PATH)
CUDA_HOST := $(CUDA_ENV)/bin/x86_64-conda-linux-gnu-g++

BUILD ?= build
# GPU architectures for `make dist`. Other builds compile only for this machine's card.
ARCHS ?= 75-real;80-real;86-real;89-real;90-real;100-real;120
# A bundle made by `make gpu-bundle`, to check or time a card on a machine that has no tools.
BUNDLE ?=
# How long `make fuzz` runs each target.
FUZZ_SECONDS ?= 5

# $(call build,FOLDER,CMAKE OPTIONS,TARGETS)
build = cmake -G Ninja -S . -B $(1) --log-level=WARNING -DCMAKE_PREFIX_PATH=$(ENV) \
	-DCMAKE_C_COMPILER=x86_64-conda-linux-gnu-gcc -DCMAKE_CXX_COMPILER=x86_64-conda-linux-gnu-g++ \
	-DCMAKE_CUDA_HOST_COMPILER=$(CUDA_HOST) -Wno-unused-cli $(2) >/dev/null && ninja -C $(1) $(3)
ctest = ctest --test-dir $(1) --output-on-failure --no-tests=error -j$$(nproc)
comma := ,

.PHONY: all demo test test-plain test-asan test-tsan fuzz conformance conformance-full oracle bench \
	peers lint lint-rust format dist test-packages gpu-bundle gpu-check clean

all: $(TOOLS)
	@$(call build,$(BUILD),$(OPTIONS),$(or $(TARGET),kiln))

demo: all
	@scripts/demo.sh $(BUILD)/kiln $(BUILD)/dev-params

test: test-plain test-asan test-tsan

test-plain: $(TOOLS)
	@$(call build,$(BUILD),$(OPTIONS)) && $(call ctest,$(BUILD))

# Under these sanitizers the emulated kernels run several times as fast from clang as from gcc.
# clang takes its system headers, libraries and linker from gcc's installation.
CLANG_FLAGS = --target=x86_64-conda-linux-gnu --sysroot=$(ENV)/x86_64-conda-linux-gnu/sysroot
SANITIZED = -DCMAKE_C_COMPILER=clang-22 '-DCMAKE_C_FLAGS=$(CLANG_FLAGS)' \
	-DCMAKE_CXX_COMPILER=clang++-22 '-DCMAKE_CXX_FLAGS=$(CLANG_FLAGS)' \
	-DKILN_CUDA=OFF -DKILN_SANITIZE=address,undefined
test-asan: $(ENV)/.ready
	@$(call build,build/asan,$(SANITIZED))
	@$(call ctest,build/asan)

test-tsan: $(ENV)/.ready
	@$(call build,build/tsan,-DKILN_CUDA=OFF -DKILN_SANITIZE=thread,engine_tests rpc_tests)
	@$(call ctest,build/tsan) -L 'engine|rpc'

fuzz: $(ENV)/.ready
	@$(call build,build/fuzz,$(SANITIZED)$(comma)fuzzer-no-link,fuzzers)
	tests/fuzz/run.sh build/fuzz $(FUZZ_SECONDS)

conformance: $(TOOLS) oracle
	@$(call build,$(BUILD),$(OPTIONS),kiln kiln-probe kiln-page-server filecoin_porep_inputs_test)
	tests/conformance/conformance.sh $(BUILD)
	tests/conformance/curio.sh $(BUILD)
	tests/conformance/page.sh $(BUILD)

conformance-full: $(TOOLS) oracle
	@$(call build,$(BUILD),$(OPTIONS),kiln kiln-probe)
	tests/conformance/conformance-full.sh $(BUILD)

CARGO = CARGO_TARGET_DIR=build/oracle cargo
ORACLE = --manifest-path tests/conformance/oracle/Cargo.toml
oracle:
	$(CARGO) build --release --locked $(ORACLE)

# Parameters are made there one kind at a time, and take up to 68 GiB.
BENCH_PARAMS ?= /dev/shm/kiln-bench
bench: $(if $(BUNDLE),,all)
	@bench/headline.sh $(if $(BUNDLE),$(BUNDLE)/bin,$(BUILD))/kiln $(BENCH_PARAMS) $(BUILD)/bench

# The other provers of the benchmarks, for one GPU architecture: see bench/peers/README.md.
PEERS = --manifest-path bench/peers/Cargo.toml
PEERS_ARCH ?= sm_90
peers: $(CUDA_ENV)/.ready
	CXX=$(CUDA_HOST) CPPFLAGS=-DNDEBUG NVCC_APPEND_FLAGS=-arch=$(PEERS_ARCH) \
		$(CARGO) build --release --locked $(PEERS) --target-dir build/peers/$(PEERS_ARCH)

lint: all lint-rust
	scripts/lint.sh $(BUILD)

lint-rust:
	$(CARGO) fmt --check $(ORACLE)
	$(CARGO) fmt --check $(PEERS)
	$(CARGO) clippy --release --locked $(ORACLE) -- -D warnings

format: $(ENV)/.ready
	git ls-files '*.c' '*.h' '*.cpp' '*.cu' '*.cuh' | xargs clang-format -i

PORTABLE_BLST = $(CURDIR)/build/blst/libblst.a
$(PORTABLE_BLST): cmake/portable-blst/Cargo.toml | $(ENV)/.ready
	rm -rf $(@D)
	CC=x86_64-conda-linux-gnu-gcc \
		$(CARGO) build --release --locked --manifest-path $< --target-dir $(@D) -p blst
	cp $(@D)/release/build/blst/*/out/libblst.a $@

dist: $(TOOLS) $(PORTABLE_BLST)
	@$(call build,build/release,'-DCMAKE_CUDA_ARCHITECTURES=$(ARCHS)' -DBLST=$(PORTABLE_BLST),kiln)
	scripts/dist.sh build/release/kiln

# Slow, and needs root: see the script.
test-packages: dist
	tests/deploy/packages.sh dist build/packages

GPU_PROGRAMS = kiln kiln-probe kiln-faulty-daemon cuda_card_test
gpu-bundle: $(TOOLS)
	@$(call build,$(BUILD),$(OPTIONS),$(GPU_PROGRAMS))
	@$(call build,build/ptx75,-DCMAKE_CUDA_ARCHITECTURES=75-virtual,kiln)
	cp build/ptx75/kiln build/ptx75/kiln-ptx75
	scripts/bundle.sh dist/gpu-check $(addprefix $(BUILD)/,$(GPU_PROGRAMS)) \
		build/ptx75/kiln-ptx75

gpu-check: $(if $(BUNDLE),,gpu-bundle)
	tests/cuda/check.sh $(or $(BUNDLE),dist/gpu-check)/bin

clean:
	rm -rf build dist

$(ENV)/.ready: environment.yml
$(CUDA_ENV)/.ready: environment-cuda.yml
%/.ready:
	@command -v micromamba >/dev/null || \
		{ echo "micromamba is needed: https://mamba.readthedocs.io" >&2; exit 1; }
	rm -rf $*
	micromamba create -q -y -p $* -f $^
	@touch $@
