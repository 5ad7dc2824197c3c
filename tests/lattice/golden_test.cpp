// The recorded answers in contract_golden.npz.

#include "fixtures.hpp"

#include "io/npz.hpp"
#include "support/files.hpp"

#include <cstring>

namespace tercet::lattice::test {
namespace {

constexpr Geometry golden_geometry{4, 2, 6, 8};

io::Npz open_golden() {
  return io::Npz(tercet::test::data_path("lattice/data/contract_golden.npz"));
}

Numbers read(const io::Npz& golden, const std::string& name) {
  const auto numbers = golden.array(name).values<std::complex<double>>();
  return {numbers.begin(), numbers.end()};
}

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

} // namespace

TEMPLATE_TEST_CASE("the nine contractions give the golden answers", "[data]", double, float, Half) {
  const io::Npz golden = open_golden();
  const auto x = field_of<TestType>(golden_geometry, read(golden, "x"));
  const auto y = field_of<TestType>(golden_geometry, read(golden, "y"));
  const int t = golden.array("tslice_t").scalar<int>();
  const double tolerance = 4 * storage_error<TestType>;

  const std::pair<std::string, ContractOptions> kinds[] = {
      {"plain", {.kind = Contraction::plain}},
      {"gamma5", {.kind = Contraction::gamma5}},
      {"tslice", {.kind = Contraction::time_slice, .t = t}}};
  const std::pair<std::string, Update> updates[] = {
      {"", Update::write}, {"_plus", Update::add}, {"_minus", Update::subtract}};
  for (auto [name, options] : kinds) {
    const Numbers start = options.t ? slice_of(read(golden, "acc"), t) : read(golden, "acc");
    for (const auto& [suffix, update] : updates) {
      const std::string key = name + suffix;
      CAPTURE(key);
      options.update = update;
      const Numbers expected = read(golden, key);

      const auto whole = output_of<TestType>(start);
      contract({}, x, y, whole, options);
      CHECK(relative_error(numbers_of(whole), expected) <= tolerance);

      const auto by_parity = output_of<TestType>(start);
      contract({}, x.subset(Sites::even), y.subset(Sites::even), by_parity, options);
      contract({}, x.subset(Sites::odd), y.subset(Sites::odd), by_parity, options);
      CHECK(relative_error(numbers_of(by_parity), expected) <= tolerance);

      Numbers serial = start;
      reference::contract(golden_geometry, read(golden, "x"), read(golden, "y"), serial, options);
      CHECK(relative_error(serial, expected) <= arithmetic_error<double>);
    }
  }
}

TEST_CASE("half storage gives the golden encoding bit for bit", "[data]") {
  const io::Npz golden = open_golden();
  const auto reals = golden.array("enc_in").values<float>();
  Numbers numbers;
  for (std::size_t i = 0; i < reals.size(); i += 2) {
    numbers.emplace_back(reals[i], reals[i + 1]);
  }
  const auto field = field_of<Half>(golden_geometry, numbers);
  CHECK(to_host({}, field.values()) == golden.array("native_half8").values<Half>());

  const auto norms = to_host({}, field.norms());
  const auto site_max = golden.array("site_max").values<float>();
  const auto integers = golden.array("half").values<Half>();
  const auto cb_to_lex = golden.array("cb_to_lex").values<Index>();
  for (Index i = 0; i < std::ssize(norms); ++i) {
    const Index lex = golden_geometry.lex({i < field.stride() ? 0 : 1, i % field.stride()});
    REQUIRE(lex == cb_to_lex[i]);
    REQUIRE(norms[i] == site_max[lex]);
    const auto serial = reference::encode_half(std::span(reals).subspan(24 * lex).first<24>());
    REQUIRE(std::ranges::equal(serial.values, std::span(integers).subspan(24 * lex, 24)));
  }

  const View<Kokkos::complex<float>*> decoded("decoded", numbers.size());
  export_field({}, field, decoded);
  const auto expected = golden.array("half_decoded").values<float>();
  REQUIRE(expected.size() == 2 * decoded.size());
  CHECK(std::memcmp(to_host({}, decoded).data(), expected.data(),
                    expected.size() * sizeof(float)) == 0);
}

} // namespace tercet::lattice::test
