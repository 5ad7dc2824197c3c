// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/convert.hpp>

#include "field/checks.hpp"
#include "field/transpose_buffer.hpp"

namespace tercet::lattice {
namespace detail {

template <class Real, int Spins>
struct ConvertKernel {
  PackRange<Real> packs;
  Blocks source;
  Blocks destination;
  Rotation<Real> rotation;
  TransferMode mode;

  KOKKOS_FUNCTION void operator()(Index i) const {
    SiteValues<Real, Spins> values;
    load(source, packs(i), values);
    rotation.apply(values);
    store(destination, packs(i), values, mode);
  }
};

template <class Real, int Spins>
void convert_in(const ExecutionSpace& exec, const ConstField& source, const Field& destination,
                Rounding rounding) {
  const ConvertKernel<Real, Spins> kernel{
      PackRange<Real>(source), state_of(source), state_of(destination),
      Rotation<Real>(source.basis(), destination.basis()),
      TransferMode{rounding, destination.bytes().size() >= large_output_bytes}};
  Kokkos::parallel_for("tercet::lattice::convert", RangePolicy<>(exec, 0, kernel.packs.count()),
                       kernel);
}

} // namespace detail

void convert(const ExecutionSpace& exec, const ConstField& source, const Field& destination,
             Rounding rounding) {
  detail::require_same_shape("source", source, "destination", destination);
  detail::require_same_or_apart("destination", destination, "source", source);
  detail::require_enumerator("rounding", rounding, Rounding::truncate, "nearest or truncate");
  const bool rotating = source.spins() == 4 && source.basis() != destination.basis();
  const bool same_precision = source.precision() == destination.precision();
  if (same_precision && !rotating) {
    if (source.vector_width() == destination.vector_width() &&
        source.options().layout == destination.options().layout &&
        source.stride() == destination.stride()) {
      // Encoding again could move a norm by one rounding.
      Kokkos::deep_copy(exec, destination.bytes(), source.bytes());
      if (source.norms().span() > 0) {
        Kokkos::deep_copy(exec, destination.norms(), source.norms());
      }
      return;
    }
    rounding = Rounding::nearest; // gives the same integers again
  }
  // A plain copy to or from a narrower type passes through float in any case.
  const bool in_double =
      (rotating || same_precision) &&
      std::min(source.precision(), destination.precision()) == Precision::float64;
  const auto run = source.spins() == 4
                       ? (in_double ? detail::convert_in<double, 4> : detail::convert_in<float, 4>)
                       : (in_double ? detail::convert_in<double, 1> : detail::convert_in<float, 1>);
  run(exec, source, destination, rounding);
}

} // namespace tercet::lattice
