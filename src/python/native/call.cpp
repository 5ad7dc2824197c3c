// SPDX-License-Identifier: BSD-3-Clause

// The life of Kokkos in a Python process: its start, threads, signals, forks and the exit.

#include "call.hpp"

#include "bindings.hpp"

#include <tercet/core/detail/arch/streams.hpp>
#include <tercet/core/startup.hpp>
#include <tercet/core/version.hpp>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#if defined(KOKKOS_ENABLE_OPENMP)
#include <omp.h>
#endif

namespace tercet::python {
namespace {

constexpr bool uses_gpu = TERCET_HAS_CUDA != 0 || TERCET_HAS_HIP != 0;
constexpr std::chrono::milliseconds between_checks{50};

/// Unwinds a call after Python's error has been set, or else because Python is ending. It is no
/// std::exception, so that no handler in the library rewords it.
struct Interrupted {};

struct Process {
  /// It is recursive because a signal handler may call Tercet in the middle of a call.
  std::recursive_timed_mutex* turns = new std::recursive_timed_mutex;
  unsigned long main_thread = 0;
  std::atomic<bool> is_ending = false;
  /// The threads but the main one that have a Turn or wait for one.
  std::atomic<int> other_callers = 0;
  bool has_lost_gpu = false;
  std::atomic<int> preferred_gpu = -1;
  std::chrono::steady_clock::time_point last_check;
  /// An instance is slow to make. None is ever destroyed, since its stream may be gone by then.
  std::map<std::uintptr_t, ExecutionSpace> instances;
};

Process& process() {
  static auto* state = new Process;
  return *state;
}

bool is_main_thread() {
  return PyThread_get_thread_ident() == process().main_thread;
}

/// Runs Python's signal handlers. Only the main thread has any.
bool handler_has_raised() {
  const nb::gil_scoped_acquire gil;
  return PyErr_CheckSignals() != 0;
}

void start_kokkos() {
  Kokkos::InitializationSettings settings = checked_settings().set_disable_warnings(true);
  if (std::getenv("KOKKOS_DEVICE_ID") == nullptr &&
      std::getenv("KOKKOS_VISIBLE_DEVICES") == nullptr) {
    if (const int preferred = process().preferred_gpu; preferred >= 0) {
      settings.set_device_id(preferred);
    } else if (const int current = detail::current_gpu(); current > 0) {
      settings.set_device_id(current);
    }
  }
  Kokkos::initialize(settings);
  // This runs after Python has ended, and so after the last of its objects is destroyed.
  std::atexit([] {
    if (!process().has_lost_gpu && !Kokkos::is_finalized()) {
      Kokkos::finalize();
    }
  });
}

/// Waits for the call in progress, and keeps all other threads out until the fork is over.
void before_fork() {
  const nb::gil_scoped_release released;
  process().turns->lock();
#if defined(KOKKOS_ENABLE_OPENMP)
  // A child has none of its parent's threads, and GCC's OpenMP would wait for them for ever.
  omp_pause_resource_all(omp_pause_soft);
#endif
}

void after_fork_in_child() {
  process().turns = new std::recursive_timed_mutex; // The old one belongs to the parent's thread.
  process().main_thread = PyThread_get_thread_ident();
  process().other_callers = 0;
  process().has_lost_gpu = uses_gpu && Kokkos::is_initialized();
}

/// Stops the calls of daemon threads, which would otherwise run on while Kokkos ends.
void before_exit() {
  process().is_ending = true;
  const nb::gil_scoped_release released;
  while (process().other_callers > 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// `classes` is a dictionary of the package's exceptions by name.
void translate(const std::exception_ptr& thrown, void* classes) {
  const auto raise = [&](const char* name, const Error& error) {
    // A message may quote bytes of a file that are no UTF-8, which this call replaces.
    PyErr_Format(PyDict_GetItemString(static_cast<PyObject*>(classes), name), "%s", error.what());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const NotConverged& error) {
    raise("NotConverged", error);
  } catch (const OutOfMemory& error) {
    raise("OutOfMemory", error);
  } catch (const Error& error) {
    raise("Error", error);
  } catch (const Interrupted&) {
    if (PyErr_Occurred() == nullptr) {
      PyErr_SetNone(PyExc_SystemExit);
    }
  }
}

} // namespace

Turn::Turn() {
  const bool is_main = is_main_thread();
  if (process().is_ending && !is_main) {
    throw Interrupted();
  }
  process().other_callers += is_main ? 0 : 1;
  thread_ = PyEval_SaveThread();
  if (process().turns->try_lock()) {
    return;
  }
  while (!process().turns->try_lock_for(between_checks)) {
    if (is_main && handler_has_raised()) {
      PyEval_RestoreThread(thread_);
      throw Interrupted();
    }
  }
}

// The count falls last, since a thread must not ask for the GIL once before_exit has returned.
Turn::~Turn() {
  process().turns->unlock();
  PyEval_RestoreThread(thread_);
  process().other_callers -= is_main_thread() ? 0 : 1;
}

ExecutionSpace instance_for(const Stream& stream) {
  if (process().has_lost_gpu) {
    fail<std::runtime_error>("a forked process cannot use its parent's GPU; start it with 'spawn'");
  }
  if (!Kokkos::is_initialized()) {
    require(!Kokkos::is_finalized(), "Kokkos has already been finalised");
    start_kokkos();
  }
  if (!stream) {
    return {};
  }
  auto& instances = process().instances;
  if (const auto known = instances.find(*stream); known != instances.end()) {
    return known->second;
  }
  return instances.emplace(*stream, detail::instance_on_stream(*stream)).first->second;
}

void prefer_gpu(int gpu) {
  process().preferred_gpu = gpu;
}

void checkpoint() {
  if (!is_main_thread()) {
    if (process().is_ending) {
      throw Interrupted();
    }
    return;
  }
  // Taking the GIL from another thread costs milliseconds, so it is done rarely.
  const auto now = std::chrono::steady_clock::now();
  if (now - process().last_check >= between_checks) {
    process().last_check = now;
    if (handler_has_raised()) {
      throw Interrupted();
    }
  }
}

void bind_calls(nb::module_& native) {
  using namespace nb::literals;
  process().main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(before_exit));
  nb::module_::import_("os").attr("register_at_fork")(
      "before"_a = nb::cpp_function(before_fork),
      "after_in_parent"_a = nb::cpp_function([] { process().turns->unlock(); }),
      "after_in_child"_a = nb::cpp_function(after_fork_in_child));

  // The exceptions' classes are never released, since a call may fail while Python ends.
  nb::register_exception_translator(
      translate,
      nb::module_::import_("tercet._errors").attr("__dict__").attr("copy")().release().ptr());

  native.def("version", [] { return std::string(version()); });
  native.def("uses_gpu", [] { return uses_gpu; });
  native.def("info", [] {
    return call({}, [](const ExecutionSpace&) {
      const Info about = info();
      return std::tuple(about.backend, about.device, about.concurrency, about.simd_width,
                        about.kokkos_version);
    });
  });
}

} // namespace tercet::python
