// SPDX-License-Identifier: BSD-3-Clause

// Must not compile; misuse.cmake checks the messages. clang-tidy defines the macro.

#include <tercet/grid.hpp>
#include <tercet/lattice.hpp>
#include <tercet/md_sched.hpp>

#if !defined(__clang_analyzer__)

static_assert(sizeof(tercet::lattice::SpinorAccessor<float, float, 4, 1>) > 0);

void misuse(const tercet::md_sched::PairList& list, const tercet::grid::Plan& plan,
            const tercet::lattice::Field& field) {
  using tercet::View;
  build_list({}, list, View<double*>());
  build_list({}, list, View<double* [4]>());
  collocate({}, plan, View<float*>(), View<double*>());
  export_field({}, field, View<const Kokkos::complex<double>*>());
}

#endif
