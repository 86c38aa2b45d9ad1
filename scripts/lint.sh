#!/bin/bash
# Formatting and static checks of all code. Needs clang-format, clang-tidy, ruff and mypy, and nvcc, nanobind,
# apache-tvm-ffi and jaxlib for their headers.
set -euo pipefail
cd "$(dirname "$0")/.."
cuda=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")

git ls-files '*.h' '*.hpp' '*.cuh' '*.cpp' '*.cu' | xargs clang-format --dry-run --Werror
python3 scripts/check_layers.py
ruff check -q .
ruff format -q --check .
mypy --no-error-summary bench/*.py bench/python/*.py examples/*.py python/cask scripts/*.py

folder_of() { python3 -c "import importlib.util as u; print(*u.find_spec('$1').submodule_search_locations)"; }

# What can run on the simulator is read with its small headers, and the rest as CUDA. GCC 12's own
# std::stable_sort uses a deprecated function.
tidy() {
  local flags=(-std=c++17 -Wall -Wextra -Werror -Wno-deprecated-declarations -Iinclude -Itests)
  case $1 in
    src/*)  # as its first part, if it has parts
      part=$(sed -n '/^\/\/ Parts: /{s///; s/ |.*//p; q}' "$1")
      [ -z "$part" ] || flags+=("-DCASK_PART=$part" -DCASK_PART_NUMBER=0) ;;
    tests/schemas/*) flags+=(-DCASK_SOURCE_DIRECTORY='""') ;;
  esac
  case ${1#build/lint/} in
    tests/releases/*.cpp) flags+=(-Itests/simulator/include -DOLDER_PLUGIN='""' -DPRESENT_PLUGIN='""') ;;
    bench/*.cpp | tests/builds/*.cpp) flags+=(-isystem "$2/include") ;;
    python/* | tests/python/*)
      flags+=(-x c++ -Itests/simulator/include -isystem "$(python3 -m nanobind --include_dir)"
        -isystem "$(folder_of tvm_ffi)/include" -isystem "$(folder_of jaxlib)/include"
        -isystem "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')") ;;
    bench/* | tests/gpu/* | tests/builds/*_file.cu | tests/builds/host_only.cu | tests/builds/every_family.cu | examples/sparse_matrix.cu | examples/device_calls.cu)
      flags+=(-x cuda --sysroot=/ --cuda-path="$2" --cuda-host-only --cuda-gpu-arch=sm_90 -Wno-unknown-cuda-version
        -isystem "$2/include/cccl") ;;
    *) flags+=(-x c++ -Itests/simulator/include) ;;
  esac
  clang-tidy --quiet "$1" -- "${flags[@]}" 2> >(grep -v 'warnings\? generated' >&2)
}
export -f folder_of tidy

# The files of these folders share most of their templates, so each folder is read as one file.
together=(tests/calls bench/rows)
for folder in "${together[@]}"; do
  mkdir -p "build/lint/$folder"
  for file in $(git ls-files "$folder/*.cu"); do
    name=$(basename "$file" .cu)
    echo "#define add_rows add_rows_$name"$'\n'"#define registration registration_$name"
    echo "#include \"$PWD/$file\"  // NOLINT(bugprone-suspicious-include)"$'\n#undef add_rows\n#undef registration'
  done >"build/lint/$folder/all.cu"
done
{ printf 'build/lint/%s/all.cu\n' "${together[@]}" && git ls-files '*.cpp' '*.cu' $(printf ':!%s/*.cu ' "${together[@]}"); } |
  xargs -P "$(nproc)" -I{} bash -c 'tidy "$@"' _ {} "$cuda"
