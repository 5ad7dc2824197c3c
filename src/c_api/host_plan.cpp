#include "c_api/host_plan.hpp"

#include <tercet/core/detail/launch.hpp>
#include <tercet/core/views.hpp>
#include <tercet/grid/collocate.hpp>
#include <tercet/grid/integrate.hpp>

#include <algorithm>

namespace tercet::cp2k {
namespace {

using detail::HostSpan;

void require_room(const char* name, std::size_t size, std::size_t needed) {
  require(size >= needed, name, ": expected at least ", needed, " doubles, got ", size);
}

void upload(const ExecutionSpace& exec, const char* name, std::span<const double> from,
            const View<double*>& to) {
  require_room(name, from.size(), to.size());
  Kokkos::deep_copy(exec, to, HostSpan<const double>(from.data(), to.size()));
}

/// A CPU works on the caller's matrices where they are.
template <class T>
View<T*> in_place(const char* name, std::span<T> values, Index size) {
  require_room(name, values.size(), size);
  return View<T*>(values.data(), size);
}

void download(const ExecutionSpace& exec, const char* name, const View<double*>& from,
              std::span<double> to) {
  require_room(name, to.size(), from.size());
  if (from.data() != to.data()) {
    Kokkos::deep_copy(exec, HostSpan<double>(to.data(), from.size()), from);
  }
  std::ranges::fill(to.subspan(from.size()), 0.0);
}

} // namespace

HostPlan::HostPlan(const grid::TaskList& list) : plan_(exec_, list) {
  reserve_buffers();
}

void HostPlan::update(const grid::TaskList& list) {
  plan_.update(exec_, list);
  reserve_buffers();
}

void HostPlan::reserve_buffers() {
  const Index matrix_size = detail::Processor::has_own_memory ? plan_.matrix_size() : 0;
  const std::pair<View<double*>*, Index> buffers[] = {{&grids_, plan_.grid_size()},
                                                      {&density_, matrix_size},
                                                      {&matrix_, matrix_size},
                                                      {&gradient_, 3 * Index{plan_.atom_count()}},
                                                      {&virial_, 9}};
  Index total = 0;
  for (const auto& buffer : buffers) {
    total += buffer.second;
  }
  if (static_cast<Index>(memory_.size()) < total) {
    memory_ = allocate<double*>(exec_, "tercet::cp2k::buffers", total + total / 32);
  }
  double* next = memory_.data();
  for (const auto& [view, size] : buffers) {
    *view = View<double*>(next, size);
    next += size;
  }
}

View<double*> HostPlan::level(int number) const {
  return View<double*>(grids_.data() + plan_.level_offset(number), plan_.levels()[number].size());
}

View<const double*> HostPlan::load_density(std::span<const double> density) const {
  if (!detail::Processor::has_own_memory) {
    return in_place("pab_blocks", density, plan_.matrix_size());
  }
  upload(exec_, "pab_blocks", density, density_);
  return density_;
}

void HostPlan::collocate(grid::Func func, std::span<const double> matrix,
                         const std::vector<std::span<double>>& grids) {
  grid::collocate(exec_, plan_, load_density(matrix), grids_, func);
  for (int l = 0; l < std::ssize(grids); ++l) {
    download(exec_, "grids", level(l), grids[l]);
  }
  exec_.fence("tercet::cp2k::collocate");
}

void HostPlan::integrate(grid::Func func, const std::vector<std::span<const double>>& potentials,
                         std::span<const double> density, std::span<double> matrix,
                         std::span<double> gradient, std::span<double> virial) {
  for (int l = 0; l < std::ssize(potentials); ++l) {
    upload(exec_, "grids", potentials[l], level(l));
  }
  const View<double*> result = detail::Processor::has_own_memory
                                   ? matrix_
                                   : in_place("hab_blocks", matrix, plan_.matrix_size());
  if (gradient.empty() && virial.empty()) {
    grid::integrate(exec_, plan_, grids_, result, func);
  } else {
    grid::integrate(exec_, plan_, grids_, load_density(density), result,
                    {gradient_, virial.empty() ? View<double*>() : virial_}, func);
  }
  download(exec_, "hab_blocks", result, matrix);
  if (!gradient.empty()) {
    download(exec_, "forces", gradient_, gradient);
  }
  if (!virial.empty()) {
    download(exec_, "virial", virial_, virial);
  }
  exec_.fence("tercet::cp2k::integrate");
}

} // namespace tercet::cp2k
