// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// The Wilson and clover operators, in the DeGrand-Rossi basis. M = A - D, with
///
///     A psi(r) = diagonal psi(r) - sum over mu < nu of c g_mu g_nu F_munu(r) psi(r)
///     D psi(r) = sum over mu of hop_mu [(1 - g_mu) U_mu(r) psi(r + mu)
///                                       + (1 + g_mu) U_mu(r - mu)^+ psi(r - mu)]
///
/// F is (Q - Q^+) / 8 for the sum Q of the four plaquettes at r.

#include <tercet/lattice/batch.hpp>
#include <tercet/lattice/gauge.hpp>

#include <array>
#include <memory>

namespace tercet::lattice {

/// The coefficients of M. `chroma_parameters` and `milc_parameters` fill them in.
struct DiracParameters {
  double diagonal = 4;        ///< Not zero.
  double spatial_hop = 0.5;   ///< For x, y and z.
  double temporal_hop = 0.5;  ///< For t.
  double spatial_clover = 0;  ///< c in the planes without t.
  double temporal_clover = 0; ///< c in the planes with t.
  /// 1 (periodic), -1 (antiperiodic) or 0 (Dirichlet): multiplies the links of D that leave the
  /// last slice of x, y, z and t.
  std::array<int, 4> boundary{1, 1, 1, -1};
  /// Multiplies every link of D along x, y, z and t by exp(i pi value).
  std::array<double, 4> link_phase_over_pi{};
};

/// Chroma's anisotropic action.
struct Anisotropy {
  double xi0 = 1;                                    ///< The bare gauge anisotropy.
  double nu = 1;                                     ///< The bare speed of light.
  std::optional<double> temporal_csw = std::nullopt; ///< By default the spatial one.
};

/// diagonal = 1 + 3 nu / xi0 + mass, hops nu / (2 xi0) and 1 / 2, and c = csw / (2 xi0) and
/// csw / 2.
DiracParameters chroma_parameters(double mass, double csw = 0, const Anisotropy& anisotropy = {});

/// diagonal = 1, hop = kappa and c = kappa csw.
DiracParameters milc_parameters(double kappa, double csw = 0);

/// The same operator divided by its diagonal, which is MILC's normalisation.
/// @throws Error if the diagonal is zero.
DiracParameters with_unit_diagonal(DiracParameters parameters);

/// How an operator stores its links.
enum class LinkForm {
  full,    ///< 18 reals.
  two_rows ///< 12 reals; the third row is rebuilt. The links must be in SU(3).
};

/// The largest distance_from_su3 that LinkForm::two_rows accepts in a precision.
double two_row_tolerance(Precision precision);

/// Whether a call applies an operator or its adjoint.
enum class Dagger { no, yes };

namespace detail {
struct DiracData;
} // namespace detail

/// M for one gauge field, in double, float or half. It keeps its own copy of the links, and the
/// workspace of `apply_even_odd`. types.hpp has the rules of all plans.
class DiracOperator {
public:
  /// Builds the links, the clover term and its inverse, and fences `exec`. The operator spans the
  /// ranks of the gauge field.
  /// @throws Error for a parameter that is out of range, a clover term that cannot be inverted, or
  ///   links that do not suit `links`.
  DiracOperator(const ExecutionSpace& exec, const ConstGaugeField& gauge,
                const DiracParameters& parameters, Precision precision = Precision::float64,
                LinkForm links = LinkForm::full);

  DiracOperator(const DiracOperator&) = default; ///< Shares the data. A move does the same.
  DiracOperator& operator=(const DiracOperator&) = default; ///< Likewise.

  /// The lattice, or this rank's block of it.
  const Geometry& geometry() const;

  /// That of the gauge field.
  const Partition& partition() const;

  /// The storage of the operator and of the fields that it takes.
  Precision precision() const;

  /// Allocates a field of zeros that this operator takes.
  Field make_field(const ExecutionSpace& exec, const std::string& label,
                   Sites sites = Sites::all) const;

  /// Allocates `count` such fields in Layout::tiled, in which the operator is fastest.
  FieldBatch make_batch(const ExecutionSpace& exec, const std::string& label, int count,
                        Sites sites = Sites::all) const;

private:
  friend detail::Access;
  std::shared_ptr<const detail::DiracData> state_;
};

/// @name Applying the operator
/// Fields have four spins, the DeGrand-Rossi basis, and the operator's precision with its default
/// vector width or in Layout::tiled, as DiracOperator::make_field and make_batch give them. `out`
/// shares no memory with an input. A call throws an Error otherwise. It allocates nothing, and only
/// enqueues unless it spans several ranks.
/// @{

/// out = M in, on all sites.
void apply(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& in,
           const Field& out, Dagger dagger = Dagger::no);

/// out = D in, from one parity to the other.
void hop(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& in,
         const Field& out, Dagger dagger = Dagger::no);

/// out = S in on the even sites, with the Schur complement S = A_ee - D_eo A_oo^-1 D_oe.
void apply_even_odd(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& in,
                    const Field& out, Dagger dagger = Dagger::no);

/// out = b_e + D_eo A_oo^-1 b_o, so that M x = b becomes S x_e = out with the same residual.
void even_source(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& b,
                 const Field& out);

/// x_o = A_oo^-1 (b_o + D_oe x_e), which completes the solution x of M x = b.
void complete_solution(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& b,
                       const Field& x);

/// @}

/// @name Applying the operator to a batch
/// Each field gets the bits that it would get alone, while links and clover terms are read once for
/// twelve fields. Across ranks, the first call with more fields than before enlarges the buffers.
/// @{

/// `apply` for each field.
void apply(const ExecutionSpace& exec, const DiracOperator& op, const ConstFieldBatch& in,
           const FieldBatch& out, Dagger dagger = Dagger::no);

/// `hop` for each field.
void hop(const ExecutionSpace& exec, const DiracOperator& op, const ConstFieldBatch& in,
         const FieldBatch& out, Dagger dagger = Dagger::no);

/// `apply_even_odd` for each field. It overwrites `workspace`, as many fields on the odd sites.
void apply_even_odd(const ExecutionSpace& exec, const DiracOperator& op, const ConstFieldBatch& in,
                    const FieldBatch& out, const FieldBatch& workspace, Dagger dagger = Dagger::no);

/// @}

} // namespace tercet::lattice
