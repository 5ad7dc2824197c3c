// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/startup.hpp>

#include <tercet/core/detail/arch/runtime.hpp>
#include <tercet/core/error.hpp>

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <limits>

#if defined(KOKKOS_ENABLE_OPENMP)
#include <omp.h>
#endif

namespace tercet {
namespace {

constexpr int unlimited = std::numeric_limits<int>::max();

int integer_in(const char* name, std::string_view text, int least, int most) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  require(error == std::errc() && end == text.data() + text.size() && value >= least &&
              value <= most,
          name, ": expected an integer from ", least,
          most < unlimited - 1 ? " to " + std::to_string(most) : " up", ", got '", text, "'");
  return value;
}

std::optional<int> integer_variable(const char* name, int least, int most) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::optional(integer_in(name, text, least, most)) : std::nullopt;
}

void check_switches() {
  for (const char* name :
       {"KOKKOS_DISABLE_WARNINGS", "KOKKOS_PRINT_CONFIGURATION", "KOKKOS_TUNE_INTERNALS"}) {
    if (const char* text = std::getenv(name)) {
      const auto is = [&](const char* word) { return strcasecmp(text, word) == 0; };
      require(std::ranges::any_of(std::array{"0", "1", "no", "yes", "false", "true"}, is), name,
              ": expected 0, 1, no, yes, false or true, got '", text, "'");
    }
  }
  if (const char* text = std::getenv("KOKKOS_MAP_DEVICE_ID_BY")) {
    const std::string_view rule = text;
    require(rule == "mpi_rank" || rule == "random",
            "KOKKOS_MAP_DEVICE_ID_BY: expected mpi_rank or random, got '", rule, "'");
  }
}

/// The GPUs among which KOKKOS_DEVICE_ID chooses. A build for CPUs ignores that number.
int visible_gpus() {
  const std::optional<int> gpus = detail::count_gpus();
  if (!gpus) {
    return unlimited;
  }
  const int present = *gpus;
  const char* list = std::getenv("KOKKOS_VISIBLE_DEVICES");
  if (list == nullptr) {
    return present;
  }
  int listed = 0;
  std::istringstream ids(list + std::string(","));
  for (std::string id; std::getline(ids, id, ','); ++listed) {
    integer_in("KOKKOS_VISIBLE_DEVICES", id, 0, present - 1);
  }
  return listed;
}

} // namespace

Kokkos::InitializationSettings
checked_settings([[maybe_unused]] std::optional<int> default_threads) {
  check_switches();
  integer_variable("KOKKOS_DEVICE_ID", 0, visible_gpus() - 1);
  [[maybe_unused]] const auto asked = integer_variable("KOKKOS_NUM_THREADS", 1, unlimited);

  Kokkos::InitializationSettings settings;
#if defined(KOKKOS_ENABLE_OPENMP)
  // Kokkos has a table of this size for its threads, and does not check it.
  constexpr int max_threads = Kokkos::Impl::OpenMPTraits::MAX_THREAD_COUNT;
  if (const char* text = std::getenv("OMP_NUM_THREADS"); text != nullptr && *text != '\0') {
    default_threads.reset();
  }
  const int threads = std::min({asked.value_or(default_threads.value_or(omp_get_max_threads())),
                                omp_get_thread_limit(), max_threads});
  // Kokkos divides work among exactly this many threads, so OpenMP must not grant fewer.
  omp_set_dynamic(0);
  omp_set_num_threads(threads);
  settings.set_num_threads(threads);
#endif
  return settings;
}

} // namespace tercet
