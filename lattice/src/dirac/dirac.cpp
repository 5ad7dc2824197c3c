// SPDX-License-Identifier: BSD-3-Clause

// The forms of the operator.

#include "distributed/face_kernel.hpp"
#include "field/checks.hpp"

namespace tercet::lattice {
namespace detail {

/// out = A x + hop_factor * D in, where `site_term` may leave A out or invert it, and `in` or `x`
/// may be empty.
struct DiracPass {
  enum class SiteTerm { none, on_x, inverse_on_sum };

  const SourceList& in;
  const SourceList& x;
  const SourceList& out;
  Sites sites; // of `out`
  double hop_factor = 1;
  SiteTerm site_term = SiteTerm::none;
  Dagger dagger = Dagger::no;
};

template <class Where, class Kernel>
void launch_packs(const ExecutionSpace& exec, Kernel& kernel, Index begin, Index end) {
  kernel.first_pack = static_cast<unsigned>(begin);
  kernel.end_pack = static_cast<unsigned>(end);
  using Bounds = typename Occupancy<128, Kernel::min_blocks_per_sm>::RangeBounds;
  Kokkos::parallel_for("tercet::lattice::dirac",
                       by_argument(RangePolicy<Where, Bounds>(exec, 0, kernel.thread_count())),
                       kernel);
}

template <class Kernel>
void launch_inside(const ExecutionSpace& exec, Kernel& kernel, Index begin, Index end) {
  if (kernel.out.size() == 1) {
    launch_packs<typename Kernel::template Inside<true>>(exec, kernel, begin, end);
  } else {
    launch_packs<typename Kernel::template Inside<false>>(exec, kernel, begin, end);
  }
}

/// The interior runs while the faces travel.
template <class Storage, class Kernel>
void launch_with_halo(const ExecutionSpace& exec, const Geometry& block, Halo& halo,
                      Kernel& kernel) {
  using Real = RealOf<Storage>;
  const int sources = kernel.out.size();
  halo.reserve(exec, sources);
  const FaceKernel<Storage> faces{
      {block},           halo.faces,        kernel.in,
      1 - kernel.parity, kernel.ahead_sign, reinterpret_cast<Real*>(halo.exchange.send_buffer())};
  Kokkos::parallel_for("tercet::lattice::dirac::faces",
                       by_argument(RangePolicy<>(exec, 0, faces.count() * sources)), faces);
  halo.exchange.start(exec, sources, halo.faces.sources);
  kernel.listed = halo.packs.data();
  kernel.ghosts = {halo.faces, reinterpret_cast<const Real*>(halo.exchange.receive_buffer())};
  // MPI moves on only within its own calls, which a CPU cannot make while it computes.
  constexpr Index pieces = tuned({.gpu = 1, .cpu = 4});
  for (Index k = 0; k < pieces; ++k) {
    launch_inside(exec, kernel, halo.interior * k / pieces, halo.interior * (k + 1) / pieces);
    halo.exchange.poll();
  }
  halo.exchange.finish(exec);
  launch_packs<typename Kernel::Anywhere>(exec, kernel, halo.interior, kernel.order.count());
}

template <class Storage, int Rows>
void launch_dirac(const ExecutionSpace& exec, const DiracData& data, const DiracPass& pass) {
  using Kernel = DiracKernel<Storage, Rows>;
  using Real = typename Kernel::Real;
  const int parity = pass.sites == Sites::odd ? 1 : 0;
  const SiteTable& links = data.links[parity];
  Kernel kernel{data.partition.local().half_volume(),
                HalfExtents(data.partition.local()),
                {data.partition.local(), Kernel::lanes, pass.out.size()},
                parity,
                pass.in,
                pass.x,
                pass.out,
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
  const std::size_t output_bytes = sizeof(Storage) * 24 * pass.out.size() * kernel.half_volume;
  kernel.output_mode.non_temporal = output_bytes >= large_output_bytes;
  for (int mu = 0; mu < 4; ++mu) {
    const auto stored = data.link_factor(mu) / links.step;
    const auto factor = stored == 0.0 ? stored : stored / Kokkos::conj(stored * stored);
    kernel.third_row[mu] = {static_cast<Real>(factor.real()), static_cast<Real>(factor.imag())};
  }
  for (int side = 0; side < 8; ++side) {
    kernel.boundary[side] = static_cast<Real>(data.boundary(side));
  }
  if (data.halo && pass.in.size() > 0) {
    launch_with_halo<Storage>(exec, data.partition.local(), *data.halo, kernel);
  } else {
    launch_inside(exec, kernel, 0, kernel.order.count());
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
              field.precision() == op.precision() &&
              (field.vector_width() == width || field.options().layout == Layout::tiled),
          name, ": expected 4 spins, degrand_rossi, ", op.precision(), " and vector width ", width,
          ", got ", field.spins(), ", ", field.basis(), ", ", field.precision(), " and ",
          field.vector_width());
}

inline void require_operands(const DiracOperator& op, const ConstField& in, Sites in_sites,
                             const Field& out, Sites out_sites, Dagger dagger = Dagger::no) {
  require_operand("in", in, op, in_sites);
  require_operand("out", out, op, out_sites);
  require(!overlap(out, in), "out: expected memory of its own, but it overlaps in");
  require_enumerator("dagger", dagger, Dagger::yes, "no or yes");
}

inline void require_operands(const DiracOperator& op, const ConstFieldBatch& in, Sites in_sites,
                             const FieldBatch& out, Sites out_sites, Dagger dagger) {
  require_operands(op, in[0], in_sites, out[0], out_sites, dagger);
  require_apart("out", out, "in", in);
}

inline SourceList list_of(const ConstField& field) {
  SourceList list;
  list.add(field);
  return list;
}

/// Some sites of as many fields from `first` on as a kernel takes.
inline SourceList list_of(const ConstFieldBatch& batch, int first, Sites sites) {
  SourceList list;
  for (int j = first; j < std::min(first + most_sources, batch.size()); ++j) {
    list.add(batch[j].subset(sites));
  }
  return list;
}

void apply_even_odd(const ExecutionSpace& exec, const DiracOperator& op, const SourceList& in,
                    const SourceList& out, const SourceList& odd_workspace, Dagger dagger) {
  using SiteTerm = DiracPass::SiteTerm;
  run_pass(exec, op, {in, {}, odd_workspace, Sites::odd, 1, SiteTerm::inverse_on_sum, dagger});
  run_pass(exec, op, {odd_workspace, in, out, Sites::even, -1, SiteTerm::on_x, dagger});
}

} // namespace detail

using detail::list_of;
using SiteTerm = detail::DiracPass::SiteTerm;

void apply(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& in,
           const Field& out, Dagger dagger) {
  apply(exec, op, ConstFieldBatch(std::vector{in}), FieldBatch(std::vector{out}), dagger);
}

void apply(const ExecutionSpace& exec, const DiracOperator& op, const ConstFieldBatch& in,
           const FieldBatch& out, Dagger dagger) {
  detail::require_operands(op, in, Sites::all, out, Sites::all, dagger);
  for (int first = 0; first < in.size(); first += detail::most_sources) {
    const detail::SourceList whole = list_of(in, first, Sites::all);
    for (const Sites sites : {Sites::even, Sites::odd}) {
      detail::run_pass(
          exec, op, {whole, whole, list_of(out, first, sites), sites, -1, SiteTerm::on_x, dagger});
    }
  }
}

void hop(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& in,
         const Field& out, Dagger dagger) {
  const Sites to = out.sites() == Sites::odd ? Sites::odd : Sites::even;
  detail::require_operands(op, in, to == Sites::odd ? Sites::even : Sites::odd, out, to, dagger);
  detail::run_pass(exec, op, {list_of(in), {}, list_of(out), to, 1, SiteTerm::none, dagger});
}

void hop(const ExecutionSpace& exec, const DiracOperator& op, const ConstFieldBatch& in,
         const FieldBatch& out, Dagger dagger) {
  const Sites to = out[0].sites() == Sites::odd ? Sites::odd : Sites::even;
  const Sites from = to == Sites::odd ? Sites::even : Sites::odd;
  detail::require_operands(op, in, from, out, to, dagger);
  for (int first = 0; first < in.size(); first += detail::most_sources) {
    detail::run_pass(
        exec, op,
        {list_of(in, first, from), {}, list_of(out, first, to), to, 1, SiteTerm::none, dagger});
  }
}

void apply_even_odd(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& in,
                    const Field& out, Dagger dagger) {
  detail::require_operands(op, in, Sites::even, out, Sites::even, dagger);
  const detail::DiracData& data = detail::state_of(op);
  const detail::WorkspaceLock lock(exec, *data.mutex);
  detail::apply_even_odd(exec, op, list_of(in), list_of(out), list_of(data.odd_workspace), dagger);
}

void apply_even_odd(const ExecutionSpace& exec, const DiracOperator& op, const ConstFieldBatch& in,
                    const FieldBatch& out, const FieldBatch& workspace, Dagger dagger) {
  detail::require_operands(op, in, Sites::even, out, Sites::even, dagger);
  detail::require_operand("workspace", workspace[0], op, Sites::odd);
  detail::require_apart("workspace", workspace, "in", in);
  detail::require_apart("workspace", workspace, "out", out);
  for (int first = 0; first < in.size(); first += detail::most_sources) {
    detail::apply_even_odd(exec, op, list_of(in, first, Sites::even),
                           list_of(out, first, Sites::even), list_of(workspace, first, Sites::odd),
                           dagger);
  }
}

void even_source(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& b,
                 const Field& out) {
  detail::require_operands(op, b, Sites::all, out, Sites::even);
  const detail::WorkspaceLock lock(exec, *detail::state_of(op).mutex);
  const detail::SourceList odd = list_of(detail::state_of(op).odd_workspace);
  detail::run_pass(exec, op, {{}, list_of(b), odd, Sites::odd, 1, SiteTerm::inverse_on_sum});
  detail::run_pass(exec, op, {odd, list_of(b), list_of(out), Sites::even});
}

void complete_solution(const ExecutionSpace& exec, const DiracOperator& op, const ConstField& b,
                       const Field& x) {
  detail::require_operands(op, b, Sites::all, x, Sites::all);
  detail::run_pass(exec, op,
                   {list_of(x), list_of(b), list_of(x.subset(Sites::odd)), Sites::odd, 1,
                    SiteTerm::inverse_on_sum});
}

} // namespace tercet::lattice
