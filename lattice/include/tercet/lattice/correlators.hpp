// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Contractions that are summed over slices with momentum phases. They compute in double whatever
/// the storage, and add in a fixed order, so results repeat bit for bit on any number of threads.
/// They only enqueue and allocate nothing, unless the plan spans several ranks.

#include <tercet/lattice/contract.hpp>
#include <tercet/lattice/momentum.hpp>
#include <tercet/lattice/partition.hpp>
#include <tercet/lattice/propagator.hpp>

#include <array>
#include <memory>
#include <vector>

namespace tercet::lattice {

/// The direction that is not summed over.
enum class Along { t, z };

/// The choices of a Plan.
struct PlanOptions {
  std::vector<Momentum> momenta{Momentum{}}; ///< At least one.
  std::array<int, 4> origin{};               ///< Where the phases are 1. Slices are not shifted.
  Along along = Along::t;                    ///< Numbers the slices.
};

/// An output for the calls below, `out(channel, slice, momentum)`: in memory, QUDA's
/// [momentum][slice][channel].
using CorrelatorView = View<Kokkos::complex<double>***>;

namespace detail {
struct PlanData;
} // namespace detail

/// The phases and workspace for sums over slices. types.hpp has the rules of all plans.
class Plan {
public:
  /// Tabulates the phases, and fences `exec`.
  /// @throws Error for no momenta, or an origin outside the lattice.
  Plan(const ExecutionSpace& exec, const Geometry& geometry, const PlanOptions& options = {});

  /// For fields that are shared out. Every rank receives the sums over the whole lattice, and with
  /// several ranks the calls fence `exec`.
  Plan(const ExecutionSpace& exec, const Partition& partition, const PlanOptions& options = {});

  Plan(const Plan&) = default;            ///< Shares the data. A move does the same.
  Plan& operator=(const Plan&) = default; ///< Likewise.

  /// The lattice, or this rank's block of it.
  const Geometry& geometry() const;

  /// How the lattice is shared out.
  const Partition& partition() const;

  /// Those of the options.
  const std::vector<Momentum>& momenta() const;

  /// The number of slices: the whole lattice's extent in t or z.
  int slice_count() const;

  /// The number of momenta.
  int momentum_count() const;

private:
  friend detail::Access;
  std::shared_ptr<const detail::PlanData> state_;
};

/// Sums a site contraction of two whole fields over each slice, with each momentum's phase. There
/// are 16 channels for four spins and one for one spin; `time_slice` is refused. With Update::add
/// and a noise vector and its solution as x and y, this accumulates a loop.
/// @param x,y Fields on all sites of the plan's geometry, with the same spins and basis.
/// @param out Indexed (channel, slice, momentum).
/// @throws Error if the fields do not suit the plan, or if `out` has other extents or overlaps
/// them.
void project(const ExecutionSpace& exec, const Plan& plan, const ConstField& x, const ConstField& y,
             const AnyView<Kokkos::complex<double>***>& out, const ContractOptions& options = {});

/// The meaning of a meson's channel n, for an antiquark propagator A and a quark propagator S.
enum class MesonChannels {
  chroma, ///< tr[g5 A^+ g5 G(n) S G(n)], with Chroma's G(n); the pion is 15.
  /// QUDA's DR_FT: tr[A^+ g5 G S g5 G] for G = g1..g4, g5 g1..g5 g4, 1, g5, and the six tensors.
  quda
};

/// The choices of `mesons`.
struct MesonOptions {
  MesonChannels channels = MesonChannels::chroma; ///< The order and signs of the channels.
  Update update = Update::write;                  ///< How the result enters the output.
};

/// All 16 mesons at all momenta, in one pass over two propagators with the same basis and
/// precision. They may be the same one.
/// @param out Indexed (channel, slice, momentum).
/// @throws Error as `project` does, or if the propagators differ in basis or precision.
void mesons(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& antiquark,
            const ConstPropagator& quark, const AnyView<Kokkos::complex<double>***>& out,
            const MesonOptions& options = {});

/// The gamma matrices of a meson, each as the n of Chroma's G(n). The default is the pion.
struct GammaPair {
  int sink = 15;   ///< From 0 to 15.
  int source = 15; ///< Likewise.
};

/// Channel k is tr[g5 A^+ g5 G(sink) S G(source)] for the k-th pair, with the antiquark A and the
/// quark S. It takes one pass over the propagators, which have one basis and any storage. The
/// arithmetic grows with the number of different sources, so `mesons` is faster for its 16 pairs.
/// @param out Indexed (pair, slice, momentum).
/// @throws Error as `project` does, or for no pairs.
void meson_pairs(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& antiquark,
                 const ConstPropagator& quark, const std::vector<GammaPair>& pairs,
                 const AnyView<Kokkos::complex<double>***>& out, Update update = Update::write);

/// The three-point functions of all 16 local currents, in one pass. Channel n is
/// tr[g5 Q^+ g5 G(n) S], and the plan's momenta are those of the current.
/// @param sequential Q, the solution for a source of hadrons/sequential.hpp.
/// @param quark S, in the same basis.
/// @param out Indexed (current, slice, momentum).
/// @throws Error as `project` does.
void three_point(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& sequential,
                 const ConstPropagator& quark, const AnyView<Kokkos::complex<double>***>& out,
                 Update update = Update::write);

/// The nucleon of degenerate quarks with the projector P = (1 + g4) / 2, in one channel. It is the
/// sum over k and n of tr D^kn tr(P S^kn) + tr(D^kn P S^kn), with traces over spin,
/// D^kn_bc = eps_ijk eps_lmn A^il_ab S^jm_ac and A = G(5) S G(5)^T.
/// @param out Indexed (0, slice, momentum).
/// @throws Error as `project` does.
void nucleon(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& quark,
             const AnyView<Kokkos::complex<double>***>& out, Update update = Update::write);

} // namespace tercet::lattice
