// SPDX-License-Identifier: BSD-3-Clause

// Sets an operator up.

#include "dirac/dirac_data.hpp"
#include "field/checks.hpp"
#include "gauge/links.hpp"

#include <cmath>

namespace tercet::lattice {
namespace detail {

struct GatherLinks {
  PaddedLinks gauge;
  int parity;
  Complex factors[4];
  int boundary[8];
  View<double**> numbers;

  KOKKOS_FUNCTION void operator()(Index cb) const {
    const Torus& block = gauge.window.inner;
    const Index lex = block.geometry.lex({parity, cb});
    const int elements = numbers.extent_int(0) / 16;
    for (int side = 0; side < 8; ++side) {
      const int mu = side / 2;
      const int sign = side % 2 == 0 ? 1 : -1;
      const Complex factor = Complex(factors[mu].real(), sign * factors[mu].imag()) *
                             (block.wraps(lex, mu, sign) ? 1.0 * boundary[side] : 1.0);
      Index site = gauge.window(lex);
      const ColourMatrix u = gauge.links.walk(site, mu, sign);
      for (int k = 0; k < elements; ++k) {
        const Complex value = factor * u.at[k / 3][k % 3];
        numbers(2 * (side * elements + k), cb) = value.real();
        numbers(2 * (side * elements + k) + 1, cb) = value.imag();
      }
    }
  }
};

inline void make_link_tables(const ExecutionSpace& exec, const PaddedLinks& gauge,
                             DiracData& data) {
  const Index sites = data.partition.local().half_volume();
  const int reals = data.form == LinkForm::full ? 18 : 12;
  GatherLinks kernel{
      gauge, 0, {}, {}, allocate<double**>(exec, "tercet::lattice::links", 8 * reals, sites)};
  for (int side = 0; side < 8; ++side) {
    kernel.factors[side / 2] = data.link_factor(side / 2);
    kernel.boundary[side] = data.boundary(side);
  }
  for (int parity = 0; parity < 2; ++parity) {
    kernel.parity = parity;
    Kokkos::parallel_for("tercet::lattice::gather_links", RangePolicy<>(exec, 0, sites), kernel);
    data.links[parity] = make_table(exec, "links", kernel.numbers, data.precision);
  }
}

inline Field operand(const ExecutionSpace& exec, const std::string& label, const Geometry& geometry,
                     Precision precision, Sites sites, Layout layout) {
  const FieldOptions options{
      .sites = sites, .basis = Basis::degrand_rossi, .layout = layout, .pad = cache_pad(geometry)};
  return {exec, label, geometry, precision, 4, options};
}

/// The bounds keep squares and inverses within the range of float.
inline void check_parameters(const DiracParameters& parameters) {
  const auto check = [](const char* name, double value, bool may_be_zero) {
    require((std::abs(value) >= 1e-9 && std::abs(value) <= 1e9) || (may_be_zero && value == 0),
            name, ": expected a magnitude from 1e-9 to 1e9", may_be_zero ? " or 0" : "", ", got ",
            value);
  };
  check("diagonal", parameters.diagonal, false);
  check("spatial_hop", parameters.spatial_hop, true);
  check("temporal_hop", parameters.temporal_hop, true);
  for (const double c : {parameters.spatial_clover, parameters.temporal_clover}) {
    require(std::abs(c) <= 1e9, "clover: expected a magnitude of at most 1e9, got ", c);
  }
  for (int mu = 0; mu < 4; ++mu) {
    require(parameters.boundary[mu] >= -1 && parameters.boundary[mu] <= 1,
            "boundary: expected 1, -1 or 0, got ", parameters.boundary[mu]);
    require(std::abs(parameters.link_phase_over_pi[mu]) <= 1e9,
            "link_phase_over_pi: expected a magnitude of at most 1e9, got ",
            parameters.link_phase_over_pi[mu]);
  }
}

inline std::shared_ptr<const DiracData> make_operator(const ExecutionSpace& exec,
                                                      const ConstGaugeField& gauge,
                                                      const DiracParameters& parameters,
                                                      Precision precision, LinkForm links) {
  require_enumerator("precision", precision, Precision::half, "double, float or half");
  require_enumerator("links", links, LinkForm::two_rows, "full or two_rows");
  check_parameters(parameters);
  require(gauge.geometry().volume() <= Index{1} << 31, "gauge: expected at most 2^31 sites, got ",
          gauge.geometry());
  if (links == LinkForm::two_rows) {
    const double distance = distance_from_su3(exec, gauge);
    require(distance <= two_row_tolerance(precision), "links: two rows in ", precision,
            " need links within ", two_row_tolerance(precision),
            " of SU(3), got one that is off by ", distance);
  }
  const auto data = std::make_shared<DiracData>(
      DiracData{gauge.partition(),
                parameters,
                precision,
                links,
                {},
                {},
                {},
                operand(exec, "tercet::lattice::odd_workspace", gauge.geometry(), precision,
                        Sites::odd, Layout::tiled)});
  const PaddedLinks padded = padded_links(exec, gauge);
  make_link_tables(exec, padded, *data);
  if (parameters.spatial_clover != 0 || parameters.temporal_clover != 0) {
    make_clover_tables(exec, padded, *data);
  }
  if (gauge.partition().ranks().size() > 1) {
    const bool in_double = precision == Precision::float64;
    data->halo.emplace(exec, gauge.partition(), in_double ? 8 : 4,
                       in_double ? lane_count<double> : lane_count<float>);
  }
  exec.fence("tercet::lattice::DiracOperator");
  return data;
}

} // namespace detail

DiracParameters chroma_parameters(double mass, double csw, const Anisotropy& anisotropy) {
  require(anisotropy.xi0 > 0, "xi0: expected a positive number, got ", anisotropy.xi0);
  const double speed = anisotropy.nu / anisotropy.xi0;
  return {.diagonal = 1 + 3 * speed + mass,
          .spatial_hop = speed / 2,
          .spatial_clover = csw / (2 * anisotropy.xi0),
          .temporal_clover = anisotropy.temporal_csw.value_or(csw) / 2};
}

DiracParameters milc_parameters(double kappa, double csw) {
  return {1, kappa, kappa, kappa * csw, kappa * csw};
}

double two_row_tolerance(Precision precision) {
  return precision == Precision::float64 ? 1e-14 : precision == Precision::float32 ? 2e-6 : 3e-5;
}

DiracParameters with_unit_diagonal(DiracParameters parameters) {
  require(parameters.diagonal != 0, "diagonal: expected a number that is not zero");
  for (double* value : {&parameters.spatial_hop, &parameters.temporal_hop,
                        &parameters.spatial_clover, &parameters.temporal_clover}) {
    *value /= parameters.diagonal;
  }
  parameters.diagonal = 1;
  return parameters;
}

DiracOperator::DiracOperator(const ExecutionSpace& exec, const ConstGaugeField& gauge,
                             const DiracParameters& parameters, Precision precision,
                             LinkForm links) {
  gauge.partition().ranks().together(
      [&] { state_ = detail::make_operator(exec, gauge, parameters, precision, links); });
}

const Geometry& DiracOperator::geometry() const {
  return detail::state_of(*this).partition.local();
}

const Partition& DiracOperator::partition() const {
  return detail::state_of(*this).partition;
}

Precision DiracOperator::precision() const {
  return detail::state_of(*this).precision;
}

Field DiracOperator::make_field(const ExecutionSpace& exec, const std::string& label,
                                Sites sites) const {
  return detail::operand(exec, label, geometry(), precision(), sites, Layout::packed);
}

FieldBatch DiracOperator::make_batch(const ExecutionSpace& exec, const std::string& label,
                                     int count, Sites sites) const {
  require(count >= 1 && count <= 1 << 16, "count: expected 1 to 2^16, got ", count);
  std::vector<Field> fields;
  fields.reserve(count);
  for (int j = 0; j < count; ++j) {
    fields.push_back(detail::operand(exec, label, geometry(), precision(), sites, Layout::tiled));
  }
  return FieldBatch(fields);
}

} // namespace tercet::lattice
