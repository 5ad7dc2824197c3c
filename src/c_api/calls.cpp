// SPDX-License-Identifier: BSD-3-Clause

#include "c_api/calls.hpp"

#include "c_api/kokkos_life.hpp"

#include <tercet/core/version.hpp>

#include <cstdio>
#include <map>
#include <utility>

namespace tercet::c_api {
namespace {

/// Never destroyed, because a program may free its handles in an exit handler that runs after ours.
struct Handles {
  std::map<const void*, std::unique_ptr<Object>> objects;
  bool end_with_kokkos = false;
};

Handles& handles() {
  static auto* all = new Handles;
  return *all;
}

thread_local char last_error[1024];

int guarded(const char* function, const std::function<void()>& body) noexcept {
  const auto report = [&](int status, const std::exception& error) {
    std::snprintf(last_error, sizeof(last_error), "%s: %s", function, error.what());
    return status;
  };
  try {
    const std::scoped_lock lock(one_call());
    body();
    return TERCET_SUCCESS;
  } catch (const NotConverged& error) {
    return report(TERCET_NOT_CONVERGED, error);
  } catch (const OutOfMemory& error) {
    return report(TERCET_OUT_OF_MEMORY, error);
  } catch (const std::bad_alloc& error) {
    return report(TERCET_OUT_OF_MEMORY, error);
  } catch (const Error& error) {
    return report(TERCET_BAD_INPUT, error);
  } catch (const std::exception& error) {
    return report(TERCET_FAILURE, error);
  }
}

} // namespace

int call(const char* function, const std::function<void(const ExecutionSpace&)>& body) noexcept {
  return guarded(function, [&] {
    start_kokkos();
    if (!std::exchange(handles().end_with_kokkos, true)) {
      Kokkos::push_finalize_hook([] { handles().objects.clear(); });
    }
    const ExecutionSpace exec;
    body(exec);
    exec.fence(function);
  });
}

void keep(const void* handle, std::unique_ptr<Object> object) {
  handles().objects[handle] = std::move(object);
}

Object* object_at(const void* handle) {
  const auto found = handles().objects.find(handle);
  return found != handles().objects.end() ? found->second.get() : nullptr;
}

} // namespace tercet::c_api

using namespace tercet::c_api;

const char* tercet_version() {
  return tercet::version().data();
}

const char* tercet_last_error() {
  return last_error;
}

int tercet_destroy(void* handle) {
  return guarded(__func__, [&] {
    const bool nothing_to_do = handle == nullptr || Kokkos::is_finalized();
    tercet::require(nothing_to_do || handles().objects.erase(handle) == 1,
                    "handle: expected a live one, got another address");
  });
}

int tercet_finalize() {
  return guarded(__func__, [] {
    handles().objects.clear();
    end_kokkos();
  });
}
