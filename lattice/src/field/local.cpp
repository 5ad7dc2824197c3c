// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/lattice/local.hpp>

#include "field/site_factor.hpp"
#include "field/spin_algebra.hpp"

namespace tercet::lattice {
namespace detail {

/// out[j] = factor * matrices[j] * in[j] for Count fields. It reads them all before it writes any,
/// so that two columns of a propagator can change places.
template <int Spins, int Count>
struct SiteMap {
  PackRange<double> packs;
  SiteFactor factor;
  Blocks in[Count] = {};
  Blocks out[Count] = {};
  Pair<double> matrices[Count][Spins][Spins] = {};

  void set(int j, const ConstField& from, Kokkos::complex<double> scale, const SpinMatrix& matrix,
           const Field& to) {
    in[j] = state_of(from);
    out[j] = state_of(to);
    for (int ab = 0; ab < Spins * Spins; ++ab) {
      const Kokkos::complex<double> entry = scale * matrix[ab / Spins][ab % Spins];
      matrices[j][ab / Spins][ab % Spins] = {entry.real(), entry.imag()};
    }
  }

  void launch(const char* label, const ExecutionSpace& exec) const {
    Kokkos::parallel_for(label, by_argument(RangePolicy<>(exec, 0, packs.count())), *this);
  }

  KOKKOS_FUNCTION void operator()(Index i) const {
    const SitePack sites = packs(i);
    SiteValues<double, Spins> results[Count] = {};
    if (!factor.vanishes(sites)) {
      const SiteFactor::Values factors = factor(sites);
      TERCET_GPU_UNROLL
      for (int j = 0; j < Count; ++j) {
        SiteValues<double, Spins> values;
        load(in[j], sites, values);
        for (int k = 0; k < 3 * Spins; ++k) {
          Sum sum{};
          for (int b = 0; b < Spins; ++b) {
            sum.add_product(matrices[j][k / 3][b], values[3 * b + k % 3]);
          }
          results[j].set(k, factors.times(sum));
        }
      }
    }
    TERCET_GPU_UNROLL
    for (int j = 0; j < Count; ++j) {
      store(out[j], sites, results[j], {});
    }
  }
};

template <int Spins>
void map_field(const char* label, const ExecutionSpace& exec, const SiteFactor& factor,
               const SpinMatrix& matrix, const ConstField& in, const Field& out) {
  SiteMap<Spins, 1> map{PackRange<double>(in), factor};
  map.set(0, in, 1, matrix, out);
  map.launch(label, exec);
}

inline void scale_sites(const char* label, const ExecutionSpace& exec, const Partition& partition,
                        const SiteFactor& factor, const Field& field) {
  require_block(partition, "field", field);
  const auto map = field.spins() == 4 ? map_field<4> : map_field<1>;
  map(label, exec, factor, gamma_matrix(field.basis(), 0), field, field);
}

inline void scale_sites(const char* label, const ExecutionSpace& exec, const Partition& partition,
                        const SiteFactor& factor, const Propagator& quark) {
  require_block(partition, "quark", quark.column(0, 0));
  require_output("quark", quark, "quark", quark);
  const SpinMatrix unit = gamma_matrix(quark.basis(), 0);
  map_propagator(label, exec, factor, unit, quark, unit, quark);
}

void map_propagator(const char* label, const ExecutionSpace& exec, const SiteFactor& factor,
                    const SpinMatrix& left, const ConstPropagator& in, const SpinMatrix& right,
                    const Propagator& out) {
  // The source spin b of the result comes from b ^ flip, so the spins pair up.
  const int flip = pauli_string(right).flip;
  const int partner = flip == 0 ? 1 : flip;
  SiteMap<4, 2> map{PackRange<double>(in.column(0, 0)), factor};
  for (int j = 0; j < 12; ++j) {
    if (const int spin = j / 3; spin < (spin ^ partner)) {
      for (const int b : {spin, spin ^ partner}) {
        map.set(b == spin ? 0 : 1, in.column(b ^ flip, j % 3), right[b ^ flip][b], left,
                out.column(b, j % 3));
      }
      map.launch(label, exec);
    }
  }
}

} // namespace detail

void apply_spin_matrix(const ExecutionSpace& exec, const SpinMatrix& matrix, const ConstField& in,
                       const Field& out) {
  require(in.spins() == 4, "in: expected four spins, got one");
  detail::require_alike("in", in, "out", out);
  detail::require_same_or_apart("out", out, "in", in);
  detail::map_field<4>("tercet::lattice::apply_spin_matrix", exec,
                       detail::SiteFactor(in.geometry()), matrix, in, out);
}

void apply_gamma(const ExecutionSpace& exec, int n, const ConstField& in, const Field& out) {
  apply_spin_matrix(exec, gamma_matrix(in.basis(), n), in, out);
}

void apply_gamma(const ExecutionSpace& exec, int left, const ConstPropagator& in, int right,
                 const Propagator& out) {
  detail::require_output("out", out, "in", in);
  detail::map_propagator("tercet::lattice::apply_gamma", exec, detail::SiteFactor(in.geometry()),
                         gamma_matrix(in.basis(), left), in, gamma_matrix(in.basis(), right), out);
}

void keep_slice(const ExecutionSpace& exec, const Partition& partition, int t, const Field& field) {
  detail::scale_sites("tercet::lattice::keep_slice", exec, partition,
                      {partition, {partition.whole(), {}, {}}, t}, field);
}

void keep_slice(const ExecutionSpace& exec, const Partition& partition, int t,
                const Propagator& quark) {
  detail::scale_sites("tercet::lattice::keep_slice", exec, partition,
                      {partition, {partition.whole(), {}, {}}, t}, quark);
}

void multiply_by_phase(const ExecutionSpace& exec, const Partition& partition,
                       const Momentum& momentum, const Coordinates& origin, const Field& field) {
  detail::scale_sites("tercet::lattice::multiply_by_phase", exec, partition,
                      {partition, {partition.whole(), momentum, origin}, std::nullopt}, field);
}

void multiply_by_phase(const ExecutionSpace& exec, const Partition& partition,
                       const Momentum& momentum, const Coordinates& origin,
                       const Propagator& quark) {
  detail::scale_sites("tercet::lattice::multiply_by_phase", exec, partition,
                      {partition, {partition.whole(), momentum, origin}, std::nullopt}, quark);
}

} // namespace tercet::lattice
