// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include "gaussian/stepped_sphere.hpp"
#include "gaussian/true_sphere.hpp"

namespace tercet::grid::detail {

/// The tasks that one launch on a GPU serves: those of one shape and one band of degrees.
template <class ShapeType, class BandType>
struct Pass {
  using Shape = ShapeType;
  using Degrees = BandType;
  using Real = typename Shape::value_type;

  Interval classes;
};

/// Calls f(pass) for each pass that has a task when degrees are raised by `extra`. `Lowest` is as
/// in for_each_band.
template <class Real, int Lowest, class F>
void for_each_pass(const Classes& classes, int extra, const F& f) {
  for_each_band<Real, Lowest>([&]<class Degrees>(Degrees /*band*/) {
    const Interval degrees{Degrees::first - extra, Degrees::last - extra};
    if (const Interval found = classes.within(false, degrees); !found.empty()) {
      f(Pass<TrueSphere<Real>, Degrees>{found});
    }
    if (const Interval found = classes.within(true, degrees); !found.empty()) {
      f(Pass<SteppedSphere<Real>, Degrees>{found});
    }
  });
}

} // namespace tercet::grid::detail
