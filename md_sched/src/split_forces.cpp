// One pass across ranks: positions out, forces back.

#include "detail/split_state.hpp"

#include <tercet/core/launch.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::md_sched {
namespace detail {
namespace {

struct LendPositions {
  Positions own;
  View<const int*> lent_atoms;
  Vector* outbox;

  KOKKOS_FUNCTION void operator()(Index k) const {
    const int atom = lent_atoms(k);
    outbox[k] = {own(atom, 0), own(atom, 1), own(atom, 2)};
  }
};

struct JoinPositions {
  Positions own;
  const Vector* ghosts;
  View<double* [3]> all;

  KOKKOS_FUNCTION void operator()(Index atom) const {
    const Index ghost = atom - static_cast<Index>(own.extent(0));
    for (int c = 0; c < 3; ++c) {
      all(atom, c) = ghost < 0 ? own(atom, c) : ghosts[ghost][c];
    }
  }
};

/// Adds in the order of the ranks, whatever the order of the messages.
template <class Real>
struct SumReturnedForces {
  View<const Real* [3]> local;
  const Real* returned;
  View<const int*> first_place;
  View<const int*> places;
  View<Real* [3]> forces;

  KOKKOS_FUNCTION void operator()(Index atom) const {
    for (int c = 0; c < 3; ++c) {
      Real sum = local(atom, c);
      for (int k = first_place(atom); k < first_place(atom + 1); ++k) {
        sum += returned[Index{3} * places(k) + c];
      }
      forces(atom, c) = sum;
    }
  }
};

template <class Real>
Message message_of(const Loan& loan, const std::shared_ptr<PinnedView<double>>& buffer) {
  Real* first = reinterpret_cast<Real*>(buffer->data()) + Index{3} * loan.first;
  return {loan.peer, loan.tag, std::as_writable_bytes(std::span(first, Index{3} * loan.count)),
          buffer};
}

template <class Real>
void return_forces(const SplitState& state, int pid, std::span<const AtomForce<Real>> forces) {
  Real* ghost_forces = reinterpret_cast<Real*>(state.ghost_forces->data());
  for (auto record = forces.rbegin(); record != forces.rend() && record->atom >= state.own_count;
       ++record) {
    std::copy_n(record->force.data(), 3, ghost_forces + 3 * (record->atom - state.own_count));
  }
  Transport& transport = *state.ranks.detail_transport();
  for (const Loan& loan : state.borrowed[pid]) {
    transport.send(message_of<Real>(loan, state.ghost_forces));
  }
  transport.poll();
}

/// This rank's part of a pass, which gives its own part of the totals.
template <class Real>
void run_share(const ExecutionSpace& exec, SplitState& state, const Positions& positions,
               const LocalPass<Real>& pass, const View<Real* [3]>& forces, Totals* totals) {
  require_size("forces", forces, 3 * state.own_count);
  require_disjoint("forces", forces, "positions", positions);
  spread_positions(exec, state, positions);

  Transport* transport = state.ranks.detail_transport();
  Extras<Real> extras{.totals = totals, .checked = true};
  if (transport != nullptr) {
    for (const Loan& loan : state.lent) {
      transport->receive(message_of<Real>(loan, state.returned_forces));
    }
    extras.on_ready = [&](int pid, auto records) { return_forces(state, pid, records); };
  }
  const View<Real* [3]> local(reinterpret_cast<Real*>(state.forces.data()), state.atoms.size());
  pass(*state.list, state.positions, local, extras);
  const Kokkos::Timer timer;
  if (transport != nullptr) {
    transport->wait();
  }
  state.wait_seconds = timer.seconds();

  const View<Real*> returned(reinterpret_cast<Real*>(state.returned_on_device.data()),
                             3 * state.lent_atoms.size());
  Kokkos::deep_copy(
      exec, returned,
      HostSpan<Real>(reinterpret_cast<Real*>(state.returned_forces->data()), returned.size()));
  Kokkos::parallel_for(
      "tercet::md_sched::split::sum", RangePolicy<>(exec, 0, state.own_count),
      SumReturnedForces<Real>{local, returned.data(), state.first_place, state.places, forces});
  exec.fence("tercet::md_sched::split");
}

} // namespace

void spread_positions(const ExecutionSpace& exec, const SplitState& state, const Positions& own) {
  require_size("positions", own, 3 * state.own_count);
  const Exchange& exchange = state.position_exchange;
  Kokkos::parallel_for(
      "tercet::md_sched::split::lend",
      RangePolicy<>(exec, 0, static_cast<Index>(state.lent_atoms.size())),
      LendPositions{own, state.lent_atoms, reinterpret_cast<Vector*>(exchange.outbox())});
  exchange.start(exec);
  exchange.finish(exec);
  Kokkos::parallel_for(
      "tercet::md_sched::split::join", RangePolicy<>(exec, 0, std::ssize(state.atoms)),
      JoinPositions{own, reinterpret_cast<const Vector*>(exchange.inbox()), state.positions});
}

} // namespace detail

template <class Real>
void run_pass(const ExecutionSpace& exec, SplitList& list, const Positions& positions,
              const LocalPass<std::type_identity_t<Real>>& pass, const View<Real* [3]>& forces,
              Totals* totals) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::split");
  detail::SplitState& state = list.state();
  // Only some ranks may see a stale list or an overlap.
  Totals own;
  state.ranks.together([&] {
    detail::run_share<Real>(exec, state, positions, pass, forces,
                            totals != nullptr ? &own : nullptr);
  });
  if (totals != nullptr) {
    auto numbers = std::bit_cast<std::array<double, sizeof(Totals) / sizeof(double)>>(own);
    state.ranks.sum_each(numbers);
    *totals = std::bit_cast<Totals>(numbers);
  }
}

template void run_pass<float>(const ExecutionSpace&, SplitList&, const Positions&,
                              const LocalPass<float>&, const View<float* [3]>&, Totals*);
template void run_pass<double>(const ExecutionSpace&, SplitList&, const Positions&,
                               const LocalPass<double>&, const View<double* [3]>&, Totals*);

namespace {

auto pass_of(const ExecutionSpace& exec, const Nonbonded& terms) {
  return [&](PairList& list, const Positions& all, const auto& forces, const auto& extras) {
    compute_forces(exec, list, all, terms, forces, extras);
  };
}

} // namespace

void compute_forces(const ExecutionSpace& exec, SplitList& list, const Positions& positions,
                    const Nonbonded& terms, const View<float* [3]>& forces, Totals* totals) {
  run_pass(exec, list, positions, pass_of(exec, terms), forces, totals);
}

void compute_forces(const ExecutionSpace& exec, SplitList& list, const Positions& positions,
                    const Nonbonded& terms, const View<double* [3]>& forces, Totals* totals) {
  run_pass(exec, list, positions, pass_of(exec, terms), forces, totals);
}

bool needs_rebuild(const ExecutionSpace& exec, const SplitList& list, const Positions& positions) {
  const detail::SplitState& state = list.state();
  detail::spread_positions(exec, state, positions);
  return state.ranks.sum(needs_rebuild(exec, *state.list, state.positions) ? 1 : 0) > 0;
}

} // namespace tercet::md_sched
