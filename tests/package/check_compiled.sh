#!/bin/bash
# Builds the wheel and cask::compiled, installs both outside the checkout, and runs a sum with each. It takes minutes,
# and needs nvcc, the build requirements in pyproject.toml and, for the Python sum and examples, a GPU and PyTorch.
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

# The link map has a line for each section that came from the library, with its size before the object's name.
linked=0
for size in $(sed -n '/^Linker script and memory map/,$ s/.* \(0x[0-9a-f]*\) [^ ]*libcask_compiled\.a(.*/\1/p' user/user.map); do
  linked=$((linked + size))
done
echo "A program that only sums links $linked bytes of cask."
[ "$linked" -gt 0 ]
[ "$linked" -lt 3000000 ]

user/user | grep 'cask::Sum gave 42'
PYTHONPATH=site python3 -c "import cask, torch; print('cask.sum gave', cask.sum(torch.tensor([21, 21]).cuda()).item())" |
  grep 'gave 42'
for example in decoding_step graph_network; do PYTHONPATH=site python3 "$here/../../examples/$example.py"; done
