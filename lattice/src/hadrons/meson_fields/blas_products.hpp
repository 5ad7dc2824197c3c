// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Meson fields by a BLAS. It needs each slice of all vectors as matrices in double, and those
// copies pay only for many vectors.

#include <tercet/core/detail/arch/vendor_blas.hpp>
#include <tercet/lattice/hadrons/meson_fields.hpp>

#include "hadrons/meson_fields/product_inputs.hpp"

namespace tercet::lattice::detail {

using Matrix = ComplexMatrix;

/// Numbers the sites of one slice.
struct Slice {
  Geometry geometry;
  Along along;
  int index;

  KOKKOS_FUNCTION Index plane_volume() const { return Index{geometry.x} * geometry.y; }

  KOKKOS_FUNCTION int z(Index i) const {
    return along == Along::t ? static_cast<int>(i / plane_volume()) : index;
  }

  KOKKOS_FUNCTION int t(Index i) const {
    return along == Along::t ? index : static_cast<int>(i / plane_volume());
  }

  KOKKOS_FUNCTION Site site(Index i) const {
    return geometry.site((Index{t(i)} * geometry.z + z(i)) * plane_volume() + i % plane_volume());
  }
};

/// Copies a slice of some vectors, times a gamma matrix, into as many rows of a matrix.
struct GatherKernel {
  static constexpr int most_vectors = 8; // their numbers fill a cache line of a column

  Slice slice;
  Blocks fields[most_vectors];
  int count;
  int components;
  SparseGamma gamma;
  bool conjugate;
  int first_row;
  Matrix matrix;

  struct OneSite {
    const GatherKernel& kernel;
    Blocks field;
    int row;
    Index i;

    template <class Storage>
    KOKKOS_FORCEINLINE_FUNCTION void run() const {
      const Site site = kernel.slice.site(i);
      TERCET_NO_UNROLL
      for (int c = 0; c < kernel.components; ++c) {
        Pair<double> value{};
        value.add_product(
            kernel.gamma.factors[c / 3],
            load_component<Storage>(field, site.parity, site.cb, kernel.gamma.source_of(c)));
        kernel.matrix(row, i * kernel.components + c) =
            Kokkos::complex<double>(value.re, kernel.conjugate ? -value.im : value.im);
      }
    }
  };

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto k = static_cast<int>(i % most_vectors);
    // Constant indices keep the fields in a GPU's launch arguments.
    Blocks field;
    TERCET_UNROLL
    for (int other = 0; other < most_vectors; ++other) {
      if (other == k) {
        field = fields[other];
      }
    }
    if (k < count) {
      with_storage(field.precision, OneSite{*this, field, first_row + k, i / most_vectors});
    }
  }
};

/// Multiplies each column of a matrix by the phase of its site.
struct PhaseKernel {
  Slice slice;
  Phases phases;
  int momentum;
  int components;
  Matrix from;
  Matrix to;

  KOKKOS_FUNCTION void operator()(Index element) const {
    const auto rows = static_cast<Index>(from.extent(0));
    const Index i = element / rows / components;
    const Pair<double> phase =
        phases.at(momentum, i % slice.plane_volume(), slice.z(i), slice.t(i));
    to.data()[element] = Kokkos::complex<double>(phase.re, phase.im) * from.data()[element];
  }
};

inline void gather(const ExecutionSpace& exec, const Slice& slice,
                   std::span<const ConstField> vectors, const SpinMatrix& gamma, bool conjugate,
                   const Matrix& matrix) {
  GatherKernel kernel{slice,     {}, 0,     3 * vectors.front().spins(), SparseGamma(gamma),
                      conjugate, 0,  matrix};
  const Index sites = static_cast<Index>(matrix.extent(1)) / kernel.components;
  for (; kernel.first_row < std::ssize(vectors); kernel.first_row += kernel.count) {
    kernel.count =
        std::min<int>(GatherKernel::most_vectors, std::ssize(vectors) - kernel.first_row);
    for (int k = 0; k < kernel.count; ++k) {
      kernel.fields[k] = state_of(vectors[kernel.first_row + k]);
    }
    Kokkos::parallel_for("tercet::lattice::meson_fields::gather",
                         by_argument(RangePolicy<>(exec, 0, sites * GatherKernel::most_vectors)),
                         kernel);
  }
}

/// Copies one product to its place in the output.
struct PlaceBlock {
  Matrix block;
  AnyView<Kokkos::complex<double>**> out;

  KOKKOS_FUNCTION void operator()(Index i) const {
    out(i % out.extent(0), i / out.extent(0)) = block.data()[i];
  }
};

class BlasProducts {
public:
  BlasProducts(const ExecutionSpace& exec, const PlanData& plan, const MesonFieldShape& shape)
      : blas_(exec) {
    const Index length = 3 * shape.spins * (plan.phases.geometry.volume() / plan.local_slices());
    require(length <= std::numeric_limits<int>::max(),
            "plan: expected fewer than 2^31 numbers in a slice of a vector, got ", length);
    const auto matrix = [&](const char* label, Index rows, Index columns) {
      return allocate<Kokkos::complex<double>**>(exec, label, rows, columns);
    };
    left_ = matrix("tercet::lattice::meson_fields::left", shape.left, length);
    right_ = matrix("tercet::lattice::meson_fields::right", shape.right, length);
    phased_ = matrix("tercet::lattice::meson_fields::phased", shape.right, length);
    block_ = matrix("tercet::lattice::meson_fields::block", shape.right, shape.left);
  }

  /// Writes `count` of this rank's slices, from `first` on.
  void multiply(const ExecutionSpace& exec, const PlanData& plan, const ProductInputs& inputs,
                int first, int count, const SliceSums& sums) const {
    const ConstField& vector = inputs.left.front();
    for (int index = first; index < first + count; ++index) {
      const Slice slice{plan.phases.geometry, plan.along, index};
      gather(exec, slice, inputs.left, gamma_matrix(vector.basis(), 0), true, left_);
      gather(exec, slice, inputs.right, inputs.gamma, false, right_);
      for (int momentum = 0; momentum < plan.momenta; ++momentum) {
        const bool at_rest = plan.wanted[momentum] == Momentum{};
        if (!at_rest) {
          Kokkos::parallel_for(
              "tercet::lattice::meson_fields::phase",
              RangePolicy<>(exec, 0, static_cast<Index>(right_.size())),
              PhaseKernel{slice, plan.phases, momentum, 3 * vector.spins(), right_, phased_});
        }
        blas_.multiply_transposed(exec, at_rest ? right_ : phased_, left_, block_);
        const AnyView<Kokkos::complex<double>**> out(
            sums.data() + (plan.first_slice() + index) * sums.stride(2) + momentum * sums.stride(3),
            {sums.extent(0), sums.extent(1)}, {sums.stride(0), sums.stride(1)});
        Kokkos::parallel_for("tercet::lattice::meson_fields::place",
                             RangePolicy<>(exec, 0, out.size()), PlaceBlock{block_, out});
      }
    }
  }

private:
  VendorBlas blas_;
  Matrix left_, right_, phased_; // (vector, site and component)
  Matrix block_;                 // one product
};

} // namespace tercet::lattice::detail
