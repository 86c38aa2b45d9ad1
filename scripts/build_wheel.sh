#!/bin/bash
# Builds build/wheel/*.whl, which needs only a driver. With Python 3.12 or later it serves every later Python too.
set -euo pipefail
cd "$(dirname "$0")/.."
export CUDAARCHS=${CUDAARCHS:-80-real;90-real;100-real;120}
tools=build/tools/wheel

python3 -m venv $tools
$tools/bin/pip install -q auditwheel patchelf
rm -rf build/wheel
$tools/bin/pip wheel -q --no-deps -w build/wheel/plain -Cbuild-dir=build/wheel-objects .
PATH=$PWD/$tools/bin:$PATH auditwheel repair -w build/wheel build/wheel/plain/*.whl
du -h build/wheel/*.whl
[ "$(stat -c %s build/wheel/*.whl)" -lt 100000000 ]  # PyPI's limit
