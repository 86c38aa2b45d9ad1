#!/bin/bash
# Builds and runs a user's program against cask, taken in each way that the README names. Usage: check.sh BUILD_DIRECTORY
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source=$(cd "$here/../.." && pwd)
mkdir -p "$1"
work=$(cd "$1" && pwd)

works() { "$1" | grep -E 'cask::Sum gave 42|cask::Sum: .*(driver|nvidia-smi)'; }

cmake -S "$source" -B "$work/cask" >/dev/null
cmake --install "$work/cask" --prefix "$work/prefix" >/dev/null
ways=(install subdirectory)
commit=$(git -C "$source" rev-parse HEAD 2>/dev/null) && ways+=(git)
for from in "${ways[@]}"; do
  cmake -S "$here" -B "$work/$from" --no-warn-unused-cli -DFROM="$from" -DSOURCE="$source" -DCOMMIT="$commit" \
    -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CUDA_ARCHITECTURES=80 >/dev/null
  cmake --build "$work/$from" >/dev/null
  works "$work/$from/user"
done

nvcc -std=c++17 -I"$source/include" "$here/user.cu" -o "$work/bare"
works "$work/bare"
