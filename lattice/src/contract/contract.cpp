// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/contract.hpp>

#include "contract/contract_kernel.hpp"
#include "field/checks.hpp"

namespace tercet::lattice::detail {

/// Runs a checked contraction. Checks for overlap and launches the kernel. `map` arrives with row 0
/// at the first contracted site. The kernel indexes sites in the whole lattice, so the rows are
/// shifted by the slice's start.
template <int Spins, class Real, class Out>
void launch_contraction(const ExecutionSpace& exec, const ConstField& x, const ConstField& y,
                        const Out& out, ArrayMap map, const ContractOptions& options) {
  require_outside("out", out, "x", x);
  require_outside("out", out, "y", y);
  const Geometry& geometry = x.geometry();
  const Index begin = options.t.value_or(0) * geometry.slice_volume() / 2;
  const Index end = options.t ? begin + geometry.slice_volume() / 2 : geometry.half_volume();
  for (Index& row : map.first_row) {
    row -= map.by_lex ? 2 * begin : begin;
  }
  const bool packed =
      map.row_stride == 1 || (map.row_stride == Spins * Spins && map.column_stride == 1);
  map.has_no_gaps = packed && (!map.by_lex || x.sites() == Sites::all);
  map.is_large = out.size() * sizeof(Kokkos::complex<Real>) >= large_output_bytes;
  const ContractKernel<Real, Spins> kernel{{},
                                           {geometry, x.sites(), begin, end},
                                           state_of(x),
                                           state_of(y),
                                           out.data(),
                                           map,
                                           ChannelTable<Real>(options, x.basis()),
                                           options.update != Update::write};
  for_each_warp("tercet::lattice::contract", exec, kernel.groups.count(), kernel);
}

template <class Real>
void contract_to_columns(const ExecutionSpace& exec, const ConstField& x, const ConstField& y,
                         const AnyView<Kokkos::complex<Real>* [16]>& out,
                         const ContractOptions& options) {
  require_alike("x", x, "y", y);
  require(x.spins() == 4, "x: expected four spins, got one, which needs contract_by_parity");
  const Index rows = contraction_rows(x.geometry(), options);
  require(out.extent(0) == rows, "out: expected ", rows, " rows, one per site, got ",
          out.extent(0));
  launch_contraction<4, Real>(
      exec, x, y, out, {.row_stride = out.stride(0), .column_stride = out.stride(1)}, options);
}

template <class Real>
void contract_to_sites(const ExecutionSpace& exec, const ConstField& x, const ConstField& y,
                       const AnyView<Kokkos::complex<Real>*>& out, const ContractOptions& options) {
  require_alike("x", x, "y", y);
  const Index block = contraction_rows(x.geometry(), options, x.spins()) / 2;
  const Index odd_row = x.sites() == Sites::all ? block : 0;
  const int channels = x.spins() * x.spins();
  require_size("out", out, channels * (odd_row + block));
  const ArrayMap map{.by_lex = false, .first_row = {0, odd_row}, .row_stride = channels};
  if (x.spins() == 4) {
    launch_contraction<4, Real>(exec, x, y, out, map.strided(out.stride(0)), options);
  } else {
    launch_contraction<1, Real>(exec, x, y, out, map.strided(out.stride(0)), options);
  }
}

template void contract_to_columns(const ExecutionSpace&, const ConstField&, const ConstField&,
                                  const AnyView<Kokkos::complex<double>* [16]>&,
                                  const ContractOptions&);
template void contract_to_columns(const ExecutionSpace&, const ConstField&, const ConstField&,
                                  const AnyView<Kokkos::complex<float>* [16]>&,
                                  const ContractOptions&);
template void contract_to_sites(const ExecutionSpace&, const ConstField&, const ConstField&,
                                const AnyView<Kokkos::complex<double>*>&, const ContractOptions&);
template void contract_to_sites(const ExecutionSpace&, const ConstField&, const ConstField&,
                                const AnyView<Kokkos::complex<float>*>&, const ContractOptions&);

} // namespace tercet::lattice::detail
