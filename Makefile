# make run      the quick start, on the GPU or else on the simulator
# make test     the tests on the simulator, and on the GPU if there is one
# make soak     a million random calls on the GPU
# make matrix   compiles with every toolkit, standard, option and architecture
# make bench    the benchmark; FILTER is a regular expression for its rows, and BENCH_OPTIONS has its other options
# make bench-ranks   one rank's time and traffic, for 2 to 64 ranks; with RANKS, whole times over NCCL
# make wheel    a wheel for every current GPU, in build/wheel
# make tune     measures this GPU's thresholds, and prints them for CASK_TUNING
# make docs     the figures in docs/, from the results in bench/

JOBS ?= $(shell nproc)
FILTER ?=
TARGET := $(if $(shell nvidia-smi -L 2>/dev/null | grep '^GPU'),gpu,simulator)
export PYTHONPATH := $(abspath build/python)$(if $(PYTHONPATH),:$(PYTHONPATH))

FLAGS_gpu := -DCMAKE_BUILD_TYPE=Release
FLAGS_simulator := -DCASK_SIMULATOR=ON -DCMAKE_CXX_FLAGS="-Og -g1" -DCASK_SANITIZERS=address,undefined
FLAGS_threads := -DCASK_SIMULATOR=ON -DCMAKE_CXX_FLAGS="-Og -g1" -DCASK_SANITIZERS=thread
FLAGS_compiled := -DCASK_SIMULATOR=ON -DCASK_SANITIZERS=address,undefined
TESTS := -DCASK_BUILD_TESTS=ON -DCASK_BUILD_EXAMPLES=ON
PYTHON = -DCASK_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(shell command -v python3)

# $(call build,directory,options,targets)
build = cmake -S . -B build/$1 $(FLAGS_$1) $2 --log-level=WARNING >/dev/null && \
	cmake --build build/$1 -j $(JOBS) --target $3 -- --no-print-directory
check = ctest --test-dir build/$1 -j $(JOBS) --output-on-failure

.PHONY: run test test-simulator test-docs test-gpu soak matrix bench bench-ranks wheel tune docs clean

run:
	@scripts/setup.sh $(TARGET)
	@$(call build,$(TARGET),-DCASK_BUILD_EXAMPLES=ON,quick_start)
	@build/$(TARGET)/examples/quick_start

test: test-simulator test-docs $(if $(filter gpu,$(TARGET)),test-gpu)
	@test $(TARGET) = gpu || echo "There is no GPU here, so the GPU tests were skipped."
	@test $(TARGET) = gpu || test "$(CASK_REQUIRE_GPU)" != 1

test-simulator:
	@scripts/setup.sh simulator tests
	@$(call build,threads,-DCASK_BUILD_TESTS=ON,all)
	@$(call check,threads)
	@$(call build,simulator,$(TESTS),all)
	@$(call check,simulator)
	@$(call build,compiled,$(TESTS) $(PYTHON),compiled_tests frozen_compiled plain_cpp _core)
	@$(call check,compiled) -R 'compiled|plain_cpp|python'

test-docs:
	@if command -v nvcc >/dev/null; then python3 tests/docs/snippets.py; \
	else echo "There is no nvcc here, so the snippets in the docs were skipped."; fi

test-gpu:
	@scripts/setup.sh gpu tests
	@$(call build,gpu,$(TESTS) $(PYTHON),all)
	@CASK_REQUIRE_GPU=1 $(call check,gpu)

soak:
	@scripts/setup.sh gpu tests
	@$(call build,gpu,$(TESTS),gpu_tests)
	@CASK_REQUIRE_GPU=1 CASK_SOAK_CALLS=1000000 build/gpu/tests/gpu_tests --gtest_filter='Soak.*'

matrix:
	@scripts/compile_matrix.sh

# The newest CCCL is a second baseline. Without it, the toolkit's is the only one.
build/tools/cccl:
	@python3 -m pip install -q --no-deps --target $@ 'cuda-cccl>=1.2.1' || echo "Comparing with the toolkit's CUB alone."

bench: build/tools/cccl
	@scripts/setup.sh gpu
	@$(call build,gpu,-DCASK_BUILD_BENCHMARK=ON -DCASK_NEWEST_CCCL=$(abspath $(wildcard build/tools/cccl/cuda/cccl/headers/include)),cask_bench)
	@build/gpu/bench/cask_bench --filter '$(FILTER)' --json build/results.json $(BENCH_OPTIONS)

bench-ranks:
	@scripts/setup.sh gpu
	@$(call build,gpu,-DCASK_BUILD_BENCHMARK=ON,cask_bench_ranks cask_bench_one_rank)
	@build/gpu/bench/$(if $(RANKS),cask_bench_ranks $(RANKS),cask_bench_one_rank)

wheel:
	@scripts/build_wheel.sh

tune:
	@scripts/setup.sh gpu
	@$(call build,gpu,-DCASK_BUILD_BENCHMARK=ON,cask_tune)
	@build/gpu/bench/cask_tune

docs:
	@python3 bench/report.py bench/results.json --docs docs

clean:
	rm -rf build
