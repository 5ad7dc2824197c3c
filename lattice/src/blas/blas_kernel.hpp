// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "blas/site_products.hpp"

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

  /// Sums in whole packs of a format that is known here: of one term as it is, or of a combination
  /// of two that is also stored. All loads come first, and there is none of the general path's
  /// branches and copies.
  template <class Storage, int Terms, bool WithPartner>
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

  template <class Storage, int Terms, bool WithPartner>
  KOKKOS_FUNCTION void operator()(SummingAs<Storage, Terms, WithPartner> /*tag*/, Index first,
                                  Sums& sums) const {
    constexpr int width = spinor_width<Storage>;
    const Combination<Real>& step = steps[0];
    for (Index i = first; i < packs.count(); i += summing_threads) {
      const SitePack sites = packs(i);
      const auto read = [&](const Blocks& field, Values& values) {
        load_sites<Storage, width, Real, lane_count<Real>>(
            reinterpret_cast<const Vector<Storage, width>*>(field.values), field, sites.parity,
            sites.cb, values.reals);
      };
      Values x;
      Values y;
      read(step.fields[0], y);
      if constexpr (Terms == 2) {
        read(step.fields[1], x);
        y.scale(step.factors[0]);
        y.add_multiple(step.factors[1], x);
        store_sites<Storage, width, Real, lane_count<Real>>(step.output, sites.parity, sites.cb,
                                                            y.reals, step.mode);
      } else if constexpr (WithPartner) {
        read(partner, x);
      }
      add<WithPartner>(x, y, sums);
    }
  }

  template <bool WithPartner>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Values& x, const Values& y, Sums& sums) {
    sums.norm += lane_sum(site_norm(y));
    if constexpr (WithPartner) {
      const Pair<Lanes<double>> dot = site_dot(x, y);
      sums.dot_re += lane_sum(dot.re);
      sums.dot_im += lane_sum(dot.im);
    }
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
        y.add_multiple(factor, x);
      }
    }
    if (step.output.values != nullptr) {
      store(step.output, sites, y, step.mode);
    }
  }
};

} // namespace tercet::lattice::detail
