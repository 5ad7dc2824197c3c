// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "cli/grid/recorded_case.hpp"

#include <tercet/cp2k.h>

#include <span>

namespace tercet::cli {

/// A shared library with CP2K's six grid functions, loaded with a case. If it is CP2K's own, it
/// also allocates the buffers, which its GPU build pins.
class GridPeer {
public:
  GridPeer(const std::string& path, const GridCase& recorded);
  GridPeer(const GridPeer&) = delete;
  GridPeer& operator=(const GridPeer&) = delete;
  ~GridPeer();

  void create();
  void collocate(int func);
  void load_potential(std::span<const double> potential);
  void integrate(bool tau, bool forces, bool virial);

  /// The result of collocate.
  [[nodiscard]] std::span<const double> grid(std::size_t level) const {
    return {grids_[level]->host_buffer, static_cast<std::size_t>(case_.list.levels[level].size())};
  }

  /// The result of integrate.
  [[nodiscard]] std::span<const double> matrix() const {
    return {hab_->host_buffer, case_.density.size()};
  }

private:
  template <class Function>
  Function* find(const char* name, bool required = true) const;
  offload_buffer* new_buffer(std::size_t length);

  const GridCase& case_;
  void* library_; ///< Never closed: libraries that start threads do not survive it.
  std::vector<const void*> basis_sets_;
  void* task_list_ = nullptr;
  std::deque<std::vector<double>> own_values_;
  std::deque<offload_buffer> own_buffers_;
  offload_buffer* pab_ = nullptr;
  offload_buffer* hab_ = nullptr;
  std::vector<offload_buffer*> grids_;
};

} // namespace tercet::cli
