// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/lattice/dirac.hpp>

#include <functional>

namespace tercet::lattice {

/// The iteration on the even sites.
enum class Method {
  automatic, ///< BiCGStab, which CG races if it is slow.
  bicgstab,  ///< Usually the faster one.
  cg         ///< On the normal equations. Its residual never grows.
};

/// The choices of a Solver.
struct SolverOptions {
  Method method = Method::automatic; ///< The iteration.
  /// Of the iteration: double, float or half. A reliable update recomputes the residual in double
  /// whenever it has fallen tenfold.
  Precision precision = Precision::float32;
  double residual = 1e-12;    ///< The aim for |b - M x| / |b|.
  int max_iterations = 20000; ///< Of a whole solve. Each applies the even-odd operator twice.
  /// By default, each precision takes two rows if the links are close enough to SU(3).
  std::optional<LinkForm> links = std::nullopt;
  /// If set, called after each iteration of each source, with its number and the estimate of the
  /// residual.
  std::function<void(int iteration, double residual)> on_iteration{};
  /// Whether each time slice of x must also be right relative to its own size, to `slice_aim`.
  /// Without it, the slices below about `residual` times the source can be wrong altogether.
  bool by_slice = true;
  /// The most sources that iterate together, from 1 to 12. By default, as many as pay and as fit in
  /// half of the free memory. It changes no bit of a solution.
  std::optional<int> batch_size = std::nullopt;
};

/// The aim for SolveResult::slice_residual: `residual` to the power 0.6, so 6e-8 by default.
double slice_aim(const SolverOptions& options);

/// How a solve ended.
struct SolveResult {
  bool converged = false; ///< Whether `residual` and `slice_residual` meet their aims.
  double residual = 0;    ///< |b - M x| / |b|, computed afresh in double; 0 for a zero source.
  int iterations = 0;     ///< Of both methods together.
  int updates = 0;        ///< Reliable updates.
  /// The largest |b - M x| / |diagonal x| of any time slice. Where x vanishes on a slice, it is
  /// measured against the rounding errors of its neighbours.
  double slice_residual = 0;
};

namespace detail {
struct SolverData;
} // namespace detail

/// The operators and workspace for solving M x = b. types.hpp has the rules of all plans.
class Solver {
public:
  /// Builds M in double and in the iteration's precision, and fences `exec`. The solver spans the
  /// ranks of the gauge field.
  /// @throws Error as DiracOperator does, or for an option that is out of range.
  Solver(const ExecutionSpace& exec, const ConstGaugeField& gauge,
         const DiracParameters& parameters, const SolverOptions& options = {});

  Solver(const Solver&) = default;            ///< Shares the data. A move does the same.
  Solver& operator=(const Solver&) = default; ///< Likewise.

  /// M in double.
  const DiracOperator& dirac_operator() const;

private:
  friend detail::Access;
  std::shared_ptr<const detail::SolverData> state_;
};

/// Solves M x = b from zero, and fences `exec`. A solve that does not converge still writes its x.
/// @param b,x Fields of four spins on all sites, in any storage and basis. They may be the same.
/// @return Describes x before it is rounded to its storage.
/// @throws Error for other fields, for a source that is not finite, and for a solution with a time
///   slice that double or the storage of x cannot hold.
[[nodiscard]] SolveResult solve(const ExecutionSpace& exec, const Solver& solver,
                                const ConstField& b, const Field& x);

/// Solves for several sources at once. Each converges by itself, and gets the bits that it would
/// get alone. The workspace of all but one is allocated for the time of the call.
/// @param b,x Have as many fields. They may be the same.
/// @return A result for each source.
[[nodiscard]] std::vector<SolveResult> solve(const ExecutionSpace& exec, const Solver& solver,
                                             const ConstFieldBatch& b, const FieldBatch& x);

} // namespace tercet::lattice
