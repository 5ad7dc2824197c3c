// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "c_api/host_link.hpp"

#include <tercet/core/types.hpp>
#include <tercet/grid/func.hpp>
#include <tercet/grid/plan.hpp>

#include <memory>
#include <span>
#include <vector>

namespace tercet::cp2k {

/// A plan that is applied to arrays on the host, as CP2K holds them: one for each level, and any of
/// them longer than needed. Outputs are overwritten to their end, and every call fences.
class HostPlan {
public:
  explicit HostPlan(const grid::TaskList& list);

  void update(const grid::TaskList& list);

  void collocate(grid::Func func, std::span<const double> matrix,
                 const std::vector<std::span<double>>& grids);

  /// `gradient` and `virial` may be empty; if both are, `density` is not read.
  void integrate(grid::Func func, const std::vector<std::span<const double>>& potentials,
                 std::span<const double> density, std::span<double> matrix,
                 std::span<double> gradient, std::span<double> virial);

  [[nodiscard]] const grid::Plan& plan() const { return plan_; }

private:
  class Traffic;

  void reserve_buffers();

  ExecutionSpace exec_;
  grid::Plan plan_;
  std::unique_ptr<HostLink> link_; ///< Only with a GPU. A CPU works on the caller's arrays.
  View<double*> memory_;           ///< Holds the Views below.
  View<double*> grids_, density_, matrix_, gradient_, virial_;
};

} // namespace tercet::cp2k
