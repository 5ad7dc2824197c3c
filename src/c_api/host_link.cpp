// SPDX-License-Identifier: BSD-3-Clause

#include "c_api/host_link.hpp"

#include <algorithm>
#include <utility>

namespace tercet::cp2k {
namespace {

/// The threads are OpenMP's, whatever Kokkos' host backend is: they are the caller's own, which are
/// idle now, and they sit on the cores that it was given.
void copy_with_all_threads(std::span<const double> from, double* to) {
  constexpr std::size_t chunk = 1 << 13;
#if defined(_OPENMP)
#pragma omp parallel for if (from.size() > 4 * chunk)
#endif
  for (std::size_t first = 0; first < from.size(); first += chunk) {
    std::copy_n(from.data() + first, std::min(chunk, from.size() - first), to + first);
  }
}

bool is_pinned(std::span<const double> values) {
  return values.empty() ||
         (detail::is_pinned(&values.front()) && detail::is_pinned(&values.back()));
}

} // namespace

HostLink::HostLink(const ExecutionSpace& kernels)
    : kernels_(kernels),
      copies_(Kokkos::Experimental::partition_space(kernels, std::vector{1}).front()) {}

double* HostLink::slot(std::size_t number) {
  if (!ring_.is_allocated()) {
    ring_ = detail::allocate_pinned<double>("tercet::cp2k::ring", slot_count * slot_size);
  }
  return ring_.data() + number % slot_count * slot_size;
}

void HostLink::upload(std::span<const double> from, double* to) {
  if (is_pinned(from)) {
    detail::copy_bytes(copies_, from.data(), from.size_bytes(), to);
  } else {
    for (std::size_t first = 0; first < from.size(); first += slot_size, ++next_slot_) {
      const auto part = from.subspan(first, std::min(slot_size, from.size() - first));
      const detail::Event& copied = slot_copied_[next_slot_ % slot_count];
      copied.wait();
      copy_with_all_threads(part, slot(next_slot_));
      detail::copy_bytes(copies_, slot(next_slot_), part.size_bytes(), to + first);
      copied.record(copies_);
    }
  }
  uploaded_.record(copies_);
  uploaded_.hold(kernels_);
}

void HostLink::download(const double* from, std::span<double> to) {
  const std::size_t event = downloads_++;
  written_.resize(std::max(written_.size(), downloads_));
  written_[event].record(kernels_);
  if (is_pinned(to)) {
    written_[event].hold(copies_);
    return detail::copy_bytes(copies_, from, to.size_bytes(), to.data());
  }
  // These wait until all kernels are enqueued, because the host must take part.
  for (std::size_t first = 0; first < to.size(); first += slot_size) {
    parcels_.push_back(
        {from + first, to.subspan(first, std::min(slot_size, to.size() - first)), event});
  }
}

void HostLink::finish() {
  const std::vector<Parcel> parcels = std::exchange(parcels_, {});
  downloads_ = 0;
  for (std::size_t done = 0, started = 0; done < parcels.size(); ++done) {
    for (; started < std::min(parcels.size(), done + slot_count); ++started) {
      const Parcel& parcel = parcels[started];
      written_[parcel.event].hold(copies_);
      detail::copy_bytes(copies_, parcel.from, parcel.to.size_bytes(), slot(started));
      slot_copied_[started % slot_count].record(copies_);
    }
    slot_copied_[done % slot_count].wait();
    copy_with_all_threads({slot(done), parcels[done].to.size()}, parcels[done].to.data());
  }
  copies_.fence("tercet::cp2k::copies");
  kernels_.fence("tercet::cp2k::kernels");
}

} // namespace tercet::cp2k
