name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.1-devel-ubuntu24.04
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl git make python3-dev python3-venv
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a test builds the last release from the history
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: bash .ci/run
