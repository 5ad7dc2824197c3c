# Compiles and links everything for GPUs, with Kokkos from source. The runners have no card.
name: Compile for GPUs

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  compile:
    name: ${{ matrix.preset }} ${{ matrix.architecture }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container: >-
      ${{ matrix.preset == 'cuda' && 'nvidia/cuda:13.0.0-devel-ubuntu24.04' || 'rocm/dev-ubuntu-24.04:6.4' }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { preset: cuda, architecture: TURING75 }
          - { preset: cuda, architecture: AMPERE86 }
          - { preset: cuda, architecture: BLACKWELL120 }
          - preset: cuda
            architecture: HOPPER90
            options: -DKokkos_ENABLE_IMPL_CUDA_UNIFIED_MEMORY=ON
          - { preset: hip, architecture: AMD_GFX90A }
          - { preset: hip, architecture: AMD_GFX942_APU }
          - { preset: hip, architecture: AMD_GFX1100 }
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates cmake g++ git make
      - if: matrix.preset == 'hip'
        run: |
          apt-get install -y --no-install-recommends rocthrust-dev
          echo "CMAKE_PREFIX_PATH=/opt/rocm" >> "$GITHUB_ENV"
      - uses: actions/checkout@v4
      - run: >-
          cmake --preset ${{ matrix.preset }} -DKokkos_ARCH_${{ matrix.architecture }}=ON
          ${{ matrix.options }}
      - run: cmake --build --preset ${{ matrix.preset }}
