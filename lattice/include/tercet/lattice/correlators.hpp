#pragma once

/// @file
/// Contractions that are summed over slices with momentum phases. They compute in double whatever
/// the storage, and add in a fixed order, so results repeat bit for bit on any number of threads.
/// They only enqueue and allocate nothing, unless the plan spans several ranks.

#include <tercet/lattice/contract.hpp>
#include <tercet/lattice/partition.hpp>
#include <tercet/lattice/propagator.hpp>

#include <array>
#include <memory>
#include <vector>

namespace tercet::lattice {

/// One direction's factor of a phase, for the angle a = 2 pi n (r - origin) / L.
enum class Wave {
  exp,  ///< exp(+i a)
  cos,  ///< cos(a)
  i_sin ///< i sin(a)
};

/// A momentum in units of 2 pi / L.
struct Momentum {
  int x = 0;                   ///< n along x.
  int y = 0;                   ///< n along y.
  int z = 0;                   ///< n along z.
  int t = 0;                   ///< n along t.
  std::array<Wave, 4> waves{}; ///< For x, y, z and t; exp by default.

  /// Momenta are equal when all their members are.
  friend bool operator==(const Momentum&, const Momentum&) = default;
};

/// The spatial momenta with x^2 + y^2 + z^2 <= limit, by rising square and then by z, y and x.
/// @throws Error unless the limit is 0 to 1024.
std::vector<Momentum> momenta_up_to(int limit);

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

/// The nucleon of degenerate quarks with the projector P = (1 + g4) / 2, in one channel. It is the
/// sum over k and n of tr D^kn tr(P S^kn) + tr(D^kn P S^kn), with traces over spin,
/// D^kn_bc = eps_ijk eps_lmn A^il_ab S^jm_ac and A = G(5) S G(5)^T.
/// @param out Indexed (0, slice, momentum).
/// @throws Error as `project` does.
void nucleon(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& quark,
             const AnyView<Kokkos::complex<double>***>& out, Update update = Update::write);

} // namespace tercet::lattice
