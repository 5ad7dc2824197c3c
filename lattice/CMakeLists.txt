tercet_add_module(
  lattice
  SOURCES src/blas.cpp
          src/blas_kokkos_kernels.cpp
          src/contract.cpp
          src/convert.cpp
          src/field.cpp
          src/reference.cpp)
