// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The steps between a matrix block and a task's polynomial on the grid. `loop` is as in
// polynomial.hpp. These steps compute in double, whatever the grid's precision.

#include "matrix/operators.hpp"
#include "plan/plan_data.hpp"

#include <tercet/grid/polynomial.hpp>

namespace tercet::grid::detail {

/// A pair matrix, [a + rows * b], of the monomials up to la and lb.
struct PairMatrix {
  double* values;
  int la, lb;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rows() const { return cartesian_count(la); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int columns() const { return cartesian_count(lb); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return rows() * columns(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* end() const { return values + size(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* column(int b) const {
    return values + rows() * b;
  }

  template <class Loop>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const Loop& loop) const {
    loop(size(), [&](int i) { values[i] = 0; });
  }
};

/// The tables that the matrix side reads.
struct PairTables {
  const PairRecord* pairs;
  const BlockRecord* blocks;
  const ShellRecord* shells;
  const Term* terms;
  const int* term_starts;
  const LevelRecord* levels;
  const double* transforms;

  explicit PairTables(const DeviceTables& tables)
      : pairs(tables.pairs.data()), blocks(tables.blocks.data()), shells(tables.shells.data()),
        terms(tables.terms.data()), term_starts(tables.term_starts.data()),
        levels(tables.levels.data()), transforms(tables.transforms.data()) {}
};

/// The Gaussian product theorem for one task.
struct Product {
  const PairRecord& pair;
  ShellRecord a, b;
  double prefactor; ///< exp(-za zb / (za + zb) |B - A|^2)
  Vec3 from_a, from_b;

  KOKKOS_FORCEINLINE_FUNCTION Product(const PairTables& tables, Index task)
      : pair(tables.pairs[task]), a(tables.shells[pair.shell_a]), b(tables.shells[pair.shell_b]) {
    const double inverse = 1 / (a.exponent + b.exponent);
    prefactor =
        Kokkos::exp(-a.exponent * b.exponent * inverse * dot(pair.separation, pair.separation));
    from_a = displaced({}, b.exponent * inverse, pair.separation);
    from_b = displaced({}, -a.exponent * inverse, pair.separation);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int degree() const { return a.l + b.l; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double symmetry() const {
    return pair.same_atom ? 1 : 2;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION PairExpansion expansion(const PairMatrix& m) const {
    return {m.la, m.lb, from_a, from_b};
  }
};

/// p_ab = scale * sum_mn c_ma M(m, n) c_nb, over the coefficients c that are not zero.
template <class Loop, class Real>
KOKKOS_FORCEINLINE_FUNCTION void decontract(const Loop& loop, const PairTables& tables,
                                            const Product& product, const Real* matrix,
                                            double scale, const PairMatrix& p) {
  const BlockRecord& block = tables.blocks[product.pair.block];
  const int stride_a = product.pair.swapped ? block.rows : 1;
  const int stride_b = product.pair.swapped ? 1 : block.rows;
  const int* starts_a = tables.term_starts + product.a.by_monomial;
  const int* starts_b = tables.term_starts + product.b.by_monomial;
  // By function, consecutive terms go to different entries, so no addition waits for the last.
  const Term* first_a = tables.terms + tables.term_starts[product.a.by_function];
  const Term* end_a = first_a + (starts_a[p.rows()] - starts_a[0]);
  p.clear(loop);
  loop(p.columns(), [&](int b) {
    double* column = p.column(b);
    for (int t = starts_b[b]; t < starts_b[b + 1]; ++t) {
      const double weight = scale * tables.terms[t].coefficient;
      const Real* line = matrix + block.offset + tables.terms[t].function * stride_b;
      for (const Term* a = first_a; a < end_a; ++a) {
        column[a->monomial] += weight * a->coefficient * line[a->function * stride_a];
      }
    }
  });
}

/// Calls f(entry of `plain`, entry of `raised`, weight) for every move of the operator.
template <class Loop, class F>
KOKKOS_FORCEINLINE_FUNCTION void for_each_move(const Loop& loop, const Operator& op,
                                               const Product& product, const PairMatrix& plain,
                                               const PairMatrix& raised, const F& f) {
  for (int m = 0; m < op.count; ++m) {
    const Move& move = op.moves[m];
    const double weight =
        move.weight * move.a.weight(product.a.exponent) * move.b.weight(product.b.exponent);
    loop(plain.rows(), [&](int row) {
      Int3 a = cartesian_powers(row);
      const int factor_a = move.a.follow(a);
      if (factor_a == 0) {
        return;
      }
      const int raised_row = cartesian_index(a);
      Int3 b{};
      for (int column = 0; column < plain.columns(); ++column, b = next_powers(b)) {
        Int3 moved = b;
        if (const int factor_b = move.b.follow(moved); factor_b != 0) {
          f(plain.column(column)[row], raised.column(cartesian_index(moved))[raised_row],
            weight * (factor_a * factor_b));
        }
      }
    });
  }
}

/// The pair matrix whose plain products equal sum_ab p_ab func(a, b): p itself, or a new one that
/// follows it in memory.
template <class Loop>
KOKKOS_FORCEINLINE_FUNCTION PairMatrix apply_operator(const Loop& loop, const Operator& op,
                                                      const Product& product, const PairMatrix& p) {
  if (op.is_identity()) {
    return p;
  }
  const PairMatrix raised{p.end(), p.la + op.raise_a, p.lb + op.raise_b};
  raised.clear(loop);
  for_each_move(loop, op, product, p, raised,
                [](double from, double& to, double weight) { to += weight * from; });
  return raised;
}

/// Rewrites a polynomial in x, y and z as one in grid steps or, transposed, turns moments in grid
/// steps into Cartesian ones. Each degree transforms by itself.
template <bool Transposed, class Loop, class From, class To>
KOKKOS_FORCEINLINE_FUNCTION void change_axes(const Loop& loop, const PairTables& tables,
                                             const LevelRecord& level, int degree, double scale,
                                             const From* from, To* to) {
  const double* transforms = tables.transforms + level.transform_offset;
  if (level.diagonal) {
    loop(cartesian_count(degree),
         [&](int i) { to[i] = static_cast<To>(scale * transforms[i] * from[i]); });
    return;
  }
  for (int n = 0; n <= degree; ++n) {
    const int size = shell_size(n);
    const int first = cartesian_count(n - 1);
    const double* block = transforms + transform_start(n); // [Cartesian][grid]
    loop(size, [&](int i) {
      double sum = 0;
      for (int j = 0; j < size; ++j) {
        sum += block[Transposed ? i * size + j : j * size + i] * from[first + j];
      }
      to[first + i] = static_cast<To>(scale * sum);
    });
  }
}

} // namespace tercet::grid::detail
