// SPDX-License-Identifier: BSD-3-Clause

#include "io/lattice/links.hpp"

#include <cstdint>

namespace tercet::io {
namespace {

using Link = const std::complex<double>*;

// Re tr[a b (c d)^+]
double plaquette_trace(Link a, Link b, Link c, Link d) {
  const auto element = [](Link left, Link right, int i) {
    std::array<double, 2> sum{};
    for (int k = 0; k < 3; ++k) {
      const std::complex<double> p = left[i / 3 * 3 + k];
      const std::complex<double> q = right[3 * k + i % 3];
      sum[0] += p.real() * q.real() - p.imag() * q.imag();
      sum[1] += p.real() * q.imag() + p.imag() * q.real();
    }
    return sum;
  };
  double trace = 0;
  for (int i = 0; i < 9; ++i) {
    const auto forth = element(a, b, i);
    const auto back = element(c, d, i);
    trace += forth[0] * back[0] + forth[1] * back[1];
  }
  return trace;
}

} // namespace

void LinkAverager::add_slice(std::span<const std::complex<double>> links) {
  if (slices_++ == 0) {
    first_.assign(links.begin(), links.end());
  } else {
    add_plaquettes(links);
  }
  current_.assign(links.begin(), links.end());
  if (slices_ == dims_[3]) {
    add_plaquettes(first_);
  }
}

void LinkAverager::add_plaquettes(std::span<const std::complex<double>> next) {
  const std::int64_t sites = std::ssize(current_) / 36;
  LinkAverages sums;
  for (std::int64_t site = 0; site < sites; ++site) {
    const Link here = &current_[36 * site];
    std::array<Link, 4> ahead{nullptr, nullptr, nullptr, &next[36 * site]};
    for (std::int64_t mu = 0, stride = 1; mu < 3; stride *= dims_[mu++]) {
      const bool wraps = site / stride % dims_[mu] == dims_[mu] - 1;
      ahead[mu] = here + 36 * stride * (wraps ? 1 - dims_[mu] : 1);
    }
    for (int nu = 0; nu < 4; ++nu) {
      sums.link_trace += (here[9 * nu] + here[9 * nu + 4] + here[9 * nu + 8]).real();
      for (int mu = 0; mu < nu; ++mu) {
        (nu == 3 ? sums.temporal_plaquette : sums.spatial_plaquette) +=
            plaquette_trace(here + 9 * mu, ahead[mu] + 9 * nu, here + 9 * nu, ahead[nu] + 9 * mu);
      }
    }
  }
  const double volume = static_cast<double>(sites) * dims_[3];
  averages_.spatial_plaquette += sums.spatial_plaquette / (9 * volume);
  averages_.temporal_plaquette += sums.temporal_plaquette / (9 * volume);
  averages_.link_trace += sums.link_trace / (12 * volume);
}

void complete_links(std::span<std::complex<double>> links) {
  for (std::size_t at = 0; at < links.size(); at += 9) {
    for (std::size_t k = 0; k < 3; ++k) {
      const std::size_t i = at + (k + 1) % 3;
      const std::size_t j = at + (k + 2) % 3;
      links[at + 6 + k] = std::conj(links[i] * links[j + 3] - links[j] * links[i + 3]);
    }
  }
}

} // namespace tercet::io
