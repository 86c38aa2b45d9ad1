# make run      the quick start, on the GPU or else on the simulator
# make test     the tests on the simulator, and on the GPU if there is one
# make bench    the benchmark; FILTER is a regular expression for its rows
# make docs     the figures in docs/, from bench/results.json

JOBS ?= $(shell nproc)
FILTER ?=
TARGET := $(if $(shell nvidia-smi -L 2>/dev/null | grep '^GPU'),gpu,simulator)

FLAGS_gpu := -DCMAKE_BUILD_TYPE=Release
FLAGS_simulator := -DCASK_SIMULATOR=ON -DCMAKE_CXX_FLAGS="-Og -g1" -DCASK_SANITIZERS=address,undefined
FLAGS_threads := -DCASK_SIMULATOR=ON -DCMAKE_CXX_FLAGS="-Og -g1" -DCASK_SANITIZERS=thread

# $(call build,directory,options,target)
build = cmake -S . -B build/$1 $(FLAGS_$1) $2 --log-level=WARNING >/dev/null && \
	cmake --build build/$1 -j $(JOBS) --target $3 -- --no-print-directory
check = ctest --test-dir build/$1 -j $(JOBS) --output-on-failure

.PHONY: run test test-simulator test-gpu bench docs clean

run:
	@scripts/setup.sh $(TARGET)
	@$(call build,$(TARGET),-DCASK_BUILD_EXAMPLES=ON,quick_start)
	@build/$(TARGET)/examples/quick_start

test: test-simulator $(if $(filter gpu,$(TARGET)),test-gpu)
	@test $(TARGET) = gpu || echo "There is no GPU here, so the GPU tests were skipped."
	@test $(TARGET) = gpu || test "$(CASK_REQUIRE_GPU)" != 1

test-simulator:
	@scripts/setup.sh simulator tests
	@$(call build,threads,-DCASK_BUILD_TESTS=ON,all)
	@$(call check,threads)
	@$(call build,simulator,-DCASK_BUILD_TESTS=ON -DCASK_BUILD_EXAMPLES=ON,all)
	@$(call check,simulator)

test-gpu:
	@scripts/setup.sh gpu tests
	@$(call build,gpu,-DCASK_BUILD_TESTS=ON -DCASK_BUILD_EXAMPLES=ON,all)
	@CASK_REQUIRE_GPU=1 $(call check,gpu)

# The newest CCCL is a second baseline. Without it, the toolkit's is the only one.
build/cccl:
	@python3 -m pip install -q --no-deps --target $@ nvidia-cuda-cccl || echo "Comparing with the toolkit's CUB alone."

bench: build/cccl
	@scripts/setup.sh gpu
	@$(call build,gpu,-DCASK_BUILD_BENCHMARK=ON -DCASK_NEWEST_CCCL=$(abspath $(wildcard build/cccl/nvidia/*/include/cccl)),cask_bench)
	@build/gpu/bench/cask_bench --filter '$(FILTER)' --json build/results.json

docs:
	@python3 bench/report.py bench/results.json docs

clean:
	rm -rf build
