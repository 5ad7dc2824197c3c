// SPDX-License-Identifier: BSD-3-Clause

#include "c_api/host_plan.hpp"

#include <tercet/core/detail/checks.hpp>
#include <tercet/core/detail/launch.hpp>
#include <tercet/grid/detail/host_calls.hpp>

#include <algorithm>

namespace tercet::cp2k {
namespace {

/// The part of an array that a plan uses.
template <class T>
std::span<T> front(const char* name, std::span<T> values, Index needed) {
  require(std::ssize(values) >= needed, name, ": expected at least ", needed, " doubles, got ",
          values.size());
  return values.first(needed);
}

/// Where each level starts.
template <class T>
std::vector<T*> starts_of(const grid::Plan& plan, const std::vector<std::span<T>>& grids) {
  std::vector<T*> starts;
  starts.reserve(grids.size());
  for (const grid::Level& level : plan.levels()) {
    starts.push_back(front("grids", grids.at(starts.size()), level.size()).data());
  }
  return starts;
}

} // namespace

/// One call's copies. Each side of the call names the arrays that it uses.
class HostPlan::Traffic final : public grid::detail::Transfers {
public:
  explicit Traffic(HostPlan& owner) : owner_(owner) {}

  void fetch_level(int level) override {
    owner_.link_->upload({potentials[level], size_of(level)}, on_gpu(level));
  }

  void send_level(int level) override {
    owner_.link_->download(on_gpu(level), {grids[level], size_of(level)});
  }

  void fetch_matrix(Index first, Index end) override {
    owner_.link_->upload({density + first, density + end}, owner_.density_.data() + first);
  }

  void send_matrix(Index first, Index end) override {
    owner_.link_->download(owner_.matrix_.data() + first, {matrix + first, matrix + end});
  }

  std::vector<const double*> potentials;
  std::vector<double*> grids;
  const double* density = nullptr;
  double* matrix = nullptr;

private:
  [[nodiscard]] std::size_t size_of(int level) const { return owner_.plan_.levels()[level].size(); }

  [[nodiscard]] double* on_gpu(int level) const {
    return owner_.grids_.data() + owner_.plan_.level_offset(level);
  }

  HostPlan& owner_;
};

HostPlan::HostPlan(const grid::TaskList& list) : plan_(exec_, list) {
  if (detail::has_device) {
    link_ = std::make_unique<HostLink>(exec_);
  }
  reserve_buffers();
}

void HostPlan::update(const grid::TaskList& list) {
  plan_.update(exec_, list);
  reserve_buffers();
}

void HostPlan::reserve_buffers() {
  const Index matrix_size = link_ ? plan_.matrix_size() : 0;
  const std::pair<View<double*>*, Index> buffers[] = {{&grids_, link_ ? plan_.grid_size() : 0},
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

void HostPlan::collocate(grid::Func func, std::span<const double> matrix,
                         const std::vector<std::span<double>>& grids) {
  Traffic traffic(*this);
  traffic.density = front("pab_blocks", matrix, plan_.matrix_size()).data();
  traffic.grids = starts_of(plan_, grids);
  if (link_) {
    grid::detail::collocate_arrays(exec_, plan_, density_.data(), {.all = grids_.data()}, func,
                                   &traffic);
    link_->finish();
  } else {
    grid::detail::collocate_arrays(exec_, plan_, traffic.density, {.each = traffic.grids.data()},
                                   func, nullptr);
    exec_.fence("tercet::cp2k::collocate");
  }
  for (std::size_t l = 0; l < grids.size(); ++l) {
    std::ranges::fill(grids[l].subspan(plan_.levels()[l].size()), 0.0);
  }
}

void HostPlan::integrate(grid::Func func, const std::vector<std::span<const double>>& potentials,
                         std::span<const double> density, std::span<double> matrix,
                         std::span<double> gradient, std::span<double> virial) {
  const Index size = plan_.matrix_size();
  const grid::Derivatives derivatives{gradient_, virial.empty() ? View<double*>() : virial_};
  const grid::Derivatives* wanted = gradient.empty() && virial.empty() ? nullptr : &derivatives;
  Traffic traffic(*this);
  traffic.potentials = starts_of(plan_, potentials);
  traffic.matrix = front("hab_blocks", matrix, size).data();
  if (wanted != nullptr) {
    traffic.density = front("pab_blocks", density, size).data();
    detail::require_disjoint("hab_blocks", View<double*>(traffic.matrix, size), "pab_blocks",
                             View<const double*>(traffic.density, size));
  }
  const std::pair<const View<double*>&, std::span<double>> sums[] = {
      {gradient_, front("forces", gradient, gradient.empty() ? 0 : gradient_.size())},
      {virial_, front("virial", virial, virial.empty() ? 0 : virial_.size())}};
  if (link_) {
    grid::detail::integrate_arrays(exec_, plan_, {.all = grids_.data()}, density_.data(),
                                   matrix_.data(), wanted, func, &traffic);
    for (const auto& [from, to] : sums) {
      link_->download(from.data(), to);
    }
    link_->finish();
  } else {
    grid::detail::integrate_arrays(exec_, plan_, {.each = traffic.potentials.data()},
                                   traffic.density, traffic.matrix, wanted, func, nullptr);
    exec_.fence("tercet::cp2k::integrate");
    for (const auto& [from, to] : sums) {
      std::copy_n(from.data(), to.size(), to.data());
    }
  }
  std::ranges::fill(matrix.subspan(size), 0.0);
}

} // namespace tercet::cp2k
