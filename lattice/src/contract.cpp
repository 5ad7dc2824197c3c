#include <tercet/lattice/contract.hpp>

#include "detail/checks.hpp"
#include "detail/spin_algebra.hpp"
#include "detail/spread_reads.hpp"
#include "detail/stage.hpp"

namespace tercet::lattice {
namespace detail {

/// What becomes of the 16 sums of a site. A gamma matrix only moves them and changes their phase.
template <class Real>
struct ChannelTable {
  bool pauli_sums = false; // number 4 * flip + signs is the sum over a of +-C[a][a ^ flip]
  int channels[16] = {};
  Pair<Real> factors[16] = {};

  ChannelTable(const ContractOptions& options, Basis basis)
      : pauli_sums(options.kind == Contraction::bilinears) {
    const double sign = options.update == Update::subtract ? -1 : 1;
    const auto assign = [&](int number, int channel, Kokkos::complex<double> factor) {
      channels[number] = channel;
      factors[number] = {static_cast<Real>(sign * factor.real()),
                         static_cast<Real>(sign * factor.imag())};
    };
    const SpinMatrix left = gamma_matrix(basis, options.kind == Contraction::gamma5 ? 15 : 0);
    const int flip = pauli_string(left).flip;
    for (int n = 0; n < 16; ++n) {
      if (pauli_sums) {
        const PauliString string = pauli_string(bilinear_matrix(basis, n));
        assign(4 * string.flip + string.signs, n, string.phase);
      } else {
        assign(n ^ (4 * flip), n, left[n / 4][(n / 4) ^ flip]); // gamma5 is real
      }
    }
  }
};

/// All site contractions. They differ only in where a result goes and in what it meets there.
template <class Real, int Spins>
struct ContractKernel : StagedKernel<Real, Spins * Spins> {
  using Groups = SiteGroups<Real>;
  using Sum = Pair<Lanes<Real>>;

  Groups groups;
  Blocks x;
  Blocks y;
  View<Kokkos::complex<Real>*> out;
  ArrayMap map;
  ChannelTable<Real> table;
  bool add;

  KOKKOS_FUNCTION void operator()(Index group, Stage<Real, Spins * Spins>& stage) const {
    const SpreadReads<Real> x_reads(x, Spins);
    const SpreadReads<Real> y_reads(y, Spins);
    TERCET_NO_UNROLL
    for (int place = Groups::first_place(); place < Groups::size; place += Groups::place_step) {
      const SitePack sites = groups.pack(group, place);
      stage.locate(groups, map, sites, place);
      if (sites.count == 0) {
        continue;
      }
      SiteValues<Real, Spins> a;
      SiteValues<Real, Spins> b;
      load(x, sites, a, x_reads.mode());
      load(y, sites, b, y_reads.mode());
      const std::byte* x_start = x_reads.start(x, sites);
      const std::byte* y_start = y_reads.start(y, sites);
      TERCET_UNROLL
      for (int flip = 0; flip < Spins; ++flip) {
        Sum c[Spins] = {};
        TERCET_UNROLL
        for (int mu = 0; mu < Spins; ++mu) {
          add_colour_sum(c[mu], a, mu, b, mu ^ flip);
          x_reads.fetch(x_start, mu < 3 ? 3 * flip + mu : 12);
          y_reads.fetch(y_start, mu < 3 ? 3 * flip + mu : 12);
        }
        put(stage, place, flip, c);
      }
    }
    stage.write(out.data(), map, add);
  }

  // c[mu] is C[mu][mu ^ flip].
  KOKKOS_FORCEINLINE_FUNCTION void put(Stage<Real, Spins * Spins>& stage, int place, int flip,
                                       const Sum (&c)[Spins]) const {
    if constexpr (Spins == 4) {
      if (table.pauli_sums) {
        const Sum low[] = {c[0] + c[1], c[0] - c[1]};
        const Sum high[] = {c[2] + c[3], c[2] - c[3]};
        const Sum sums[] = {low[0] + high[0], low[1] + high[1], low[0] - high[0], low[1] - high[1]};
        TERCET_UNROLL
        for (int signs = 0; signs < 4; ++signs) {
          Sum value{};
          value.add_product(table.factors[4 * flip + signs], sums[signs]);
          stage.put(table.channels[4 * flip + signs], place, value);
        }
        return;
      }
    }
    TERCET_UNROLL
    for (int mu = 0; mu < Spins; ++mu) {
      const int n = 4 * mu + (mu ^ flip);
      stage.put(table.channels[n], place, c[mu].times(table.factors[n].re));
    }
  }
};

/// Runs a checked contraction. `map` counts rows from the first site that is contracted.
template <int Spins, class Real>
void launch_contraction(const ExecutionSpace& exec, const Field& x, const Field& y,
                        const View<Kokkos::complex<Real>*>& out, ArrayMap map,
                        const ContractOptions& options) {
  require_outside("out", out, "x", x);
  require_outside("out", out, "y", y);
  const Geometry& geometry = x.geometry();
  const Index begin = options.t.value_or(0) * geometry.slice_volume() / 2;
  const Index end = options.t ? begin + geometry.slice_volume() / 2 : geometry.half_volume();
  for (Index& row : map.first_row) {
    row -= map.by_lex ? 2 * begin : begin;
  }
  map.has_no_gaps = !map.by_lex || x.sites() == Sites::all;
  map.is_large = out.size() * sizeof(Kokkos::complex<Real>) >= large_output_bytes;
  const ContractKernel<Real, Spins> kernel{{},
                                           {geometry, x.sites(), begin, end},
                                           x.detail_blocks(),
                                           y.detail_blocks(),
                                           out,
                                           map,
                                           ChannelTable<Real>(options, x.basis()),
                                           options.update != Update::write};
  for_each_warp("tercet::lattice::contract", exec, kernel.groups.count(), kernel);
}

template <class Real>
void contract_to_columns(const ExecutionSpace& exec, const Field& x, const Field& y,
                         const ContractionView<Real>& out, const ContractOptions& options) {
  require_alike("x", x, "y", y);
  require(x.spins() == 4, "x: expected four spins, got one, which needs contract_by_parity");
  const Index rows = contraction_rows(x.geometry(), options);
  require(static_cast<Index>(out.extent(0)) == rows, "out: expected ", rows,
          " rows, one per site, got ", out.extent(0));
  const auto stride = static_cast<Index>(out.stride(1));
  launch_contraction<4>(exec, x, y, View<Kokkos::complex<Real>*>(out.data(), 15 * stride + rows),
                        ArrayMap{.column_stride = stride}, options);
}

template <class Real>
void contract_to_sites(const ExecutionSpace& exec, const Field& x, const Field& y,
                       const View<Kokkos::complex<Real>*>& out, const ContractOptions& options) {
  require_alike("x", x, "y", y);
  const Index block = contraction_rows(x.geometry(), options, x.spins()) / 2;
  const Index odd_row = x.sites() == Sites::all ? block : 0;
  const int channels = x.spins() * x.spins();
  require_size("out", out, channels * (odd_row + block));
  const ArrayMap map{.by_lex = false, .first_row = {0, odd_row}, .row_stride = channels};
  if (x.spins() == 4) {
    launch_contraction<4>(exec, x, y, out, map, options);
  } else {
    launch_contraction<1>(exec, x, y, out, map, options);
  }
}

} // namespace detail

void contract(const ExecutionSpace& exec, const Field& x, const Field& y,
              const ContractionView<double>& out, const ContractOptions& options) {
  detail::contract_to_columns<double>(exec, x, y, out, options);
}

void contract(const ExecutionSpace& exec, const Field& x, const Field& y,
              const ContractionView<float>& out, const ContractOptions& options) {
  detail::contract_to_columns<float>(exec, x, y, out, options);
}

void contract_by_parity(const ExecutionSpace& exec, const Field& x, const Field& y,
                        const View<Kokkos::complex<double>*>& out, const ContractOptions& options) {
  detail::contract_to_sites(exec, x, y, out, options);
}

void contract_by_parity(const ExecutionSpace& exec, const Field& x, const Field& y,
                        const View<Kokkos::complex<float>*>& out, const ContractOptions& options) {
  detail::contract_to_sites(exec, x, y, out, options);
}

} // namespace tercet::lattice
