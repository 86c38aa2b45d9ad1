#!/bin/bash
# Compiles a call of every engine, with warnings as errors, for each architecture and with each toolkit.
# Usage: compile_matrix.sh OLDEST_NVCC
set -euo pipefail
cd "$(dirname "$0")/.."

compile() {
  "$@" -std=c++17 --extended-lambda -Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror -Iinclude \
    -c tests/every_family.cu -o /dev/null
  echo "Compiled with $*"
}
export -f compile
xargs -P "$(nproc)" -L 1 bash -c 'compile "$@"' _ <<END
$1 -arch=sm_90
nvcc -gencode=arch=compute_80,code=[sm_80,sm_86,sm_89] -gencode=arch=compute_90,code=sm_90 -DQUICK
END
