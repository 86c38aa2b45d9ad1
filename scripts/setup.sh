#!/bin/bash
# Installs what a build for the simulator or for a GPU is missing, where apt can. Usage: setup.sh simulator|gpu [tests]
set -euo pipefail

has_header() { echo "#include <$1>" | "${CXX:-c++}" -x c++ -E - >/dev/null 2>&1; }

if [ "$1" = gpu ] && ! command -v nvcc >/dev/null; then
  echo "cask: there is a GPU but no nvcc; install the CUDA toolkit, 12.0 or later, and put nvcc on the PATH." >&2
  exit 1
fi

missing=()
command -v "${CXX:-c++}" >/dev/null || missing+=(g++)
command -v cmake >/dev/null || missing+=(cmake)
if [ "$1" = simulator ]; then
  "${CXX:-c++}" -print-file-name=libboost_context.so 2>/dev/null | grep -q / || missing+=(libboost-context-dev)
fi
if [ "${2:-}" = tests ]; then
  has_header gtest/gtest.h || missing+=(libgtest-dev)
  python3 -c 'import os, sysconfig; assert os.path.exists(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
    missing+=(python3-dev)
  python3 -m pip --version >/dev/null 2>&1 || missing+=(python3-pip)
fi

as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo -n)
if [ ${#missing[@]} -gt 0 ]; then
  echo "Installing ${missing[*]}"
  if ! { "${as_root[@]}" apt-get update && "${as_root[@]}" apt-get install -y "${missing[@]}"; } >/dev/null 2>&1; then
    echo "cask: cannot install ${missing[*]} (Debian's names); install them and try again." >&2
    exit 1
  fi
fi

# The Makefile puts build/python on the module path.
if [ "${2:-}" = tests ]; then
  for package in nanobind pytest numpy apache-tvm-ffi jaxlib; do  # the last two have DLPack's and XLA's headers
    module=${package/apache-tvm-ffi/tvm_ffi}
    python3 -c "import importlib.util as u; assert u.find_spec('$module')" 2>/dev/null ||
      python3 -m pip install -q --target "$(dirname "$0")/../build/python" $package
  done
fi
