#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tercet {
namespace detail {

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
  /// For every message that was started.
  virtual void wait() = 0;

  int rank = 0;
  int size = 1;
  bool takes_device_memory = true;
  std::shared_ptr<StagingBuffer> staging; // made by the first sum that needs it
};

} // namespace detail

/// The processes that share a computation; `mpi::ranks_of` makes them from a communicator. It is a
/// handle, which serves one call at a time. Every rank must make each collective call, in the same
/// order.
class Ranks {
public:
  /// This process alone, without MPI.
  Ranks() = default;

  /// For Tercet::mpi.
  explicit Ranks(std::shared_ptr<detail::Transport> transport) : transport_(std::move(transport)) {}

  /// This process, from 0.
  [[nodiscard]] int rank() const { return transport_ ? transport_->rank : 0; }

  /// The number of processes.
  [[nodiscard]] int size() const { return transport_ ? transport_->size : 1; }

  /// Collective. Runs `work`; if that throws on any rank, all ranks throw the same Error, also
  /// those that wait in one of Tercet's calls; lack of memory stays OutOfMemory. The ranks stay
  /// usable. Of nested calls, only the outermost does this, so `work` must not swallow an exception
  /// from a collective call.
  void together(const std::function<void()>& work) const {
    if (size() > 1) {
      transport_->together(work);
    } else {
      work();
    }
  }

  /// Collective. Replaces host values by their sums over the ranks.
  void sum_each(std::span<double> values) const {
    if (size() > 1) {
      transport_->reduce({detail::Reduction::Kind::sum, values.data(), values.size()});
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
      transport_->reduce({detail::Reduction::Kind::max, &value, 1});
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
    for (const std::string& bytes : transport_->gather(
             {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)})) {
      std::vector<T>& part = all.emplace_back(bytes.size() / sizeof(T));
      bytes.copy(reinterpret_cast<char*>(part.data()), bytes.size());
    }
    return all;
  }

  /// For Tercet's own calls. Null for a process alone.
  [[nodiscard]] detail::Transport* detail_transport() const { return transport_.get(); }

private:
  std::shared_ptr<detail::Transport> transport_;
};

} // namespace tercet
