#include <tercet/core/detail/arch/warp.hpp>
#include <tercet/lattice/blas.hpp>
#include <tercet/lattice/convert.hpp>

#include "blas/blas_kernel.hpp"
#include "blas/kokkos_kernels.hpp"
#include "field/checks.hpp"

#include <cmath>
#include <cstddef>
#include <span>

namespace tercet::lattice {
namespace detail {

struct BlasStep {
  std::initializer_list<Term> terms;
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

template <class Storage, int Width, class Kernel>
DotAndNorm launch_sums_as(const ExecutionSpace& exec, const BlasCall& call, const Kernel& kernel) {
  if (call.partner != nullptr) {
    return launch_sums<typename Kernel::template SummingAs<Storage, Width, true>, 4>(exec, call,
                                                                                     kernel);
  }
  return launch_sums<typename Kernel::template SummingAs<Storage, Width, false>, 4>(exec, call,
                                                                                    kernel);
}

/// Whether a call only sums over whole packs of fields in this format.
inline bool only_sums(const BlasCall& call, const ConstField& y, Precision precision, int width) {
  const auto fits = [&](const ConstField* field) {
    return field == nullptr || (field->precision() == precision && field->vector_width() == width);
  };
  return call.steps.begin()->output == nullptr && fits(&y) && fits(call.partner) &&
         y.geometry().half_volume() % lane_count<float> == 0;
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
  if constexpr (sizeof(Real) == 4 && Spins == 4) {
    if (only_sums(call, shape, Precision::float32, 4)) {
      return launch_sums_as<float, 4>(exec, call, kernel);
    }
    if (only_sums(call, shape, Precision::half, 8)) {
      return launch_sums_as<Half, 8>(exec, call, kernel);
    }
    if (only_sums(call, shape, Precision::quarter, 8)) {
      return launch_sums_as<Quarter, 8>(exec, call, kernel);
    }
  }
  return launch_sums<typename Kernel::Summing, 2>(exec, call, kernel);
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
  // In float, the site kernel is the faster one.
  const bool flat = detail::suits_kokkos_kernels(x, y) && y.precision() == Precision::float64;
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

} // namespace tercet::lattice
