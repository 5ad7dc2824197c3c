// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/core/detail/arch/warp.hpp>
#include <tercet/lattice/blas.hpp>
#include <tercet/lattice/convert.hpp>

#include "blas/blas_kernel.hpp"
#include "blas/kokkos_kernels.hpp"
#include "field/checks.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace tercet::lattice {
namespace detail {

struct BlasStep {
  BlasStep(std::initializer_list<Term> its_terms, const Field* its_output)
      : terms(its_terms.begin(), its_terms.end()), output(its_output) {}

  std::span<const Term> terms;
  const Field* output; // may be null
};

struct BlasCall {
  const char* label;
  std::initializer_list<BlasStep> steps;
  bool summing = false;
  const ConstField* partner = nullptr;
  const View<DotAndNorm>* result = nullptr; // null to fence, and return the sums
};

inline void require_finite_factor(Kokkos::complex<double> factor, bool in_double) {
  const double limit =
      in_double ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  for (const double part : {factor.real(), factor.imag()}) {
    require(std::abs(part) <= limit,
            "factor: expected a number that is finite in the fields' precision, got ", part);
  }
}

template <class Real>
Combination<Real> combination_of(const BlasStep& step) {
  Combination<Real> result;
  bool in_place = false;
  for (const Term& term : step.terms) {
    require_finite_factor(term.factor, sizeof(Real) == 8);
    if (term.factor != 0.0) {
      const int i = result.term_count++;
      result.factors[i] = {static_cast<Real>(term.factor.real()),
                           static_cast<Real>(term.factor.imag())};
      result.fields[i] = state_of(term.field);
      in_place |= step.output != nullptr && result.fields[i] == state_of(*step.output);
    }
  }
  if (step.output != nullptr) {
    result.output = state_of(*step.output);
    result.mode.non_temporal = !in_place && step.output->bytes().size() >= large_output_bytes;
  }
  return result;
}

/// On a GPU, just the threads that fit at once sweep through the fields together.
template <class Tag, int ResidentTeams, class Kernel>
DotAndNorm launch_sums(const ExecutionSpace& exec, const BlasCall& call, Kernel kernel) {
  using Sums = typename Kernel::Sums;
  const Index count = kernel.packs.count();
  constexpr int team_threads = 256;
  using Teams = Occupancy<team_threads, ResidentTeams, team_threads * sizeof(Sums)>;
  // Kokkos counts all the threads that the card holds when nothing limits their registers.
  const Index resident =
      ceil_div<Index>(Index{exec.concurrency()} * Teams::teams * team_threads, gpu.max_threads);
  kernel.summing_threads = Processor::has_warps ? std::min(count, resident) : count;
  const auto policy =
      by_argument(RangePolicy<Tag, typename Teams::RangeBounds>(exec, 0, kernel.summing_threads));
  Sums sums;
  if (call.result != nullptr) {
    static_assert(offsetof(DotAndNorm, norm_squared) == offsetof(Sums, norm));
    Kokkos::parallel_reduce(call.label, policy, kernel,
                            View<Sums>(reinterpret_cast<Sums*>(call.result->data())));
  } else {
    Kokkos::parallel_reduce(call.label, policy, kernel, sums);
  }
  return {{sums.dot_re, sums.dot_im}, sums.norm};
}

/// Runs a summing call by a kernel for Storage, if it has one for that.
template <class Storage, class Kernel>
std::optional<DotAndNorm> launch_sums_as(const ExecutionSpace& exec, const BlasCall& call,
                                         const Kernel& kernel, const Geometry& geometry) {
  const auto& step = kernel.steps[0];
  const auto fits = [&](const Blocks& field) {
    return field.values == nullptr ||
           (field.precision == precision_of<Storage> && field.width == spinor_width<Storage>);
  };
  if (!std::ranges::all_of(step.fields, fits) || !fits(step.output) || !fits(kernel.partner) ||
      geometry.half_volume() % lane_count<float> != 0) {
    return std::nullopt;
  }
  // Fewer teams end their sums sooner, but small sites need more of them to keep memory busy.
  constexpr int teams = is_fixed_point<Storage> ? 4 : 2;
  if (step.output.values == nullptr) {
    return call.partner != nullptr
               ? launch_sums<typename Kernel::template SummingAs<Storage, 1, true>, teams>(
                     exec, call, kernel)
               : launch_sums<typename Kernel::template SummingAs<Storage, 1, false>, teams>(
                     exec, call, kernel);
  }
  if constexpr (!Processor::runs_out_of_order && !is_fixed_point<Storage>) {
    if (step.term_count == 2 && call.partner == nullptr) {
      return launch_sums<typename Kernel::template SummingAs<Storage, 2, false>, teams>(exec, call,
                                                                                        kernel);
    }
  }
  return std::nullopt;
}

template <class Real, int Spins>
DotAndNorm launch_blas(const ExecutionSpace& exec, const BlasCall& call, const ConstField& shape,
                       bool flat) {
  using Kernel = BlasKernel<Real, Spins>;
  Kernel kernel{PackRange<Real>(shape), 0, {}, {}};
  for (const BlasStep& step : call.steps) {
    kernel.steps[kernel.step_count++] = combination_of<Real>(step);
  }
  if (call.partner != nullptr) {
    kernel.partner = state_of(*call.partner);
  }
  // Floating point needs no sites, and a CPU reads one stream faster than twelve.
  if (Processor::relies_on_caches && flat && shape.site_count() % lane_count<Real> == 0) {
    kernel.packs = PackRange<Real>::in_runs(shape);
    kernel.partner.stride = lane_count<Real>;
    for (Combination<Real>& step : kernel.steps) {
      step.output.stride = lane_count<Real>;
      for (Blocks& field : step.fields) {
        field.stride = lane_count<Real>;
      }
    }
  }
  if (!call.summing) {
    Kokkos::parallel_for(
        call.label,
        by_argument(RangePolicy<typename Kernel::Updating>(exec, 0, kernel.packs.count())), kernel);
    return {};
  }
  std::optional<DotAndNorm> sums;
  if constexpr (Spins == 4) {
    const Precision precision = shape.precision();
    if constexpr (sizeof(Real) == 8) {
      sums = launch_sums_as<double>(exec, call, kernel, shape.geometry());
    } else {
      sums = (precision == Precision::float32 ? launch_sums_as<float, Kernel>
              : precision == Precision::half
                  ? launch_sums_as<Half, Kernel>
                  : launch_sums_as<Quarter, Kernel>)(exec, call, kernel, shape.geometry());
    }
  }
  return sums ? *sums : launch_sums<typename Kernel::Summing, 2>(exec, call, kernel);
}

inline DotAndNorm run_blas(const ExecutionSpace& exec, const BlasCall& call) {
  const BlasStep& first = *call.steps.begin();
  const ConstField& y = first.output != nullptr ? *first.output : first.terms.begin()->field;
  bool in_double = false;
  bool flat = true;
  const auto admit = [&](const ConstField& x) {
    require_alike("y", y, "x", x);
    for (const BlasStep& step : call.steps) {
      if (step.output != nullptr) {
        require_same_or_apart("y", *step.output, "x", x);
      }
    }
    flat = flat && are_flat(x, y);
    in_double |= x.precision() == Precision::float64;
  };
  admit(y);
  require(call.result == nullptr || call.result->data() != nullptr,
          "sums: expected an allocated View");
  for (const BlasStep& step : call.steps) {
    require(step.terms.size() <= Combination<double>::most_terms, "terms: expected at most 4, got ",
            step.terms.size());
    for (const Term& term : step.terms) {
      admit(term.field);
    }
  }
  if (call.partner != nullptr) {
    admit(*call.partner);
  }
  const auto launch = y.spins() == 4 ? (in_double ? launch_blas<double, 4> : launch_blas<float, 4>)
                                     : (in_double ? launch_blas<double, 1> : launch_blas<float, 1>);
  return launch(exec, call, y, flat);
}

} // namespace detail

void copy(const ExecutionSpace& exec, const ConstField& x, const Field& y) {
  detail::require_alike("y", y, "x", x);
  convert(exec, x, y);
}

void axpy(const ExecutionSpace& exec, double a, const ConstField& x, const Field& y) {
  detail::require_alike("y", y, "x", x);
  // On a GPU, Kokkos Kernels moves floats one at a time, and the site kernel four.
  const bool in_double = y.precision() == Precision::float64;
  if (detail::suits_kokkos_kernels(x, y) && (in_double || detail::Processor::has_simd)) {
    detail::require_same_or_apart("y", y, "x", x);
    detail::require_finite_factor(a, in_double);
    detail::flat_axpy(exec, a, x, y);
  } else {
    detail::run_blas(exec, {"tercet::lattice::axpy", {{{{1, y}, {a, x}}, &y}}});
  }
}

void axpby(const ExecutionSpace& exec, double a, const ConstField& x, double b, const Field& y) {
  detail::run_blas(exec, {"tercet::lattice::axpby", {{{{a, x}, {b, y}}, &y}}});
}

void caxpy(const ExecutionSpace& exec, Kokkos::complex<double> a, const ConstField& x,
           const Field& y) {
  detail::run_blas(exec, {"tercet::lattice::caxpy", {{{{1, y}, {a, x}}, &y}}});
}

double norm_squared(const ExecutionSpace& exec, const ConstField& x) {
  return detail::run_blas(exec, {"tercet::lattice::norm_squared", {{{{1, x}}, nullptr}}, true})
      .norm_squared;
}

Kokkos::complex<double> dot(const ExecutionSpace& exec, const ConstField& x, const ConstField& y) {
  detail::require_alike("y", y, "x", x);
  // In float and on a GPU, the site kernel is the faster one.
  const bool flat = detail::Processor::has_simd && y.precision() == Precision::float64 &&
                    detail::suits_kokkos_kernels(x, y);
  return flat ? detail::flat_dot(exec, x, y) : dot_and_norm(exec, x, y).dot;
}

DotAndNorm dot_and_norm(const ExecutionSpace& exec, const ConstField& x, const ConstField& y) {
  return detail::run_blas(exec, {"tercet::lattice::dot", {{{{1, y}}, nullptr}}, true, &x});
}

void combine(const ExecutionSpace& exec, std::initializer_list<Term> terms, const Field& y) {
  detail::run_blas(exec, {"tercet::lattice::combine", {{terms, &y}}});
}

double combine_and_norm(const ExecutionSpace& exec, std::initializer_list<Term> terms,
                        const Field& y) {
  return detail::run_blas(exec, {"tercet::lattice::combine_and_norm", {{terms, &y}}, true})
      .norm_squared;
}

DotAndNorm combine_and_dot(const ExecutionSpace& exec, std::initializer_list<Term> terms,
                           const Field& y, const ConstField& x) {
  return detail::run_blas(exec, {"tercet::lattice::combine_and_dot", {{terms, &y}}, true, &x});
}

void axpy_xpay(const ExecutionSpace& exec, double a, const Field& p, const Field& x,
               const ConstField& r, double b) {
  detail::run_blas(
      exec, {"tercet::lattice::axpy_xpay", {{{{1, x}, {a, p}}, &x}, {{{1, r}, {b, p}}, &p}}});
}

void norm_squared(const ExecutionSpace& exec, const ConstField& x, const View<DotAndNorm>& sums) {
  detail::run_blas(exec,
                   {"tercet::lattice::norm_squared", {{{{1, x}}, nullptr}}, true, nullptr, &sums});
}

void dot_and_norm(const ExecutionSpace& exec, const ConstField& x, const ConstField& y,
                  const View<DotAndNorm>& sums) {
  detail::run_blas(exec, {"tercet::lattice::dot", {{{{1, y}}, nullptr}}, true, &x, &sums});
}

void combine_and_norm(const ExecutionSpace& exec, std::initializer_list<Term> terms, const Field& y,
                      const View<DotAndNorm>& sums) {
  detail::run_blas(exec,
                   {"tercet::lattice::combine_and_norm", {{terms, &y}}, true, nullptr, &sums});
}

void combine_and_dot(const ExecutionSpace& exec, std::initializer_list<Term> terms, const Field& y,
                     const ConstField& x, const View<DotAndNorm>& sums) {
  detail::run_blas(exec, {"tercet::lattice::combine_and_dot", {{terms, &y}}, true, &x, &sums});
}

void combine(const ExecutionSpace& exec, std::initializer_list<BatchTerm> terms,
             const FieldBatch& y) {
  const bool in_double = y[0].precision() == Precision::float64 ||
                         std::ranges::any_of(terms, [](const BatchTerm& term) {
                           return term.fields[0].precision() == Precision::float64;
                         });
  for (const BatchTerm& term : terms) {
    detail::require_apart("y", y, "x", term.fields, true);
    detail::require_size("factors", term.factors, y.size());
    for (const Kokkos::complex<double> factor : term.factors) {
      detail::require_finite_factor(factor, in_double);
    }
  }
  for (int j = 0; j < y.size(); ++j) {
    std::vector<Term> own;
    for (const BatchTerm& term : terms) {
      own.push_back({term.factors[j], term.fields[j]});
    }
    detail::BlasStep step({}, &y[j]);
    step.terms = own;
    detail::run_blas(exec, {"tercet::lattice::combine", {step}});
  }
}

void dot_and_norm(const ExecutionSpace& exec, const ConstFieldBatch& x, const ConstFieldBatch& y,
                  const PackedView<DotAndNorm*>& sums) {
  require(x.size() == y.size(), "y: expected as many fields as x, ", x.size(), ", got ", y.size());
  detail::require_size("sums", View<DotAndNorm*>(sums), y.size());
  for (int j = 0; j < y.size(); ++j) {
    dot_and_norm(exec, x[j], y[j], View<DotAndNorm>(sums.data() + j));
  }
}

} // namespace tercet::lattice
