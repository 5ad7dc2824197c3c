# The README's two commands, on the machines that users have.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Linux, GCC, MPI
            runner: ubuntu-24.04
            install: sudo apt-get update && sudo apt-get install -y libopenmpi-dev openmpi-bin
          - name: Linux, Clang, libc++
            runner: ubuntu-24.04
            install: >-
              sudo apt-get update &&
              sudo apt-get install -y clang-19 libc++-19-dev libc++abi-19-dev libomp-19-dev
            options: -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS=-stdlib=libc++
          - name: Linux on Arm, GCC
            runner: ubuntu-24.04-arm
          - name: macOS, Apple Clang, libomp
            runner: macos-15
            install: brew install libomp
          - name: macOS, Apple Clang, no OpenMP
            runner: macos-15
            options: -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON
    steps:
      - uses: actions/checkout@v4
      - if: matrix.install
        run: ${{ matrix.install }}
      - run: cmake --preset demo ${{ matrix.options }}
      - run: cmake --workflow --preset demo
      - run: cmake --workflow --preset test

  python:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y doxygen
      - run: python3 -m venv build/python
      - run: build/python/bin/pip install . --requirement .ci/requirements.txt
      - run: build/python/bin/pytest
      - run: PATH=$PWD/build/python/bin:$PATH mkdocs build

  actionlint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: docker://rhysd/actionlint:1.7.7
