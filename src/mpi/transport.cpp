// SPDX-License-Identifier: BSD-3-Clause

// MPI behind detail::Transport, with error propagation. A rank whose work throws would leave the
// others blocked in a collective call. So every blocking call also listens for an error notice, an
// empty message that the failing rank passes round a ring. The ranks then agree on the error, and
// cancel what they had started.

#include <tercet/mpi.hpp>

#include "mpi/communicator.hpp"

#include <tercet/core/detail/launch.hpp>

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace tercet::mpi {
namespace {

using detail::Message;
using detail::Reduction;
constexpr std::size_t max_count = std::numeric_limits<int>::max();

/// Leaves a blocking call. It is no Error, so that a handler which rewords errors lets it pass.
struct Interrupted {};

bool mpi_takes_device_memory() {
#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT)
  return MPIX_Query_rocm_support() == 1;
#else
  return !detail::Processor::has_own_memory;
#endif
}

std::vector<std::string> gather_on(MPI_Comm communicator, int ranks, std::string_view bytes) {
  std::vector<std::int64_t> sizes(ranks);
  const std::int64_t size = std::ssize(bytes);
  MPI_Allgather(&size, 1, MPI_INT64_T, sizes.data(), 1, MPI_INT64_T, communicator);
  const auto total = static_cast<std::size_t>(std::reduce(sizes.begin(), sizes.end()));
  require(total <= max_count, "gather: expected at most ", max_count, " bytes, got ", total);
  const std::vector<int> counts(sizes.begin(), sizes.end());
  std::vector<int> starts(ranks);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::string all(total, '\0');
  MPI_Allgatherv(bytes.data(), static_cast<int>(size), MPI_BYTE, all.data(), counts.data(),
                 starts.data(), MPI_BYTE, communicator);
  std::vector<std::string> parts(ranks);
  for (int r = 0; r < ranks; ++r) {
    parts[r] = all.substr(starts[r], counts[r]);
  }
  return parts;
}

class MpiTransport : public detail::Transport {
public:
  MpiTransport(MPI_Comm communicator, const Options& options) {
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &size);
    takes_device_memory = options.device_buffers.value_or(mpi_takes_device_memory());
    MPI_Comm_dup(communicator, &control_);
    // Nothing here could recover from a fault in MPI itself.
    MPI_Comm_set_errhandler(control_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_dup(control_, &data_);
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&max_tag_), &found);
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;

  ~MpiTransport() override {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended == 0) {
      MPI_Comm_free(&data_);
      MPI_Comm_free(&control_);
    }
  }

  void together(const std::function<void()>& work) override {
    if (guarding_) {
      return work();
    }
    guarding_ = true;
    notice_sent_ = false;
    notice_tag_ = 1 - notice_tag_; // the previous rank may be one call ahead
    MPI_Irecv(nullptr, 0, MPI_BYTE, (rank + size - 1) % size, notice_tag_, control_, &notice_);
    std::optional<std::string> failure;
    bool lacks_memory = false;
    try {
      work();
    } catch (const Interrupted&) {
      failure = "";
    } catch (const OutOfMemory& error) {
      failure = error.what();
      lacks_memory = true;
    } catch (const std::bad_alloc&) {
      failure = "out of memory";
      lacks_memory = true;
    } catch (const std::exception& error) {
      failure = error.what();
    } catch (...) {
      failure = "an exception of unknown type";
    }
    guarding_ = false;
    if (any_failed(failure.has_value())) {
      cancel_pending();
      throw_first(failure.value_or(""), lacks_memory);
    }
  }

  void reduce(const Reduction& reduction) override {
    const bool floats = reduction.kind == Reduction::Kind::sum_of_floats;
    if (reduction.kind == Reduction::Kind::sum && reduction.count <= barrier_.size() &&
        !reduction.on_device) {
      auto* numbers = static_cast<double*>(reduction.numbers);
      pass_barrier({numbers, reduction.count});
      std::copy_n(barrier_.begin(), reduction.count, numbers);
      return;
    }
    pass_barrier();
    constexpr std::size_t piece = std::size_t{1} << 27U;
    for (std::size_t first = 0; first < reduction.count; first += piece) {
      MPI_Allreduce(MPI_IN_PLACE,
                    static_cast<std::byte*>(reduction.numbers) + first * (floats ? 4 : 8),
                    static_cast<int>(std::min(piece, reduction.count - first)),
                    floats ? MPI_FLOAT : MPI_DOUBLE,
                    reduction.kind == Reduction::Kind::max ? MPI_MAX : MPI_SUM, data_);
    }
  }

  std::vector<std::string> gather(std::string_view bytes) override {
    pass_barrier();
    return gather_on(data_, size, bytes);
  }

  void send(const Message& message) override {
    const int count = checked_size(message);
    MPI_Isend(message.bytes.data(), count, MPI_BYTE, message.peer, message.tag, data_,
              &sends_.emplace_back());
    owners_.push_back(message.owner);
  }

  void receive(const Message& message) override {
    const int count = checked_size(message);
    MPI_Irecv(message.bytes.data(), count, MPI_BYTE, message.peer, message.tag, data_,
              &receives_.emplace_back());
    owners_.push_back(message.owner);
  }

  void poll() override {
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, control_, &found, MPI_STATUS_IGNORE);
  }

  void wait() override {
    for (std::vector<MPI_Request>* requests : {&receives_, &sends_}) {
      for (MPI_Request& request : *requests) {
        wait_for(request);
      }
      requests->clear();
    }
    owners_.clear();
  }

private:
  [[nodiscard]] int checked_size(const Message& message) const {
    require(message.bytes.size() <= max_count, "message: expected at most ", max_count,
            " bytes, got ", message.bytes.size());
    require(message.tag <= *max_tag_, "message: expected at most ", *max_tag_,
            " between two ranks, got ", message.tag);
    return static_cast<int>(message.bytes.size());
  }

  /// Returns false if the notice came first.
  bool completes(MPI_Request& request) {
    std::array both{request, notice_};
    int first = 0;
    MPI_Waitany(2, both.data(), &first, MPI_STATUS_IGNORE);
    request = both[0];
    notice_ = both[1];
    return first == 0;
  }

  void wait_for(MPI_Request& request) {
    if (request != MPI_REQUEST_NULL && !completes(request)) {
      throw Interrupted{};
    }
  }

  /// Every collective call starts with the same small sum, which an error notice can interrupt and
  /// a late rank can still join. Once it is through, all ranks are here, and the rest may block.
  void pass_barrier(std::span<const double> numbers = {}) {
    start_barrier(numbers);
    wait_for(barrier_request_);
  }

  void start_barrier(std::span<const double> numbers) {
    std::fill(std::ranges::copy(numbers, barrier_.begin()).out, barrier_.end(), 0.0);
    ++barriers_;
    MPI_Iallreduce(MPI_IN_PLACE, barrier_.data(), static_cast<int>(barrier_.size()), MPI_DOUBLE,
                   MPI_SUM, data_, &barrier_request_);
  }

  void pass_notice_on() {
    if (!std::exchange(notice_sent_, true)) {
      MPI_Isend(nullptr, 0, MPI_BYTE, (rank + 1) % size, notice_tag_, control_, &notice_send_);
    }
  }

  /// After a failure, every rank has sent one notice and received one.
  bool any_failed(bool failed) {
    if (failed) {
      pass_notice_on();
    }
    int any = failed ? 1 : 0;
    MPI_Request vote = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, control_, &vote);
    while (!completes(vote)) {
      pass_notice_on();
    }
    if (any != 0) {
      pass_notice_on();
    } else {
      MPI_Cancel(&notice_);
    }
    MPI_Wait(&notice_, MPI_STATUS_IGNORE);
    MPI_Wait(&notice_send_, MPI_STATUS_IGNORE);
    return any != 0;
  }

  void cancel_pending() {
    for (MPI_Request& request : receives_) {
      if (request != MPI_REQUEST_NULL) {
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
      }
    }
    // After this, nobody reads a buffer that was sent.
    std::int64_t most_barriers = 0;
    MPI_Allreduce(&barriers_, &most_barriers, 1, MPI_INT64_T, MPI_MAX, control_);
    if (barriers_ < most_barriers) {
      MPI_Wait(&barrier_request_, MPI_STATUS_IGNORE);
      start_barrier({});
    }
    MPI_Wait(&barrier_request_, MPI_STATUS_IGNORE);
    for (MPI_Request& request : sends_) {
      if (request != MPI_REQUEST_NULL) {
        MPI_Request_free(&request);
      }
    }
    receives_.clear();
    sends_.clear();
    owners_.clear();
    // The old one is never freed: a communicator with its number would get its stray messages.
    MPI_Comm_dup(control_, &data_);
  }

  /// Throws the error of the lowest rank that has one.
  [[noreturn]] void throw_first(const std::string& text, bool lacks_memory) const {
    const std::vector<std::string> texts = gather_on(control_, size, text);
    const auto first =
        static_cast<int>(std::ranges::find_if_not(texts, &std::string::empty) - texts.begin());
    require(first < size, "a rank failed without a message");
    const std::string message =
        texts[first] + (first == 0 ? "" : " (on rank " + std::to_string(first) + ')');
    MPI_Bcast(&lacks_memory, 1, MPI_C_BOOL, first, control_);
    if (lacks_memory) {
      throw OutOfMemory(message);
    }
    throw Error(message);
  }

  MPI_Comm control_ = MPI_COMM_NULL; // for notices and votes
  MPI_Comm data_ = MPI_COMM_NULL;
  int* max_tag_ = nullptr;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
  std::vector<std::shared_ptr<const void>> owners_;
  std::array<double, 96> barrier_{}; // long enough for the sums of a solver's batch
  MPI_Request barrier_request_ = MPI_REQUEST_NULL;
  std::int64_t barriers_ = 0;
  MPI_Request notice_ = MPI_REQUEST_NULL;
  MPI_Request notice_send_ = MPI_REQUEST_NULL;
  int notice_tag_ = 0;
  bool notice_sent_ = false;
  bool guarding_ = false;
};

} // namespace

Ranks ranks_of(MPI_Comm communicator, const Options& options) {
  require_communicator(communicator);
  return Ranks(std::make_shared<MpiTransport>(communicator, options));
}

} // namespace tercet::mpi
