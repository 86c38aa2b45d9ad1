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

from_a_kernel() {
  cmake "$work/subdirectory" -DCASK_DEVICE_CALLS="$1" >/dev/null
  cmake --build "$work/subdirectory" --target from_a_kernel 2>&1
}
refusal=$(from_a_kernel OFF) && exit 1
grep -o -m 1 'need_the_option_CASK_DEVICE_CALLS_and_rdc' <<<"$refusal"
from_a_kernel ON >/dev/null

nvcc -std=c++17 -I"$source/include" "$here/user.cu" -o "$work/bare"
works "$work/bare"
