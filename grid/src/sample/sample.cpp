// SPDX-License-Identifier: BSD-3-Clause

// Puts a density or an orbital on the points of a box. Positions count from its origin.

#include "sample/checks.hpp"

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/views.hpp>
#include <tercet/grid/collocate.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace tercet::grid {
namespace {

constexpr double smallest_term = 1e-14;
constexpr double max_steps_in_radius = 4000;     // A plan allows 4096.
constexpr double max_unfolded_points = 1 << 29;  // 4 GiB
constexpr double max_window_work = 2e10;         // Points, and 50 for a task, over all images.
constexpr double work_between_checkpoints = 1e9; // Points for each thread.

using MatrixOfPlan = std::function<std::vector<double>(const Plan&)>;

/// smallest_term, for terms that are multiplied by these factors.
double threshold_for(std::span<const double> factors) {
  double largest = 1;
  for (const double factor : factors) {
    largest = std::max(largest, std::fabs(factor));
  }
  return smallest_term / largest;
}

System seen_from(const Vec3& origin, System system) {
  for (Atom& atom : system.atoms) {
    atom.position = displaced(atom.position, -1, origin);
  }
  return system;
}

Vec3 centre_of_task(const TaskList& list, const Task& task) {
  const auto exponent = [&](const Primitive& p) {
    return list.kinds[list.atoms[p.atom].kind][p.set].exponents[p.exponent];
  };
  return displaced(list.atoms[task.a.atom].position,
                   exponent(task.b) / (exponent(task.a) + exponent(task.b)), task.separation);
}

/// From the origin to the middle of a box whose steps are at right angles.
Vec3 half_diagonal(const Box& box) {
  return position_of({box.shape[0] / 2.0, box.shape[1] / 2.0, box.shape[2] / 2.0}, box.steps);
}

/// Shrinks spheres to what an open box needs of them, so that a close-up may have tiny steps.
void trim_to_box(const Box& box, TaskList& list) {
  const Vec3 middle = half_diagonal(box);
  for (Task& task : list.tasks) {
    const double distance = length(displaced(centre_of_task(list, task), -1, middle));
    const bool misses = distance > task.radius + length(middle);
    task.radius = misses ? 0 : std::min(task.radius, distance + length(middle));
  }
  std::erase_if(list.tasks, [](const Task& task) { return task.radius == 0; });
}

/// Refuses steps that are too fine for the reach of the basis.
void check_reach(const Box& box, const TaskList& list) {
  double radius = 0;
  for (const Task& task : list.tasks) {
    radius = std::max(radius, task.radius);
  }
  const Vec3 planes = planes_per_length(inverse(box.steps));
  double unfolded = 1; // A GPU holds the spheres before it wraps them.
  for (int d = 0; d < 3; ++d) {
    unfolded *= box.shape[d] + 2 * radius * planes[d];
  }
  require(radius * std::max({planes[0], planes[1], planes[2]}) <= max_steps_in_radius &&
              (!box.fills_cell || unfolded <= max_unfolded_points),
          "the grid is too fine for basis functions that reach ", radius,
          " bohr; use a larger `step` or a smaller `shape`");
}

/// The lattice vectors that may bring a task into a window; else only the zero vector.
std::vector<Vec3> translations_of(const Box& box, const TaskList& list, std::size_t calls) {
  if (!box.cell || box.fills_cell || list.tasks.empty()) {
    return std::vector<Vec3>(1);
  }
  const Mat3 reciprocal = inverse(*box.cell);
  const Vec3 planes = planes_per_length(reciprocal);
  const Vec3 middle = half_diagonal(box);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Vec3 first{infinity, infinity, infinity};
  Vec3 last{-infinity, -infinity, -infinity};
  for (const Task& task : list.tasks) {
    const Vec3 g = coordinates_of(displaced(middle, -1, centre_of_task(list, task)), reciprocal);
    for (int d = 0; d < 3; ++d) {
      double reach = task.radius * planes[d];
      for (int e = 0; e < 3; ++e) {
        reach += std::fabs(middle[e] * reciprocal[e][d]);
      }
      first[d] = std::min(first[d], std::ceil(g[d] - reach));
      last[d] = std::max(last[d], std::floor(g[d] + reach));
    }
  }
  const Vec3 counts = displaced(displaced(last, -1, first), 1, {1, 1, 1});
  const double images = counts[0] * counts[1] * counts[2];
  require(calls * images * (1e5 + list.levels[0].size() + 50.0 * list.tasks.size()) <=
              max_window_work,
          "`step` and `shape`: a window that ", images,
          " images of the cell reach is too much work; leave one out to get the cell");
  std::vector<Vec3> translations;
  for (int i = 0; i < counts[0]; ++i) {
    for (int j = 0; j < counts[1]; ++j) {
      for (int k = 0; k < counts[2]; ++k) {
        translations.push_back(position_of({first[0] + i, first[1] + j, first[2] + k}, *box.cell));
      }
    }
  }
  return translations;
}

/// Where to cut the tasks into runs of about `work` points: the end of each.
std::vector<std::ptrdiff_t> ends_of_runs(const Box& box, const TaskList& list, double work) {
  const double point_volume = std::fabs(determinant(box.steps));
  std::vector<std::ptrdiff_t> ends;
  double so_far = 0;
  for (std::ptrdiff_t end = 1; end <= std::ssize(list.tasks); ++end) {
    const double sphere = 4.2 * std::pow(list.tasks[end - 1].radius, 3) / point_volume;
    so_far += box.fills_cell ? sphere : std::min(sphere, static_cast<double>(box.size()));
    if (so_far >= work || end == std::ssize(list.tasks)) {
      ends.push_back(end);
      so_far = 0;
    }
  }
  return ends;
}

/// Adds a level's values, which are indexed [k][j][i].
void add_transposed(const std::vector<double>& values, Volume& volume) {
  const auto [nx, ny, nz] = volume.box.shape;
  for (Index j = 0; j < ny; ++j) {
    for (Index i = 0; i < nx; ++i) {
      for (Index k = 0; k < nz; ++k) {
        volume.values[(i * ny + j) * nz + k] += values[(k * ny + j) * nx + i];
      }
    }
  }
}

/// Collocates one list of tasks in a box, for any number of matrices.
class BoxSampler {
public:
  /// Gives the list the box as its level. `calls` is how often `sample` will be called.
  BoxSampler(const ExecutionSpace& exec, Ranks ranks, TaskList list, const Box& box,
             std::size_t calls, Checkpoint checkpoint)
      : exec_(exec), ranks_(std::move(ranks)), list_(std::move(list)), atoms_(list_.atoms),
        box_(box), checkpoint_(std::move(checkpoint)) {
    list_.levels.assign(1, open_level(box.steps, box.shape));
    list_.levels[0].periodic = box.fills_cell;
    list_.orthorhombic = true;
    for (int d = 0; d < 3; ++d) {
      for (int e = 0; e < 3; ++e) {
        list_.orthorhombic &= d == e ? box.steps[d][e] > 0 : box.steps[d][e] == 0;
      }
    }
    if (!box.cell) {
      trim_to_box(box, list_);
    }
    // A plan drops a task that is narrower than half a step, though it may sit on a point.
    const double least_radius =
        0.51 * std::max({length(box.steps[0]), length(box.steps[1]), length(box.steps[2])});
    for (Task& task : list_.tasks) {
      task.radius = std::max(task.radius, least_radius);
    }
    check_reach(box, list_);
    translations_ = translations_of(box, list_, calls);
    values_ = allocate<double*>(exec_, "tercet::grid::sample::values", box.size());
    if (checkpoint_ && ranks_.size() == 1) {
      // Each run also passes over the whole box, which must stay a small part of its work.
      run_ends_ = ends_of_runs(
          box, list_, exec_.concurrency() * std::max(work_between_checkpoints, 100.0 * box.size()));
    }
  }

  [[nodiscard]] Volume zeros() const { return {box_, std::vector<double>(box_.size())}; }

  Volume sample(const MatrixOfPlan& matrix_of, Func func) {
    Volume volume = zeros();
    View<double*> matrix;
    for (const Vec3& translation : translations_) {
      const Plan& plan = plan_for(translation);
      if (!matrix.is_allocated()) {
        matrix = to_device(exec_, "tercet::grid::sample::matrix", matrix_of(plan));
      }
      if (run_ends_.size() > 1) {
        add_run_by_run(matrix, func, volume);
      } else {
        add(plan, matrix, func, volume);
      }
    }
    return volume;
  }

private:
  void add(const Plan& plan, const View<double*>& matrix, Func func, Volume& volume) const {
    if (checkpoint_) {
      checkpoint_();
    }
    if (plan.task_count() > 0) {
      collocate(exec_, plan, matrix, values_, func);
      add_transposed(to_host(exec_, values_), volume);
    }
  }

  void add_run_by_run(const View<double*>& matrix, Func func, Volume& volume) const {
    TaskList run = list_;
    std::ptrdiff_t first = 0;
    for (const std::ptrdiff_t end : run_ends_) {
      run.tasks.assign(list_.tasks.begin() + std::exchange(first, end), list_.tasks.begin() + end);
      add(Plan(exec_, run), matrix, func, volume);
    }
  }

  const Plan& plan_for(const Vec3& translation) {
    for (std::size_t i = 0; i < atoms_.size(); ++i) {
      list_.atoms[i].position = displaced(atoms_[i].position, 1, translation);
    }
    if (!plan_) {
      return plan_.emplace(exec_, ranks_, list_);
    }
    if (translations_.size() > 1) {
      plan_->update(exec_, list_);
    }
    return *plan_;
  }

  ExecutionSpace exec_;
  Ranks ranks_;
  TaskList list_;
  std::vector<Atom> atoms_; ///< Before any translation.
  Box box_;
  Checkpoint checkpoint_;
  std::vector<std::ptrdiff_t> run_ends_; ///< Empty without a checkpoint.
  std::vector<Vec3> translations_;
  View<double*> values_;
  std::optional<Plan> plan_;
};

/// Where a set's primitive falls below eps: size r^l exp(-exponent r^2) = eps, solved from above.
double primitive_radius(const ShellSet& set, double exponent, double eps) {
  const auto [least, most] = std::ranges::minmax(set.coefficients);
  const double size = std::max(-least, most) * shell_size(set.l_max);
  double r = std::sqrt(1000 / exponent);
  for (int i = 0; i < 4; ++i) {
    r = std::sqrt(std::max(1.0, std::log(size / eps) + set.l_max * std::log(r)) / exponent);
  }
  return r;
}

/// The tasks whose sum is an orbital, if the matrix holds its coefficients.
TaskList orbital_tasks(const System& system, const Vec3& origin, double eps) {
  // The orbital is its product with the function 1, which sits on an extra atom. The blocks of all
  // atoms with that one form a single column: the coefficients.
  TaskList list;
  list.kinds = system.kinds;
  list.atoms = seen_from(origin, system).atoms;
  const Primitive one{.atom = static_cast<int>(list.atoms.size())};
  for (int atom = 0; atom < one.atom; ++atom) {
    const Basis& basis = list.kinds[list.atoms[atom].kind];
    list.block_offsets.push_back(list.matrix_size);
    list.matrix_size += function_count(basis);
    for (int set = 0; set < std::ssize(basis); ++set) {
      for (int e = 0; e < std::ssize(basis[set].exponents); ++e) {
        list.tasks.push_back(
            {.a = {atom, set, e},
             .b = one,
             .block = atom,
             .radius = primitive_radius(basis[set], basis[set].exponents[e], eps)});
      }
    }
  }
  // Its value is 1/2, since a product of two atoms counts twice.
  const ShellSet constant{.function_count = 1, .exponents = {0.0}, .coefficients = {0.5}};
  list.atoms.push_back({.kind = static_cast<int>(list.kinds.size())});
  list.kinds.emplace_back(1, constant);
  return list;
}

/// P = sum_i weight_i c_i c_i^T, a column at a time.
std::vector<double> density_matrix(std::span<const WeightedOrbital> orbitals, Index order) {
  std::vector<double> matrix(order * order);
  using Columns = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<Index>>;
  const Kokkos::DefaultHostExecutionSpace host;
  Kokkos::parallel_for("tercet::grid::sample::density_matrix", Columns(host, 0, order),
                       [&](Index n) {
                         double* column = matrix.data() + n * order;
                         for (const WeightedOrbital& orbital : orbitals) {
                           const double* c = orbital.coefficients.data();
                           const double factor = orbital.weight * c[n];
                           for (Index m = 0; m < order; ++m) {
                             column[m] += factor * c[m];
                           }
                         }
                       });
  host.fence("tercet::grid::sample::density_matrix");
  return matrix;
}

Volume sample_products(const ExecutionSpace& exec, const Ranks& ranks, const System& system,
                       const std::vector<double>& matrix, Func func, const Box& box,
                       const Checkpoint& checkpoint) {
  // Derivatives multiply the tails of tight functions by their exponents.
  const double eps = threshold_for(matrix) * (func == Func::tau ? 1e-4 : 1);
  // The level only sets the least radius, so a fine one serves every box.
  constexpr int points = 1024;
  constexpr double step = 1.0 / points;
  const Level level = system.cell
                          ? periodic_level(*system.cell, {points, points, points})
                          : open_level({{{step, 0, 0}, {0, step, 0}, {0, 0, step}}}, {1, 1, 1});
  return BoxSampler(exec, ranks, find_tasks(seen_from(box.origin, system), level, eps), box, 1,
                    checkpoint)
      .sample([&](const Plan& plan) { return pack_matrix(plan, matrix); }, func);
}

/// Whether it is less work to square these many sums of primitives than to collocate all products
/// of two primitives and their images. If the primitives reach the radii R, a sum costs sum R^3,
/// and the products cost about 0.6 (sum R^3)^2 over the volume of the cell.
bool squares_are_cheaper(const TaskList& primitives, const Mat3& cell, std::size_t sums) {
  double cubes = 0;
  for (const Task& task : primitives.tasks) {
    cubes += std::pow(task.radius, 3);
  }
  return static_cast<double>(sums) < 0.6 * cubes / std::fabs(determinant(cell));
}

} // namespace

Volume sample_density(const ExecutionSpace& exec, const Ranks& ranks, const System& system,
                      std::span<const WeightedOrbital> orbitals, const Box& box, Func func,
                      const Checkpoint& checkpoint) {
  detail::check_box(system, box);
  const bool is_tau = func == Func::tau;
  require(is_tau || func == Func::density, "func: expected density (100) or tau (200), got ",
          static_cast<int>(func));
  double eps = smallest_term;
  for (const WeightedOrbital& orbital : orbitals) {
    detail::check_coefficients(system, orbital.coefficients);
    require(tercet::detail::is_finite(orbital.weight), "weight: expected a finite number, got ",
            orbital.weight);
    eps = std::min(eps, threshold_for(orbital.coefficients));
  }
  // The density is a sum of squares of orbitals, and tau half the sum of their squared derivatives.
  const std::vector<Func> parts =
      is_tau ? std::vector{Func::gradient_x, Func::gradient_y, Func::gradient_z}
             : std::vector{Func::density};
  const std::size_t sums = orbitals.size() * parts.size();
  TaskList primitives =
      system.cell ? orbital_tasks(system, box.origin, eps * (is_tau ? 1e-2 : 1)) : TaskList{};
  if (!system.cell || !squares_are_cheaper(primitives, *system.cell, sums)) {
    return sample_products(exec, ranks, system, density_matrix(orbitals, function_count(system)),
                           func, box, checkpoint);
  }
  BoxSampler sampler(exec, ranks, std::move(primitives), box, sums, checkpoint);
  Volume total = sampler.zeros();
  for (const WeightedOrbital& orbital : orbitals) {
    for (const Func part : parts) {
      const Volume factor =
          sampler.sample([&](const Plan& /*plan*/) { return orbital.coefficients; }, part);
      for (std::size_t n = 0; n < total.values.size(); ++n) {
        total.values[n] +=
            (is_tau ? 0.5 : 1) * orbital.weight * factor.values[n] * factor.values[n];
      }
    }
  }
  return total;
}

Volume sample_orbital(const ExecutionSpace& exec, const Ranks& ranks, const System& system,
                      std::span<const double> coefficients, const Box& box,
                      const Checkpoint& checkpoint) {
  detail::check_box(system, box);
  detail::check_coefficients(system, coefficients);
  const auto as_matrix = [&](const Plan& /*plan*/) {
    return std::vector(coefficients.begin(), coefficients.end());
  };
  return BoxSampler(exec, ranks, orbital_tasks(system, box.origin, threshold_for(coefficients)),
                    box, 1, checkpoint)
      .sample(as_matrix, Func::density);
}

} // namespace tercet::grid
