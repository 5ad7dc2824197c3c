// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::detail {

/// Bytes on their way to or from another rank.
struct Message {
  int peer = 0;
  int tag = 0;
  std::span<std::byte> bytes;
  std::shared_ptr<const void> owner; // keeps the bytes alive, also when an error unwinds
};

/// Numbers that every rank combines with those of the others, in place.
struct Reduction {
  enum class Kind { sum, max, sum_of_floats };

  Kind kind = Kind::sum;
  void* numbers = nullptr;
  std::size_t count = 0;
  bool on_device = false;
};

/// Pinned memory through which device numbers reach a transport that cannot take them.
struct StagingBuffer;

/// How ranks talk to each other. Tercet::mpi has the one implementation, so no module links MPI.
class Transport {
public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual void together(const std::function<void()>& work) = 0;
  virtual void reduce(const Reduction& reduction) = 0;
  virtual std::vector<std::string> gather(std::string_view bytes) = 0;

  /// Both return at once.
  virtual void send(const Message& message) = 0;
  virtual void receive(const Message& message) = 0;
  /// Lets messages move on, without waiting.
  virtual void poll() = 0;
  /// Returns when every message that was started has arrived.
  virtual void wait() = 0;

  int rank = 0;
  int size = 1;
  bool takes_device_memory = true;
  std::shared_ptr<StagingBuffer> staging; // made by the first sum that needs it
};

} // namespace tercet::detail
