// SPDX-License-Identifier: BSD-3-Clause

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
struct Clear : LightWarpKernel {
  static constexpr Index run = 256;

  Real* values;
  Index size;

  KOKKOS_FUNCTION void operator()(Index item, Scratch& /*scratch*/) const {
    const Index end = Kokkos::min(size, (item + 1) * run);
    for (Index i = item * run + Warp::lane(); i < end; i += warp_width) {
      values[i] = 0;
    }
  }
};

/// M(m, n) = sum over the block's tasks of sum_ab c_ma h_ab c_nb. On a GPU, one lane or a few own
/// an entry. A CPU thread owns a whole block.
template <class Real>
struct PairsToMatrix : LightWarpKernel {
  static constexpr int chunk_size = 1;

  PairTables tables;
  const double* pair_matrices;
  Real* matrix;
  int first_block;
  int warps_per_block; ///< 1 on a CPU.
  int lanes_per_entry; ///< A power of two.

  /// A task's pair matrix, with the shell of the block's rows on the left.
  struct Sides {
    const ShellRecord &left, &right;
    const double* h;
    int left_stride, right_stride;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Sides sides_of(int task) const {
    const PairRecord& pair = tables.pairs[task];
    const ShellRecord& left = tables.shells[pair.swapped ? pair.shell_b : pair.shell_a];
    const ShellRecord& right = tables.shells[pair.swapped ? pair.shell_a : pair.shell_b];
    return {left, right, pair_matrices + pair.cartesian_offset,
            pair.swapped ? cartesian_count(right.l) : 1,
            pair.swapped ? 1 : cartesian_count(left.l)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Term* term_at(int start) const {
    return tables.terms + tables.term_starts[start];
  }

  /// GPU: the sum over every lanes_per_entry-th task of the block, from `helper` on.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double share_of_entry(const BlockRecord& block,
                                                                  int entry, int helper) const {
    const int row = entry % block.rows;
    const int column = entry / block.rows;
    double sum = 0;
    for (int task = block.first_pair + helper; task < block.end_pair; task += lanes_per_entry) {
      const Sides sides = sides_of(task);
      const Term* first_m = term_at(sides.left.by_function + row);
      const Term* end_m = term_at(sides.left.by_function + row + 1);
      const Term* end_n = term_at(sides.right.by_function + column + 1);
      for (const Term* n = term_at(sides.right.by_function + column); n < end_n; ++n) {
        const double* h = sides.h + n->monomial * sides.right_stride;
        for (const Term* m = first_m; m < end_m; ++m) {
          sum += n->coefficient * m->coefficient * h[m->monomial * sides.left_stride];
        }
      }
    }
    return sum;
  }

  /// CPU: adds a task to its block. It sums over b first, for one column at a time.
  KOKKOS_FORCEINLINE_FUNCTION void add_task(const Sides& sides, int rows, Real* entries) const {
    const int count = cartesian_count(sides.left.l);
    // By monomial, consecutive terms go to different entries, so no addition waits for the last.
    const Term* first_m = term_at(sides.left.by_monomial);
    const Term* end_m = term_at(sides.left.by_monomial + count);
    // A shell's terms by monomial follow those by function.
    const Term* end_n = term_at(sides.right.by_monomial);
    for (const Term* n = term_at(sides.right.by_function); n < end_n;) {
      Real* column = entries + rows * n->function;
      const double* h = sides.h + n->monomial * sides.right_stride;
      double weight = n->coefficient;
      int stride = sides.left_stride;
      double sums[cartesian_count(max_angular_momentum)];
      for (++n; n < end_n && n->function == n[-1].function; ++n) {
        const double* next = sides.h + n->monomial * sides.right_stride;
        for (int a = 0; a < count; ++a) {
          sums[a] = weight * h[a * stride] + n->coefficient * next[a * sides.left_stride];
        }
        h = sums;
        weight = 1;
        stride = 1;
      }
      for (const Term* m = first_m; m < end_m; ++m) {
        column[m->function] += static_cast<Real>(weight * m->coefficient * h[m->monomial * stride]);
      }
    }
  }

  KOKKOS_FUNCTION void operator()(Index item, Scratch& /*scratch*/) const {
    const BlockRecord block = tables.blocks[first_block + item / warps_per_block];
    const int size = block.rows * block.columns;
    Real* entries = matrix + block.offset;
    if constexpr (Processor::has_warps) {
      const int per_warp = warp_width / lanes_per_entry;
      const int helper = Warp::lane() / per_warp;
      for (int first = static_cast<int>(item % warps_per_block) * per_warp; first < size;
           first += warps_per_block * per_warp) {
        const int entry = first + Warp::lane() % per_warp;
        double sum = entry < size ? share_of_entry(block, entry, helper) : 0;
        for (int distance = per_warp; distance < warp_width; distance *= 2) {
          sum += Warp::shuffle(sum, Warp::lane() ^ distance);
        }
        if (entry < size && helper == 0) {
          entries[entry] = static_cast<Real>(sum);
        }
      }
    } else {
      for (int entry = 0; entry < size; ++entry) {
        entries[entry] = 0;
      }
      for (int task = block.first_pair; task < block.end_pair; ++task) {
        add_task(sides_of(task), block.rows, entries);
      }
    }
  }
};

/// Sums the tasks' derivatives in three steps: by block, by atom, and the virial over all atoms.
/// A warp owns the sums of a block, of an atom or of the system, and its lanes share their terms.
struct DerivativeSums : LightWarpKernel {
  static constexpr int per_atom = 3 + 9;

  const BlockRecord* blocks;
  const int* atom_starts;
  const int* atom_blocks;
  int atoms;
  double* of_tasks; ///< A block's sum replaces its first task's values.
  double* atom_virials;
  double* gradient;
  double* virial;

  /// Calls store(c, the sum of term(i, c) over i from `first` to before `end`) for each c < Count.
  /// All terms are read before the first sum is stored.
  template <int Count, class TermAt, class Store>
  KOKKOS_FORCEINLINE_FUNCTION static void sum(int first, int end, const TermAt& term,
                                              const Store& store) {
    double sums[Count]{};
    for (int i = first + Warp::lane(); i < end; i += warp_width) {
      TERCET_GPU_UNROLL
      for (int c = 0; c < Count; ++c) {
        sums[c] += term(i, c);
      }
    }
    Warp::sync();
    TERCET_GPU_UNROLL
    for (int c = 0; c < Count; ++c) {
      if (const double total = Warp::sum_every<1>(sums[c]); Warp::lane() == 0) {
        store(c, total);
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double& of_task(int task, int c) const {
    return of_tasks[Index{task} * derivative_count + c];
  }
};

struct SumByBlock : DerivativeSums {
  KOKKOS_FUNCTION void operator()(Index item, Scratch& /*scratch*/) const {
    const BlockRecord& block = blocks[item];
    if (block.first_pair < block.end_pair) {
      sum<derivative_count>(
          block.first_pair, block.end_pair, [&](int task, int c) { return of_task(task, c); },
          [&](int c, double total) { of_task(block.first_pair, c) = total; });
    }
  }
};

struct SumByAtom : DerivativeSums {
  KOKKOS_FUNCTION void operator()(Index atom, Scratch& /*scratch*/) const {
    const auto term = [&](int i, int c) {
      const int side = atom_blocks[i] % 2;
      const int task = blocks[atom_blocks[i] / 2].first_pair;
      return c < 3 ? of_task(task, 3 * side + c) : side == 0 ? of_task(task, 3 + c) : 0;
    };
    sum<per_atom>(atom_starts[atom], atom_starts[atom + 1], term, [&](int c, double total) {
      (c < 3 ? gradient[3 * atom + c] : atom_virials[9 * atom + c - 3]) = total;
    });
  }
};

struct SumVirial : DerivativeSums {
  KOKKOS_FUNCTION void operator()(Index /*item*/, Scratch& /*scratch*/) const {
    sum<9>(
        0, atoms, [&](int atom, int c) { return atom_virials[Index{9} * atom + c]; },
        [&](int c, double total) { virial[c] = total; });
  }
};

} // namespace tercet::grid::detail
