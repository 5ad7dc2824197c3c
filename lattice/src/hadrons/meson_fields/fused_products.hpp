// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Launches the products of piece_product.hpp.

#include "hadrons/meson_fields/cpu_schedule.hpp"
#include "hadrons/meson_fields/gpu_schedule.hpp"

namespace tercet::lattice::detail {

/// Runs over [slice][left][right] of two groups.
struct AddPieces {
  View<const Pair<double>*> partial_sums;
  Index pieces;
  int left;
  int right;
  AnyView<Kokkos::complex<double>***> out; // (right, left, slice)

  KOKKOS_FUNCTION void operator()(Index element) const {
    const Index j = element % right;
    const Index i = element / right % left;
    const Index slice = element / right / left;
    Pair<double> sum{};
    for (Index item = slice * pieces; item < (slice + 1) * pieces; ++item) {
      sum = sum + partial_sums((item * group_size + i) * group_size + j);
    }
    out(j, i, slice) = Kokkos::complex<double>(sum.re, sum.im);
  }
};

class FusedProducts {
public:
  FusedProducts(const ExecutionSpace& exec, const PlanData& plan)
      : pieces_{plan.phases.geometry, plan.along, tuned({.gpu = 128, .cpu = 512})},
        slab_(static_cast<int>(std::clamp<Index>(
            tuned({.gpu = 8192, .cpu = 1024}) / pieces_.per_slice(), 1, plan.local_slices()))),
        partial_sums_(
            allocate<Pair<double>*>(exec, "tercet::lattice::meson_fields::pieces",
                                    slab_ * pieces_.per_slice() * group_size * group_size)) {}

  /// Writes `count` of this rank's slices, from `first` on.
  void multiply(const ExecutionSpace& exec, const PlanData& plan, const ProductInputs& inputs,
                int first, int count, const SliceSums& sums) const {
    PieceProduct product{{}, {},           SparseGamma(inputs.gamma), plan.phases, 0, pieces_,
                         0,  partial_sums_};
    const auto launch = inputs.left.front().spins() == 4 ? launch_products<4> : launch_products<1>;
    for (product.first_slice = first; product.first_slice < first + count;
         product.first_slice += slab_) {
      const int slices = std::min(slab_, first + count - product.first_slice);
      for (Index i = 0; i < std::ssize(inputs.left); i += product.left.size()) {
        product.left = group_of(inputs.left.subspan(i));
        for (Index j = 0; j < std::ssize(inputs.right); j += product.right.size()) {
          product.right = group_of(inputs.right.subspan(j));
          for (product.momentum = 0; product.momentum < plan.momenta; ++product.momentum) {
            launch(exec, product, slices * pieces_.per_slice());
            const AnyView<Kokkos::complex<double>***> out(
                sums.data() + j * sums.stride(0) + i * sums.stride(1) +
                    (plan.first_slice() + product.first_slice) * sums.stride(2) +
                    product.momentum * sums.stride(3),
                {product.right.size(), product.left.size(), slices},
                {sums.stride(0), sums.stride(1), sums.stride(2)});
            Kokkos::parallel_for("tercet::lattice::meson_fields::add_pieces",
                                 RangePolicy<>(exec, 0, out.size()),
                                 AddPieces{partial_sums_, pieces_.per_slice(), product.left.size(),
                                           product.right.size(), out});
          }
        }
      }
    }
  }

private:
  /// The first vectors, as far as they have one format.
  static VectorGroup group_of(std::span<const ConstField> vectors) {
    VectorGroup group;
    do {
      group.add(vectors[group.size()]);
    } while (group.size() < std::min<Index>(group_size, std::ssize(vectors)) &&
             group.is_like(vectors[group.size()]));
    return group;
  }

  template <int Spins>
  static void launch_products(const ExecutionSpace& exec, const PieceProduct& product,
                              Index items) {
    using Kernel = std::conditional_t<Processor::has_warps, WarpProduct<Spins>, LaneProduct<Spins>>;
    for_each_warp("tercet::lattice::meson_fields::products", exec, items, Kernel{product});
  }

  Pieces pieces_;
  int slab_; // the slices whose pieces fit in the workspace
  View<Pair<double>*> partial_sums_;
};

} // namespace tercet::lattice::detail
