#pragma once

#include "gaussian/stepped_sphere.hpp"
#include "gaussian/true_sphere.hpp"
#include "plan/tables.hpp"

namespace tercet::grid::detail {

/// The tasks that one launch of a grid kernel serves: those of one shape and one band of degrees.
template <class ShapeType, class BandType>
struct Pass {
  using Shape = ShapeType;
  using Degrees = BandType;
  using Real = typename Shape::value_type;

  KOKKOS_FORCEINLINE_FUNCTION static bool serves(const Gaussian& gaussian, int extra) {
    return gaussian.stepped() == Shape::stepped && Degrees::contains(gaussian.degree + extra);
  }
};

/// Calls f(Pass{}) for each pass that has a task when degrees are raised by `extra`.
template <class Real, class F>
void for_each_pass(const Summary& summary, int extra, const F& f) {
  for_each_band<Real>([&]<class Degrees>(Degrees /*band*/) {
    if (summary.has_tasks_in<Degrees>(true, extra)) {
      f(Pass<SteppedSphere<Real>, Degrees>{});
    }
    if (summary.has_tasks_in<Degrees>(false, extra)) {
      f(Pass<TrueSphere<Real>, Degrees>{});
    }
  });
}

} // namespace tercet::grid::detail
