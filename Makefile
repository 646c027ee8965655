# The everyday commands. The build itself is CMake's; see docs/building.md.

BUILD ?= build
JOBS ?= $(shell nproc)
VENV ?= .venv
FUZZ_SECONDS ?= 600
CONDA ?= micromamba

BUILD_PACKAGES := g++ cmake pkg-config libcli11-dev libstb-dev libxsimd-dev libxxhash-dev \
  nlohmann-json3-dev libjpeg-dev libopenjp2-7-dev libpng-dev libtiff-dev libwebp-dev libyaml-dev \
  poppler-utils
TEST_PACKAGES := catch2 parallel
CHECK_PACKAGES := clang-format clang-tidy imagemagick libtiff-tools python3-dev python3-venv \
  chromium dvipng fish ghostscript groff-base libjs-katex locales texlive-latex-base zsh \
  $(shell cat tools/train/packages.txt)

FOLDERS := api bench cuda examples io models nn tensor tests tools
sources = $(sort $(shell find $(FOLDERS) -name '*.$(1)'))
CXX_FILES = $(call sources,h) $(call sources,cpp) $(call sources,cu)
PYTHON := $(abspath $(VENV))/bin/python
QEMU_ARM := qemu-aarch64 -L /usr/aarch64-linux-gnu
PYTEST := RECTO=$(abspath $(BUILD))/recto $(PYTHON) -m pytest

# $(call build,TREE,CMAKE OPTIONS,TARGET)
define build
	cmake -S . -B $(1) $(2) --log-level=WARNING
	MAKEFLAGS=--no-print-directory cmake --build $(1) --parallel $(JOBS) --target $(3)
endef

.PHONY: program demo test check check-all packages check-packages python binding \
  format lint tidy test-python test-slow test-sanitized test-minimal test-arm bench fuzz clean \
  test-cuda-build cuda-kit test-cuda bench-cuda static dist record-selftest test-dist test-no-avx \
  test-current deb tarball wheel ladder picture
.NOTPARALLEL:

program:
	$(call build,$(BUILD),,recto)

demo: packages program
	$(BUILD)/recto formula samples/formulas
	$(BUILD)/recto layout samples/pages

test: packages
	@tools/install-packages.sh $(TEST_PACKAGES)
	$(call build,$(BUILD),-DRECTO_TESTS=ON,check)

# These three write to $(BUILD)/packages.
deb: program
	@tools/install-packages.sh dpkg-dev file
	cpack --config $(BUILD)/CPackConfig.cmake -G DEB

tarball: program
	cpack --config $(BUILD)/CPackConfig.cmake -G TGZ

wheel:
	@tools/install-packages.sh python3-dev python3-pip
	SKBUILD_BUILD_DIR=$(BUILD)-wheel CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
	  python3 -m pip wheel --no-deps --wheel-dir $(BUILD)/packages .

ladder:
	$(call build,$(BUILD),,ladder)
	$(BUILD)/ladder

picture: python program
	@tools/install-packages.sh chromium
	$(PYTHON) tools/explain/draw_picture.py $(BUILD)/recto docs/picture.png

# What CI runs.
check: test lint test-python tidy test-sanitized test-cuda-build

check-all: check test-slow test-minimal test-arm test-no-avx test-current test-dist

static:
	$(call build,$(BUILD)-static,-DRECTO_STATIC=ON,recto)
	tools/dist/pack-static.sh $(BUILD)-static

dist:
	@tools/install-packages.sh apt-utils git
	JOBS=$(JOBS) tools/dist/bundle.sh $(BUILD)-dist dist $(BUILD_PACKAGES) $(TEST_PACKAGES)

# After a change to the shipped models, or to anything else that is meant to change their results.
record-selftest: program
	$(BUILD)/recto selftest --record > $(BUILD)/selftest.tsv
	mv $(BUILD)/selftest.tsv models/weights/selftest/results.tsv

packages:
	@tools/install-packages.sh $(BUILD_PACKAGES)

check-packages: packages
	@tools/install-packages.sh $(TEST_PACKAGES) $(CHECK_PACKAGES)

python: check-packages $(VENV)/installed

$(VENV)/installed: tests/python/requirements.txt tools/train/requirements.txt
	python3 -m venv $(VENV)
	$(PYTHON) -m pip install --quiet --no-compile --disable-pip-version-check -r $<
	touch $@

binding: python
	$(call build,$(BUILD),-DRECTO_TESTS=ON -DRECTO_PYTHON=ON -DPython_EXECUTABLE=$(PYTHON),recto _native)

format: python
	clang-format -i $(CXX_FILES)
	$(PYTHON) -m ruff format

lint: binding
	@clang-format --dry-run --Werror $(CXX_FILES)
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	@$(PYTHON) -m mypy $(filter-out tests/%,$(call sources,py))

tidy: binding
	@printf '%s\n' $(call sources,cpp) | xargs -P $(JOBS) -n 1 clang-tidy --quiet -p $(BUILD)

test-python: binding
	$(PYTEST) -m "not slow"

test-slow: binding
	$(PYTEST) -m slow

test-sanitized: check-packages
	$(call build,$(BUILD)-sanitized,-DRECTO_TESTS=ON -DRECTO_SANITIZE=ON,check)

test-minimal: check-packages
	$(call build,$(BUILD)-minimal,-DRECTO_TESTS=ON -DRECTO_MINIMAL=ON,check)

test-arm: packages program
	@tools/install-packages.sh $(TEST_PACKAGES) g++-aarch64-linux-gnu qemu-user
	$(call build,$(BUILD)-arm,-DRECTO_TESTS=ON -DRECTO_MINIMAL=ON \
	  --toolchain $(abspath tests/arm/toolchain.cmake),recto engine_tests)
	ctest --test-dir $(BUILD)-arm --tests-regex engine --output-on-failure
	tests/same-bytes.sh $(BUILD)/recto $(QEMU_ARM) -cpu neoverse-n1 $(BUILD)-arm/recto
	$(QEMU_ARM) -cpu cortex-a53 $(BUILD)-arm/recto selftest --precision int8

# This CPU has nothing after SSE3.
test-no-avx: packages program
	@tools/install-packages.sh qemu-user
	tests/same-bytes.sh $(BUILD)/recto qemu-x86_64 -cpu qemu64 $(BUILD)/recto

# Clang, with the xsimd and Catch2 that conda-forge has today. CONDA may also be conda or mamba.
# That Catch2 needs the newer libstdc++ that comes with it.
CURRENT := $(abspath $(BUILD))-current
test-current: packages
ifeq ($(shell command -v $(CONDA)),)
	@echo "skipped: there is no $(CONDA)"
else
	@tools/install-packages.sh clang libomp-dev
	$(CONDA) create --quiet --yes --prefix $(CURRENT)/packages --override-channels \
	  --channel conda-forge catch2 xsimd
	$(call build,$(CURRENT),-DRECTO_TESTS=ON -DCMAKE_CXX_COMPILER=clang++ \
	  -DCMAKE_PREFIX_PATH=$(CURRENT)/packages -DCMAKE_BUILD_RPATH=$(CURRENT)/packages/lib \
	  -DCMAKE_EXE_LINKER_FLAGS=-L$(CURRENT)/packages/lib,check)
endif

test-dist: dist
	JOBS=$(JOBS) tests/dist.sh dist $(BUILD)-dist

# Needs no GPU. It borrows the main tree, where only the backend is left to compile.
test-cuda-build: packages
ifeq ($(shell command -v nvcc),)
	@echo "skipped: there is no nvcc"
else
	@tools/install-packages.sh $(TEST_PACKAGES)
	$(call build,$(BUILD),-DRECTO_TESTS=ON -DRECTO_CUDA=ON,cli_tests)
	$(BUILD)/tests/cli_tests "what cannot run*,an installed copy*"
	$(call build,$(BUILD),-DRECTO_CUDA=OFF,recto)
endif

# The packages that a minimal build needs, to take to a GPU machine with no network.
KIT := $(abspath $(BUILD))-kit
KIT_PACKAGES := catch2 libcli11-dev libpkgconf3 libstb-dev libxsimd-dev libxxhash-dev libxxhash0 \
  nlohmann-json3-dev pkgconf-bin

cuda-kit: packages
	@tools/install-packages.sh $(KIT_PACKAGES)
	mkdir -p $(KIT)
	dpkg --listfiles $(KIT_PACKAGES) | sed -n '\|/share/doc|d; s|^/usr/||p' | \
	  tar -C /usr --no-recursion -cf - -T - | tar -C $(KIT) -xf -

CUDA_OPTIONS := -DRECTO_CUDA=ON -DRECTO_TESTS=ON -DRECTO_MINIMAL=ON
ifneq ($(wildcard $(KIT)),)
CUDA_OPTIONS += -DCMAKE_PREFIX_PATH=$(KIT) \
  '-DPKG_CONFIG_EXECUTABLE=$(KIT)/bin/pkgconf;--define-variable=prefix=$(KIT)'
test-cuda bench-cuda: export LD_LIBRARY_PATH := $(KIT)/lib/$(shell $(CXX) -dumpmachine)$(LD_LIBRARY_PATH:%=:%)
endif

# These two need a GPU, and install nothing.
test-cuda:
	$(call build,$(BUILD)-cuda,$(CUDA_OPTIONS),recto gpu_tests)
	$(BUILD)-cuda/tests/cuda/gpu_tests
	$(BUILD)-cuda/recto bench --device cuda

bench-cuda:
	$(call build,$(BUILD)-cuda,$(CUDA_OPTIONS) -DRECTO_PYTHON=ON \
	  -DPython_EXECUTABLE=$(shell command -v python3),recto _native)
	PYTHONPATH=tools/python:tools/train python3 bench/compare_cuda.py $(BUILD)-cuda/recto

# Converts networks for ncnn.
PNNX := pnnx==20261020
BENCH := PYTHONPATH=tools/python:tools/train:$(BUILD)/peers $(PYTHON)
COMPARE := $(BENCH) bench/compare.py --program $(BUILD)/recto \
  $(addprefix --formulas ,$(wildcard ../shared/data/formulas/im2latex/original_sample)) \
  $(addprefix --scans ,$(wildcard ../shared/data/pages/full_size))

$(BUILD)/peers/installed: bench/requirements.txt | binding
	@tools/install-packages.sh time
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --upgrade --target $(@D) -r $<
	@# Its one dependency is PyTorch, which is there already.
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --upgrade --target $(@D) --no-deps $(PNNX)
	touch $@

# ONLY holds arguments of compare.py, for some rows in place of all that docs/speed.md shows.
bench: binding $(BUILD)/peers/installed
ifdef ONLY
	$(COMPARE) $(ONLY)
else
	for table in fp32 int8 avx2-fp32 avx2-int8 scaling commands; do \
	  $(COMPARE) --table $$table || exit; done
	$(BENCH) bench/report.py $(BUILD)/comparison
endif

fuzz: packages
	@tools/install-packages.sh $(TEST_PACKAGES) clang libclang-rt-dev libomp-dev
	$(call build,$(BUILD)-fuzz,-DRECTO_TESTS=ON -DRECTO_SANITIZE=ON \
	  -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS=-fsanitize=fuzzer-no-link,fuzz_parsers)
	tests/fuzz/run.sh $(BUILD)-fuzz $(FUZZ_SECONDS)

clean:
	rm -rf $(BUILD) $(BUILD)-arm $(BUILD)-cuda $(BUILD)-fuzz $(KIT) $(BUILD)-minimal $(BUILD)-sanitized \
	  $(CURRENT) $(BUILD)-dist $(BUILD)-static $(BUILD)-wheel build-root \
	  tools/python/recto/_native*
