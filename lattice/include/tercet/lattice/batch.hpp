// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Several fields that the operator and the solver take at once, so that they read each link and
/// clover term once for all.

#include <tercet/lattice/blas.hpp>
#include <tercet/lattice/propagator.hpp>

#include <vector>

namespace tercet::lattice {

/// A read-only list of fields. Like a field, it is a handle. A FieldBatch converts to it.
class ConstFieldBatch {
public:
  /// Shares the fields.
  /// @throws Error unless there is one, and all have its geometry, precision, spins and options.
  explicit ConstFieldBatch(std::vector<ConstField> fields);

  /// Shares the twelve columns, in the order 3 * spin + colour.
  explicit ConstFieldBatch(const ConstPropagator& quark);

  ConstFieldBatch(const ConstFieldBatch&) = default; ///< Shares the data. A move does the same.
  ConstFieldBatch& operator=(const ConstFieldBatch&) = default; ///< Likewise.

  /// The number of fields.
  int size() const { return static_cast<int>(fields_.size()); }

  /// One of them.
  /// @throws Error unless there is such a field.
  const ConstField& operator[](int j) const { return fields_[checked(j)]; }

  /// The same fields on some of their sites.
  ConstFieldBatch subset(Sites sites) const;

protected:
  /// j, if there is such a field.
  int checked(int j) const;

private:
  std::vector<ConstField> fields_;
};

/// A list of fields that may be written.
class FieldBatch : public ConstFieldBatch {
public:
  /// Shares the fields, as a ConstFieldBatch does.
  /// @throws Error also if two of them share memory.
  explicit FieldBatch(std::vector<Field> fields);

  /// Shares the twelve columns, in the order 3 * spin + colour.
  explicit FieldBatch(const Propagator& quark);

  FieldBatch(const FieldBatch&) = default;            ///< Shares the data. A move does the same.
  FieldBatch& operator=(const FieldBatch&) = default; ///< Likewise.

  /// One of them.
  /// @throws Error unless there is such a field.
  const Field& operator[](int j) const { return fields_[checked(j)]; }

  /// The same fields on some of their sites.
  FieldBatch subset(Sites sites) const;

private:
  std::vector<Field> fields_;
};

/// A batch with a factor for each of its fields.
struct BatchTerm {
  std::vector<Kokkos::complex<double>> factors; ///< As many as it has fields.
  const ConstFieldBatch& fields;                ///< Must outlive the BatchTerm.
};

/// @name BLAS on batches
/// These do for each field what the calls of blas.hpp do, with the same bits, and only enqueue. The
/// batches of a call have one size. An output's field j may be field j of an input.
/// @{

/// y[j] = the sum of up to four terms.
void combine(const ExecutionSpace& exec, std::initializer_list<BatchTerm> terms,
             const FieldBatch& y);

/// sums(j) = dot_and_norm(x[j], y[j]), so that one fence brings all sums to the host.
void dot_and_norm(const ExecutionSpace& exec, const ConstFieldBatch& x, const ConstFieldBatch& y,
                  const PackedView<DotAndNorm*>& sums);

/// @}

} // namespace tercet::lattice
