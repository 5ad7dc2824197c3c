// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Seeded fields for the demo and the benchmark.

#include <tercet/core/detail/launch.hpp>
#include <tercet/core/detail/random.hpp>
#include <tercet/lattice.hpp>

namespace tercet::cli {

/// Of one site of a field with four spins.
inline double spinor_bytes(lattice::Precision precision) {
  return 24 * lattice::detail::bytes_per_real(precision) +
         (precision >= lattice::Precision::half ? 4 : 0);
}

struct Draw {
  View<Kokkos::complex<double>*> numbers;
  std::uint64_t seed;

  KOKKOS_FUNCTION void operator()(Index i) const {
    numbers(i) = Kokkos::complex<double>(detail::random_unit(seed, 2 * i) - 0.5,
                                         detail::random_unit(seed, 2 * i + 1) - 0.5);
  }
};

inline View<Kokkos::complex<double>*> room_for(const ExecutionSpace& exec,
                                               const lattice::Geometry& g, int per_site) {
  return allocate<Kokkos::complex<double>*>(exec, "tercet::cli::numbers", per_site * g.volume());
}

inline View<Kokkos::complex<double>*> drawn(const ExecutionSpace& exec,
                                            const View<Kokkos::complex<double>*>& numbers,
                                            std::uint64_t seed) {
  Kokkos::parallel_for("tercet::cli::draw",
                       detail::RangePolicy<>(exec, 0, static_cast<Index>(numbers.size())),
                       Draw{numbers, seed});
  return numbers;
}

inline lattice::Field imported_field(const ExecutionSpace& exec, const lattice::Geometry& g,
                                     const View<Kokkos::complex<double>*>& numbers,
                                     lattice::Precision precision) {
  lattice::Field field(exec, "tercet::cli::field", g, precision, 4);
  lattice::import_field(exec, numbers, field);
  return field;
}

template <class Real>
lattice::ContractionView<Real> output_for(const ExecutionSpace& exec, const lattice::Geometry& g) {
  return allocate<Kokkos::complex<Real>* [16]>(exec, "tercet::cli::contraction", g.volume());
}

} // namespace tercet::cli
