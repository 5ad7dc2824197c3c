// SPDX-License-Identifier: BSD-3-Clause

// The recorded answers in contract_golden.npz and meson_fields.npz.

#include "lattice/fixtures.hpp"

#include "support/files.hpp"
#include <tercet/io/npz.hpp>

namespace tercet::lattice::test {
namespace {

constexpr Geometry golden_geometry{4, 2, 6, 8};

class Golden {
public:
  explicit Golden(const std::string& name = "contract_golden.npz")
      : file_(tercet::test::data_path("lattice/data/" + name)) {}

  Numbers operator[](const std::string& name) const {
    const auto numbers = values<std::complex<double>>(name);
    return {numbers.begin(), numbers.end()};
  }

  template <class T>
  std::vector<T> values(const std::string& name) const {
    return file_.array(name).values<T>();
  }

  // An array of reals, taken in pairs.
  Numbers pairs(const std::string& name) const {
    const auto reals = values<float>(name);
    Numbers numbers;
    for (std::size_t i = 0; i < reals.size(); i += 2) {
      numbers.emplace_back(reals[i], reals[i + 1]);
    }
    return numbers;
  }

  // Of a field, or of its first spin.
  Field field(const std::string& name, Basis basis, int spins = 4) const {
    const Numbers all = (*this)[name];
    Numbers numbers;
    for (auto site = all.begin(); site != all.end(); site += 12) {
      numbers.insert(numbers.end(), site, site + 3 * spins);
    }
    return field_of(golden_geometry, numbers, Precision::float64, {.basis = basis});
  }

  Plan plan(Along along, const std::array<Wave, 4>& waves = {}) const {
    const auto n = values<int>("moms");
    const auto origin = values<int>("origin");
    PlanOptions options{{}, {origin[0], origin[1], origin[2], origin[3]}, along};
    for (std::size_t i = 0; i < n.size(); i += 4) {
      options.momenta.push_back({n[i], n[i + 1], n[i + 2], n[i + 3], waves});
    }
    return {{}, golden_geometry, options};
  }

private:
  io::Npz file_;
};

// acc[:, t], where the time-slice answers start.
Numbers slice_of(const Numbers& whole, int t) {
  const Index rows = golden_geometry.slice_volume();
  Numbers slice;
  for (Index column = 0; column < 16; ++column) {
    const auto first = whole.begin() + column * golden_geometry.volume() + t * rows;
    slice.insert(slice.end(), first, first + rows);
  }
  return slice;
}

Numbers entries_of(const std::vector<SpinMatrix>& matrices) {
  Numbers entries;
  for (const SpinMatrix& matrix : matrices) {
    for (const auto& row : matrix) {
      entries.insert(entries.end(), row.begin(), row.end());
    }
  }
  return entries;
}

template <class Storage>
SpinorField<Storage> check_golden_encoding(const Golden& golden, const std::string& name,
                                           Rounding rounding) {
  SpinorField<Storage> field({}, "field", golden_geometry);
  convert({}, field_of(golden_geometry, golden.pairs("enc_in")), field, rounding);
  const auto stored = to_host({}, field.values());
  const auto norms = to_host({}, field.norms());
  const auto reals = golden.values<float>("enc_in");
  const auto site_max = golden.values<float>("site_max");
  const auto integers = golden.values<int>(name);
  const auto cb_to_lex = golden.values<Index>("cb_to_lex");
  for (Index i = 0; i < std::ssize(norms); ++i) {
    const Site site{static_cast<int>(i / field.stride()), i % field.stride()};
    const Index lex = golden_geometry.lex(site);
    REQUIRE(lex == cb_to_lex[i]);
    REQUIRE(norms[i] == site_max[lex]);
    const std::vector expected(integers.begin() + 24 * lex, integers.begin() + 24 * (lex + 1));
    std::vector<int> got(24);
    for (int k = 0; k < 24; ++k) {
      got[k] = +stored[((3 * site.parity + k / 8) * field.stride() + site.cb) * 8 + k % 8];
    }
    REQUIRE(got == expected);
    REQUIRE(reference::encode(std::span(reals).subspan(24 * lex, 24), field.precision(), rounding)
                .values == expected);
  }
  return field;
}

} // namespace

TEST_CASE("the nine contractions give the golden answers", "[data]") {
  const Golden golden;
  const int t = golden.values<int>("tslice_t").front();
  const std::pair<std::string, ContractOptions> kinds[] = {
      {"plain", {.kind = Contraction::plain}},
      {"gamma5", {.kind = Contraction::gamma5}},
      {"tslice", {.kind = Contraction::time_slice, .t = t}}};
  const std::pair<std::string, Update> updates[] = {
      {"_plus", Update::add}, {"_minus", Update::subtract}, {"", Update::write}};
  for (auto [name, options] : kinds) {
    const Numbers start = options.t ? slice_of(golden["acc"], t) : golden["acc"];
    for (const auto& [suffix, update] : updates) {
      const std::string key = name + suffix;
      options.update = update;
      const Numbers expected = golden[key];
      for (const Precision precision : precisions) {
        CAPTURE(key, precision);
        const Field x = field_of(golden_geometry, golden["x"], precision);
        const Field y = field_of(golden_geometry, golden["y"], precision);
        const double tolerance = 4 * storage_error(precision);
        CHECK(relative_error(contracted(x, y, start, options), expected) <= tolerance);

        const Numbers even =
            contracted(x.subset(Sites::even), y.subset(Sites::even), start, options);
        const Numbers both = contracted(x.subset(Sites::odd), y.subset(Sites::odd), even, options);
        CHECK(relative_error(both, expected) <= tolerance);
      }
      Numbers serial = start;
      reference::contract(golden_geometry, golden["x"], golden["y"], serial, options);
      CHECK(relative_error(serial, expected) <= arithmetic_error(Precision::float64));
    }
  }
}

TEST_CASE("the modern contractions and their projections give the golden answers", "[data]") {
  const Golden golden;
  const Field x = golden.field("x", Basis::degrand_rossi);
  const Field y = golden.field("y", Basis::degrand_rossi);
  const Field x0 = golden.field("x", Basis::degrand_rossi, 1);
  const Field y0 = golden.field("y", Basis::degrand_rossi, 1);
  CHECK(relative_error(contracted_by_parity(x, y), golden["open"]) <= 1e-15);
  CHECK(relative_error(contracted_by_parity(x, y, {Contraction::bilinears}), golden["dr"]) <=
        1e-15);
  CHECK(relative_error(contracted_by_parity(x0, y0), golden["staggered"]) <= 1e-15);

  const auto shifted_columns = [&](const std::string& name) {
    std::vector<Field> columns;
    Numbers numbers = golden[name];
    for (int j = 0; j < 12; ++j) {
      columns.push_back(field_of(golden_geometry, numbers, Precision::float64, x.options()));
      std::rotate(numbers.begin(), numbers.begin() + 12, numbers.end());
    }
    return Propagator(columns);
  };
  for (const Along along : {Along::t, Along::z}) {
    const std::string suffix = along == Along::t ? "_ft_t" : "_ft_z";
    const Plan plan = golden.plan(along);
    const auto out = correlator_for(plan);
    project({}, plan, x, y, out);
    CHECK(relative_error(numbers_of(out), golden["open" + suffix]) <= 1e-14);
    mesons({}, plan, shifted_columns("x"), shifted_columns("y"), out, {MesonChannels::quda});
    CHECK(relative_error(numbers_of(out), golden["dr" + suffix]) <= 1e-14);
  }
  const auto out = correlator_for(golden.plan(Along::t), 1);
  project({}, golden.plan(Along::t), x0, y0, out);
  CHECK(relative_error(numbers_of(out), golden["staggered_ft_t"]) <= 1e-14);
  project({}, golden.plan(Along::t, {Wave::i_sin, Wave::cos, Wave::exp, Wave::i_sin}), x0, y0, out);
  CHECK(relative_error(numbers_of(out), golden["staggered_ft_t_sces"]) <= 1e-14);
}

TEST_CASE("the gamma matrices and rotations are the golden ones", "[data]") {
  const Golden golden;
  const std::string names[] = {"dr", "ukqcd", "chiral", "dirac_pauli"};
  for (int i = 0; i < 4; ++i) {
    const auto g = [&](int n) { return gamma_matrix(bases[i], n); };
    CHECK(relative_error(entries_of({g(1), g(2), g(4), g(8)}), golden["gamma_" + names[i]]) <=
          1e-15);
    CHECK(relative_error(entries_of({rotation_matrix(Basis::degrand_rossi, bases[i])}),
                         golden["from_dr_" + names[i]]) <= 1e-15);
  }
  std::vector<SpinMatrix> channels(16);
  for (int n = 0; n < 16; ++n) {
    channels[n] = bilinear_matrix(Basis::degrand_rossi, n);
  }
  CHECK(entries_of(channels) == golden["dr_channels"]);
  CHECK(relative_error(numbers_of(golden.field("x", Basis::degrand_rossi), {.basis = Basis::ukqcd}),
                       golden["x_ukqcd"]) <= 1e-15);
}

TEST_CASE("storage gives the golden encodings bit for bit", "[data]") {
  const Golden golden;
  const auto half = check_golden_encoding<Half>(golden, "half", Rounding::nearest);
  const auto quarter = check_golden_encoding<Quarter>(golden, "quarter", Rounding::nearest);
  check_golden_encoding<Half>(golden, "half_truncated", Rounding::truncate);
  CHECK(to_host({}, half.values()) == golden.values<Half>("native_half8"));
  CHECK(numbers_of(half) == golden.pairs("half_decoded"));
  CHECK(numbers_of(quarter) == golden.pairs("quarter_decoded"));

  const SpinorField<float> padded(
      field_of(golden_geometry, golden.pairs("enc_in"), Precision::float32, {.pad = 8}));
  CHECK(to_host({}, padded.values()) == golden.values<float>("native_float4_pad8"));
}

TEST_CASE("meson fields give EasyDistillation's answers", "[data]") {
  const Golden golden("meson_fields.npz");
  const Geometry geometry{4, 4, 4, 8};
  const Numbers all = golden["vectors"];
  const Index slice = 3 * geometry.slice_volume();
  std::vector<Field> vectors;
  for (int i = 0; i < 20; ++i) {
    Numbers numbers;
    for (int t = 0; t < geometry.t; ++t) {
      const auto first = all.begin() + (20 * t + i) * slice;
      numbers.insert(numbers.end(), first, first + slice);
    }
    vectors.push_back(field_of(geometry, numbers));
  }
  const auto n = golden.values<int>("moms");
  PlanOptions options{.momenta = {}};
  for (std::size_t i = 0; i < n.size(); i += 3) {
    options.momenta.push_back({n[i], n[i + 1], n[i + 2]});
  }
  const MesonFieldPlan plan({}, Plan({}, geometry, options), {.left = 20, .right = 20, .spins = 1});
  const MesonFieldView out("out", 20, 20, geometry.t, 4);
  meson_fields({}, plan, vectors, vectors, out);
  CHECK(relative_error(numbers_of(out), golden["fields"]) <= 1e-7);
}

} // namespace tercet::lattice::test
