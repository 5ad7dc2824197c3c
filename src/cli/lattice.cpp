// The lattice module's place in the program: its demo and its benchmark, on seeded fields.

#include "cli/lattice.hpp"

#include <tercet/core/launch.hpp>
#include <tercet/core/random.hpp>
#include <tercet/lattice.hpp>
#include <tercet/lattice/reference.hpp>

#include <cmath>
#include <sstream>

namespace tercet::cli {
namespace {

using Complex = Kokkos::complex<double>;
using lattice::Geometry;
using lattice::SpinorField;

struct Draw {
  View<Complex*> numbers;
  std::uint64_t seed;

  KOKKOS_FUNCTION void operator()(Index i) const {
    numbers(i) =
        Complex(detail::random_unit(seed, 2 * i) - 0.5, detail::random_unit(seed, 2 * i + 1) - 0.5);
  }
};

View<Complex*> random_numbers(const ExecutionSpace& exec, const Geometry& g, std::uint64_t seed) {
  const auto numbers = detail::allocate<Complex*>(exec, "tercet::cli::numbers", 12 * g.volume());
  Kokkos::parallel_for("tercet::cli::draw", detail::RangePolicy<>(exec, 0, 12 * g.volume()),
                       Draw{numbers, seed});
  return numbers;
}

template <class Storage>
SpinorField<Storage> field_of(const ExecutionSpace& exec, const Geometry& g,
                              const View<Complex*>& numbers) {
  const SpinorField<Storage> field(exec, "tercet::cli::field", g);
  lattice::import_field(exec, numbers, field);
  return field;
}

template <class Storage>
lattice::ContractionView<Storage> output_for(const ExecutionSpace& exec, const Geometry& g) {
  return detail::allocate<Kokkos::complex<lattice::RealOf<Storage>>* [16]>(
      exec, "tercet::cli::contraction", g.volume());
}

std::string size_text(const Geometry& g) {
  std::ostringstream text;
  if (g.x == g.y && g.y == g.z) {
    text << g.x << "^3x" << g.t;
  } else {
    text << g;
  }
  return text.str();
}

std::vector<DemoRow> demo() {
  const ExecutionSpace exec;
  const Geometry g{.x = 16, .y = 16, .z = 16, .t = 32};
  const auto x_numbers = random_numbers(exec, g, 1);
  const auto y_numbers = random_numbers(exec, g, 2);
  const auto x = field_of<double>(exec, g, x_numbers);
  const auto y = field_of<double>(exec, g, y_numbers);
  const auto out = output_for<double>(exec, g);
  const double seconds = best_seconds([&] { lattice::contract(exec, x, y, out); }, 3);

  std::vector<Complex> expected(out.size());
  lattice::reference::contract(g, to_host(exec, x_numbers), to_host(exec, y_numbers), expected);
  std::vector<Complex> difference = to_host(exec, out);
  for (std::size_t i = 0; i < difference.size(); ++i) {
    difference[i] -= expected[i];
  }
  const double error = std::sqrt(lattice::reference::dot(difference, difference).real() /
                                 lattice::reference::dot(expected, expected).real());
  return {{.name = "lattice contract",
           .size = size_text(g) + " sites",
           .seconds = seconds,
           .error = error,
           .tolerance = 1e-14}};
}

// Times the kernels of one storage type. Bytes count each input and output once.
template <class Storage>
class StorageBench {
  static constexpr double spinor_bytes =
      24 * sizeof(Storage) + (lattice::detail::is_fixed_point<Storage> ? sizeof(float) : 0);
  static constexpr double output_bytes = 32 * sizeof(lattice::RealOf<Storage>);
  static constexpr double double_spinor_bytes = 24 * sizeof(double);

public:
  StorageBench(const Geometry& g, std::string storage, std::vector<BenchRow>& rows)
      : g_(g), storage_(std::move(storage)), rows_(rows), numbers_(random_numbers(exec_, g, 1)),
        x_(field_of<Storage>(exec_, g, numbers_)),
        y_(field_of<Storage>(exec_, g, random_numbers(exec_, g, 2))) {}

  void run() {
    time_contractions();
    time_copies();
    time_blas<lattice::detail::SiteBlas<Storage>>("");
    if constexpr (std::is_floating_point_v<Storage>) {
      time_blas<lattice::detail::KokkosKernelsBlas<Storage>>(", Kokkos Kernels");
    }
  }

private:
  void time(const std::string& kernel, const std::string& form, double bytes_per_site,
            const std::function<void()>& work) {
    const std::string name = "lattice " + kernel + " " + storage_ + form;
    progress(name);
    rows_.push_back({.name = name,
                     .size = size_text(g_),
                     .seconds = best_seconds(work),
                     .bytes = bytes_per_site * static_cast<double>(g_.volume())});
  }

  void time_contractions() {
    const auto out = output_for<Storage>(exec_, g_);
    const double bytes = 2 * spinor_bytes + output_bytes;
    time("contract", "", bytes, [&] { lattice::contract(exec_, x_, y_, out); });
    time("contract", ", adding", bytes + output_bytes,
         [&] { lattice::contract(exec_, x_, y_, out, {.update = lattice::Update::add}); });
    const auto x_even = x_.subset(lattice::Sites::even);
    const auto y_even = y_.subset(lattice::Sites::even);
    time("contract", ", one parity", bytes / 2,
         [&] { lattice::contract(exec_, x_even, y_even, out); });
    // One slice alone would stay in the cache.
    time("contract", ", slice by slice", bytes, [&] {
      for (int t = 0; t < g_.t; ++t) {
        const std::pair rows(t * g_.slice_volume(), (t + 1) * g_.slice_volume());
        lattice::contract(exec_, x_, y_, Kokkos::subview(out, rows, Kokkos::ALL),
                          {.kind = lattice::Contraction::time_slice, .t = t});
      }
    });
  }

  void time_copies() {
    const double bytes = spinor_bytes + double_spinor_bytes;
    time("import", "", bytes, [&] { lattice::import_field(exec_, numbers_, x_); });
    time("export", "", bytes, [&] { lattice::export_field(exec_, x_, numbers_); });
    if constexpr (!std::is_same_v<Storage, double>) {
      const auto exact = field_of<double>(exec_, g_, numbers_);
      time("convert double to", "", bytes, [&] { lattice::convert(exec_, exact, x_); });
      time("convert", " to double", bytes, [&] { lattice::convert(exec_, x_, exact); });
    }
  }

  template <class Blas>
  void time_blas(const std::string& form) {
    time("norm", form, spinor_bytes, [&] { Blas::norm_squared(exec_, x_); });
    time("dot", form, 2 * spinor_bytes, [&] { Blas::dot(exec_, x_, y_); });
    time("axpy", form, 3 * spinor_bytes, [&] { Blas::axpy(exec_, 0.1, x_, y_); });
  }

  ExecutionSpace exec_;
  Geometry g_;
  std::string storage_;
  std::vector<BenchRow>& rows_;
  View<Complex*> numbers_;
  SpinorField<Storage> x_;
  SpinorField<Storage> y_;
};

std::vector<BenchRow> bench(const std::vector<int>& dims) {
  detail::require(dims.size() == 4, "--dims: expected the four extents x y z t, got ", dims.size());
  const Geometry g{.x = dims[0], .y = dims[1], .z = dims[2], .t = dims[3]};
  lattice::validate(g);
  std::vector<BenchRow> rows;
  StorageBench<double>(g, "double", rows).run();
  StorageBench<float>(g, "float", rows).run();
  StorageBench<lattice::Half>(g, "half", rows).run();
  return rows;
}

} // namespace

Module lattice_module() {
  const auto dims = std::make_shared<std::vector<int>>(
      detail::on_gpu ? std::vector{32, 32, 32, 64} : std::vector{24, 24, 24, 32});
  return {
      .name = "lattice",
      .summary = "Spinor fields of lattice QCD",
      .commands = {lattice_contract_command()},
      .demo = demo,
      .bench = {.example = "tercet bench lattice --dims 32 32 32 64",
                .options = {{.name = "--dims", .help = "The extents x y z t", .value = dims.get()}},
                .run = [dims] { return bench(*dims); }}};
}

} // namespace tercet::cli
