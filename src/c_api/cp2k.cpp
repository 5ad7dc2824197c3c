// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/cp2k.h>

#include "c_api/cp2k_arguments.hpp"
#include "c_api/cp2k_validation.hpp"
#include "c_api/host_plan.hpp"
#include "c_api/kokkos_life.hpp"

#include <tercet/core/error.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

/// CP2K's &GRID settings, laid out as in its releases 9.1 to 2026.2.
struct GridLibraryConfig {
  int backend;
  bool validate;
  bool apply_cutoff;
};

/// CP2K defines it. In any other program its address is null.
extern "C" [[gnu::weak]] GridLibraryConfig grid_library_get_config();

namespace tercet::cp2k {
namespace {

bool is_switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

struct List {
  grid::TaskList tasks;
  std::optional<HostPlan> plan; ///< None without tasks.
};

/// What this library holds for the whole process. It is never destroyed, because a program may
/// free its handles in an exit handler that runs after ours.
class Process {
public:
  static Process& get() {
    static auto* process = new Process;
    return *process;
  }

  List& create() {
    auto list = std::make_unique<List>();
    return *(lists_[list.get()] = std::move(list));
  }

  List& find(const void* handle) {
    const auto found = lists_.find(handle);
    require(found != lists_.end(), "task_list: expected a handle from grid_create_task_list");
    return *found->second;
  }

  void destroy(const void* handle) { lists_.erase(handle); }

  void need_kokkos() {
    c_api::start_kokkos();
    if (!std::exchange(running_, true)) {
      Kokkos::push_finalize_hook([this] { lists_.clear(); });
    }
  }

  void count(const std::string& function, std::chrono::duration<double> time) {
    ++tallies_[function].calls;
    tallies_[function].seconds += time.count();
  }

  [[nodiscard]] bool validates() const {
    return validates_ || (grid_library_get_config != nullptr && grid_library_get_config().validate);
  }

  void count_validation(double error) {
    if (validated_calls_++ == 0) {
      std::atexit([] {
        std::fprintf(stderr, "Tercet: %ld calls agree with the serial reference within %.1e\n",
                     get().validated_calls_, get().largest_error_);
      });
    }
    largest_error_ = std::max(largest_error_, error);
  }

private:
  struct Tally {
    long calls = 0;
    double seconds = 0;
  };

  Process() {
    if (is_switched_on("TERCET_CP2K_SUMMARY")) {
      std::atexit([] { get().print_summary(); });
    }
  }

  void print_summary() const {
    std::fprintf(stderr, "Tercet on %-18s %8s %12s\n", ExecutionSpace::name(), "calls", "seconds");
    for (const auto& [function, tally] : tallies_) {
      std::fprintf(stderr, "  %-26s %8ld %12.3f\n", function.c_str(), tally.calls, tally.seconds);
    }
  }

  std::map<const void*, std::unique_ptr<List>> lists_;
  std::map<std::string, Tally> tallies_;
  bool running_ = false;
  bool validates_ = is_switched_on("TERCET_CP2K_VALIDATE");
  long validated_calls_ = 0;
  double largest_error_ = 0;
};

/// Runs the body of a C function, which has no way to report an error.
template <class Body>
void run(const char* function, const Body& body) noexcept {
  const std::scoped_lock lock(c_api::one_call());
  try {
    const auto start = std::chrono::steady_clock::now();
    Process& process = Process::get();
    body(process);
    process.count(function, std::chrono::steady_clock::now() - start);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tercet: %s: %s\n", function, error.what());
    std::exit(2);
  }
}

std::span<double> values_of(const char* name, const offload_buffer* buffer) {
  require(buffer != nullptr && (buffer->size == 0 || buffer->host_buffer != nullptr), name,
          ": expected a buffer, got NULL");
  return {buffer->host_buffer, buffer->size / sizeof(double)};
}

/// The levels' buffers, after checking that the levels are those of the list.
template <class T>
std::vector<std::span<T>> grids_of(const List& list, int nlevels, const int* npts_local,
                                   const offload_buffer* const* grids) {
  require(nlevels <= 0 || (grids != nullptr && npts_local != nullptr),
          "expected grids and npts_local, got NULL");
  if (list.plan) {
    const std::vector<grid::Level>& levels = list.tasks.levels;
    require(nlevels == std::ssize(levels), "nlevels: expected ", levels.size(), ", got ", nlevels);
    for (int i = 0; i < 3 * nlevels; ++i) {
      require(npts_local[i] == levels[i / 3].local_points[i % 3], "npts_local: expected ",
              levels[i / 3].local_points[i % 3], " as in the task list, got ", npts_local[i]);
    }
  }
  std::vector<std::span<T>> spans;
  spans.reserve(std::max(nlevels, 0));
  for (int l = 0; l < nlevels; ++l) {
    spans.emplace_back(values_of("grids", grids[l]));
  }
  return spans;
}

} // namespace
} // namespace tercet::cp2k

using namespace tercet;
using namespace tercet::cp2k;

void grid_create_basis_set(int nset, int nsgf, int maxco, int maxpgf, const int* lmin,
                           const int* lmax, const int* npgf, const int* nsgf_set,
                           const int* first_sgf, const double* sphi, const double* zet,
                           void** basis_set) {
  run("grid_create_basis_set", [&](Process& /*process*/) {
    require(basis_set != nullptr, "basis_set: expected a place for the handle, got NULL");
    *basis_set = new grid::Basis(
        to_basis({nset, nsgf, maxco, maxpgf, lmin, lmax, npgf, nsgf_set, first_sgf, sphi, zet}));
  });
}

void grid_free_basis_set(void* basis_set) {
  delete static_cast<grid::Basis*>(basis_set);
}

void grid_create_task_list(bool orthorhombic, int ntasks, int nlevels, int natoms, int nkinds,
                           int nblocks, const int* block_offsets, const double* atom_positions,
                           const int* atom_kinds, const void** basis_sets, const int* level_list,
                           const int* iatom_list, const int* jatom_list, const int* iset_list,
                           const int* jset_list, const int* ipgf_list, const int* jpgf_list,
                           const int* border_mask_list, const int* block_num_list,
                           const double* radius_list, const double* rab_list,
                           const int* npts_global, const int* npts_local, const int* shift_local,
                           const int* border_width, const double* dh, const double* dh_inv,
                           void** task_list) {
  run("grid_create_task_list", [&](Process& process) {
    require(task_list != nullptr, "task_list: expected a place for the handle, got NULL");
    List& list = *task_list != nullptr ? process.find(*task_list) : process.create();
    *task_list = &list;
    if (ntasks == 0) {
      list.plan.reset();
      return;
    }
    require(nkinds > 0 && basis_sets != nullptr, "basis_sets: expected at least one");
    list.tasks.kinds.clear();
    for (const void* basis : std::span(basis_sets, nkinds)) {
      list.tasks.kinds.push_back(basis != nullptr ? *static_cast<const grid::Basis*>(basis)
                                                  : grid::Basis());
    }
    fill_list({orthorhombic,     ntasks,         nlevels,      natoms,     nblocks,
               block_offsets,    atom_positions, atom_kinds,   level_list, iatom_list,
               jatom_list,       iset_list,      jset_list,    ipgf_list,  jpgf_list,
               border_mask_list, block_num_list, radius_list,  rab_list,   npts_global,
               npts_local,       shift_local,    border_width, dh,         dh_inv},
              list.tasks);
    process.need_kokkos();
    if (list.plan) {
      list.plan->update(list.tasks);
    } else {
      list.plan.emplace(list.tasks);
    }
  });
}

void grid_free_task_list(void* task_list) {
  run("grid_free_task_list", [&](Process& process) { process.destroy(task_list); });
}

void grid_collocate_task_list(const void* task_list, int func, int nlevels, const int* npts_local,
                              const offload_buffer* pab_blocks, offload_buffer** grids) {
  run("grid_collocate_task_list", [&](Process& process) {
    List& list = process.find(task_list);
    const auto levels = grids_of<double>(list, nlevels, npts_local, grids);
    if (list.plan) {
      const auto function = static_cast<grid::Func>(func);
      const std::span<const double> density = values_of("pab_blocks", pab_blocks);
      list.plan->collocate(function, density, levels);
      if (process.validates()) {
        process.count_validation(validate_collocate(list.tasks, function, density, levels));
      }
      return;
    }
    for (const std::span<double> level : levels) {
      std::ranges::fill(level, 0.0);
    }
  });
}

void grid_integrate_task_list(const void* task_list, bool compute_tau, int natoms, int nlevels,
                              const int* npts_local, const offload_buffer* pab_blocks,
                              const offload_buffer** grids, offload_buffer* hab_blocks,
                              double* forces, double* virial) {
  run("grid_integrate_task_list", [&](Process& process) {
    List& list = process.find(task_list);
    require(list.plan ? natoms == std::ssize(list.tasks.atoms) : natoms >= 0,
            "natoms: expected that of the task list, got ", natoms);
    const std::span<double> matrix = values_of("hab_blocks", hab_blocks);
    const std::span<double> gradient(forces, forces != nullptr ? std::size_t{3} * natoms : 0);
    const std::span<double> stress(virial, virial != nullptr ? 9 : 0);
    if (list.plan) {
      const bool derivatives = forces != nullptr || virial != nullptr;
      const grid::Func func = compute_tau ? grid::Func::tau : grid::Func::density;
      const auto levels = grids_of<const double>(list, nlevels, npts_local, grids);
      const auto density = derivatives ? values_of("pab_blocks", pab_blocks) : std::span<double>();
      list.plan->integrate(func, levels, density, matrix, gradient, stress);
      if (process.validates()) {
        process.count_validation(
            validate_integrate(list.tasks, func, levels, density, matrix, gradient, stress));
      }
      return;
    }
    for (const std::span<double> result : {matrix, gradient, stress}) {
      std::ranges::fill(result, 0.0);
    }
  });
}
