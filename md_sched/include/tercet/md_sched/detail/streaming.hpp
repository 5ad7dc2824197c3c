// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Streaming hands each patch's forces to the host while the kernel still runs, so that they can
// travel to another node early.
//
// A patch's forces are complete when its own pages have run, and those of every patch that links to
// it. `pages_left` counts a patch's unfinished pages. The warp that brings it to zero lowers
// `arrivals_left` for the patch itself and for the target of each of its links. The warp that
// brings `arrivals_left` to zero copies that patch's forces to pinned memory, and appends the patch
// to a queue that the host polls. No thread ever waits.

#include <tercet/core/detail/arch/atomics.hpp>
#include <tercet/core/detail/arch/compiler.hpp>
#include <tercet/md_sched/detail/force_sums.hpp>

#include <algorithm>
#include <chrono>
#include <exception>
#include <thread>

namespace tercet::md_sched::detail {

/// The sending side, which runs inside the kernel. All threads of a warp make each call together.
template <class Real>
class PatchSender {
public:
  PatchSender(const ListState& list, const WriteForces<Real>& output)
      : output_(output), first_(list.slots.first), binned_(list.slots.binned),
        first_link_(list.links.first), linked_(list.links.patch), completion_(list.completion) {}

  /// Each patch gets one such call for each of its pages, and one from its sentinel item, so that a
  /// patch without pages is reported too.
  TERCET_CPU_NOINLINE void finish_page(int pid) const {
    if (!warp_counts_down(completion_.pages_left(pid))) {
      return;
    }
    Kokkos::memory_fence();
    Warp::sync();
    const int own = first_link_(pid) - 1; // stands for the patch itself
    const int end = first_link_(pid + 1);
    for (int base = own; base < end; base += warp_width) {
      const int link = base + Warp::lane();
      const int target = link == own || link >= end ? pid : linked_(link);
      auto complete = Warp::ballot(link < end && is_last(completion_.arrivals_left(target)));
      for (; complete != 0; complete &= complete - 1) {
        send(Warp::shuffle(target, Warp::first(complete)));
      }
    }
  }

private:
  KOKKOS_FUNCTION static bool is_last(int& left) { return Kokkos::atomic_fetch_sub(&left, 1) == 1; }

  /// One warp copies the whole patch, so a GPU's threads each keep several atoms in flight.
  KOKKOS_FORCEINLINE_FUNCTION void send(int pid) const {
    constexpr int batch = tuned({.gpu = 8, .cpu = 1});
    Kokkos::memory_fence();
    Warp::sync();
    auto* forces = reinterpret_cast<AtomForce<Real>*>(completion_.forces.data());
    const auto end = static_cast<int>(first_(pid + 1));
    // A patch is idle if no link starts or ends at it, so its forces are zero. They are sent once
    // after a build, and again if the precision changes. Sending them every time would delay urgent
    // patches on the bus.
    const bool idle = completion_.arrivals(pid) == 1 && first_link_(pid) == first_link_(pid + 1);
    const bool copying = !idle || completion_.idle_sent_as != sizeof(Real);
    TERCET_NO_UNROLL
    for (Index first = first_(pid) + Warp::lane(); first < end; first += batch * warp_width) {
      const int count = ceil_div(static_cast<int>(end - first), +warp_width);
      AtomForce<Real> records[batch] = {};
      TERCET_UNROLL
      for (int k = 0; k < batch; ++k) {
        records[k].atom = binned_(k < count ? first + k * warp_width : first);
      }
      output_.write(records, count);
      TERCET_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (copying && k < count) {
          if (idle) {
            records[k].force = {}; // zero even after NaN: later traversals reuse them
          }
          forces[first + k * warp_width] = records[k];
        }
      }
    }
    fence_for_host();
    Warp::sync();
    if (Warp::lane() == 0) {
      const int place = Kokkos::atomic_fetch_add(&completion_.queue_length(0), 1);
      signal_host(&completion_.queue(place), pid);
    }
  }

  WriteForces<Real> output_;
  View<const Index*> first_;
  View<const int*> binned_;
  View<const int*> first_link_;
  View<const int*> linked_;
  Completion completion_;
};

/// The receiving side, which runs on the host for one traversal.
template <class Real>
class PatchReceiver {
public:
  PatchReceiver(const ListState& list, const Extras<Real>& extras) : list_(list), extras_(extras) {
    if (extras.on_ready) {
      std::fill_n(list.completion.queue.data(), list.patch_count, -1);
    }
  }

  /// Reports the patches that have come. A CPU's workers call it between pages, and it does nothing
  /// on any thread but the caller's.
  void poll() {
    if (std::this_thread::get_id() != caller_) {
      return;
    }
    const auto* forces = reinterpret_cast<const AtomForce<Real>*>(list_.completion.forces.data());
    for (; received_ < list_.patch_count; ++received_) {
      const int pid = read_signal(list_.completion.queue(received_));
      if (pid < 0) {
        return;
      }
      try {
        if (!error_) {
          extras_.on_ready(pid,
                           {forces + list_.host_first[pid], forces + list_.host_first[pid + 1]});
        }
      } catch (...) {
        error_ = std::current_exception(); // it must not leave a parallel region
      }
    }
  }

  /// Reports the rest. After a second of silence it fences instead of polling, so
  /// that a device which has failed, or which hides its writes until the end, cannot hang the host.
  void finish(const ExecutionSpace& exec) {
    using Clock = std::chrono::steady_clock;
    auto last_news = Clock::now();
    while (received_ < list_.patch_count && Clock::now() - last_news < std::chrono::seconds(1)) {
      const Index before = received_;
      poll();
      last_news = received_ > before ? Clock::now() : last_news;
    }
    exec.fence("tercet::md_sched::traverse::stream");
    poll();
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

private:
  const ListState& list_;
  const Extras<Real>& extras_;
  std::thread::id caller_ = std::this_thread::get_id();
  Index received_ = 0;
  std::exception_ptr error_;
};

} // namespace tercet::md_sched::detail
