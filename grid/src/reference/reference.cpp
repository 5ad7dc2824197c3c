// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/grid/reference.hpp>

#include <tercet/core/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace tercet::grid::reference {
namespace {

using Orders = std::array<int, 3>;
using Point = std::array<double, 3>;

Orders along(int axis, int times = 1, Orders orders = {}) {
  orders[axis] += times;
  return orders;
}

/// The primitives of one shell at one point, with their first two derivatives along each axis.
class ShellValues {
public:
  ShellValues(int l, double exponent, const Point& from_centre) : from_centre(from_centre) {
    for (int d = 0; d < 3; ++d) {
      const double x = from_centre[d];
      const double gaussian = std::exp(-exponent * x * x);
      const auto power = [&](int n) { return n < 0 ? 0 : std::pow(x, n) * gaussian; };
      for (int n = 0; n <= l; ++n) {
        factors_[d][n] = {power(n), n * power(n - 1) - 2 * exponent * power(n + 1),
                          n * (n - 1) * power(n - 2) - 2 * exponent * (2 * n + 1) * power(n) +
                              4 * exponent * exponent * power(n + 2)};
      }
    }
  }

  /// A derivative of the primitive with these powers.
  [[nodiscard]] double operator()(const Orders& powers, const Orders& derivative) const {
    return factors_[0][powers[0]][derivative[0]] * factors_[1][powers[1]][derivative[1]] *
           factors_[2][powers[2]][derivative[2]];
  }

  Point from_centre;

private:
  std::array<std::array<Point, max_angular_momentum + 1>, 3> factors_{};
};

/// One side of a task: the part of each of its set's basis functions that has its exponent.
class Side {
public:
  Side(const TaskList& list, const Primitive& primitive)
      : basis_(list.kinds[list.atoms[primitive.atom].kind]), set_(basis_[primitive.set]),
        number_(primitive.exponent) {
    for (int s = 0; s < std::ssize(basis_); ++s) {
      first_function += s < primitive.set ? basis_[s].function_count : 0;
      atom_functions += basis_[s].function_count;
    }
    for (int l = 0; l <= set_.l_max; ++l) {
      for (int i = l; i >= 0; --i) {
        for (int k = 0; k <= l - i; ++k) {
          powers_.push_back({i, l - i - k, k});
        }
      }
    }
  }

  [[nodiscard]] double exponent() const { return set_.exponents[number_]; }
  [[nodiscard]] int functions() const { return set_.function_count; }
  [[nodiscard]] ShellValues at(const Point& from_centre) const {
    return {set_.l_max, exponent(), from_centre};
  }

  [[nodiscard]] std::vector<double> evaluate(const ShellValues& values,
                                             const Orders& derivative) const {
    std::vector<double> result(functions());
    for (std::size_t f = 0; f < result.size(); ++f) {
      for (std::size_t m = 0; m < powers_.size(); ++m) {
        if (powers_[m][0] + powers_[m][1] + powers_[m][2] >= set_.l_min) {
          result[f] +=
              set_.coefficients[(f * set_.exponents.size() + number_) * powers_.size() + m] *
              values(powers_[m], derivative);
        }
      }
    }
    return result;
  }

  int first_function = 0;
  int atom_functions = 0;

private:
  const Basis& basis_;
  const ShellSet& set_;
  int number_;
  std::vector<Orders> powers_;
};

/// weight (derivative of a) (derivative of b)
struct Term {
  double weight;
  Orders a, b;
};

std::vector<Term> terms_of(Func func, double za, const Point& from_a, const Point& from_b) {
  const int code = static_cast<int>(func);
  const int i = code % 10 - 1;
  switch (code / 100) {
  case 1:
    return {{1, {}, {}}};
  case 2:
    return {{0.5, along(0), along(0)}, {0.5, along(1), along(1)}, {0.5, along(2), along(2)}};
  case 3:
    return {{1, {}, along(i)}, {-1, along(i), {}}};
  case 4:
    return {{from_b[i], {}, along(code / 10 % 10 - 1)},
            {-from_b[i], along(code / 10 % 10 - 1), {}}};
  case 5:
    return {{1, {}, along(i)}, {1, along(i), {}}};
  case 6:
    return {{1, along(i), along(i)}};
  case 7:
    return {{1, along((i + 1) % 3, 1, along(i)), along((i + 1) % 3, 1, along(i))}};
  case 8:
    return {{1, along(i, 2), along(i, 2)}};
  case 9:
    if (i < 3) {
      return {{-1, along(i), {}}};
    }
    return {{-1, {}, along(i - 3)}};
  case 10:
    return {{2 * za * from_a[i], {}, {}}};
  default:
    fail("func: expected one of the values of tercet::grid::Func, got ", code);
  }
}

/// CP2K's rule for orthorhombic grids, for a point `offset` steps from the one at or below P.
bool in_stepped_sphere(const Level& level, double radius, const Orders& offset) {
  const Point h{level.step[0][0], level.step[1][1], level.step[2][2]};
  const double smallest = std::ranges::min(h);
  double rest = std::pow(smallest * std::max(1.0, std::ceil(radius / smallest)), 2);
  for (int d = 2; d >= 0; --d) {
    const int distance = offset[d] <= 0 ? -offset[d] : offset[d] - 1;
    if (distance > 1e-8 + std::sqrt(std::max(0.0, rest)) / h[d]) {
      return false;
    }
    rest -= std::pow(distance * h[d], 2);
  }
  return true;
}

/// Where a grid index is stored, or -1 if the task must leave it alone.
std::int64_t stored_index(const Level& level, int border_mask, const Orders& index) {
  std::int64_t flat = 0;
  for (int d = 2; d >= 0; --d) {
    int local = index[d] - level.local_shift[d];
    if (level.periodic) {
      local = (local % level.points[d] + level.points[d]) % level.points[d];
    }
    const int low = (border_mask >> (2 * d) & 1) * level.border[d];
    const int high = level.local_points[d] - (border_mask >> (2 * d + 1) & 1) * level.border[d];
    if (local < low || local >= high) {
      return -1;
    }
    flat = flat * level.local_points[d] + local;
  }
  return flat;
}

/// One task, point by point.
class Walk {
public:
  Walk(const TaskList& list, const Task& task)
      : a(list, task.a), b(list, task.b), symmetry(task.a.atom == task.b.atom ? 1 : 2), list_(list),
        task_(task), level_(list.levels[task.level]) {
    for (int l = 0; l < task.level; ++l) {
      level_offset_ += list.levels[l].size();
    }
  }

  /// Calls f(index into all levels, values of a, values of b) for each point that it covers.
  template <class F>
  void for_each_point(const F& f) const {
    const Vec3& at = list_.atoms[task_.a.atom].position;
    Point centre{};
    double largest_step = 0;
    for (int e = 0; e < 3; ++e) {
      centre[e] = at[e] + b.exponent() / (a.exponent() + b.exponent()) * task_.separation[e];
      for (int d = 0; d < 3; ++d) {
        largest_step = std::max(largest_step, std::fabs(level_.step[d][e]));
      }
    }
    if (2 * task_.radius < largest_step) {
      return;
    }
    Orders below{};
    Orders reach{};
    const Mat3& inv = level_.inverse_step;
    for (int d = 0; d < 3; ++d) {
      below[d] = static_cast<int>(
          std::floor(centre[0] * inv[0][d] + centre[1] * inv[1][d] + centre[2] * inv[2][d]));
      reach[d] = 2 + static_cast<int>((task_.radius + largest_step) *
                                      std::hypot(inv[0][d], inv[1][d], inv[2][d]));
    }
    for (int k = -reach[2]; k <= reach[2]; ++k) {
      for (int j = -reach[1]; j <= reach[1]; ++j) {
        for (int i = -reach[0]; i <= reach[0]; ++i) {
          visit({below[0] + i, below[1] + j, below[2] + k}, {i, j, k}, centre, f);
        }
      }
    }
  }

  /// Calls f(index into the matrix, product) for all pairs of these functions of a and b.
  template <class F>
  void for_each_entry(const std::vector<double>& of_a, const std::vector<double>& of_b,
                      const F& f) const {
    for (int m = 0; m < a.functions(); ++m) {
      for (int n = 0; n < b.functions(); ++n) {
        const int row = a.first_function + m;
        const int column = b.first_function + n;
        f(list_.block_offsets[task_.block] + (task_.a.atom <= task_.b.atom
                                                  ? column * a.atom_functions + row
                                                  : row * b.atom_functions + column),
          of_a[m] * of_b[n]);
      }
    }
  }

  /// s sum_mn M(m, n) (derivative of m) (derivative of n)
  [[nodiscard]] double trace(std::span<const double> matrix, const ShellValues& at_a,
                             const ShellValues& at_b, const Term& term) const {
    double sum = 0;
    for_each_entry(a.evaluate(at_a, term.a), b.evaluate(at_b, term.b),
                   [&](std::int64_t entry, double product) { sum += matrix[entry] * product; });
    return symmetry * term.weight * sum;
  }

  Side a, b;
  double symmetry;

private:
  template <class F>
  void visit(const Orders& index, const Orders& offset, const Point& centre, const F& f) const {
    Point from_a{};
    Point from_b{};
    double distance2 = 0;
    for (int e = 0; e < 3; ++e) {
      const double r = index[0] * level_.step[0][e] + index[1] * level_.step[1][e] +
                       index[2] * level_.step[2][e];
      from_a[e] = r - list_.atoms[task_.a.atom].position[e];
      from_b[e] = from_a[e] - task_.separation[e];
      distance2 += (r - centre[e]) * (r - centre[e]);
    }
    const bool inside = list_.orthorhombic && task_.border_mask == 0
                            ? in_stepped_sphere(level_, task_.radius, offset)
                            : distance2 <= task_.radius * task_.radius;
    if (const std::int64_t stored = inside ? stored_index(level_, task_.border_mask, index) : -1;
        stored >= 0) {
      f(level_offset_ + stored, a.at(from_a), b.at(from_b));
    }
  }

  const TaskList& list_;
  const Task& task_;
  const Level& level_;
  std::int64_t level_offset_ = 0;
};

} // namespace

std::vector<double> collocate(const TaskList& list, std::span<const double> matrix, Func func) {
  std::int64_t size = 0;
  for (const Level& level : list.levels) {
    size += level.size();
  }
  std::vector<double> grids(size);
  for (const Task& task : list.tasks) {
    const Walk walk(list, task);
    walk.for_each_point([&](std::int64_t point, const ShellValues& a, const ShellValues& b) {
      for (const Term& term : terms_of(func, walk.a.exponent(), a.from_centre, b.from_centre)) {
        grids[point] += walk.trace(matrix, a, b, term);
      }
    });
  }
  return grids;
}

Integrals integrate(const TaskList& list, std::span<const double> potential,
                    std::span<const double> density, Func func) {
  Integrals result{std::vector<double>(density.size()), std::vector<double>(3 * list.atoms.size()),
                   std::vector<double>(9)};
  for (const Task& task : list.tasks) {
    const Walk walk(list, task);
    walk.for_each_point([&](std::int64_t point, const ShellValues& a, const ShellValues& b) {
      for (const Term& term : terms_of(func, walk.a.exponent(), a.from_centre, b.from_centre)) {
        const double weight = potential[point] * term.weight;
        walk.for_each_entry(
            walk.a.evaluate(a, term.a), walk.b.evaluate(b, term.b),
            [&](std::int64_t entry, double product) { result.matrix[entry] += weight * product; });
        for (int j = 0; j < 3 && (func == Func::density || func == Func::tau); ++j) {
          // Moving a centre is the opposite of moving the point.
          const double on_a = walk.trace(density, a, b, {-weight, along(j, 1, term.a), term.b});
          const double on_b = walk.trace(density, a, b, {-weight, term.a, along(j, 1, term.b)});
          result.gradient[3 * task.a.atom + j] += on_a;
          result.gradient[3 * task.b.atom + j] += on_b;
          for (int i = 0; i < 3; ++i) {
            result.virial[3 * i + j] += a.from_centre[i] * on_a + b.from_centre[i] * on_b;
          }
        }
      }
    });
  }
  return result;
}

} // namespace tercet::grid::reference
