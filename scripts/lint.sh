#!/bin/bash
# Formatting and static checks of all code. Needs clang-format, clang-tidy, ruff and mypy, and nvcc and nanobind for their headers.
set -euo pipefail
cd "$(dirname "$0")/.."
cuda=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")

git ls-files '*.h' '*.hpp' '*.cuh' '*.cpp' '*.cu' | xargs clang-format --dry-run --Werror
ruff check -q .
ruff format -q --check .
mypy --no-error-summary bench/report.py bench/python/compare.py examples/*.py python/cask

# What can run on the simulator is read with its small headers, and the rest as CUDA. GCC 12's own
# std::stable_sort uses a deprecated function.
tidy() {
  local flags=(-std=c++17 -Wall -Wextra -Werror -Wno-deprecated-declarations -Iinclude -Itests -DBENCH_ENTRY=add_toolkit_peers)
  case $1 in
    src/sorts.cu) flags+=(-DCASK_PART=u32,u32) ;;
    src/selects.cu) flags+=(-DCASK_PART=u32) ;;
    src/*) flags+=('-DCASK_PART=Erased<double>') ;;
  esac
  case $1 in
    bench/*.cpp) flags+=(-isystem "$2/include") ;;
    python/* | tests/python/*)
      flags+=(-Itests/simulator/include -isystem "$(python3 -m nanobind --include_dir)"
        -isystem "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')") ;;
    bench/* | tests/gpu/* | examples/sparse_matrix.cu | examples/device_calls.cu)
      flags+=(-x cuda --sysroot=/ --cuda-path="$2" --cuda-host-only --cuda-gpu-arch=sm_90 -Wno-unknown-cuda-version
        -isystem "$2/include/cccl") ;;
    *) flags+=(-x c++ -Itests/simulator/include) ;;
  esac
  clang-tidy --quiet "$1" -- "${flags[@]}" 2> >(grep -v 'warnings\? generated' >&2)
}
export -f tidy
git ls-files '*.cpp' '*.cu' | xargs -P "$(nproc)" -I{} bash -c 'tidy "$@"' _ {} "$cuda"
