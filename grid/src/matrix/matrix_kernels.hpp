#pragma once

// Matrix blocks to the tasks' polynomials, and their moments back to blocks and derivatives. Every
// sum has one owner and a fixed order.

#include "matrix/derivatives.hpp"

namespace tercet::grid::detail {

/// The scratch that apply_operator needs, with its input.
inline Index operator_scratch(const Operator& op, int l) {
  return pair_size(l, l) + (op.is_identity() ? 0 : pair_size(l + op.raise_a, l + op.raise_b));
}

template <class Real>
struct MatrixToPolynomials {
  PairTables tables;
  Operator op;
  PolynomialLayout layout;
  const Real* matrix;
  Real* polynomials;

  [[nodiscard]] Index scratch_size(int l) const {
    return operator_scratch(op, l) + cartesian_count(2 * l + layout.extra);
  }

  template <class Loop>
  KOKKOS_FUNCTION void operator()(const Loop& loop, Index task, double* scratch) const {
    const Product product(tables, task);
    const int degree = product.degree() + layout.extra;
    const PairMatrix p{scratch, product.a.l, product.b.l};
    decontract(loop, tables, product, matrix, product.symmetry() * product.prefactor, p);
    const PairMatrix raised = apply_operator(loop, op, product, p);
    double* polynomial = raised.end();
    pair_to_polynomial(product.expansion(raised), raised.values, degree, polynomial, loop);
    change_axes<false>(loop, tables, tables.levels[product.pair.level], degree, 1, polynomial,
                       polynomials + layout.offset(product.degree(), product.pair.slot));
  }
};

/// Moments to each task's pair matrix of integrals and, given a density, to its derivatives.
template <class Real>
struct MomentsToPairs {
  PairTables tables;
  Operator op;
  PolynomialLayout layout;
  const Real* moments;
  double* pair_matrices;
  const Real* density; ///< Null for no derivatives.
  bool with_virial;
  double* derivatives;

  [[nodiscard]] Index scratch_size(int l) const {
    const Index for_derivatives = operator_scratch(op, l) + cartesian_count(2 * l + op.raise);
    const Index for_matrix = op.is_identity() ? 0 : pair_size(l, l);
    return cartesian_count(2 * l + layout.extra) + pair_size(l + op.raise_a, l + op.raise_b) +
           (density != nullptr ? for_derivatives : for_matrix);
  }

  template <class Loop>
  KOKKOS_FUNCTION void operator()(const Loop& loop, Index task, double* scratch) const {
    const Product product(tables, task);
    const int degree = product.degree() + layout.extra;
    change_axes<true>(loop, tables, tables.levels[product.pair.level], degree, product.prefactor,
                      moments + layout.offset(product.degree(), product.pair.slot), scratch);
    const PairMatrix h{scratch + cartesian_count(degree), product.a.l + op.raise_a,
                       product.b.l + op.raise_b};
    polynomial_to_pair(product.expansion(h), scratch, degree, h.values, loop);

    const PairMatrix plain{h.end(), product.a.l, product.b.l};
    if (!op.is_identity()) {
      plain.clear(loop);
      for_each_move(loop, op, product, plain, h,
                    [](double& to, double from, double weight) { to += weight * from; });
    }
    const PairMatrix source = op.is_identity() ? h : plain;
    const PairMatrix result{pair_matrices + product.pair.cartesian_offset, plain.la, plain.lb};
    loop(result.rows(), [&](int a) {
      for (int b = 0; b < result.columns(); ++b) {
        result.column(b)[a] = source.column(b)[a];
      }
    });

    if (density != nullptr) {
      decontract(loop, tables, product, density, product.symmetry(), plain);
      const PairMatrix raised = apply_operator(loop, op, product, plain);
      differentiate(loop, product, raised, h, scratch, with_virial,
                    derivatives + task * derivative_count);
    }
  }
};

template <class Real>
struct Clear {
  Real* values;

  KOKKOS_FUNCTION void operator()(Index i) const { values[i] = 0; }
};

/// M(m, n) = sum over the block's tasks of sum_ab c_ma h_ab c_nb. A GPU thread owns one entry, and
/// a CPU thread a whole block.
template <class Real>
struct PairsToMatrix {
  PairTables tables;
  const double* pair_matrices;
  Real* matrix;        ///< Zero beforehand.
  int items_per_block; ///< 1 on a CPU.

  /// Calls add(m, n, value) for each contribution to some rows and columns of a block.
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void contract(const BlockRecord& block, Interval rows,
                                            Interval columns, const Add& add) const {
    for (int task = block.first_pair; task < block.end_pair; ++task) {
      const PairRecord& pair = tables.pairs[task];
      const ShellRecord& left = tables.shells[pair.swapped ? pair.shell_b : pair.shell_a];
      const ShellRecord& right = tables.shells[pair.swapped ? pair.shell_a : pair.shell_b];
      const int left_stride = pair.swapped ? cartesian_count(right.l) : 1;
      const int right_stride = pair.swapped ? 1 : cartesian_count(left.l);
      const int* left_starts = tables.term_starts + left.by_function;
      const int* right_starts = tables.term_starts + right.by_function;
      const Term* first_m = tables.terms + left_starts[rows.first];
      const Term* end_m = tables.terms + left_starts[rows.last + 1];
      const Term* end_n = tables.terms + right_starts[columns.last + 1];
      for (const Term* n = tables.terms + right_starts[columns.first]; n < end_n; ++n) {
        const double* h = pair_matrices + pair.cartesian_offset + n->monomial * right_stride;
        const double weight = n->coefficient;
        for (const Term* m = first_m; m < end_m; ++m) {
          add(m->function, n->function, weight * m->coefficient * h[m->monomial * left_stride]);
        }
      }
    }
  }

  KOKKOS_FUNCTION void operator()(Index item) const {
    const BlockRecord block = tables.blocks[item / items_per_block];
    Real* entries = matrix + block.offset;
    if constexpr (Processor::has_warps) {
      const auto entry = static_cast<int>(item % items_per_block);
      if (entry < block.rows * block.columns) {
        const int m = entry % block.rows;
        const int n = entry / block.rows;
        double sum = 0;
        contract(block, {m, m}, {n, n}, [&](int, int, double value) { sum += value; });
        entries[entry] = static_cast<Real>(sum);
      }
    } else {
      contract(block, {0, block.rows - 1}, {0, block.columns - 1}, [&](int m, int n, double value) {
        entries[m + block.rows * n] += static_cast<Real>(value);
      });
    }
  }
};

/// Sums the tasks' derivatives in three steps: by block, by atom, and the virial over all atoms.
struct SumDerivatives {
  struct ByBlock {};
  struct ByAtom {};
  struct Virial {};
  static constexpr int per_atom = 3 + 9;

  const BlockRecord* blocks;
  const int* atom_starts;
  const int* atom_blocks;
  int atoms;
  double* of_tasks; ///< A block's sum replaces its first task's values.
  double* atom_virials;
  double* gradient;
  double* virial;

  KOKKOS_FUNCTION void operator()(ByBlock /*step*/, Index item) const {
    const BlockRecord& block = blocks[item / derivative_count];
    double* values = of_tasks + item % derivative_count;
    double sum = 0;
    for (Index task = block.first_pair; task < block.end_pair; ++task) {
      sum += values[task * derivative_count];
    }
    if (block.first_pair < block.end_pair) {
      values[Index{block.first_pair} * derivative_count] = sum;
    }
  }

  KOKKOS_FUNCTION void operator()(ByAtom /*step*/, Index item) const {
    const Index atom = item / per_atom;
    const auto c = static_cast<int>(item % per_atom);
    double sum = 0;
    for (int i = atom_starts[atom]; i < atom_starts[atom + 1]; ++i) {
      const int side = atom_blocks[i] % 2;
      const double* values =
          of_tasks + Index{blocks[atom_blocks[i] / 2].first_pair} * derivative_count;
      sum += c < 3 ? values[3 * side + c] : side == 0 ? values[3 + c] : 0;
    }
    (c < 3 ? gradient[3 * atom + c] : atom_virials[9 * atom + c - 3]) = sum;
  }

  KOKKOS_FUNCTION void operator()(Virial /*step*/, Index c) const {
    double sum = 0;
    for (Index atom = 0; atom < atoms; ++atom) {
      sum += atom_virials[9 * atom + c];
    }
    virial[c] = sum;
  }
};

} // namespace tercet::grid::detail
