#!/bin/bash
# Compiles a call of every engine, with warnings as errors, with each toolkit, standard, option and architecture.
# micromamba and pip fetch the toolkits into build/tools. Usage: compile_matrix.sh [quick]
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/build/tools

nvcc_of() {
  [ -d "$tools/cuda-$1" ] || micromamba create -y -q -p "$tools/cuda-$1" -c conda-forge \
    "cuda-version=$1" cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl >&2
  echo "$tools/cuda-$1/bin/nvcc"
}

compile() {
  "$1" --extended-lambda -Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror -Iinclude "${@:2}" -c -o /dev/null || return
  echo "$("$1" --version | grep -o 'release [0-9.]*'): ${*:2}"
}
export -f compile

calls=tests/every_family.cu
oldest=$(nvcc_of 12.0)
builds="$oldest -std=c++17 -arch=sm_90 $calls
nvcc -std=c++20 -arch=sm_75 --default-stream=per-thread -DQUICK $calls
nvcc -std=c++17 -arch=sm_120 -DCASK_PART=u32 src/selects.cu"

if [ "${1:-}" != quick ]; then
  middle=$(nvcc_of 12.9)
  newest=$(nvcc_of 13)
  [ -d "$tools/cccl" ] || python3 -m pip install -q --no-deps --target "$tools/cccl" nvidia-cuda-cccl
  cccl=$(echo "$tools"/cccl/nvidia/*/include/cccl)
  builds+="
$newest -std=c++17 -gencode=arch=compute_80,code=[sm_80,sm_86,sm_89] $calls
$newest -std=c++20 -arch=sm_90 -rdc=true -DCASK_DEVICE_CALLS $calls
$newest -std=c++17 -arch=sm_100 --default-stream=per-thread $calls
$middle -std=c++17 -arch=sm_120 -rdc=true $calls
$middle -std=c++20 -arch=sm_75 $calls
$oldest -std=c++20 -arch=sm_86 -rdc=true -DCASK_DEVICE_CALLS --default-stream=per-thread $calls
$oldest -std=c++17 -arch=sm_80 -DCASK_PART=double src/selects.cu
nvcc -std=c++17 -arch=sm_90 -I$cccl $calls"
fi
xargs -P "$(nproc)" -L 1 bash -c 'compile "$@"' _ <<<"$builds"
