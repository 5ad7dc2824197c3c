#pragma once

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// A linear combination of fields, and where it goes.
template <class Real>
struct Combination {
  static constexpr int most_terms = 4;
  int term_count = 0;
  Pair<Real> factors[most_terms] = {};
  Blocks fields[most_terms];
  Blocks output; // none if its values are null
  TransferMode mode;
};

/// Every BLAS call: up to two combinations at each site, and sums over the last one.
template <class Real, int Spins>
struct BlasKernel {
  using Values = SiteValues<Real, Spins>;

  /// Lies in memory like a DotAndNorm.
  struct Sums {
    double dot_re = 0;
    double dot_im = 0;
    double norm = 0;

    KOKKOS_FUNCTION void operator+=(const Sums& other) {
      norm += other.norm;
      dot_re += other.dot_re;
      dot_im += other.dot_im;
    }
  };

  struct Updating {};
  struct Summing {};

  /// Only sums, of the one term and the partner, in whole packs of a format that is known here.
  /// Sites of few bytes leave no time for the general path's branches and copies.
  template <class Storage, int Width, bool WithPartner>
  struct SummingAs {};

  PackRange<Real> packs;
  int step_count;
  Combination<Real> steps[2];
  Blocks partner; // the conjugated field of a dot product; none if its values are null
  Index summing_threads = 0;

  KOKKOS_FUNCTION void operator()(Updating /*tag*/, Index i) const {
    TERCET_NO_UNROLL
    for (int step = 0; step < step_count; ++step) {
      Values y;
      combine(steps[step], packs(i), y);
    }
  }

  KOKKOS_FUNCTION void operator()(Summing /*tag*/, Index first, Sums& sums) const {
    for (Index i = first; i < packs.count(); i += summing_threads) {
      Values y;
      combine(steps[0], packs(i), y);
      if (partner.values == nullptr) {
        add<false>(y, y, sums);
      } else {
        Values x;
        load(partner, packs(i), x);
        add<true>(x, y, sums);
      }
    }
  }

  template <class Storage, int Width, bool WithPartner>
  KOKKOS_FUNCTION void operator()(SummingAs<Storage, Width, WithPartner> /*tag*/, Index first,
                                  Sums& sums) const {
    for (Index i = first; i < packs.count(); i += summing_threads) {
      const SitePack sites = packs(i);
      const auto read = [&](const Blocks& field, Values& values) {
        load_sites<Storage, Width, Real, lane_count<Real>>(
            reinterpret_cast<const Vector<Storage, Width>*>(field.values), field, sites.parity,
            sites.cb, values.reals);
      };
      Values x;
      Values y;
      read(steps[0].fields[0], y);
      if constexpr (WithPartner) {
        read(partner, x);
      }
      add<WithPartner>(x, y, sums);
    }
  }

  template <bool WithPartner>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Values& x, const Values& y, Sums& sums) {
    // A register of floats fills two of doubles.
    constexpr int lanes = lane_count<double>;
    constexpr int parts = lane_count<Real> / lanes;
    const auto wide = [](const Values& values, int c, int part) {
      if constexpr (parts == 1) {
        return Pair<Lanes<double>>{values[c].re, values[c].im};
      } else {
        const auto* reals = reinterpret_cast<const Real*>(&values.reals[2 * c]) + part * lanes;
        return Pair<Lanes<double>>{load_converted<double, lanes>(reals),
                                   load_converted<double, lanes>(reals + lane_count<Real>)};
      }
    };
    Pair<Lanes<double>> norm[parts] = {};
    Pair<Lanes<double>> dot[parts] = {};
    for (int c = 0; c < Values::components; ++c) {
      for (int part = 0; part < parts; ++part) {
        const auto value = wide(y, c, part);
        norm[part].re += value.re * value.re;
        norm[part].im += value.im * value.im;
        if constexpr (WithPartner) {
          dot[part].add_conjugate_product(wide(x, c, part), value);
        }
      }
    }
    const auto norms = total(norm);
    sums.norm += norms.re + norms.im;
    if constexpr (WithPartner) {
      const auto dots = total(dot);
      sums.dot_re += dots.re;
      sums.dot_im += dots.im;
    }
  }

  template <int Parts>
  KOKKOS_FORCEINLINE_FUNCTION static Pair<double> total(const Pair<Lanes<double>> (&parts)[Parts]) {
    const Pair<Lanes<double>> sum = Parts == 1 ? parts[0] : parts[0] + parts[Parts - 1];
    const auto add = [](double a, double b) { return a + b; };
    return {reduce_lanes<double>(sum.re, add), reduce_lanes<double>(sum.im, add)};
  }

  KOKKOS_FORCEINLINE_FUNCTION static void combine(const Combination<Real>& step, SitePack sites,
                                                  Values& y) {
    // A CPU reads a first term with the factor 1 straight into the sum. On a GPU, that second copy
    // of the code for loading would save nothing.
    const bool direct = Processor::has_simd && step.term_count > 0 && step.factors[0].re == 1 &&
                        step.factors[0].im == 0;
    if (direct) {
      load(step.fields[0], sites, y);
    } else {
      for (auto& real : y.reals) {
        real = Lanes<Real>{};
      }
    }
    TERCET_NO_UNROLL
    for (int term = direct ? 1 : 0; term < step.term_count; ++term) {
      Values x;
      load(step.fields[term], sites, x);
      const Pair<Real> factor = step.factors[term];
      if (factor.im == 0) {
        for (int k = 0; k < Values::size; ++k) {
          y.reals[k] += factor.re * x.reals[k];
        }
      } else {
        for (int c = 0; c < Values::components; ++c) {
          auto sum = y[c];
          sum.add_product(factor, x[c]);
          y.set(c, sum);
        }
      }
    }
    if (step.output.values != nullptr) {
      store(step.output, sites, y, step.mode);
    }
  }
};

} // namespace tercet::lattice::detail
