// One pass across ranks: positions out, forces back.

#include "distributed/split_state.hpp"

#include <tercet/core/detail/launch.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::md_sched {
namespace detail {
namespace {

struct LendPositions {
  AnyPositions own;
  View<const int*> lent_atoms;
  Vector* send_buffer;

  KOKKOS_FUNCTION void operator()(Index k) const {
    const int atom = lent_atoms(k);
    send_buffer[k] = {own(atom, 0), own(atom, 1), own(atom, 2)};
  }
};

struct JoinPositions {
  AnyPositions own;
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
  AnyView<const Real* [3]> local;
  const Real* returned;
  View<const int*> first_place;
  View<const int*> places;
  AnyView<Real* [3]> forces;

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
  Transport& transport = state_of(state.ranks);
  for (const Loan& loan : state.borrowed[pid]) {
    transport.send(message_of<Real>(loan, state.ghost_forces));
  }
  transport.poll();
}

/// This rank's part of a pass, which gives its own part of the totals.
template <class Real>
void run_share(const ExecutionSpace& exec, SplitState& state, const AnyPositions& positions,
               const LocalPass<Real>& pass, const AnyView<Real* [3]>& forces, Totals* totals) {
  require_size("forces", forces, 3 * state.own_count);
  require_disjoint("forces", forces, "positions", positions);
  spread_positions(exec, state, positions);

  Transport* transport = state.ranks.size() > 1 ? &state_of(state.ranks) : nullptr;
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

void spread_positions(const ExecutionSpace& exec, const SplitState& state,
                      const AnyPositions& own) {
  require_size("positions", own, 3 * state.own_count);
  const Exchange& exchange = state.position_exchange;
  Kokkos::parallel_for(
      "tercet::md_sched::split::lend",
      RangePolicy<>(exec, 0, static_cast<Index>(state.lent_atoms.size())),
      LendPositions{own, state.lent_atoms, reinterpret_cast<Vector*>(exchange.send_buffer())});
  exchange.start(exec);
  exchange.finish(exec);
  Kokkos::parallel_for(
      "tercet::md_sched::split::join", RangePolicy<>(exec, 0, std::ssize(state.atoms)),
      JoinPositions{own, reinterpret_cast<const Vector*>(exchange.receive_buffer()),
                    state.positions});
}

template <class Real>
void run_split_pass(const ExecutionSpace& exec, const SplitList& list,
                    const AnyPositions& positions, const LocalPass<Real>& pass,
                    const AnyView<Real* [3]>& forces, Totals* totals) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::split");
  detail::SplitState& state = detail::state_of(list);
  const WorkspaceLock lock(exec, *state.mutex);
  // Only some ranks may see a stale list or an overlap.
  Totals own;
  state.ranks.together([&] {
    detail::run_share<Real>(exec, state, positions, pass, forces,
                            totals != nullptr ? &own : nullptr);
  });
  lock.release();
  if (totals != nullptr) {
    auto numbers = std::bit_cast<std::array<double, sizeof(Totals) / sizeof(double)>>(own);
    state.ranks.sum_each(numbers);
    *totals = std::bit_cast<Totals>(numbers);
  }
}

template void run_split_pass(const ExecutionSpace&, const SplitList&, const AnyPositions&,
                             const LocalPass<float>&, const AnyView<float* [3]>&, Totals*);
template void run_split_pass(const ExecutionSpace&, const SplitList&, const AnyPositions&,
                             const LocalPass<double>&, const AnyView<double* [3]>&, Totals*);

} // namespace detail

bool needs_rebuild(const ExecutionSpace& exec, const SplitList& list,
                   const AnyPositions& positions) {
  const detail::SplitState& state = detail::state_of(list);
  const detail::WorkspaceLock lock(exec, *state.mutex);
  detail::spread_positions(exec, state, positions);
  lock.release(); // The local call fences.
  return state.ranks.sum(needs_rebuild(exec, *state.list, state.positions) ? 1 : 0) > 0;
}

} // namespace tercet::md_sched
