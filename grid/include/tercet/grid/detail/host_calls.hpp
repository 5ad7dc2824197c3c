// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// collocate and integrate for callers whose arrays are on the host, one for each level. They check
// no sizes, and serve only a plan of one rank.

#include <tercet/grid/integrate.hpp>

namespace tercet::grid::detail {

/// Copies a call's arguments to and from a GPU piece by piece, while its kernels run. A call
/// fetches each piece before it enqueues the first kernel that reads it, and sends it after the
/// last that writes it.
class Transfers {
public:
  virtual void fetch_level(int level) = 0;
  virtual void send_level(int level) = 0;
  /// These take a range of entries.
  virtual void fetch_matrix(Index first, Index end) = 0;
  virtual void send_matrix(Index first, Index end) = 0;

protected:
  Transfers() = default;
  Transfers(const Transfers&) = default;
  Transfers& operator=(const Transfers&) = default;
  ~Transfers() = default;
};

/// A call's grids: in one array, or on a CPU in one for each level.
template <class Real>
struct GridArrays {
  Real* all = nullptr;
  Real* const* each = nullptr;
};

/// `transfers` may be null.
void collocate_arrays(const ExecutionSpace& exec, const Plan& handle, const double* matrix,
                      const GridArrays<double>& grids, Func func, Transfers* transfers);

/// `derivatives` may be null too; then `density` is not read.
void integrate_arrays(const ExecutionSpace& exec, const Plan& handle,
                      const GridArrays<const double>& potential, const double* density,
                      double* matrix, const Derivatives* derivatives, Func func,
                      Transfers* transfers);

} // namespace tercet::grid::detail
