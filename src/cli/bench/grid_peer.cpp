// SPDX-License-Identifier: BSD-3-Clause

#include "cli/bench/grid_peer.hpp"

#include <tercet/core/error.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace tercet::cli {

template <class Function>
Function* GridPeer::find(const char* name, bool required) const {
  void* symbol = dlsym(library_, name);
  require(symbol != nullptr || !required, "--peer: expected a library that exports ", name);
  return reinterpret_cast<Function*>(symbol);
}

GridPeer::GridPeer(const std::string& path, const GridCase& recorded)
    : case_(recorded),
      library_(dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (library_ == nullptr) {
    fail("--peer: ", dlerror());
  }
  find<void()>("grid_free_task_list");
  find<void()>("grid_free_basis_set");
  if (auto* choose_device = find<void(int)>("offload_set_chosen_device", false)) {
    choose_device(0);
  }
  static std::set<void*> initialised; // CP2K aborts at a second time.
  if (auto* initialise = find<void()>("grid_library_init", false);
      initialise != nullptr && initialised.insert(library_).second) {
    initialise();
  }
  for (const cp2k::BasisArguments& b : case_.basis_arguments) {
    void* handle = nullptr;
    find<decltype(grid_create_basis_set)>("grid_create_basis_set")(
        b.nset, b.nsgf, b.maxco, b.maxpgf, b.lmin, b.lmax, b.npgf, b.nsgf_set, b.first_sgf, b.sphi,
        b.zet, &handle);
    basis_sets_.push_back(handle);
  }
  pab_ = new_buffer(case_.density.size());
  hab_ = new_buffer(case_.density.size());
  std::ranges::copy(case_.density, pab_->host_buffer);
  for (const grid::Level& level : case_.list.levels) {
    grids_.push_back(new_buffer(level.size()));
  }
  create();
}

GridPeer::~GridPeer() {
  find<void(void*)>("grid_free_task_list", false)(task_list_);
  for (const void* basis : basis_sets_) {
    find<void(const void*)>("grid_free_basis_set", false)(basis);
  }
  auto* free_buffer = find<void(offload_buffer*)>("offload_free_buffer", false);
  if (free_buffer != nullptr && own_buffers_.empty()) {
    free_buffer(pab_);
    free_buffer(hab_);
    std::ranges::for_each(grids_, free_buffer);
  }
}

offload_buffer* GridPeer::new_buffer(std::size_t length) {
  if (auto* allocate = find<void(int, offload_buffer**)>("offload_create_buffer", false)) {
    offload_buffer* buffer = nullptr;
    allocate(static_cast<int>(length), &buffer);
    return buffer;
  }
  own_buffers_.push_back(
      {length * sizeof(double), own_values_.emplace_back(length).data(), nullptr});
  return &own_buffers_.back();
}

void GridPeer::create() {
  const cp2k::ListArguments& a = case_.list_arguments;
  find<decltype(grid_create_task_list)>("grid_create_task_list")(
      a.orthorhombic, a.ntasks, a.nlevels, a.natoms, static_cast<int>(basis_sets_.size()),
      a.nblocks, a.block_offsets, a.atom_positions, a.atom_kinds, basis_sets_.data(), a.level,
      a.iatom, a.jatom, a.iset, a.jset, a.ipgf, a.jpgf, a.border_mask, a.block_num, a.radius, a.rab,
      a.npts_global, a.npts_local, a.shift_local, a.border_width, a.dh, a.dh_inv, &task_list_);
}

void GridPeer::collocate(int func) {
  const cp2k::ListArguments& a = case_.list_arguments;
  find<decltype(grid_collocate_task_list)>("grid_collocate_task_list")(
      task_list_, func, a.nlevels, a.npts_local, pab_, grids_.data());
}

void GridPeer::load_potential(std::span<const double> potential) {
  for (std::size_t l = 0; l < grids_.size(); ++l) {
    const auto size = static_cast<std::size_t>(case_.list.levels[l].size());
    std::ranges::copy(potential.first(size), grids_[l]->host_buffer);
    potential = potential.subspan(size);
  }
}

void GridPeer::integrate(bool tau, bool forces, bool virial) {
  const cp2k::ListArguments& a = case_.list_arguments;
  std::vector<const offload_buffer*> grids(grids_.begin(), grids_.end());
  std::vector<double> derivatives(9 + std::size_t{3} * a.natoms);
  find<decltype(grid_integrate_task_list)>("grid_integrate_task_list")(
      task_list_, tau, a.natoms, a.nlevels, a.npts_local, forces ? pab_ : nullptr, grids.data(),
      hab_, forces ? &derivatives[9] : nullptr, virial ? derivatives.data() : nullptr);
}

} // namespace tercet::cli
