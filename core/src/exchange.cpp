// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/exchange.hpp>

#include <tercet/core/detail/launch.hpp>
#include <tercet/core/views.hpp>

namespace tercet::detail {

struct StagingBuffer {
  PinnedView<std::byte> pinned;
};

namespace {

/// Pinning is slow, so the ranks keep one short buffer, and a long array passes through in pieces.
std::span<std::byte> staging_buffer(Transport& transport) {
  if (!transport.staging) {
    transport.staging = std::make_shared<StagingBuffer>(
        StagingBuffer{allocate_pinned<std::byte>("tercet::ranks::staging", std::size_t{4} << 20U)});
    // The caller's Ranks may outlive Kokkos, but no View may.
    Kokkos::push_finalize_hook([buffer = std::weak_ptr(transport.staging)] {
      if (const auto alive = buffer.lock()) {
        alive->pinned = {};
      }
    });
  }
  return {transport.staging->pinned.data(), transport.staging->pinned.size()};
}

/// Device memory, with a pinned twin if the transport cannot take it.
struct Buffer {
  Buffer(const ExecutionSpace& exec, const std::string& label, std::vector<BufferPart> its_parts,
         bool staged)
      : parts(std::move(its_parts)) {
    Index size = 0;
    for (const BufferPart& part : parts) {
      size = std::max(size, part.offset + part.bytes);
    }
    device = allocate<std::byte*>(exec, label, size);
    if (staged) {
      pinned = allocate_pinned<std::byte>(label, size);
    }
  }

  [[nodiscard]] bool is_staged() const { return pinned.span() > 0; }

  [[nodiscard]] Message message(const BufferPart& part, std::shared_ptr<const void> owner) const {
    std::byte* start = (is_staged() ? pinned.data() : device.data()) + part.offset;
    return {part.peer, part.tag, std::span(start, part.bytes), std::move(owner)};
  }

  /// The parts, cut short as Exchange::start says.
  [[nodiscard]] std::vector<BufferPart> used_parts(int used, int shares) const {
    std::vector<BufferPart> cut = parts;
    for (BufferPart& part : cut) {
      part.bytes = part.bytes / shares * used;
    }
    return cut;
  }

  /// Copies those parts between the twins, if there are two.
  void stage(const ExecutionSpace& exec, int used, int shares, bool to_host) const {
    if (!is_staged()) {
      return;
    }
    const std::vector<BufferPart> all{{.bytes = static_cast<Index>(device.size())}};
    for (const BufferPart& part : used == shares ? all : used_parts(used, shares)) {
      const std::pair range(part.offset, part.offset + part.bytes);
      if (to_host) {
        Kokkos::deep_copy(exec, Kokkos::subview(pinned, range), Kokkos::subview(device, range));
      } else {
        Kokkos::deep_copy(exec, Kokkos::subview(device, range), Kokkos::subview(pinned, range));
      }
    }
  }

  std::vector<BufferPart> parts;
  View<std::byte*> device;
  PinnedView<std::byte> pinned;
};

template <class Real>
void sum_numbers(const ExecutionSpace& exec, const Ranks& ranks, const View<Real*>& numbers) {
  if (ranks.size() == 1) {
    return;
  }
  const char* label = "tercet::sum_over_ranks";
  Transport& transport = state_of(ranks);
  const auto kind = sizeof(Real) == 8 ? Reduction::Kind::sum : Reduction::Kind::sum_of_floats;
  if (transport.takes_device_memory) {
    exec.fence(label);
    return transport.reduce({kind, numbers.data(), numbers.size(), Processor::has_own_memory});
  }
  const std::span<std::byte> pinned = staging_buffer(transport);
  const std::size_t piece = pinned.size() / sizeof(Real);
  for (std::size_t first = 0; first < numbers.size(); first += piece) {
    const View<Real*> part(numbers.data() + first, std::min(piece, numbers.size() - first));
    const HostSpan<Real> host(reinterpret_cast<Real*>(pinned.data()), part.size());
    Kokkos::deep_copy(exec, host, part);
    exec.fence(label);
    transport.reduce({kind, host.data(), host.size()});
    Kokkos::deep_copy(exec, part, host);
  }
  exec.fence(label);
}

} // namespace

struct Exchange::State {
  Ranks ranks;
  std::shared_ptr<const Buffer> out;
  std::shared_ptr<const Buffer> in;
  int used = 1; // of the latest start
  int shares = 1;
};

Exchange::Exchange(const ExecutionSpace& exec, const std::string& label, Ranks ranks,
                   std::vector<BufferPart> outgoing, std::vector<BufferPart> incoming) {
  const bool staged = ranks.size() > 1 && !state_of(ranks).takes_device_memory;
  state_ = std::make_shared<State>(State{
      std::move(ranks),
      std::make_shared<Buffer>(exec, label + "::send_buffer", std::move(outgoing), staged),
      std::make_shared<Buffer>(exec, label + "::receive_buffer", std::move(incoming), staged)});
}

std::byte* Exchange::send_buffer() const {
  return state_->out->device.data();
}

std::byte* Exchange::receive_buffer() const {
  return state_->in->device.data();
}

void Exchange::start(const ExecutionSpace& exec, int used, int shares) const {
  State& state = *state_;
  state.used = used;
  state.shares = shares;
  state.out->stage(exec, used, shares, true);
  exec.fence("tercet::exchange"); // also for the last readers of the receive_buffer
  for (const BufferPart& part : state.in->used_parts(used, shares)) {
    state_of(state.ranks).receive(state.in->message(part, state.in));
  }
  for (const BufferPart& part : state.out->used_parts(used, shares)) {
    state_of(state.ranks).send(state.out->message(part, state.out));
  }
}

void Exchange::poll() const {
  if (state_->ranks.size() > 1) {
    state_of(state_->ranks).poll();
  }
}

void Exchange::finish(const ExecutionSpace& exec) const {
  if (state_->ranks.size() > 1) {
    state_of(state_->ranks).wait();
  }
  state_->in->stage(exec, state_->used, state_->shares, false);
}

void sum_over_ranks(const ExecutionSpace& exec, const Ranks& ranks, const View<double*>& numbers) {
  sum_numbers(exec, ranks, numbers);
}

void sum_over_ranks(const ExecutionSpace& exec, const Ranks& ranks, const View<float*>& numbers) {
  sum_numbers(exec, ranks, numbers);
}

} // namespace tercet::detail
