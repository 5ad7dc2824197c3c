// SPDX-License-Identifier: BSD-3-Clause

#include "io/chemistry/orthonormality.hpp"

#include <tercet/core/detail/random.hpp>
#include <tercet/core/views.hpp>

#include <KokkosBlas3_gemm.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tercet::io {
namespace {

using DenseMatrix = View<double**>;

constexpr double no_fit = std::numeric_limits<double>::infinity();

/// The matrix whose columns have this length and follow each other in `values`.
DenseMatrix upload_columns(const ExecutionSpace& exec, const std::vector<double>& values,
                           std::size_t length) {
  auto matrix =
      allocate<double**>(exec, "tercet::io::orbitals::factor", length, values.size() / length);
  Kokkos::deep_copy(exec, View<double*>(matrix.data(), values.size()),
                    tercet::detail::HostSpan<const double>(values.data(), values.size()));
  exec.fence("tercet::io::orbitals::upload");
  return matrix;
}

/// A^T B.
DenseMatrix column_products(const ExecutionSpace& exec, const DenseMatrix& a,
                            const DenseMatrix& b) {
  auto c = allocate<double**>(exec, "tercet::io::orbitals::product", a.extent(1), b.extent(1));
  KokkosBlas::gemm(exec, "T", "N", 1.0, a, b, 0.0, c);
  return c;
}

double length_of(const std::vector<double>& c) {
  return std::sqrt(std::inner_product(c.begin(), c.end(), c.begin(), 0.0));
}

/// The numbers of the orbitals of one spin. Some programs pad the list with empty orbitals of
/// zeros, which are left out.
std::vector<std::size_t> orbitals_of_spin(const Molden& file, bool beta) {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < file.orbitals.size(); ++i) {
    const MoldenOrbital& orbital = file.orbitals[i];
    if (orbital.beta == beta &&
        (orbital.occupation.value_or(0) != 0 || length_of(orbital.coefficients) > 0)) {
      numbers.push_back(i);
    }
  }
  return numbers;
}

void check_spin(const ExecutionSpace& exec, const Molden& file, bool beta,
                const DenseMatrix& overlap, Orthonormality& result) {
  const std::vector<std::size_t> numbers = orbitals_of_spin(file, beta);
  if (numbers.empty()) {
    return;
  }
  std::vector<double> lengths;
  std::vector<double> columns;
  for (const std::size_t i : numbers) {
    const std::vector<double>& c = file.orbitals[i].coefficients;
    lengths.push_back(length_of(c));
    columns.insert(columns.end(), c.begin(), c.end());
  }
  const DenseMatrix c = upload_columns(exec, columns, file.function_count);
  const DenseMatrix overlap_times_c = column_products(exec, overlap, c);
  const std::vector<double> products = to_host(exec, column_products(exec, c, overlap_times_c));
  const auto entry = [&](std::size_t i, std::size_t j) { return products[i * numbers.size() + j]; };
  const auto room = [&](std::size_t i) { return std::max(0.0, 1 - entry(i, i)); };
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    result.norms[numbers[i]] = std::sqrt(std::max(0.0, entry(i, i)));
    for (std::size_t j = i; j < numbers.size(); ++j) {
      const double product = entry(i, j);
      const double error = std::isfinite(product) ? std::fabs(product - (i == j ? 1 : 0)) : no_fit;
      const double scale = std::clamp(lengths[i] * lengths[j], 1.0, 1e3);
      result.error = std::max(result.error, error);
      if (error / scale > result.scaled_error) {
        result.scaled_error = error / scale;
        result.first = numbers[i];
        result.second = numbers[j];
        result.overlap = product;
      }
      if (i != j || error == no_fit) {
        result.excess = std::max(result.excess, (error - std::sqrt(room(i) * room(j))) / scale);
      }
    }
  }
}

} // namespace

Orthonormality check_orbitals(const ExecutionSpace& exec, const Molden& file,
                              const std::vector<double>& overlap) {
  const DenseMatrix matrix = upload_columns(exec, overlap, file.function_count);
  Orthonormality result{.norms = std::vector<double>(file.orbitals.size())};
  check_spin(exec, file, false, matrix, result);
  check_spin(exec, file, true, matrix, result);
  return result;
}

// The result is |D (C^T S C - 1) D v| for a random vector v, where D divides by the lengths of the
// columns of C that are longer than 1.
double estimate_error(const Molden& file, const std::vector<double>& factors,
                      const std::vector<double>& overlap) {
  const std::size_t order = file.function_count;
  const auto damping = [&](std::size_t i) {
    return 1 / std::max(1.0, length_of(file.orbitals[i].coefficients));
  };
  const auto probe = [&](std::size_t i) {
    const double unit = tercet::detail::random_unit(0, i);
    return damping(i) * (unit < 0.5 ? unit - 1 : unit);
  };
  double squares = 0;
  for (const bool beta : {false, true}) {
    const std::vector<std::size_t> numbers = orbitals_of_spin(file, beta);
    std::vector<double> mixed(order);
    for (const std::size_t i : numbers) {
      const double weight = probe(i);
      for (std::size_t m = 0; m < order; ++m) {
        mixed[m] += weight * factors[m] * file.orbitals[i].coefficients[m];
      }
    }
    std::vector<double> projected(order);
    for (std::size_t m = 0; m < order && !numbers.empty(); ++m) {
      projected[m] =
          factors[m] * std::inner_product(mixed.begin(), mixed.end(), &overlap[m * order], 0.0);
    }
    for (const std::size_t i : numbers) {
      const std::vector<double>& c = file.orbitals[i].coefficients;
      const double product = std::inner_product(c.begin(), c.end(), projected.begin(), 0.0);
      squares += std::pow(damping(i) * (product - probe(i)), 2);
    }
  }
  return std::isfinite(squares) ? std::sqrt(squares) : no_fit;
}

} // namespace tercet::io
