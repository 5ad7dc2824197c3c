#pragma once

// Forces across ranks. Each rank runs the computes of its home patches. Positions go to the ranks
// that need them, and a patch's forces go back as soon as they are complete. All calls here are
// collective, and wait.

#include <tercet/core/ranks.hpp>
#include <tercet/md_sched/nonbonded.hpp>

namespace tercet::md_sched {

/// The order of a rank's work, unless ListOptions::urgency gives one.
enum class WorkOrder {
  priority,    ///< NAMD's rule, with each rank as a host: other ranks' patches come first.
  registration ///< By pid.
};

/// Who holds what.
struct Shares {
  std::span<const int> home_rank; ///< Of each pid, the same on all ranks; see place_patches.
  /// The numbers, in the whole system, of the atoms whose positions this rank gives and whose
  /// forces it receives. Any atoms serve; those of its home patches need the fewest messages.
  std::span<const int> own_atoms;
  WorkOrder order = WorkOrder::priority; ///< The order of this rank's computes.
};

namespace detail {
struct SplitState;
} // namespace detail

/// A rank's pair list, with the routes of its atoms. It serves until `needs_rebuild`; then make a
/// new one.
class SplitList {
public:
  /// Builds the list for the positions of the own atoms, on a grid that is the same on all ranks.
  /// The exclusions name atoms by their numbers in the whole system, and may include other ranks'.
  /// `options.computes` must be absent.
  SplitList(const ExecutionSpace& exec, const Ranks& ranks, const PatchGrid& grid,
            const Shares& shares, const Positions& positions, const ListOptions& options);
  /// Takes over the other list.
  SplitList(SplitList&& other) noexcept;
  /// Takes over the other list.
  SplitList& operator=(SplitList&& other) noexcept;
  ~SplitList();

  /// The numbers in the whole system of the atoms that this rank computes with: its own, and then
  /// those of other ranks. Terms and pair functors index atoms by their place here.
  [[nodiscard]] const std::vector<int>& atoms() const;

  /// The size of this rank's list.
  [[nodiscard]] ListSize size() const;

  /// How long the last pass waited for other ranks' forces after its own work had ended.
  [[nodiscard]] double wait_seconds() const;

  /// For Tercet's own calls. Throws if the list was moved from.
  [[nodiscard]] detail::SplitState& state() const;

private:
  std::unique_ptr<detail::SplitState> state_;
};

/// The terms of `list.atoms()`, from the force field of the whole system. Not collective.
Nonbonded make_terms(const ExecutionSpace& exec, const SplitList& list, const ForceField& field,
                     const NonbondedOptions& options);

/// Gives the list the cell of the positions that follow, which is the same on all ranks.
void set_cell(const ExecutionSpace& exec, SplitList& list, const Lattice& lattice);

/// Whether an atom of any rank has moved too far since the list was made, given the cell's strain.
bool needs_rebuild(const ExecutionSpace& exec, const SplitList& list, const Positions& positions);

/// Overwrites the forces on the own atoms. `totals`, given on all ranks or none, receives those of
/// the whole system. A list that needs rebuilding, or an overlap, is an Error on all ranks.
void compute_forces(const ExecutionSpace& exec, SplitList& list, const Positions& positions,
                    const Nonbonded& terms, const View<float* [3]>& forces,
                    Totals* totals = nullptr);

/// The same in double precision.
void compute_forces(const ExecutionSpace& exec, SplitList& list, const Positions& positions,
                    const Nonbonded& terms, const View<double* [3]>& forces,
                    Totals* totals = nullptr);

/// One rank's work: a call of `traverse` or `compute_forces` with these four arguments.
template <class Real>
using LocalPass =
    std::function<void(PairList&, const Positions&, const View<Real* [3]>&, const Extras<Real>&)>;

/// `compute_forces` for the caller's own potential, in float or double.
template <class Real>
void run_pass(const ExecutionSpace& exec, SplitList& list, const Positions& positions,
              const LocalPass<std::type_identity_t<Real>>& pass, const View<Real* [3]>& forces,
              Totals* totals = nullptr);

} // namespace tercet::md_sched
