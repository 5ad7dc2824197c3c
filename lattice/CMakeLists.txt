# Few units, since each file that includes Kokkos is slow to start.
set(own_sources
    src/blas.cpp
    src/contract.cpp
    src/convert.cpp
    src/correlators.cpp
    src/field.cpp
    src/gamma.cpp
    src/import_export.cpp
    src/partition.cpp
    src/plan.cpp
    src/propagator.cpp
    src/reference.cpp
    src/slices.cpp)
set(solver_sources
    src/clover.cpp
    src/dirac.cpp
    src/dirac_operator.cpp
    src/gauge.cpp
    src/halo.cpp
    src/krylov.cpp
    src/margins.cpp
    src/method_choice.cpp
    src/reference_dirac.cpp
    src/site_table.cpp
    src/slice_refinement.cpp
    src/solver.cpp
    src/source.cpp)
set(kokkos_kernels_sources src/blas_kokkos_kernels.cpp src/meson_fields.cpp)
tercet_add_module(lattice SOURCES ${own_sources} ${solver_sources} ${kokkos_kernels_sources})
set_source_files_properties(${own_sources} PROPERTIES UNITY_GROUP own)
set_source_files_properties(${solver_sources} PROPERTIES UNITY_GROUP solver)
set_source_files_properties(${kokkos_kernels_sources} PROPERTIES UNITY_GROUP kokkos_kernels)
set_target_properties(tercet_lattice PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD} UNITY_BUILD_MODE GROUP)

if(KokkosKernels IN_LIST tercet_debian_packages) # These are headers only, and are not installed.
  target_link_libraries(tercet_lattice PRIVATE $<BUILD_INTERFACE:Kokkos::kokkoskernels>)
else()
  target_link_libraries(tercet_lattice PRIVATE Kokkos::kokkoskernels)
endif()
