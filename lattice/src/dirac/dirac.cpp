// The forms of the operator.

#include "distributed/face_kernel.hpp"
#include "field/checks.hpp"

namespace tercet::lattice {
namespace detail {

/// out = A x + hop_factor * D in, where `site_term` may leave A out or invert it.
struct DiracPass {
  enum class SiteTerm { none, on_x, inverse_on_sum };

  const ConstField* in;
  const ConstField* x;
  const Field& out;
  double hop_factor = 1;
  SiteTerm site_term = SiteTerm::none;
  Dagger dagger = Dagger::no;
};

template <class Where, class Kernel>
void launch_packs(const ExecutionSpace& exec, const Kernel& kernel, Index begin, Index end) {
  constexpr bool in_double = sizeof(typename Kernel::Real) == 8;
  using Bounds = typename Occupancy<128, in_double ? 2 : 4>::RangeBounds;
  Kokkos::parallel_for("tercet::lattice::dirac",
                       by_argument(RangePolicy<Where, Bounds>(exec, begin, end)), kernel);
}

/// The interior runs while the faces travel.
template <class Storage, class Kernel>
void launch_with_halo(const ExecutionSpace& exec, const Halo& halo, Kernel kernel) {
  using Real = RealOf<Storage>;
  const FaceKernel<Storage> faces{
      {kernel.geometry}, halo.faces,        kernel.in,
      1 - kernel.parity, kernel.ahead_sign, reinterpret_cast<Real*>(halo.exchange.send_buffer())};
  Kokkos::parallel_for("tercet::lattice::dirac::faces",
                       by_argument(RangePolicy<>(exec, 0, faces.count())), faces);
  halo.exchange.start(exec);
  kernel.listed = halo.packs.data();
  kernel.ghosts = {halo.faces, reinterpret_cast<const Real*>(halo.exchange.receive_buffer())};
  // MPI moves on only within its own calls, which a CPU cannot make while it computes.
  constexpr Index pieces = tuned({.gpu = 1, .cpu = 4});
  for (Index k = 0; k < pieces; ++k) {
    launch_packs<typename Kernel::Inside>(exec, kernel, halo.interior * k / pieces,
                                          halo.interior * (k + 1) / pieces);
    halo.exchange.poll();
  }
  halo.exchange.finish(exec);
  launch_packs<typename Kernel::Anywhere>(exec, kernel, halo.interior, kernel.order.count());
}

template <class Storage, int Rows>
void launch_dirac(const ExecutionSpace& exec, const DiracData& data, const DiracPass& pass) {
  using Kernel = DiracKernel<Storage, Rows>;
  using Real = typename Kernel::Real;
  const int parity = pass.out.sites() == Sites::odd ? 1 : 0;
  const SiteTable& links = data.links[parity];
  Kernel kernel{data.partition.local(),
                {data.partition.local(), Kernel::lanes},
                parity,
                pass.in != nullptr ? state_of(*pass.in) : Blocks{},
                pass.x != nullptr ? state_of(*pass.x) : Blocks{},
                state_of(pass.out),
                {},
                {},
                links.numbers(),
                static_cast<Real>(pass.hop_factor * links.step),
                Real(pass.dagger == Dagger::yes ? 1 : -1)};
  if (pass.site_term == DiracPass::SiteTerm::on_x) {
    kernel.before = {data.parameters.diagonal, data.clover[parity].numbers()};
  } else if (pass.site_term == DiracPass::SiteTerm::inverse_on_sum) {
    kernel.after = {1 / data.parameters.diagonal, data.odd_inverse.numbers()};
  }
  for (int mu = 0; mu < 4; ++mu) {
    const auto stored = data.link_factor(mu) / links.step;
    const auto factor = stored == 0.0 ? stored : stored / Kokkos::conj(stored * stored);
    kernel.third_row[mu] = {static_cast<Real>(factor.real()), static_cast<Real>(factor.imag())};
  }
  for (int side = 0; side < 8; ++side) {
    kernel.boundary[side] = static_cast<Real>(data.boundary(side));
  }
  if (data.halo && pass.in != nullptr) {
    launch_with_halo<Storage>(exec, *data.halo, kernel);
  } else {
    launch_packs<typename Kernel::Inside>(exec, kernel, 0, kernel.order.count());
  }
}

template <class Storage>
void run_pass_in(const ExecutionSpace& exec, const DiracData& data, const DiracPass& pass) {
  (data.form == LinkForm::full ? launch_dirac<Storage, 3> : launch_dirac<Storage, 2>)(exec, data,
                                                                                      pass);
}

inline void run_pass(const ExecutionSpace& exec, const DiracOperator& op, const DiracPass& pass) {
  const auto run = op.precision() == Precision::float64   ? run_pass_in<double>
                   : op.precision() == Precision::float32 ? run_pass_in<float>
                                                          : run_pass_in<Half>;
  std::optional<WorkspaceLock> halo_lock;
  if (detail::state_of(op).halo) {
    halo_lock.emplace(exec, *detail::state_of(op).mutex);
  }
  run(exec, detail::state_of(op), pass);
}

inline void require_operand(const char* name, const ConstField& field, const DiracOperator& op,
                            Sites sites) {
  require(field.geometry() == op.geometry() && field.sites() == sites, name, ": expected ", sites,
          " sites of ", op.geometry(), ", got ", field.sites(), " of ", field.geometry());
  const int width = default_vector_width(bytes_per_real(op.precision()), 4);
  require(field.spins() == 4 && field.basis() == Basis::degrand_rossi &&
              field.precision() == op.precision() && field.vector_width() == width,
          name, ": expected 4 spins, degrand_rossi, ", op.precision(), " and vector width ", width,
          ", got ", field.spins(), ", ", field.basis(), ", ", field.precision(), " and ",
          field.vector_width());
}

inline void require_operands(const DiracOperator& op, const ConstField& in, Sites in_sites,
                             const Field& out, Sites out_sites, Dagger dagger = Dagger::no) {
  require_operand("in", in, op, in_sites);
  require_operand("out", out, op, out_sites);
  require_outside("out", out.bytes(), "in", in);
  require_outside("out", out.norms(), "in", in);
  require_enumerator("dagger", dagger, Dagger::yes, "no or yes");
}

} // namespace detail

using SiteTerm = detail::DiracPass::SiteTerm;

void apply(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& in,
           const Field& out, Dagger dagger) {
  detail::require_operands(op, in, Sites::all, out, Sites::all, dagger);
  for (const Sites sites : {Sites::even, Sites::odd}) {
    detail::run_pass(exec, op, {&in, &in, out.subset(sites), -1, SiteTerm::on_x, dagger});
  }
}

void hop(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& in,
         const Field& out, Dagger dagger) {
  const bool to_odd = out.sites() == Sites::odd;
  detail::require_operands(op, in, to_odd ? Sites::even : Sites::odd, out,
                           to_odd ? Sites::odd : Sites::even, dagger);
  detail::run_pass(exec, op, {&in, nullptr, out, 1, SiteTerm::none, dagger});
}

void apply_even_odd(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& in,
                    const Field& out, Dagger dagger) {
  detail::require_operands(op, in, Sites::even, out, Sites::even, dagger);
  const detail::WorkspaceLock lock(exec, *detail::state_of(op).mutex);
  const Field& odd = detail::state_of(op).odd_workspace;
  detail::run_pass(exec, op, {&in, nullptr, odd, 1, SiteTerm::inverse_on_sum, dagger});
  detail::run_pass(exec, op, {&odd, &in, out, -1, SiteTerm::on_x, dagger});
}

void even_source(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& b,
                 const Field& out) {
  detail::require_operands(op, b, Sites::all, out, Sites::even);
  const detail::WorkspaceLock lock(exec, *detail::state_of(op).mutex);
  const Field& odd = detail::state_of(op).odd_workspace;
  detail::run_pass(exec, op, {nullptr, &b, odd, 1, SiteTerm::inverse_on_sum});
  detail::run_pass(exec, op, {&odd, &b, out});
}

void complete_solution(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& b,
                       const Field& x) {
  detail::require_operands(op, b, Sites::all, x, Sites::all);
  detail::run_pass(exec, op, {&x, &b, x.subset(Sites::odd), 1, SiteTerm::inverse_on_sum});
}

} // namespace tercet::lattice
