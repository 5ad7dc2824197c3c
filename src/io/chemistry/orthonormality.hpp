// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The linear algebra of a Molden file's orbitals C and the overlap matrix S of its basis.

#include <tercet/io/wavefunction.hpp>

namespace tercet::io {

Orthonormality check_orbitals(const ExecutionSpace& exec, const Molden& file,
                              const std::vector<double>& overlap);

/// An estimate of the size of C^T S C - 1, in a time that grows only with the size of C and S. The
/// coefficients are first multiplied by `factors`.
double estimate_error(const Molden& file, const std::vector<double>& factors,
                      const std::vector<double>& overlap);

} // namespace tercet::io
