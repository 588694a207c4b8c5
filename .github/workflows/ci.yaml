name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      BIDAF_BROWSER: google-chrome  # the one that matches the runner's chromedriver
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # one test installs from this repository
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - name: Make room for PyTorch and TensorFlow
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - run: sh .ci/run

  containers:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Fail if there is no engine, since the tests would only skip
        run: docker info && docker compose version
      - run: sh scripts/test.sh tests/serving -k container

  plain-install:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --editable ".[serve]" hypothesis pytest uv  # the tests make their own plain install
      - run: python -m pytest tests/test_packaging.py tests/server/test_installed.py
