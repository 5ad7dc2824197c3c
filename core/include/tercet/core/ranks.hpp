// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/access.hpp>
#include <tercet/core/detail/transport.hpp>

namespace tercet {

/// The processes that share a computation; `mpi::ranks_of` makes them from a communicator. It is a
/// handle, which serves one call at a time. Every rank must make each collective call, in the same
/// order.
class Ranks {
public:
  /// This process alone, without MPI.
  Ranks() = default;

  /// For Tercet::mpi.
  explicit Ranks(std::shared_ptr<detail::Transport> transport) : state_(std::move(transport)) {}

  /// This process, from 0.
  [[nodiscard]] int rank() const { return state_ ? state_->rank : 0; }

  /// The number of processes.
  [[nodiscard]] int size() const { return state_ ? state_->size : 1; }

  /// Collective. Runs `work`; if that throws on any rank, all ranks throw the same Error, also
  /// those that wait in one of Tercet's calls; lack of memory stays OutOfMemory. The ranks stay
  /// usable. Of nested calls, only the outermost does this, so `work` must not swallow an exception
  /// from a collective call.
  void together(const std::function<void()>& work) const {
    if (size() > 1) {
      state_->together(work);
    } else {
      work();
    }
  }

  /// Collective. Replaces host values by their sums over the ranks.
  void sum_each(std::span<double> values) const {
    if (size() > 1) {
      state_->reduce({detail::Reduction::Kind::sum, values.data(), values.size()});
    }
  }

  /// Collective. The sum over the ranks.
  [[nodiscard]] double sum(double value) const {
    sum_each({&value, 1});
    return value;
  }

  /// Collective. The largest value of any rank.
  [[nodiscard]] double max(double value) const {
    if (size() > 1) {
      state_->reduce({detail::Reduction::Kind::max, &value, 1});
    }
    return value;
  }

  /// Collective. The values of every rank, which may differ in number. T is trivially copyable.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> gather(const std::vector<T>& values) const {
    if (size() == 1) {
      return {values};
    }
    std::vector<std::vector<T>> all;
    for (const std::string& bytes : state_->gather(
             {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)})) {
      std::vector<T>& part = all.emplace_back(bytes.size() / sizeof(T));
      bytes.copy(reinterpret_cast<char*>(part.data()), bytes.size());
    }
    return all;
  }

private:
  friend detail::Access;
  std::shared_ptr<detail::Transport> state_; // It is null for a process alone.
};

} // namespace tercet
