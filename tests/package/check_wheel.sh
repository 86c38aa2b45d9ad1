#!/bin/bash
# Packs the simulator's build of the module, which `make test` leaves, as a wheel, and imports that outside the checkout.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

CMAKE_GENERATOR="Unix Makefiles" python3 -m pip wheel -q --no-deps --no-build-isolation -Cbuild-dir="$source/build/compiled" \
  -Ccmake.build-type= "$source"
python3 -m pip install -q --no-deps --no-index --target site cask_cuda-*.whl
LD_PRELOAD="$(c++ -print-file-name=libasan.so) $(c++ -print-file-name=libstdc++.so)" ASAN_OPTIONS=detect_leaks=0 \
  PYTHONPATH=site python3 -c "import cask; print('The wheel holds cask', cask.__version__, cask.pool_stats())"
