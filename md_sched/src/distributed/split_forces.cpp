// SPDX-License-Identifier: BSD-3-Clause

// One pass across ranks: positions out, forces back.

#include "distributed/split_state.hpp"
#include "forces/output_checks.hpp"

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

/// Adds to an own atom's numbers those that other ranks have returned for it. It adds in the order
/// of the ranks, whatever the order of the messages.
template <class Real, class Returned>
struct SumReturned {
  AnyView<const Real**> local; // (atom, number)
  const Returned* returned;    // [lent atom][width]
  int width;
  View<const int*> first_place;
  View<const int*> places;
  AnyView<Real**> out;
  bool add;

  KOKKOS_FUNCTION void operator()(Index atom) const {
    for (int c = 0; c < out.extent(1); ++c) {
      Real sum = local(atom, c);
      for (int k = first_place(atom); k < first_place(atom + 1); ++k) {
        sum += static_cast<Real>(returned[Index{width} * places(k) + c]);
      }
      out(atom, c) = add ? out(atom, c) + sum : sum;
    }
  }
};

/// An atom's energy, and then its virial.
constexpr int atom_numbers = 7;

template <class Real>
struct PackGhostSums {
  AnyView<const Real**> sums;
  Index own_count;
  double* send_buffer;

  KOKKOS_FUNCTION void operator()(Index ghost) const {
    for (int c = 0; c < atom_numbers; ++c) {
      send_buffer[ghost * atom_numbers + c] = sums(own_count + ghost, c);
    }
  }
};

/// The columns from `first` on of a buffer that is indexed [number][atom of the rank's list].
template <class Real>
AnyView<Real**> columns_of(const SplitState& state, const View<double*>& buffer, int first,
                           int count) {
  const Index atoms = std::ssize(state.atoms);
  return {reinterpret_cast<Real*>(buffer.data()) + first * atoms, {atoms, count}, {1, atoms}};
}

/// The ghosts' energies and virials go back the way that their positions came. They travel as
/// doubles, so that one set of buffers serves both precisions.
template <class Real>
void return_atom_sums(const ExecutionSpace& exec, SplitState& state, const View<double*>& sums) {
  if (!state.sum_exchange) {
    const auto widened = [](std::vector<BufferPart> messages) {
      for (BufferPart& message : messages) {
        message.offset = message.offset / 3 * atom_numbers;
        message.bytes = message.bytes / 3 * atom_numbers;
      }
      return messages;
    };
    state.sum_exchange = Exchange(exec, "tercet::md_sched::split::atom_sums", state.ranks,
                                  widened(state.incoming), widened(state.outgoing));
  }
  const Exchange& exchange = *state.sum_exchange;
  Kokkos::parallel_for("tercet::md_sched::split::pack_sums",
                       RangePolicy<>(exec, 0, std::ssize(state.atoms) - state.own_count),
                       PackGhostSums<Real>{columns_of<Real>(state, sums, 0, atom_numbers),
                                           state.own_count,
                                           reinterpret_cast<double*>(exchange.send_buffer())});
  exchange.start(exec);
  exchange.finish(exec);
}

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

/// This rank's part of a pass, up to the arrival of what other ranks have found for its atoms.
template <class Real>
void run_share(const ExecutionSpace& exec, SplitState& state, const AnyPositions& positions,
               const LocalPass<Real>& pass, const View<double*>& atom_sums, Extras<Real> local) {
  spread_positions(exec, state, positions);
  Transport* transport = state.ranks.size() > 1 ? &state_of(state.ranks) : nullptr;
  if (transport != nullptr) {
    for (const Loan& loan : state.lent) {
      transport->receive(message_of<Real>(loan, state.returned_forces));
    }
    local.on_ready = [&](int pid, auto records) { return_forces(state, pid, records); };
  }
  const View<Real* [3]> forces(reinterpret_cast<Real*>(state.forces.data()), state.atoms.size());
  pass(*state.list, state.positions, forces, local);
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
  if (atom_sums.extent(0) > 0) {
    return_atom_sums<Real>(exec, state, atom_sums);
  }
}

template <class Real>
void write_outputs(const ExecutionSpace& exec, const SplitState& state,
                   const View<double*>& atom_sums, const AnyView<Real* [3]>& forces,
                   const Extras<Real>& extras) {
  const auto sum = [&]<class Returned>(const AnyView<Real**>& local, const Returned* returned,
                                       int width, const AnyView<Real**>& out) {
    Kokkos::parallel_for("tercet::md_sched::split::sum", RangePolicy<>(exec, 0, out.extent(0)),
                         SumReturned<Real, Returned>{local, returned, width, state.first_place,
                                                     state.places, out, extras.add});
  };
  sum(columns_of<Real>(state, state.forces, 0, 3),
      reinterpret_cast<const Real*>(state.returned_on_device.data()), 3,
      {forces.data(), forces.extents(), forces.strides()});
  if (atom_sums.extent(0) > 0 && state.sum_exchange) {
    const auto* returned = reinterpret_cast<const double*>(state.sum_exchange->receive_buffer());
    const AnyView<Real*>& energies = extras.atom_energies;
    const AnyView<Real* [6]>& virials = extras.atom_virials;
    sum(columns_of<Real>(state, atom_sums, 0, 1), returned, atom_numbers,
        {energies.data(), {energies.extent(0), 1}, {energies.stride(0), 0}});
    sum(columns_of<Real>(state, atom_sums, 1, 6), returned + (state.lent.empty() ? 0 : 1),
        atom_numbers, {virials.data(), virials.extents(), virials.strides()});
  }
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
                    const AnyView<Real* [3]>& forces, const Extras<Real>& extras) {
  const Kokkos::Profiling::ScopedRegion region("tercet::md_sched::split");
  SplitState& state = state_of(list);
  const WorkspaceLock lock(exec, *state.mutex);
  Totals own;
  View<double*> atom_sums;
  // Only some ranks may see a stale list or an overlap, so the outputs wait until all have passed.
  state.ranks.together([&] {
    require(state.built, "list: expected a list that is built; call build_list");
    require(!extras.on_ready, "on_ready: expected none, since the list streams to the other ranks");
    check_outputs(state.own_count, positions, forces, extras);
    Extras<Real> local{.totals = extras.totals != nullptr ? &own : nullptr, .checked = true};
    // The empty Views of a rank without atoms do not tell what the others ask for.
    if (state.has_rank_without_atoms ? state.ranks.max(wants_atom_sums(extras) ? 1 : 0) > 0
                                     : wants_atom_sums(extras)) {
      const Index atoms = std::ssize(state.atoms);
      atom_sums =
          state.atom_sums.resize(exec, "tercet::md_sched::split::atom_sums", atom_numbers * atoms);
      local.atom_energies = {columns_of<Real>(state, atom_sums, 0, 1).data(), {atoms}, {1}};
      local.atom_virials = {
          columns_of<Real>(state, atom_sums, 1, 6).data(), {atoms, 6}, {1, atoms}};
    }
    run_share(exec, state, positions, pass, atom_sums, local);
  });
  write_outputs(exec, state, atom_sums, forces, extras);
  lock.fence(exec, "tercet::md_sched::split");
  if (extras.totals != nullptr) {
    auto numbers = std::bit_cast<std::array<double, sizeof(Totals) / sizeof(double)>>(own);
    state.ranks.sum_each(numbers);
    *extras.totals = std::bit_cast<Totals>(numbers);
  }
}

template void run_split_pass(const ExecutionSpace&, const SplitList&, const AnyPositions&,
                             const LocalPass<float>&, const AnyView<float* [3]>&,
                             const Extras<float>&);
template void run_split_pass(const ExecutionSpace&, const SplitList&, const AnyPositions&,
                             const LocalPass<double>&, const AnyView<double* [3]>&,
                             const Extras<double>&);

} // namespace detail

bool needs_rebuild(const ExecutionSpace& exec, const SplitList& list,
                   const AnyPositions& positions) {
  const detail::SplitState& state = detail::state_of(list);
  const detail::WorkspaceLock lock(exec, *state.mutex);
  if (!state.built) {
    return true;
  }
  detail::spread_positions(exec, state, positions);
  lock.release(); // The local call fences.
  return state.ranks.sum(needs_rebuild(exec, *state.list, state.positions) ? 1 : 0) > 0;
}

} // namespace tercet::md_sched
