// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/arch/streams.hpp>

#include <tercet/core/error.hpp>

#include <cstring>

// CUDA and HIP differ here only in the start of their names.
#if defined(KOKKOS_ENABLE_CUDA)
#define TERCET_GPU(name) cuda##name
#define TERCET_STREAM_OF(exec) (exec).cuda_stream()
#elif defined(KOKKOS_ENABLE_HIP)
#define TERCET_GPU(name) hip##name
#define TERCET_STREAM_OF(exec) (exec).hip_stream()
#endif

namespace tercet::detail {

#if defined(TERCET_GPU)

namespace {

using Handle = TERCET_GPU(Event_t);

void check(TERCET_GPU(Error_t) status) {
  if (status != TERCET_GPU(Success)) {
    fail<std::runtime_error>("the GPU has failed: ", TERCET_GPU(GetErrorString)(status));
  }
}

} // namespace

int current_gpu() {
  int gpu = 0;
  check(TERCET_GPU(GetDevice)(&gpu));
  return gpu;
}

ExecutionSpace instance_on_stream(std::uintptr_t stream) {
  // The default stream belongs to the thread's current GPU, and a new thread has none.
  check(TERCET_GPU(SetDevice)(Kokkos::device_id()));
  return ExecutionSpace(reinterpret_cast<TERCET_GPU(Stream_t)>(stream));
}

void copy_bytes(const ExecutionSpace& exec, const void* from, std::size_t bytes, void* to) {
  if (bytes > 0) {
    check(TERCET_GPU(MemcpyAsync)(to, from, bytes, TERCET_GPU(MemcpyDefault),
                                  TERCET_STREAM_OF(exec)));
  }
}

bool is_pinned(const void* address) {
#if defined(KOKKOS_ENABLE_CUDA)
  cudaPointerAttributes found{};
#else
  hipPointerAttribute_t found{};
#endif
  if (TERCET_GPU(PointerGetAttributes)(&found, address) != TERCET_GPU(Success)) {
    static_cast<void>(TERCET_GPU(GetLastError)()); // Kokkos would blame its next launch.
    return false;
  }
  return found.type == TERCET_GPU(MemoryTypeHost);
}

Event::Event() {
  Handle handle{};
  check(TERCET_GPU(EventCreateWithFlags)(&handle, TERCET_GPU(EventDisableTiming)));
  handle_.reset(handle, [](Handle made) { static_cast<void>(TERCET_GPU(EventDestroy)(made)); });
}

void Event::record(const ExecutionSpace& exec) const {
  check(TERCET_GPU(EventRecord)(static_cast<Handle>(handle_.get()), TERCET_STREAM_OF(exec)));
}

void Event::hold(const ExecutionSpace& exec) const {
  check(TERCET_GPU(StreamWaitEvent)(TERCET_STREAM_OF(exec), static_cast<Handle>(handle_.get()), 0));
}

void Event::wait() const {
  check(TERCET_GPU(EventSynchronize)(static_cast<Handle>(handle_.get())));
}

#else

int current_gpu() {
  return 0;
}

ExecutionSpace instance_on_stream(std::uintptr_t /*stream*/) {
  return {};
}

void copy_bytes(const ExecutionSpace& /*exec*/, const void* from, std::size_t bytes, void* to) {
  if (bytes > 0) {
    std::memcpy(to, from, bytes);
  }
}

bool is_pinned(const void* /*address*/) {
  return false;
}

Event::Event() = default;

// NOLINTBEGIN(readability-convert-member-functions-to-static): a GPU's forms use the handle
void Event::record(const ExecutionSpace& /*exec*/) const {}

void Event::hold(const ExecutionSpace& /*exec*/) const {}

void Event::wait() const {}
// NOLINTEND(readability-convert-member-functions-to-static)

#endif

} // namespace tercet::detail
