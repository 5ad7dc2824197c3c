// Puts a density or an orbital on the points of a box. Positions count from its origin.

#include "cli/grid_density.hpp"
#include "cli/job.hpp"

#include <tercet/core/views.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace tercet::cli {
namespace {

constexpr double smallest_term = 1e-14;
constexpr double max_steps_in_radius = 4000;    // A plan allows 4096.
constexpr double max_unfolded_points = 1 << 29; // 4 GiB
constexpr double max_window_work = 2e10;        // Points, and 50 for a task, over all images.

using MatrixOfPlan = std::function<std::vector<double>(const grid::Plan&)>;

/// smallest_term, for terms that are multiplied by these factors.
double threshold_for(const std::vector<double>& factors) {
  const auto [least, most] = std::ranges::minmax(factors);
  return smallest_term / std::max({1.0, -least, most});
}

grid::System seen_from(const grid::Vec3& origin, grid::System system) {
  for (grid::Atom& atom : system.atoms) {
    atom.position = grid::displaced(atom.position, -1, origin);
  }
  return system;
}

grid::Vec3 centre_of_task(const grid::TaskList& list, const grid::Task& task) {
  const auto exponent = [&](const grid::Primitive& p) {
    return list.kinds[list.atoms[p.atom].kind][p.set].exponents[p.exponent];
  };
  return grid::displaced(list.atoms[task.a.atom].position,
                         exponent(task.b) / (exponent(task.a) + exponent(task.b)), task.separation);
}

/// From the origin to the middle of a box whose steps are at right angles.
grid::Vec3 half_diagonal(const DensityBox& box) {
  return grid::position_of({box.shape[0] / 2.0, box.shape[1] / 2.0, box.shape[2] / 2.0}, box.steps);
}

/// Shrinks spheres to what an open box needs of them, so that a close-up may have tiny steps.
void trim_to_box(const DensityBox& box, grid::TaskList& list) {
  const grid::Vec3 middle = half_diagonal(box);
  for (grid::Task& task : list.tasks) {
    const double distance = grid::length(grid::displaced(centre_of_task(list, task), -1, middle));
    const bool misses = distance > task.radius + grid::length(middle);
    task.radius = misses ? 0 : std::min(task.radius, distance + grid::length(middle));
  }
  std::erase_if(list.tasks, [](const grid::Task& task) { return task.radius == 0; });
}

/// Refuses steps that are too fine for the reach of the basis.
void check_reach(const DensityBox& box, const grid::TaskList& list) {
  double radius = 0;
  for (const grid::Task& task : list.tasks) {
    radius = std::max(radius, task.radius);
  }
  const grid::Vec3 planes = grid::planes_per_length(grid::inverse(box.steps));
  double unfolded = 1; // A periodic plan holds the spheres before it wraps them.
  for (int d = 0; d < 3; ++d) {
    unfolded *= box.shape[d] + 2 * radius * planes[d];
  }
  detail::require(radius * std::max({planes[0], planes[1], planes[2]}) <= max_steps_in_radius &&
                      (!box.fills_cell || unfolded <= max_unfolded_points),
                  "the grid is too fine for basis functions that reach ", radius,
                  " bohr; use a larger --step or a smaller --shape");
}

/// The lattice vectors that may bring a task into a window; else only the zero vector.
std::vector<grid::Vec3> translations_of(const DensityBox& box, const grid::TaskList& list,
                                        std::size_t calls) {
  if (!box.cell || box.fills_cell || list.tasks.empty()) {
    return std::vector<grid::Vec3>(1);
  }
  const grid::Mat3 inverse = grid::inverse(*box.cell);
  const grid::Vec3 planes = grid::planes_per_length(inverse);
  const grid::Vec3 middle = half_diagonal(box);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  grid::Vec3 first{infinity, infinity, infinity};
  grid::Vec3 last{-infinity, -infinity, -infinity};
  for (const grid::Task& task : list.tasks) {
    const grid::Vec3 g =
        grid::coordinates_of(grid::displaced(middle, -1, centre_of_task(list, task)), inverse);
    for (int d = 0; d < 3; ++d) {
      double reach = task.radius * planes[d];
      for (int e = 0; e < 3; ++e) {
        reach += std::fabs(middle[e] * inverse[e][d]);
      }
      first[d] = std::min(first[d], std::ceil(g[d] - reach));
      last[d] = std::max(last[d], std::floor(g[d] + reach));
    }
  }
  const grid::Vec3 counts = grid::displaced(grid::displaced(last, -1, first), 1, {1, 1, 1});
  const double images = counts[0] * counts[1] * counts[2];
  detail::require(calls * images * (1e5 + list.levels[0].size() + 50.0 * list.tasks.size()) <=
                      max_window_work,
                  "--step and --shape: a window that ", images,
                  " images of the cell reach is too much work; leave one out to get the cell");
  std::vector<grid::Vec3> translations;
  for (int i = 0; i < counts[0]; ++i) {
    for (int j = 0; j < counts[1]; ++j) {
      for (int k = 0; k < counts[2]; ++k) {
        translations.push_back(
            grid::position_of({first[0] + i, first[1] + j, first[2] + k}, *box.cell));
      }
    }
  }
  return translations;
}

/// Adds a level's values, which are indexed [k][j][i].
void add_transposed(const std::vector<double>& values, io::Volume& volume) {
  const auto [nx, ny, nz] = volume.shape;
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
  BoxSampler(grid::TaskList list, const DensityBox& box, std::size_t calls)
      : list_(std::move(list)), atoms_(list_.atoms) {
    list_.levels.assign(1, grid::open_level(box.steps, box.shape));
    list_.levels[0].periodic = box.fills_cell;
    list_.orthorhombic = true;
    for (int d = 0; d < 3; ++d) {
      frame_.origin[d] = box.origin[d];
      frame_.shape[d] = box.shape[d];
      for (int e = 0; e < 3; ++e) {
        frame_.steps[d][e] = box.steps[d][e];
        list_.orthorhombic &= d == e ? box.steps[d][e] > 0 : box.steps[d][e] == 0;
      }
    }
    if (!box.cell) {
      trim_to_box(box, list_);
    }
    // A plan drops a task that is narrower than half a step, though it may sit on a point.
    const double least_radius =
        0.51 * std::max({grid::length(box.steps[0]), grid::length(box.steps[1]),
                         grid::length(box.steps[2])});
    for (grid::Task& task : list_.tasks) {
      task.radius = std::max(task.radius, least_radius);
    }
    check_reach(box, list_);
    translations_ = translations_of(box, list_, calls);
    values_ = detail::allocate<double*>(exec_, "tercet::density::values", frame_.size());
  }

  [[nodiscard]] io::Volume zeros() const {
    io::Volume volume = frame_;
    volume.values.resize(volume.size());
    return volume;
  }

  io::Volume sample(const MatrixOfPlan& matrix_of, grid::Func func) {
    io::Volume volume = zeros();
    View<double*> matrix;
    for (const grid::Vec3& translation : translations_) {
      grid::Plan& plan = plan_for(translation);
      if (!matrix.is_allocated()) {
        matrix = to_device(exec_, "tercet::density::matrix", matrix_of(plan));
      }
      if (plan.task_count() > 0) {
        grid::collocate(exec_, plan, matrix, values_, func);
        add_transposed(to_host(exec_, values_), volume);
      }
    }
    return volume;
  }

private:
  grid::Plan& plan_for(const grid::Vec3& translation) {
    for (std::size_t i = 0; i < atoms_.size(); ++i) {
      list_.atoms[i].position = grid::displaced(atoms_[i].position, 1, translation);
    }
    if (!plan_) {
      return plan_.emplace(exec_, ranks(), list_);
    }
    if (translations_.size() > 1) {
      plan_->update(exec_, list_);
    }
    return *plan_;
  }

  ExecutionSpace exec_;
  grid::TaskList list_;
  std::vector<grid::Atom> atoms_; ///< Before any translation.
  io::Volume frame_;              ///< The box, without values.
  std::vector<grid::Vec3> translations_;
  View<double*> values_;
  std::optional<grid::Plan> plan_;
};

/// Where a set's primitive falls below eps: size r^l exp(-exponent r^2) = eps, solved from above.
double primitive_radius(const grid::ShellSet& set, double exponent, double eps) {
  const auto [least, most] = std::ranges::minmax(set.coefficients);
  const double size = std::max(-least, most) * grid::shell_size(set.l_max);
  double r = std::sqrt(1000 / exponent);
  for (int i = 0; i < 4; ++i) {
    r = std::sqrt(std::max(1.0, std::log(size / eps) + set.l_max * std::log(r)) / exponent);
  }
  return r;
}

/// The tasks whose sum is an orbital, if the matrix holds its coefficients.
grid::TaskList orbital_tasks(const grid::System& system, const grid::Vec3& origin, double eps) {
  // The orbital is its product with the function 1, which sits on an extra atom. The blocks of all
  // atoms with that one form a single column: the coefficients.
  grid::TaskList list;
  list.kinds = system.kinds;
  list.atoms = seen_from(origin, system).atoms;
  const grid::Primitive one{.atom = static_cast<int>(list.atoms.size())};
  for (int atom = 0; atom < one.atom; ++atom) {
    const grid::Basis& basis = list.kinds[list.atoms[atom].kind];
    list.block_offsets.push_back(list.matrix_size);
    list.matrix_size += grid::function_count(basis);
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
  const grid::ShellSet constant{.function_count = 1, .exponents = {0.0}, .coefficients = {0.5}};
  list.atoms.push_back({.kind = static_cast<int>(list.kinds.size())});
  list.kinds.emplace_back(1, constant);
  return list;
}

io::Volume sample_products(const grid::System& system, const std::vector<double>& matrix,
                           grid::Func func, const DensityBox& box) {
  // Derivatives multiply the tails of tight functions by their exponents.
  const double eps = threshold_for(matrix) * (func == grid::Func::tau ? 1e-4 : 1);
  // The level only sets the least radius, so a fine one serves every box.
  constexpr int points = 1024;
  constexpr double step = 1.0 / points;
  const grid::Level level =
      system.cell ? grid::periodic_level(*system.cell, {points, points, points})
                  : grid::open_level({{{step, 0, 0}, {0, step, 0}, {0, 0, step}}}, {1, 1, 1});
  return BoxSampler(grid::find_tasks(seen_from(box.origin, system), level, eps), box, 1)
      .sample([&](const grid::Plan& plan) { return grid::pack_matrix(plan, matrix); }, func);
}

/// Whether it is less work to square these many sums of primitives than to collocate all products
/// of two primitives and their images. If the primitives reach the radii R, a sum costs sum R^3,
/// and the products cost about 0.6 (sum R^3)^2 over the volume of the cell.
bool squares_are_cheaper(const grid::TaskList& primitives, const grid::Mat3& cell,
                         std::size_t sums) {
  double cubes = 0;
  for (const grid::Task& task : primitives.tasks) {
    cubes += std::pow(task.radius, 3);
  }
  return static_cast<double>(sums) < 0.6 * cubes / std::fabs(grid::determinant(cell));
}

} // namespace

io::Volume sample_density(const Wavefunction& wavefunction, const std::vector<double>& weights,
                          grid::Func func, const DensityBox& box) {
  const auto& orbitals = wavefunction.file.orbitals;
  const grid::System& system = wavefunction.system;
  const bool is_tau = func == grid::Func::tau;
  // The density is a sum of squares of orbitals, and tau half the sum of their squared derivatives.
  const std::vector<grid::Func> parts =
      is_tau ? std::vector{grid::Func::gradient_x, grid::Func::gradient_y, grid::Func::gradient_z}
             : std::vector{grid::Func::density};
  std::vector<std::size_t> occupied;
  double eps = smallest_term;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0) {
      occupied.push_back(i);
      eps = std::min(eps, threshold_for(orbitals[i].coefficients));
    }
  }
  grid::TaskList primitives = orbital_tasks(system, box.origin, eps * (is_tau ? 1e-2 : 1));
  const std::size_t sums = occupied.size() * parts.size();
  if (!system.cell || !squares_are_cheaper(primitives, *system.cell, sums)) {
    return sample_products(system, density_matrix(wavefunction.file, weights), func, box);
  }
  BoxSampler sampler(std::move(primitives), box, sums);
  io::Volume total = sampler.zeros();
  for (const std::size_t i : occupied) {
    for (const grid::Func part : parts) {
      const io::Volume factor = sampler.sample(
          [&](const grid::Plan& /*plan*/) { return orbitals[i].coefficients; }, part);
      for (std::size_t n = 0; n < total.values.size(); ++n) {
        total.values[n] += (is_tau ? 0.5 : 1) * weights[i] * factor.values[n] * factor.values[n];
      }
    }
  }
  return total;
}

io::Volume sample_orbital(const grid::System& system, const std::vector<double>& coefficients,
                          const DensityBox& box) {
  return BoxSampler(orbital_tasks(system, box.origin, threshold_for(coefficients)), box, 1)
      .sample([&](const grid::Plan& /*plan*/) { return coefficients; }, grid::Func::density);
}

} // namespace tercet::cli
