// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/detail/arch/streams.hpp>
#include <tercet/core/views.hpp>

#include <array>
#include <span>
#include <vector>

namespace tercet::cp2k {

/// Copies between a caller's host arrays and a GPU, beside the kernels of one instance. Arrays that
/// are not pinned go through a ring of pinned buffers, which all OpenMP threads fill and empty.
/// That is faster than the driver's own way, and than pinning the arrays for one call.
class HostLink {
public:
  explicit HostLink(const ExecutionSpace& kernels);

  /// Kernels that are enqueued after this call see the values. No earlier one may use `to`.
  void upload(std::span<const double> from, double* to);

  /// Copies what the kernels that are enqueued so far leave. `finish` completes it.
  void download(const double* from, std::span<double> to);

  /// Returns when all copies and kernels are done.
  void finish();

private:
  static constexpr std::size_t slot_size = 1 << 18; ///< Doubles.
  static constexpr std::size_t slot_count = 4;

  /// Part of a download that fits a slot.
  struct Parcel {
    const double* from;
    std::span<double> to;
    std::size_t event; ///< Among written_.
  };

  double* slot(std::size_t number);

  ExecutionSpace kernels_, copies_;
  detail::Event uploaded_;
  std::vector<detail::Event> written_; ///< Kept from call to call.
  std::size_t downloads_ = 0;
  std::vector<Parcel> parcels_;
  detail::PinnedView<double> ring_; ///< Empty until an array is not pinned.
  std::array<detail::Event, slot_count> slot_copied_;
  std::size_t next_slot_ = 0;
};

} // namespace tercet::cp2k
