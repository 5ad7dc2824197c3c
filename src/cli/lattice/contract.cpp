// SPDX-License-Identifier: BSD-3-Clause

#include "cli/lattice/commands.hpp"
#include "cli/lattice/parameters.hpp"
#include <tercet/io/npy.hpp>

#include <tercet/lattice.hpp>

#include <algorithm>
#include <cmath>

namespace tercet::cli {
namespace {

struct Arguments {
  std::string x;
  std::string y;
  std::string kind = "plain";
  std::optional<int> t;
  std::string storage = "double";
  std::string output;
};

lattice::Geometry geometry_of_sites(const io::Array& array) {
  const io::Shape& shape = array.shape();
  require(shape.size() == 6 && shape[4] == 4 && shape[5] == 3, array.name(),
          ": expected the shape (t, z, y, x, 4, 3), got ", io::to_string(shape));
  for (int d = 0; d < 4; ++d) {
    require(shape[d] > 0 && shape[d] % 2 == 0 && shape[d] <= std::numeric_limits<int>::max(),
            array.name(), ": expected even, positive extents t, z, y and x, got the shape ",
            io::to_string(shape));
  }
  const auto extent = [&](int d) { return static_cast<int>(shape[d]); };
  return {.x = extent(3), .y = extent(2), .z = extent(1), .t = extent(0)};
}

lattice::ContractOptions options_of(const Arguments& args, const lattice::Geometry& geometry) {
  if (args.kind != "tslice") {
    require(!args.t, "--t: expected only with --kind tslice, got --kind ", args.kind);
    return {.kind =
                args.kind == "gamma5" ? lattice::Contraction::gamma5 : lattice::Contraction::plain};
  }
  require(args.t && *args.t >= 0 && *args.t < geometry.t, "--t: expected a time slice from 0 to ",
          geometry.t - 1, ", got ", args.t ? std::to_string(*args.t) : "none");
  return {.kind = lattice::Contraction::time_slice, .t = args.t};
}

// The index of element `flat`, as NumPy writes it.
std::string index_text(Index flat, const io::Shape& shape) {
  io::Shape index(shape.size());
  for (std::size_t d = shape.size(); d-- > 0; flat /= shape[d]) {
    index[d] = flat % shape[d];
  }
  return io::to_string(index);
}

// Refuses NaN, infinity and what would become infinity in Real.
template <class Real, class Number>
void require_finite(const std::string& name, const io::Shape& shape,
                    const std::vector<Number>& numbers) {
  const auto bad = std::ranges::find_if_not(numbers, [](const Number& z) {
    constexpr Real limit = std::numeric_limits<Real>::max();
    return std::abs(z.real()) <= limit && std::abs(z.imag()) <= limit;
  });
  if (bad != numbers.end()) {
    fail(name, ": expected numbers that are finite in ",
         std::is_same_v<Real, double> ? "double" : "float", ", got ", *bad, " at index ",
         index_text(bad - numbers.begin(), shape));
  }
}

// Sets `basis` to the one that the file states, or else to UKQCD's.
io::Array read_spinor(const std::string& path, lattice::Basis& basis) {
  std::string bytes = io::read_file(path);
  const io::FermionMetadata metadata{.basis = io::npy_metadata(path, bytes).basis};
  io::check_metadata(path + ": ", metadata, {1, 1, 1, 1});
  basis = basis_of(metadata, lattice::Basis::ukqcd);
  return io::parse_npy(path, std::move(bytes));
}

/// A field as it is stored, and the size that each of its slices had before.
struct Operand {
  lattice::Field field;
  std::vector<double> sizes;
};

template <class Real>
Operand operand_of(const ExecutionSpace& exec, const io::Array& array, const std::string& storage,
                   lattice::Basis from, lattice::Basis to) {
  const auto numbers = array.values<std::complex<double>>();
  require_finite<Real>(array.name(), array.shape(), numbers);
  const lattice::Geometry g = geometry_of_sites(array);
  const std::vector<Kokkos::complex<double>> aligned(numbers.begin(), numbers.end());
  const lattice::SpinorField<double> exact(exec, "tercet::cli::field", g, {.basis = to});
  lattice::import_field(exec, to_device(exec, "tercet::cli::numbers", aligned), exact,
                        {.basis = from});
  Operand operand{exact, slice_sizes(exec, exact)};
  if (storage != "double") {
    operand.field =
        lattice::Field(exec, "tercet::cli::field", g, precision_named(storage), 4, {.basis = to});
    convert(exec, exact, operand.field);
  }
  return operand;
}

// Refuses a slice that the storage, or the products in Real, would round to zero.
template <class Real>
void require_no_underflow(const Arguments& args, const Operand& x, const Operand& y) {
  constexpr bool in_double = std::is_same_v<Real, double>;
  const double least_stored = least_slice_size(x.field.precision());
  const double least_product =
      least_slice_size(in_double ? lattice::Precision::float64 : lattice::Precision::float32);
  for (int t = 0; t < std::ssize(x.sizes); ++t) {
    const double a = x.sizes[t];
    const double b = y.sizes[t];
    require(t != args.t.value_or(t) || a == 0 || b == 0 ||
                (std::min(a, b) >= least_stored && a * b >= least_product),
            "the result would underflow in --storage ", args.storage, " at t = ", t,
            ", where the fields have sizes of ", a, " and ", b);
  }
}

template <class Real>
void contract_files(const Arguments& args, Report& report) {
  const ExecutionSpace exec;
  progress("reading " + args.x);
  lattice::Basis basis{};
  const Operand left = [&] {
    const io::Array array = read_spinor(args.x, basis);
    return operand_of<Real>(exec, array, args.storage, basis, basis);
  }();
  const lattice::Field& x = left.field;
  const lattice::Geometry g = x.geometry();
  const auto options = options_of(args, g);
  progress("reading " + args.y);
  const Operand right = [&] {
    const io::Array array = read_spinor(args.y, basis);
    array.require_shape({g.t, g.z, g.y, g.x, 4, 3});
    return operand_of<Real>(exec, array, args.storage, basis, x.basis());
  }();
  const lattice::Field& y = right.field;
  require_no_underflow<Real>(args, left, right);

  const auto out = allocate<Kokkos::complex<Real>* [16]>(exec, "tercet::cli::contraction",
                                                         options.t ? g.slice_volume() : g.volume());
  const double seconds = seconds_of([&] { lattice::contract(exec, x, y, out, options); });

  progress("writing " + args.output);
  const auto shape = options.t ? io::Shape{16, g.z, g.y, g.x} : io::Shape{16, g.t, g.z, g.y, g.x};
  const auto result = to_host(exec, out);
  require_finite<Real>("the result overflows", shape, result);
  io::write_npy(args.output, shape, std::vector<std::complex<Real>>(result.begin(), result.end()));

  report.set("dims", std::vector<std::int64_t>{g.x, g.y, g.z, g.t});
  report.set("kind", args.kind);
  report.set("basis", io::name_of(x.basis()));
  report.set("storage", args.storage);
  report.set("output", args.output);
  report.set("shape", shape);
  report.set("seconds", Seconds{seconds});
}

} // namespace

Command lattice_contract_command() {
  const auto args = std::make_shared<Arguments>();
  return {.name = "contract",
          .summary = "Contract the colours of two spinor fields at every site",
          .example = "tercet lattice contract x.npy y.npy --kind tslice --t 3 -o out.npy",
          .options = {{.name = "X",
                       .help = "The conjugated field: a .npy file of shape (t, z, y, x, 4, 3)",
                       .value = &args->x,
                       .required = true},
                      {.name = "Y",
                       .help = "The other field, of the same shape",
                       .value = &args->y,
                       .required = true},
                      {.name = "--kind",
                       .help = "gamma5 takes a field that states no basis to be in UKQCD's",
                       .value = &args->kind,
                       .choices = {"plain", "gamma5", "tslice"}},
                      {.name = "--t", .help = "The time slice, for tslice", .value = &args->t},
                      {.name = "--storage",
                       .help = "How the fields are held; half and quarter are fixed point",
                       .value = &args->storage,
                       .choices = storage_names()},
                      {.name = "-o,--output",
                       .help = "The .npy file to write, of shape (16, t, z, y, x) or (16, z, y, x)",
                       .value = &args->output,
                       .required = true}},
          .inputs = {&args->x, &args->y},
          .outputs = {{&args->output, {".npy"}}},
          .run = [args](Report& report) {
            if (args->storage == "double") {
              contract_files<double>(*args, report);
            } else {
              contract_files<float>(*args, report);
            }
          }};
}

} // namespace tercet::cli
