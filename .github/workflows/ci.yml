name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - run: .ci/run

  architectures:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      matrix:
        cuda: [12, 13]
    env:
      SGEMM_CUDA: ${{ matrix.cuda }}
    steps:
      - uses: actions/checkout@v7
      - run: scripts/run exec tests/native/architectures.sh
