name: Wheel

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheel:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.1-devel-rockylinux8 # its old C library lets the wheel run on more systems
    timeout-minutes: 360
    steps:
      - run: dnf install -y gcc-toolset-13-gcc-c++ git make python3.12-devel python3.12-pip
      - run: alternatives --set python3 /usr/bin/python3.12
      - uses: actions/checkout@v4
      - run: scl enable gcc-toolset-13 "make wheel"
      - run: python3 -m pip install build/wheel/*.whl && cd / && python3 -c "import cask"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: build/wheel/*.whl
