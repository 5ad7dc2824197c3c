// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// How a call from Python runs: without the GIL, in turn with other threads, on the caller's stream.

#include <tercet/core/error.hpp>
#include <tercet/core/types.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <optional>
#include <type_traits>

namespace tercet::python {

namespace nb = nanobind;

/// The caller's stream, on which a call only enqueues. Without one, a call waits for its work.
using Stream = std::optional<std::uintptr_t>;

/// Becomes tercet.NotConverged.
class NotConverged : public Error {
public:
  using Error::Error;
};

/// While it lives, this thread has the sole use of Tercet and does not hold the GIL.
class Turn {
public:
  Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

private:
  PyThreadState* thread_;
};

/// The instance for a stream, during a Turn. The first call starts Kokkos.
ExecutionSpace instance_for(const Stream& stream);

/// Makes Kokkos take this GPU, unless it runs already or the environment names one.
void prefer_gpu(int gpu);

/// Throws if the user has pressed Ctrl-C, or if Python is ending. It costs next to nothing.
void checkpoint();

/// Returns work(exec), which must not touch Python's objects.
template <class Work>
auto call(const Stream& stream, const Work& work) {
  const Turn turn;
  const ExecutionSpace exec = instance_for(stream);
  const auto finish = [&] {
    if (!stream) {
      exec.fence("tercet::python::call");
    }
  };
  if constexpr (std::is_void_v<decltype(work(exec))>) {
    work(exec);
    finish();
  } else {
    auto result = work(exec);
    finish();
    return result;
  }
}

/// The enumerator at the place that `given` has among the names.
template <class Enum>
Enum choice(const char* argument, const std::string& given,
            std::initializer_list<const char*> names) {
  std::string listed;
  int place = 0;
  for (const char* name : names) {
    if (given == name) {
      return static_cast<Enum>(place);
    }
    listed += std::string(place++ == 0 ? "'" : ", '") + name + "'";
  }
  fail(argument, ": expected one of ", listed, ", got '", given, "'");
}

} // namespace tercet::python
