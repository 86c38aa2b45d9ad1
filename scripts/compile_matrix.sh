#!/bin/bash
# Builds a call of every engine, with warnings as errors, with each toolkit, compiler, option and architecture. Programs
# are linked, and run if there is a GPU. micromamba and pip fetch the tools into build/tools.
# Usage: compile_matrix.sh [quick]
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/build/tools
mkdir -p build/matrix

fetch() {
  [ -d "$tools/$1" ] || micromamba create -y -q -p "$tools/$1" -c conda-forge "${@:2}" >&2
  echo "$tools/$1"
}
toolkit=(cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl)
nvcc_of() { echo "$(fetch "cuda-$1" "cuda-version=$1" "${toolkit[@]}")/bin/nvcc"; }

run_compiler() {
  local flags=(--extended-lambda -Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror)
  [[ $1 == *clang++ ]] && flags=(-Wall -Wextra -Werror -Wno-unknown-cuda-version)
  [[ $* == *" -G "* ]] && unset "flags[1]"  # nvcc warns that large kernels have rough debug information
  "$1" "${flags[@]}" -Iinclude "${@:2}"
}

# object COMPILER ARGUMENTS..., refusal COMPILER ARGUMENTS..., program NAME COMPILER ARGUMENTS...
build() {
  case $1 in
    object) run_compiler "${@:2}" -c -o /dev/null || return ;;
    refusal) "${@:2}" -Iinclude -c -o /dev/null 2>&1 | grep 'error.*__host__ function' >/dev/null || return ;;
    program)
      run_compiler "${@:3}" -o "build/matrix/$2" || return
      "build/matrix/$2" || [ $? = 77 ] || return ;;
  esac
  echo "passed: ${*//$PWD\//}"
}
export -f build run_compiler

calls=tests/builds/every_family.cu
files="tests/builds/first_file.cu tests/builds/second_file.cu"
pytorch="--expt-relaxed-constexpr -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__"
pytorch+=" -D__CUDA_NO_BFLOAT16_CONVERSIONS__"
oldest=$(nvcc_of 12.0)
builds="object $oldest -std=c++17 -arch=sm_75 --default-stream=per-thread -DQUICK $calls
program profiler nvcc -std=c++17 tests/builds/profiler_ranges.cpp
object nvcc -std=c++17 -arch=sm_120 -DCASK_PART=u32 -DCASK_PART_NUMBER=0 src/runs.cu"
for case in 0 1 2; do builds+=$'\n'"refusal nvcc -std=c++17 -arch=sm_90 -DCASE=$case tests/builds/host_only.cu"; done

if [ "${1:-}" != quick ]; then
  middle=$(nvcc_of 12.9)
  newest=$(nvcc_of 13)
  gcc=$(fetch gcc gxx=14)
  clang=$(fetch clang clangxx=21 cuda-version=12.9 "${toolkit[@]}" libcurand-dev)
  cuda=$clang/targets/x86_64-linux
  [ -d "$tools/cccl" ] || python3 -m pip install -q --no-deps --target "$tools/cccl" cuda-cccl
  cccl=$(dirname "$(find "$tools/cccl" -type d -name cub -path '*/include/cub')")
  builds+="
object $oldest -std=c++17 -arch=sm_90 $calls
program pytorch nvcc -std=c++20 -arch=sm_90 -O2 --use_fast_math $pytorch -DCUB_WRAPPED_NAMESPACE=wrapped -Xcompiler=-finline-limit=1000 $files
program debug nvcc -std=c++17 -arch=sm_90 -G -rdc=true $files
program gcc14 nvcc -std=c++17 -arch=sm_90 -O3 -ccbin $gcc/bin/g++ $files
program clang $clang/bin/clang++ -std=c++17 -O2 -x cuda --cuda-gpu-arch=sm_90 --cuda-path=$cuda -isystem $cuda/include --no-offload-new-driver -L$cuda/lib -Wl,--whole-archive,-lcudart_static,--no-whole-archive -ldl -lrt -pthread $files
program relocatable $middle -std=c++17 -arch=sm_90 -O2 -rdc=true $files
object $newest -std=c++17 -gencode=arch=compute_80,code=[sm_80,sm_86,sm_89] $calls
object $newest -std=c++20 -arch=sm_90 -rdc=true -DCASK_DEVICE_CALLS $calls
object $newest -std=c++17 -arch=sm_100 --default-stream=per-thread $calls
object $middle -std=c++17 -arch=sm_120 -rdc=true $calls
object $middle -std=c++20 -arch=sm_75 $calls
object $oldest -std=c++20 -arch=sm_86 -rdc=true -DCASK_DEVICE_CALLS --default-stream=per-thread $calls
object $oldest -std=c++17 -arch=sm_80 -DCASK_PART=double -DCASK_PART_NUMBER=0 src/runs.cu
object nvcc -std=c++17 -arch=sm_90 bench/ranks/rows.cu
object nvcc -std=c++17 -arch=sm_90 -I$cccl $calls"
fi
xargs -P "$(nproc)" -L 1 bash -c 'build "$@"' _ <<<"$builds"
