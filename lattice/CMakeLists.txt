# SPDX-License-Identifier: BSD-3-Clause

tercet_add_module(lattice)
tercet_add_unit(
  lattice fields
  src/blas/blas.cpp
  src/contract/contract.cpp
  src/distributed/partition.cpp
  src/field/batch.cpp
  src/field/convert.cpp
  src/field/field.cpp
  src/field/gamma.cpp
  src/field/import_export.cpp
  src/field/propagator.cpp
  src/field/slices.cpp)
tercet_add_unit(
  lattice hadrons
  src/field/local.cpp
  src/hadrons/baryon_states.cpp
  src/hadrons/baryons.cpp
  src/hadrons/correlators.cpp
  src/hadrons/jackknife.cpp
  src/hadrons/plan.cpp
  src/hadrons/sequential.cpp
  src/hadrons/three_point.cpp
  src/hadrons/two_point.cpp
  src/reference/hadrons.cpp
  src/reference/reference.cpp)
tercet_add_unit(
  lattice dirac
  src/dirac/clover.cpp
  src/dirac/dirac.cpp
  src/dirac/dirac_operator.cpp
  src/dirac/site_table.cpp
  src/distributed/halo.cpp
  src/reference/dirac.cpp)
tercet_add_unit(
  lattice solver
  src/distributed/extended_halo.cpp
  src/gauge/covariant.cpp
  src/gauge/gauge.cpp
  src/gauge/link_smearing.cpp
  src/hadrons/quarks.cpp
  src/solver/krylov.cpp
  src/solver/method_choice.cpp
  src/solver/slice_refinement.cpp
  src/solver/solver.cpp
  src/solver/source.cpp
  src/solver/source_fields.cpp
  src/solver/source_sums.cpp)
tercet_add_unit(lattice kokkos_kernels src/blas/kokkos_kernels.cpp src/hadrons/meson_fields/meson_fields.cpp)

tercet_link_kokkos_kernels(tercet_lattice)
