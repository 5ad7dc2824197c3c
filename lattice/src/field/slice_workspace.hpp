// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/slices.hpp>

namespace tercet::lattice::detail {

/// A sum of squares that neither underflows nor overflows. As in Blue's norm (ACM TOMS 4, 1978),
/// tiny, ordinary and huge numbers have a sum each, in units that suit them.
struct SquareSum {
  static constexpr double unit = 0x1p600;

  double tiny = 0;
  double ordinary = 0;
  double huge = 0;

  /// Adds the square of a real.
  KOKKOS_FORCEINLINE_FUNCTION void add(double real) {
    const double magnitude = Kokkos::abs(real);
    if (magnitude < 0x1p-400) {
      tiny += (real * unit) * (real * unit);
    } else if (magnitude > 0x1p400) {
      huge += (real / unit) * (real / unit);
    } else {
      ordinary += real * real;
    }
  }
};

/// The workspace of calls that treat each time slice by itself. They fence, and allocate no Views.
class SliceWorkspace {
public:
  SliceWorkspace(const ExecutionSpace& exec, const Partition& partition);

  /// Collective. `slice_sizes`.
  std::vector<double> sizes(const ExecutionSpace& exec, const ConstField& field) const;

  /// out = factors[t] * in, for alike fields of four spins and a factor for each slice of the
  /// whole lattice.
  void scale(const ExecutionSpace& exec, std::span<const double> factors, const ConstField& in,
             const Field& out) const;

private:
  Partition partition_;
  View<SquareSum*> sums_; // [local slice][part]
  View<double*> factors_; // [local slice]
};

} // namespace tercet::lattice::detail
