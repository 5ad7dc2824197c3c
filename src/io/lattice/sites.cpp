// SPDX-License-Identifier: BSD-3-Clause

#include "io/lattice/sites.hpp"

#include <algorithm>

namespace tercet::io {

void rotate_spins(const SpinRotation& r, std::span<std::complex<double>> numbers) {
  // A step in the sink's spin is 36 numbers, and one in the source's is 3.
  for (const std::size_t step : {36U, 3U}) {
    for (std::size_t start = 0; start < numbers.size(); start += 4 * step) {
      for (std::size_t i = start; i < start + step; ++i) {
        const std::array old{numbers[i], numbers[i + step], numbers[i + 2 * step],
                             numbers[i + 3 * step]};
        for (std::size_t a = 0; a < 4; ++a) {
          numbers[i + a * step] =
              r[a][0] * old[0] + r[a][1] * old[1] + r[a][2] * old[2] + r[a][3] * old[3];
        }
      }
    }
  }
}

PeakFinder::PeakFinder(const Dims& dims, LatticeBlock block, const std::array<int, 4>& origin)
    : dims_(dims), block_(std::move(block)),
      origin_(origin[0] + dims[0] * (origin[1] + std::int64_t{dims[1]} * origin[2])) {}

void PeakFinder::add(std::int64_t first, std::span<const std::complex<double>> numbers) {
  const std::int64_t slice = LatticeHeader{"", dims_}.slice_volume();
  block_.for_each_run(dims_, first, std::ssize(numbers) / 144,
                      [&](std::int64_t start, std::int64_t count) {
                        for (std::int64_t index = start; index < start + count; ++index) {
                          Site site{0, index};
                          for (const std::complex<double>& z : numbers.first(144)) {
                            site.size += z.real() * z.real() + z.imag() * z.imag();
                          }
                          numbers = numbers.subspan(144);
                          peak_ = site.size > peak_.size ? site : peak_;
                          if (index % slice == origin_) {
                            at_origin_.push_back(site);
                          }
                        }
                      });
}

std::optional<std::array<int, 4>> PeakFinder::distant_peak() const {
  std::vector<Site> own = at_origin_;
  own.push_back(peak_);
  std::vector<Site> sites;
  for (const std::vector<Site>& part : block_.ranks.gather(own)) {
    sites.insert(sites.end(), part.begin(), part.end());
  }
  const Site peak = std::ranges::max(sites, {}, &Site::size);
  const std::int64_t slice = LatticeHeader{"", dims_}.slice_volume();
  const bool near = std::ranges::any_of(sites, [&](const Site& site) {
    return site.index == peak.index / slice * slice + origin_ && 4 * site.size >= peak.size;
  });
  if (near) {
    return std::nullopt;
  }
  std::array<int, 4> at{};
  for (std::int64_t d = 0, rest = peak.index; d < 4; rest /= dims_[d++]) {
    at[d] = static_cast<int>(rest % dims_[d]);
  }
  return at;
}

SliceMeter::SliceMeter(const Dims& dims, LatticeBlock block, int numbers_per_site)
    : block_(std::move(block)), per_site_(numbers_per_site),
      reals_per_slice_(2.0 * numbers_per_site * dims[0] * dims[1] * dims[2]), sums_(dims[3]) {}

void SliceMeter::add(std::int64_t first, std::span<const std::complex<double>> numbers) {
  const std::int64_t slice_sites = block_.volume() / block_.extents[3];
  for (std::int64_t site = 0; site < std::ssize(numbers) / per_site_; ++site) {
    double sum = 0;
    for (const std::complex<double>& z : numbers.subspan(site * per_site_, per_site_)) {
      sum += std::abs(z.real()) + std::abs(z.imag());
    }
    sums_[block_.origin[3] + (first + site) / slice_sites] += sum;
  }
}

std::vector<double> SliceMeter::sizes() const {
  std::vector<double> sizes = sums_;
  block_.ranks.sum_each(sizes);
  for (double& size : sizes) {
    size /= reals_per_slice_;
  }
  return sizes;
}

} // namespace tercet::io
