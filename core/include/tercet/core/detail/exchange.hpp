// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Device memory between ranks. It goes straight to a transport that takes it, and otherwise through
// pinned host memory.

#include <tercet/core/ranks.hpp>
#include <tercet/core/types.hpp>

namespace tercet::detail {

/// One message: a part of the send or receive buffer, and the rank that it goes to or comes from.
struct BufferPart {
  int peer = 0;
  int tag = 0;
  Index offset = 0; // in bytes
  Index bytes = 0;
};

/// A fixed pattern of messages with its buffers, for use again and again. Copies share the buffers.
class Exchange {
public:
  Exchange() = default;
  Exchange(const ExecutionSpace& exec, const std::string& label, Ranks ranks,
           std::vector<BufferPart> outgoing, std::vector<BufferPart> incoming);

  /// For kernels to fill before `start`.
  [[nodiscard]] std::byte* send_buffer() const;

  /// For kernels to read after `finish`.
  [[nodiscard]] std::byte* receive_buffer() const;

  /// Fences `exec`, and starts all messages. Each is `shares` equal pieces, of which the first
  /// `used` travel.
  void start(const ExecutionSpace& exec, int used = 1, int shares = 1) const;

  /// Lets the messages move on.
  void poll() const;

  /// Returns when all messages have arrived. It does not fence `exec`.
  void finish(const ExecutionSpace& exec) const;

private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Collective. Replaces numbers by their sums over the ranks. With several ranks it fences `exec`.
void sum_over_ranks(const ExecutionSpace& exec, const Ranks& ranks, const View<double*>& numbers);
void sum_over_ranks(const ExecutionSpace& exec, const Ranks& ranks, const View<float*>& numbers);

} // namespace tercet::detail
