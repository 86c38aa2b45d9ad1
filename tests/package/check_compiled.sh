#!/bin/bash
# Builds the wheel and cask::compiled, installs both outside the checkout, and runs a sum with each. It takes minutes,
# and needs nvcc, nanobind, scikit-build-core and, for the Python sum, a GPU and PyTorch.
# Usage: check_compiled.sh BUILD_DIRECTORY
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"

python3 -m pip wheel -q --no-deps --no-build-isolation -w wheel -Cbuild-dir="$PWD/cask" -Ccmake.define.CASK_INSTALL=ON "$here/../.."
python3 -m pip install -q --no-deps --no-index --upgrade --target site wheel/cask_cuda-*.whl
cmake --install cask --prefix prefix >/dev/null
du -h prefix/lib*/libcask_compiled.a wheel/*.whl

cmake -S "$here/compiled" -B user -DCMAKE_PREFIX_PATH="$PWD/prefix" >/dev/null
cmake --build user >/dev/null
user/user | grep 'cask::Sum gave 42'
PYTHONPATH=site python3 -c "import cask, torch; print('cask.sum gave', cask.sum(torch.tensor([21, 21]).cuda()).item())" |
  grep 'gave 42'
