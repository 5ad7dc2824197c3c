// SPDX-License-Identifier: BSD-3-Clause

#include "cli/grid/commands.hpp"

#include "cli/grid/recorded_case.hpp"
#include <tercet/io/file.hpp>
#include <tercet/io/grid_task.hpp>

#include <tercet/grid.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

namespace tercet::cli {
namespace {

/// The largest |got - wanted| / max(1, |wanted|) so far. A NaN stays.
class Deviation {
public:
  void add(double got, double wanted, double scale) {
    const double error = std::abs(got - wanted) / std::max(1.0, std::abs(scale));
    largest_ = std::isnan(largest_) || error < largest_ ? largest_ : error;
    compared_ = true;
  }

  template <class Got, class Wanted>
  void add(const Got& got, const Wanted& wanted) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      add(got[i], wanted[i], wanted[i]);
    }
  }

  [[nodiscard]] bool within(double tolerance) const { return largest_ <= tolerance; }
  [[nodiscard]] Value value() const { return compared_ ? Value(largest_) : Value(); }

private:
  double largest_ = 0;
  bool compared_ = false;
};

struct Outcome {
  Index tasks = 1;
  Deviation grid, hab, forces, virial;
  double tolerance = 1e-12;
  double derivative_tolerance = 1e-10;
};

/// A recorded list, run in the precision Real.
template <class Real>
class CaseReplay {
public:
  explicit CaseReplay(const std::string& path)
      : file_(path), case_(file_), plan_(exec_, ranks(), case_.list),
        grids_(allocate<Real*>(exec_, "grids", plan_.grid_size())),
        potential_(recorded_potential(case_.list.levels)), density_(upload(case_.density)) {}

  Outcome run() {
    outcome_.tasks = std::ssize(case_.list.tasks);
    if (sizeof(Real) < sizeof(double)) {
      outcome_.tolerance = outcome_.derivative_tolerance = 1e-3;
    }
    for (const int func : file_.array("funcs").values<int>()) {
      check_collocate(func);
    }
    grids_ = upload(potential_);
    check_integrate(grid::Func::density, "");
    if (file_.contains("hab_blocks_tau")) {
      check_integrate(grid::Func::tau, "_tau");
    }
    return outcome_;
  }

private:
  View<Real*> upload(const std::vector<double>& values) {
    return to_device(exec_, "replay", std::vector<Real>(values.begin(), values.end()));
  }

  std::vector<double> answer(const std::string& name, const io::Shape& shape) const {
    return file_.array(name).values<double>(shape);
  }

  /// Compares the values at the indices in the array `sample` with the array `name`.
  void compare_sample(std::span<const Real> got, const std::string& sample, const std::string& name,
                      Deviation& deviation) const {
    const auto indices = file_.array(sample).values<Index>();
    const std::vector<double> wanted = answer(name, {std::ssize(indices)});
    for (std::size_t i = 0; i < indices.size(); ++i) {
      require(indices[i] >= 0 && indices[i] < std::ssize(got), sample, ": expected indices below ",
              got.size(), ", got ", indices[i]);
      deviation.add(got[indices[i]], wanted[i], wanted[i]);
    }
  }

  void check_collocate(int func) {
    grid::collocate(exec_, plan_, density_, grids_, static_cast<grid::Func>(func));
    const std::vector<Real> grids = to_host(exec_, grids_);
    const std::string suffix = "_func" + std::to_string(func);
    const std::vector<double> sums = answer("sums" + suffix, {std::ssize(plan_.levels()), 4});
    for (int l = 0; l < std::ssize(plan_.levels()); ++l) {
      const auto level = std::span(grids).subspan(plan_.level_offset(l), plan_.levels()[l].size());
      compare_sample(level, "sample" + std::to_string(l), "grid" + std::to_string(l) + suffix,
                     outcome_.grid);
      long double sum = 0;
      long double squares = 0;
      long double energy = 0;
      for (std::size_t i = 0; i < level.size(); ++i) {
        const double value = level[i];
        sum += value;
        squares += value * value;
        energy += value * potential_[plan_.level_offset(l) + i];
      }
      const double* wanted = &sums[std::size_t{4} * l];
      outcome_.grid.add(static_cast<double>(sum), wanted[0], wanted[3]);
      outcome_.grid.add(static_cast<double>(squares), wanted[1], wanted[1]);
      outcome_.grid.add(static_cast<double>(energy), wanted[2], wanted[3]);
    }
  }

  void check_matrix(const View<Real*>& matrix, const std::string& suffix) {
    const std::vector<Real> hab = to_host(exec_, matrix);
    compare_sample(hab, "hab_sample", "hab_blocks" + suffix, outcome_.hab);
    std::vector<double> dots;
    for (const grid::Block& block : plan_.blocks()) {
      double& dot = dots.emplace_back();
      for (Index i = block.offset; i < block.offset + Index{block.rows} * block.columns; ++i) {
        dot += case_.density[i] * hab[i];
      }
    }
    outcome_.hab.add(dots, answer("hab_dots" + suffix, {std::ssize(dots)}));
  }

  /// Without derivatives, with the gradient, and with the virial too: each has its own degrees.
  void check_integrate(grid::Func func, const std::string& suffix) {
    const View<Real*> matrix("hab", plan_.matrix_size());
    grid::integrate(exec_, plan_, grids_, matrix, func);
    check_matrix(matrix, suffix);
    for (const int virial_size : {0, 9}) {
      if (!file_.contains((virial_size == 0 ? "forces" : "virial") + suffix)) {
        return;
      }
      const grid::Derivatives out{View<double*>("forces", 3 * plan_.atom_count()),
                                  View<double*>("virial", virial_size)};
      grid::integrate(exec_, plan_, grids_, density_, matrix, out, func);
      check_matrix(matrix, suffix);
      outcome_.forces.add(to_host(exec_, out.gradient),
                          answer("forces" + suffix, {plan_.atom_count(), 3}));
      if (virial_size > 0) {
        outcome_.virial.add(to_host(exec_, out.virial), answer("virial" + suffix, {3, 3}));
      }
    }
  }

  ExecutionSpace exec_;
  io::Npz file_;
  GridCase case_;
  grid::Plan plan_;
  View<Real*> grids_;
  std::vector<double> potential_;
  View<Real*> density_;
  Outcome outcome_;
};

Outcome replay_task(const std::string& path) {
  const io::GridTask task = io::read_grid_task(path);
  const auto triple = []<class T>(const std::array<T, 3>& v) {
    return Kokkos::Array<T, 3>{v[0], v[1], v[2]};
  };
  const auto matrix_of = [&](const std::array<io::GridTask::Reals, 3>& rows) {
    return grid::Mat3{triple(rows[0]), triple(rows[1]), triple(rows[2])};
  };
  const grid::Level level{matrix_of(task.dh),       matrix_of(task.dh_inv),
                          triple(task.npts_global), triple(task.npts_local),
                          triple(task.shift_local), triple(task.border_width)};
  const grid::PrimitivePair pair{{task.la_min, task.la_max, task.zeta},
                                 {task.lb_min, task.lb_max, task.zetb},
                                 triple(task.ra),
                                 triple(task.rab),
                                 task.radius,
                                 task.border_mask,
                                 task.orthorhombic};
  const ExecutionSpace exec;
  std::vector<double> scaled = task.pab;
  for (double& value : scaled) {
    value *= task.rscale;
  }
  const auto result = allocate<double*>(exec, "grid", level.size());
  const auto func = static_cast<grid::Func>(task.func);
  grid::collocate_product(exec, level, pair, scaled, result, func);
  std::vector<double> stored(level.size());
  for (const auto& [index, value] : task.grid) {
    stored[index] = value;
  }
  Outcome outcome;
  // CP2K's own bound for these files. A force that is zero by symmetry is stored as 1e-9 in them.
  outcome.derivative_tolerance = 1e-8;
  outcome.grid.add(to_host(exec, result), stored);

  const grid::ProductIntegrals integrals =
      grid::integrate_product(exec, level, pair, to_device(exec, "potential", stored), task.pab,
                              func == grid::Func::tau ? func : grid::Func::density);
  outcome.hab.add(integrals.matrix, task.hab);
  outcome.forces.add(integrals.gradient_a, task.force_a);
  outcome.forces.add(integrals.gradient_b, task.force_b);
  for (std::size_t i = 0; i < 3; ++i) {
    outcome.virial.add(&integrals.virial[3 * i], task.virial[i]);
  }
  return outcome;
}

Outcome replay(const std::string& path, const std::string& format, bool single) {
  try {
    if (format.empty() ? io::ending_of(path) == ".npz" : format == "npz") {
      return single ? CaseReplay<float>(path).run() : CaseReplay<double>(path).run();
    }
    require(!single, "--precision float needs an .npz case; a single product is in double");
    return replay_task(path);
  } catch (const Error& error) {
    const bool named = std::string_view(error.what()).find(path) != std::string_view::npos;
    fail(named ? "" : path + ": ", error.what());
  }
}

} // namespace

Command grid_replay_command() {
  struct Arguments {
    std::vector<std::string> files;
    std::string format;
    std::string precision = "double";
  };
  const auto args = std::make_shared<Arguments>();
  const auto run = [args](Report& report) {
    const bool single = args->precision == "float";
    Table table{{"file",
                 "tasks",
                 {"grid_error", "grids"},
                 {"hab_error", "hab"},
                 {"forces_error", "forces"},
                 {"virial_error", "virial"},
                 "passed"}};
    for (const std::string& path : args->files) {
      progress("Replaying " + path);
      const Outcome result = replay(path, args->format, single);
      const double tolerance = result.tolerance;
      const double derivative_tolerance = result.derivative_tolerance;
      const bool passed = result.grid.within(tolerance) && result.hab.within(tolerance) &&
                          result.forces.within(derivative_tolerance) &&
                          result.virial.within(derivative_tolerance);
      table.rows.push_back({path, result.tasks, result.grid.value(), result.hab.value(),
                            result.forces.value(), result.virial.value(), passed});
      if (!passed) {
        std::ostringstream reason;
        reason << path << ": expected errors of at most " << tolerance << " in grids and hab, and "
               << derivative_tolerance << " in forces and virial";
        report.fail(reason.str());
      }
    }
    report.set_table("results", std::move(table));
  };
  return {.name = "replay",
          .summary = "Run cases recorded from CP2K and compare with their answers",
          .example = "tercet grid replay h2o64.npz ortho_tau.task",
          .options = {{.name = "FILE",
                       .help = "Task lists (.npz) or single products (.task)",
                       .value = &args->files,
                       .required = true},
                      {.name = "--format",
                       .help = "Of the files, where their names do not tell",
                       .value = &args->format,
                       .choices = {"npz", "task"}},
                      {.name = "--precision",
                       .help = "Of the grids and matrices",
                       .value = &args->precision,
                       .choices = {"double", "float"}}},
          .inputs = {&args->files},
          .run = run,
          .parallel = true};
}

} // namespace tercet::cli
