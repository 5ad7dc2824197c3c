// SPDX-License-Identifier: BSD-3-Clause

// `tercet bench lattice`.

#include "blas/kokkos_kernels.hpp"
#include "cli/bench/lattice_seeded.hpp"
#include "cli/lattice/commands.hpp"

#include <algorithm>

namespace tercet::cli {
namespace {

using Complex = Kokkos::complex<double>;
using lattice::Field;
using lattice::Geometry;
using lattice::Precision;

using Timer = std::function<double(const std::function<void()>&)>;

double in_a_row(const std::function<void()>& work) {
  return seconds_per_call(work);
}

/// For work that waits by itself: the best of 20 single calls, on the slowest rank.
double with_its_wait(const std::function<void()>& work) {
  double best = seconds_of(work);
  for (int call = 0; call < 20; ++call) {
    const Kokkos::Timer timer;
    work();
    best = std::min(best, timer.seconds());
  }
  return ranks().max(best);
}

// Times the kernels of one storage type. Bytes count each input and output once.
class StorageBench {
public:
  StorageBench(const lattice::Partition& partition, const std::string& storage, std::string only,
               std::vector<BenchRow>& rows)
      : partition_(partition), g_(partition.local()), storage_(storage), only_(std::move(only)),
        precision_(precision_named(storage)), rows_(rows), spinor_bytes_(spinor_bytes(precision_)),
        numbers_(room_for(exec_, g_, 12)) {}

  /// Runs a group of rows, unless none is wanted. It learns their names on the smallest lattice,
  /// since drawing large fields takes longer than most rows.
  static void run(void (StorageBench::*group)(), const lattice::Partition& partition,
                  const std::string& storage, const std::string& only,
                  std::vector<BenchRow>& rows) {
    std::vector<BenchRow> wanted;
    StorageBench listing(lattice::Partition({2, 2, 2, 2}), storage, only, wanted);
    listing.only_lists_ = true;
    (listing.*group)();
    if (!wanted.empty()) {
      (StorageBench(partition, storage, only, rows).*group)();
    }
  }

  void time_fields() {
    const Field x = random_field(1);
    const Field y = random_field(2);
    if (precision_ == Precision::float64) {
      time_contractions<double>(x, y);
    } else {
      time_contractions<float>(x, y);
    }
    time_copies(x);
    time_blas(x, y);
  }

  void time_hadrons() {
    const lattice::Propagator a(exec_, "tercet::cli::antiquark", g_, precision_, {});
    const lattice::Propagator s(exec_, "tercet::cli::quark", g_, precision_, {});
    std::vector<Field> columns;
    for (int j = 0; j < 24; ++j) {
      columns.push_back((j < 12 ? a : s).column(j % 12 / 3, j % 3));
      lattice::import_field(exec_, drawn(exec_, numbers_, j), columns.back());
    }
    const lattice::Plan plan(exec_, partition_, {lattice::momenta_up_to(4)});
    const auto out = allocate<Complex***>(exec_, "tercet::cli::mesons", 16, plan.slice_count(), 33);
    const lattice::CorrelatorView one(out.data(), 1, plan.slice_count(), 33);
    // A complex product and sum has 8 flops. Each number is also summed with five waves along x.
    constexpr double projection = 8 * 5;
    time(
        "16 mesons x 33 momenta", "", 24 * spinor_bytes_,
        [&] { lattice::mesons(exec_, plan, a, s, out); }, 8 * 576 + 16 * projection);
    time(
        "nucleon x 33 momenta", "", 12 * spinor_bytes_,
        [&] { lattice::nucleon(exec_, plan, s, one); }, 8 * 9 * 102 + projection);
    time(
        "16 currents x 33 momenta", "", 24 * spinor_bytes_,
        [&] { lattice::three_point(exec_, plan, a, s, out); }, 8 * 576 + 16 * projection);
    std::vector<lattice::BaryonState> states;
    for (const lattice::Parity parity : {lattice::Parity::positive, lattice::Parity::negative}) {
      for (const int twice_spin : {3, 1, -1, -3}) {
        states.push_back({lattice::Baryon::delta_plus, twice_spin, parity});
        if (std::abs(twice_spin) == 1) {
          states.push_back({lattice::Baryon::proton, twice_spin, parity});
        }
      }
    }
    const lattice::CorrelatorView twelve(out.data(), 12, plan.slice_count(), 33);
    time(
        "12 uud baryons x 33 momenta", "", 24 * spinor_bytes_,
        [&] {
          lattice::baryons(exec_, plan, {a, s}, states, twelve);
        },
        8 * 1368 + 16 * projection);
    if (precision_ == Precision::float64) {
      const lattice::MesonFieldPlan products(exec_, lattice::Plan(exec_, partition_), {24, 24});
      const auto fields =
          allocate<Complex****>(exec_, "tercet::cli::fields", 24, 24, plan.slice_count(), 1);
      time(
          "24 x 24 meson fields", "", 24 * spinor_bytes_,
          [&] { lattice::meson_fields(exec_, products, columns, columns, fields); }, 96 * 24 * 24,
          [](const auto& work) { return best_seconds(work, 3); });
    }
  }

private:
  Field random_field(int seed) const {
    return imported_field(exec_, g_, drawn(exec_, numbers_, seed), precision_);
  }

  void time(const std::string& kernel, const std::string& form, double bytes_per_site,
            const std::function<void()>& work, double flops_per_site = 0,
            const Timer& timer = in_a_row) {
    const std::string name = "lattice " + kernel + " " + storage_ + form;
    if (name.find(only_) == std::string::npos) {
      return;
    }
    if (only_lists_) {
      rows_.push_back({name, ""});
      return;
    }
    progress(name);
    const auto sites = static_cast<double>(partition_.whole().volume());
    rows_.push_back({.name = name,
                     .size = size_text(partition_.whole()),
                     .seconds = timer(work),
                     .bytes = bytes_per_site * sites,
                     .flops = flops_per_site * sites});
  }

  template <class Real>
  void time_contractions(const Field& x, const Field& y) {
    const auto out = output_for<Real>(exec_, g_);
    const View<Kokkos::complex<Real>*> flat(out.data(), out.size());
    const double output_bytes = 32 * sizeof(Real);
    const double bytes = 2 * spinor_bytes_ + output_bytes;
    Kokkos::deep_copy(exec_, flat, Kokkos::complex<Real>(0));
    time("contract", "", bytes, [&] { lattice::contract(exec_, x, y, out); });
    time("contract", ", adding", bytes + output_bytes,
         [&] { lattice::contract(exec_, x, y, out, {.update = lattice::Update::add}); });
    time("contract", ", bilinears by parity", bytes, [&] {
      lattice::contract_by_parity(exec_, x, y, flat, {lattice::Contraction::bilinears});
    });
    const lattice::Plan plan(exec_, partition_);
    const auto sums = allocate<Complex***>(exec_, "tercet::cli::sums", 16, plan.slice_count(), 1);
    time(
        "project", "", 2 * spinor_bytes_, [&] { lattice::project(exec_, plan, x, y, sums); },
        8 * 48);
  }

  void time_copies(const Field& x) {
    const double bytes = spinor_bytes_ + 24 * sizeof(double);
    time("import", "", bytes, [&] { lattice::import_field(exec_, numbers_, x); });
    time("export", "", bytes, [&] { lattice::export_field(exec_, x, numbers_); });
    if (precision_ != Precision::float64) {
      const Field exact = imported_field(exec_, g_, numbers_, Precision::float64);
      time("convert", " to double", bytes, [&] { lattice::convert(exec_, x, exact); });
      time("convert double to", "", bytes, [&] { lattice::convert(exec_, exact, x); });
    }
  }

  void time_blas(const Field& x, const Field& y) {
    const auto time_sum = [&](const char* kernel, int passes, const std::function<void()>& work) {
      time(kernel, "", passes * spinor_bytes_, work, 0, with_its_wait);
    };
    time_sum("norm", 1, [&] { partition_.sum(lattice::norm_squared(exec_, x)); });
    time_sum("dot", 2, [&] { partition_.sum(lattice::dot(exec_, x, y)); });
    time_sum("dot and norm", 2, [&] { partition_.sum(lattice::dot_and_norm(exec_, x, y)); });
    time("axpy", "", 3 * spinor_bytes_, [&] { lattice::axpy(exec_, 0.1, x, y); });
    time("axpby", "", 3 * spinor_bytes_, [&] { lattice::axpby(exec_, 0.1, x, 0.9, y); });
    time_sum("caxpy and norm", 3, [&] {
      partition_.sum(lattice::combine_and_norm(exec_, {{1, y}, {{0.1, 0.2}, x}}, y));
    });
    if (detail::has_device) {
      const View<lattice::DotAndNorm> sums("tercet::cli::sums");
      const std::string form = ", into a View";
      time("norm", form, spinor_bytes_, [&] { lattice::norm_squared(exec_, x, sums); });
      time("dot and norm", form, 2 * spinor_bytes_,
           [&] { lattice::dot_and_norm(exec_, x, y, sums); });
      time("caxpy and norm", form, 3 * spinor_bytes_, [&] {
        lattice::combine_and_norm(exec_, {{1, y}, {{0.1, 0.2}, x}}, y, sums);
      });
    }
    if (detail::has_device && precision_ == Precision::float32) {
      time("axpy", ", by Kokkos Kernels", 3 * spinor_bytes_,
           [&] { lattice::detail::flat_axpy(exec_, 0.1, x, y); });
    }
  }

  ExecutionSpace exec_;
  lattice::Partition partition_;
  Geometry g_;
  std::string storage_;
  std::string only_;
  Precision precision_;
  std::vector<BenchRow>& rows_;
  double spinor_bytes_;
  View<Complex*> numbers_;
  bool only_lists_ = false;
};

struct BenchArguments {
  std::vector<int> dims =
      detail::has_device ? std::vector{32, 32, 32, 64} : std::vector{24, 24, 24, 32};
  std::vector<int> hadron_dims;
  std::vector<int> grid;
  std::string only;
};

std::vector<BenchRow> bench(const BenchArguments& args) {
  const auto extents_in = [](const char* name, const std::vector<int>& dims) {
    require(dims.size() == 4, name, ": expected the four extents x y z t, got ", dims.size());
    const Geometry g{.x = dims[0], .y = dims[1], .z = dims[2], .t = dims[3]};
    lattice::validate(g);
    return g;
  };
  const Geometry fields = extents_in("--dims", args.dims);
  Geometry hadrons{16, 16, 16, 32};
  if (!args.hadron_dims.empty()) {
    hadrons = extents_in("--hadron-dims", args.hadron_dims);
  } else if (detail::has_device || fields.volume() < hadrons.volume()) {
    hadrons = fields;
  }
  std::vector<BenchRow> rows;
  for (const std::string& storage : storage_names()) {
    StorageBench::run(&StorageBench::time_fields, partition_of(fields, args.grid), storage,
                      args.only, rows);
  }
  for (const char* storage : {"double", "float"}) {
    StorageBench::run(&StorageBench::time_hadrons, partition_of(hadrons, args.grid), storage,
                      args.only, rows);
  }
  std::ranges::move(solver_bench(partition_of(hadrons, args.grid), args.only),
                    std::back_inserter(rows));
  require(!rows.empty(), "--only: expected a part of some row's name, got ", args.only);
  return rows;
}

} // namespace

Bench lattice_bench() {
  const auto args = std::make_shared<BenchArguments>();
  return {
      .example = "tercet bench lattice --dims 32 32 32 64",
      .options = {{.name = "--dims", .help = "The extents x y z t", .value = &args->dims},
                  {.name = "--hadron-dims",
                   .help =
                       "Those of propagators and solves; by default the same, but at most 16 16 "
                       "16 32 on a CPU",
                   .value = &args->hadron_dims},
                  {.name = "--only",
                   .help = "Time just the rows whose name holds this text",
                   .value = &args->only},
                  process_grid_option(args->grid)},
      .run = [args] { return bench(*args); }};
}

} // namespace tercet::cli
