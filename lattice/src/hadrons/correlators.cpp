#include "field/checks.hpp"
#include "field/spin_algebra.hpp"
#include "hadrons/projection_kernels.hpp"
#include "hadrons/site_sums.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::lattice {
namespace detail {

template <class SiteSums>
void sum_over_slices(const std::string& label, const ExecutionSpace& exec, const Plan& plan,
                     const SiteSums& site_sums, const ChannelWeights& table,
                     const AnyView<Kokkos::complex<double>***>& out, Update update) {
  require_valid(update);
  require(out.extent(0) == table.channels && out.extent(1) == plan.slice_count() &&
              out.extent(2) == plan.momentum_count(),
          "out: expected the extents (", table.channels, ", ", plan.slice_count(), ", ",
          plan.momentum_count(), ") for channels, slices and momenta, got (", out.extent(0), ", ",
          out.extent(1), ", ", out.extent(2), ")");
  const Kokkos::Profiling::ScopedRegion region(label);
  const PlanData& data = detail::state_of(plan);
  const WorkspaceLock lock(exec, *data.mutex);
  const Geometry& geometry = plan.geometry();
  constexpr int parts = sum_parts(SiteSums::count);
  for (Index t = 0; t < geometry.t; t += data.slab) {
    const Index slices = std::min<Index>(data.slab, geometry.t - t);
    const SegmentKernel<SiteSums> segments{{},
                                           site_sums,
                                           data.phases,
                                           data.x_waves,
                                           data.segment,
                                           t * geometry.slice_volume(),
                                           (t + slices) * geometry.slice_volume(),
                                           data.segment_sums};
    for_each_warp(label + "::segments", exec,
                  ceil_div<Index>(slices * geometry.slice_volume(), segments.tile_length()),
                  segments);
    Kokkos::parallel_for(
        label + "::planes", RangePolicy<>(exec, 0, slices * geometry.z * data.momenta * parts),
        PlaneKernel{data.phases, data.momenta, data.x_waves, geometry.x / data.segment, parts,
                    t * geometry.z, data.segment_sums, data.plane_sums});
  }
  const SliceKernel slices{data.phases, data.along, data.momenta, parts, data.plane_sums};
  Kokkos::parallel_for(label + "::slices",
                       RangePolicy<>(exec, 0, Index{data.local_slices()} * data.momenta * parts),
                       slices);
  const Index count = Index{table.channels} * data.momenta * data.local_slices();
  const SliceSums column(out.data(), {out.extent(0), 1, out.extent(1), out.extent(2)},
                         {out.stride(0), 0, out.stride(1), out.stride(2)});
  sum_over_blocks(exec, data, column, update, [&](const SliceSums& sums, Update how) {
    Kokkos::parallel_for(label + "::channels", by_argument(RangePolicy<>(exec, 0, count)),
                         ChannelKernel{slices, table, how, data.first_slice(), sums});
  });
}

inline void require_outside(const AnyView<Kokkos::complex<double>***>& out, const char* name,
                            const ConstPropagator& input) {
  for (int j = 0; j < 12; ++j) {
    require_outside("out", out, name, input.column(j / 3, j % 3));
  }
}

inline ChannelWeights contraction_weights(Contraction kind, Basis basis) {
  ChannelWeights table;
  const SpinMatrix left = gamma_matrix(basis, kind == Contraction::gamma5 ? 15 : 0);
  for (int channel = 0; channel < 16; ++channel) {
    if (kind == Contraction::bilinears) {
      const SpinMatrix matrix = bilinear_matrix(basis, channel);
      for (int n = 0; n < 16; ++n) {
        table.add(channel, n, matrix[n / 4][n % 4]);
      }
    } else {
      for (int spin = 0; spin < 4; ++spin) {
        table.add(channel, 4 * spin + channel % 4, left[channel / 4][spin]); // gamma5 is real
      }
    }
  }
  return table;
}

// A channel is tr[A^+ sink S source]. Each d has the weight of its term with a = d and b = 0.
inline ChannelWeights meson_weights(MesonChannels channels, Basis basis) {
  require_enumerator("channels", channels, MesonChannels::quda, "chroma or quda");
  constexpr int quda_bilinears[] = {1, 2, 3, 4, 6, 7, 8, 9, 0, 5, 10, 11, 12, 13, 14, 15};
  const bool chroma = channels == MesonChannels::chroma;
  const SpinMatrix gamma5 = gamma_matrix(basis, 15);
  ChannelWeights table;
  for (int channel = 0; channel < 16; ++channel) {
    const SpinMatrix g =
        chroma ? gamma_matrix(basis, channel) : bilinear_matrix(basis, quda_bilinears[channel]);
    const SpinMatrix sink = multiply(gamma5, g);
    const SpinMatrix source = chroma ? multiply(g, gamma5) : sink;
    const int flip = pauli_string(sink).flip;
    for (int d = 0; d < 4; ++d) {
      table.add(channel, 4 * flip + d, sink[d][d ^ flip] * source[flip][0]);
    }
  }
  return table;
}

} // namespace detail

void project(const ExecutionSpace& exec, const Plan& plan, const ConstField& x, const ConstField& y,
             const AnyView<Kokkos::complex<double>***>& out, const ContractOptions& options) {
  detail::require_whole(plan, "x", x);
  detail::require_alike("x", x, "y", y);
  detail::require_outside("out", out, "x", x);
  detail::require_outside("out", out, "y", y);
  require(options.kind != Contraction::time_slice,
          "kind: expected plain, gamma5 or bilinears, got time_slice");
  detail::contraction_rows(x.geometry(), options, x.spins());
  const std::string label = "tercet::lattice::project";
  auto table = detail::contraction_weights(options.kind, x.basis());
  if (x.spins() == 4) {
    detail::sum_over_slices(label, exec, plan,
                            detail::OpenSums<4>{detail::state_of(x), detail::state_of(y)}, table,
                            out, options.update);
  } else {
    table.channels = 1;
    detail::sum_over_slices(label, exec, plan,
                            detail::OpenSums<1>{detail::state_of(x), detail::state_of(y)}, table,
                            out, options.update);
  }
}

void mesons(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& antiquark,
            const ConstPropagator& quark, const AnyView<Kokkos::complex<double>***>& out,
            const MesonOptions& options) {
  detail::require_whole(plan, "antiquark", antiquark.column(0, 0));
  detail::require_alike("antiquark", antiquark.column(0, 0), "quark", quark.column(0, 0));
  require(quark.precision() == antiquark.precision(),
          "quark: expected the precision of antiquark, ", antiquark.precision(), ", got ",
          quark.precision());
  detail::require_outside(out, "antiquark", antiquark);
  detail::require_outside(out, "quark", quark);

  detail::sum_over_slices("tercet::lattice::mesons", exec, plan,
                          detail::MesonSums{detail::Columns(antiquark), detail::Columns(quark)},
                          detail::meson_weights(options.channels, quark.basis()), out,
                          options.update);
}

void nucleon(const ExecutionSpace& exec, const Plan& plan, const ConstPropagator& quark,
             const AnyView<Kokkos::complex<double>***>& out, Update update) {
  detail::require_whole(plan, "quark", quark.column(0, 0));
  detail::require_outside(out, "quark", quark);
  const SpinMatrix c_gamma5 = gamma_matrix(quark.basis(), 5); // real in every basis
  detail::NucleonSums sums{detail::Columns(quark), detail::pauli_string(c_gamma5).flip, {}};
  for (int a = 0; a < 4; ++a) {
    sums.signs[a] = c_gamma5[a][a ^ sums.flip].real();
  }
  const SpinMatrix gamma4 = gamma_matrix(quark.basis(), 8);
  detail::ChannelWeights table{.channels = 1, .scale = 0.5};
  for (int n = 0; n < 16; ++n) {
    table.add(0, n, gamma4[n % 4][n / 4] + (n % 5 == 0 ? 1.0 : 0.0));
  }
  detail::sum_over_slices("tercet::lattice::nucleon", exec, plan, sums, table, out, update);
}

} // namespace tercet::lattice
