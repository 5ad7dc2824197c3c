// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/hadrons/meson_fields.hpp>

#include "field/checks.hpp"
#include "hadrons/meson_fields/blas_products.hpp"
#include "hadrons/meson_fields/fused_products.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::lattice {
namespace detail {

struct MesonFieldData {
  MesonFieldData(const ExecutionSpace& exec, const Plan& its_plan, const MesonFieldShape& its_shape)
      : plan(its_plan), shape(its_shape), fused(exec, state_of(its_plan)) {}

  Plan plan;
  MesonFieldShape shape;
  FusedProducts fused;
  std::optional<BlasProducts> blas;
  WorkspaceMutex mutex;
};

struct ZeroSums {
  SliceSums out;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index column = i / out.extent(0);
    const Index slice = column / out.extent(1);
    out(i % out.extent(0), column % out.extent(1), slice % out.extent(2), slice / out.extent(2)) =
        0;
  }
};

/// Calls work(first, count) for each run of this rank's slices that are wanted.
template <class Work>
void for_each_run(const PlanData& plan, const std::vector<int>& slices, const Work& work) {
  std::vector<char> wanted(plan.local_slices(), slices.empty() ? 1 : 0);
  for (const int slice : slices) {
    if (const int local = slice - plan.first_slice(); local >= 0 && local < plan.local_slices()) {
      wanted[local] = 1;
    }
  }
  for (auto first = std::ranges::find(wanted, 1); first != wanted.end();) {
    const auto end = std::find(first, wanted.end(), 0);
    work(static_cast<int>(first - wanted.begin()), static_cast<int>(end - first));
    first = std::find(end, wanted.end(), 1);
  }
}

} // namespace detail

MesonFieldPlan::MesonFieldPlan(const ExecutionSpace& exec, const Plan& plan,
                               const MesonFieldShape& shape) {
  require(shape.left > 0 && shape.right > 0,
          "shape: expected at least one vector on each side, got ", shape.left, " and ",
          shape.right);
  require(shape.spins == 4 || shape.spins == 1, "spins: expected 4 or 1, got ", shape.spins);
  const detail::PlanData& data = detail::state_of(plan);
  state_ = std::make_shared<detail::MesonFieldData>(exec, plan, shape);
  if (shape.by_blas.value_or(detail::has_vendor_blas && std::min(shape.left, shape.right) >= 64)) {
    state_->blas.emplace(exec, data, shape);
  }
  exec.fence("tercet::lattice::MesonFieldPlan");
}

void meson_fields(const ExecutionSpace& exec, const MesonFieldPlan& plan,
                  std::span<const ConstField> left, std::span<const ConstField> right,
                  const detail::SliceSums& out, int gamma, const std::vector<int>& slices) {
  detail::MesonFieldData& work = detail::state_of(plan);
  const MesonFieldShape& shape = work.shape;
  const int slice_count = work.plan.slice_count();
  const int momenta = work.plan.momentum_count();
  detail::require_size("left", left, shape.left);
  detail::require_size("right", right, shape.right);
  detail::require_whole(work.plan, "left", left.front());
  require(left.front().spins() == shape.spins, "left: expected the spins of the plan, ",
          shape.spins, ", got ", left.front().spins());
  bool has_tiles = false;
  for (const auto& [name, vectors] : {std::pair("left", left), std::pair("right", right)}) {
    for (const ConstField& vector : vectors) {
      detail::require_alike("left[0]", left.front(), name, vector);
      detail::require_outside("out", out, name, vector);
      has_tiles = has_tiles || vector.vector_width() == 1;
    }
  }
  for (const int slice : slices) {
    require(slice >= 0 && slice < slice_count, "slices: expected 0 to ", slice_count - 1, ", got ",
            slice);
  }
  require(shape.spins == 4 || gamma == 0, "gamma: expected 0 for one spin, got ", gamma);
  require(out.extent(0) == shape.right && out.extent(1) == shape.left &&
              out.extent(2) == slice_count && out.extent(3) == momenta,
          "out: expected the extents (", shape.right, ", ", shape.left, ", ", slice_count, ", ",
          momenta, "), got (", out.extent(0), ", ", out.extent(1), ", ", out.extent(2), ", ",
          out.extent(3), ")");
  const detail::ProductInputs inputs{left, right, gamma_matrix(left.front().basis(), gamma)};

  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::meson_fields");
  const detail::WorkspaceLock lock(exec, work.mutex);
  const detail::PlanData& data = detail::state_of(work.plan);
  detail::sum_over_blocks(
      exec, data, out, Update::write, [&](const detail::SliceSums& sums, Update) {
        if (!slices.empty()) {
          Kokkos::parallel_for("tercet::lattice::meson_fields::zero",
                               detail::RangePolicy<>(exec, 0, sums.size()), detail::ZeroSums{sums});
        }
        detail::for_each_run(data, slices, [&](int first, int count) {
          if (work.blas && !has_tiles) {
            work.blas->multiply(exec, data, inputs, first, count, sums);
          } else {
            work.fused.multiply(exec, data, inputs, first, count, sums);
          }
        });
      });
}

void meson_fields(const ExecutionSpace& exec, const MesonFieldPlan& plan,
                  std::span<const Field> left, std::span<const Field> right,
                  const detail::SliceSums& out, int gamma, const std::vector<int>& slices) {
  meson_fields(exec, plan, std::vector<ConstField>(left.begin(), left.end()),
               std::vector<ConstField>(right.begin(), right.end()), out, gamma, slices);
}

} // namespace tercet::lattice
