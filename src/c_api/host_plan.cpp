#include "c_api/host_plan.hpp"

#include <tercet/core/views.hpp>
#include <tercet/grid/collocate.hpp>
#include <tercet/grid/integrate.hpp>

#include <algorithm>

namespace tercet::cp2k {
namespace {

using detail::HostSpan;

void require_room(const char* name, std::size_t size, const View<double*>& needed) {
  detail::require(size >= needed.size(), name, ": expected at least ", needed.size(),
                  " doubles, got ", size);
}

void upload(const ExecutionSpace& exec, const char* name, std::span<const double> from,
            const View<double*>& to) {
  require_room(name, from.size(), to);
  Kokkos::deep_copy(exec, to, HostSpan<const double>(from.data(), to.size()));
}

void download(const ExecutionSpace& exec, const char* name, const View<double*>& from,
              std::span<double> to) {
  require_room(name, to.size(), from);
  Kokkos::deep_copy(exec, HostSpan<double>(to.data(), from.size()), from);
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
  const std::pair<View<double*>*, Index> buffers[] = {{&grids_, plan_.grid_size()},
                                                      {&density_, plan_.matrix_size()},
                                                      {&matrix_, plan_.matrix_size()},
                                                      {&gradient_, 3 * Index{plan_.atom_count()}},
                                                      {&virial_, 9}};
  Index total = 0;
  for (const auto& buffer : buffers) {
    total += buffer.second;
  }
  if (static_cast<Index>(memory_.size()) < total) {
    memory_ = detail::allocate<double*>(exec_, "tercet::cp2k::buffers", total + total / 32);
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

void HostPlan::collocate(grid::Func func, std::span<const double> matrix,
                         const std::vector<std::span<double>>& grids) {
  upload(exec_, "pab_blocks", matrix, density_);
  grid::collocate(exec_, plan_, density_, grids_, func);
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
  if (gradient.empty() && virial.empty()) {
    grid::integrate(exec_, plan_, grids_, matrix_, func);
  } else {
    upload(exec_, "pab_blocks", density, density_);
    grid::integrate(exec_, plan_, grids_, density_, matrix_,
                    {gradient_, virial.empty() ? View<double*>() : virial_}, func);
  }
  download(exec_, "hab_blocks", matrix_, matrix);
  if (!gradient.empty()) {
    download(exec_, "forces", gradient_, gradient);
  }
  if (!virial.empty()) {
    download(exec_, "virial", virial_, virial);
  }
  exec_.fence("tercet::cp2k::integrate");
}

} // namespace tercet::cp2k
