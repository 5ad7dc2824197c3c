#pragma once

// Polynomials times Gaussians to the boxes. A warp owns a tile and gathers the tasks that touch it,
// in a fixed order, so there are no atomics and the result repeats bit for bit.

#include "detail/passes.hpp"
#include "detail/plan_data.hpp"

namespace tercet::grid::detail {

/// False only if the sphere misses the tile. The test separates them by a plane, which is the best
/// one on an orthorhombic grid.
KOKKOS_FORCEINLINE_FUNCTION bool may_touch(const Probe& probe, const LevelRecord& level,
                                           const Int3& corner) {
  float low[3];
  float high[3];
  float gap[3];
  bool near = true;
  for (int d = 0; d < 3; ++d) {
    low[d] = static_cast<float>(corner[d] - 1 - probe.centre[d]);
    high[d] = low[d] + static_cast<float>(tile_edge(d));
    gap[d] = Kokkos::clamp(0.0F, low[d], high[d]);
    near &= Kokkos::fabs(gap[d]) <= probe.radius * level.planes_per_bohr[d];
  }
  float gap2 = 0;
  float distance = 0; // Times the length of the gap.
  for (int d = 0; d < 3; ++d) {
    const float normal =
        level.metric[d][0] * gap[0] + level.metric[d][1] * gap[1] + level.metric[d][2] * gap[2];
    gap2 += normal * gap[d];
    distance += Kokkos::min(normal * low[d], normal * high[d]);
  }
  return near && (distance <= 0 || distance * distance <= probe.radius * probe.radius * gap2);
}

/// One thread's values of a tile: [strip][row][plane], padded against cache conflicts.
template <class Real>
struct TileValues {
  static constexpr int strips = tile_x / strip<Real>;
  static constexpr int rows = tile_y / row_ranks;
  Lanes<Real> at[strips][rows][tile_z + (on_gpu ? 0 : 1)];

  /// Calls f(value, x, y, z) with the position in the tile of the value's first lane.
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const F& f) {
    for (int s = 0; s < strips; ++s) {
      const PatchPlace place{s * strip<Real>, 0};
      TERCET_UNROLL
      for (int k = 0; k < tile_z; ++k) {
        TERCET_UNROLL
        for (int r = 0; r < rows; ++r) {
          f(at[s][r][k], place.column(), place.row(r), k);
        }
      }
    }
  }
};

/// Calls f(k) for the planes of a tile. Where the tile is in registers, k is a constant, and f also
/// gets some planes next to the interval.
template <class F>
KOKKOS_FORCEINLINE_FUNCTION void for_tile_planes(Interval planes, const F& f) {
  if constexpr (on_gpu) {
    constexpr int group = 4;
    TERCET_UNROLL
    for (int first = 0; first < tile_z; first += group) {
      if (planes.first < first + group && planes.last >= first) {
        TERCET_UNROLL
        for (int k = first; k < first + group; ++k) {
          f(k);
        }
      }
    }
  } else {
    for (int k = planes.first; k <= planes.last; ++k) {
      f(k);
    }
  }
}

/// Adds polynomial times Gaussian to one patch of a tile.
template <int Degree, int Rows, class Real, class Shape, class Tables>
KOKKOS_FORCEINLINE_FUNCTION void
collocate_patch(const Shape& shape, const Tables& tables, int run_time_degree,
                const Real* __restrict__ polynomial, PatchPlace place, TileValues<Real>& tile) {
  typename Shape::template Columns<Rows> columns(shape, tables, place);
  if (columns.planes.empty()) {
    return;
  }
  const int degree = Degree == any_degree ? run_time_degree : Degree;
  const Lanes<Real> x = load_lanes(&tables.offset[Tables::x + place.column()]);
  const Lanes<Real> x_factor = load_lanes(&tables.factor[Tables::x + place.column()]);
  Real y[Rows];
  Lanes<Real> factor[Rows];
  TERCET_UNROLL
  for (int r = 0; r < Rows; ++r) {
    y[r] = tables.offset[Tables::y + place.row(r)];
    factor[r] = x_factor * tables.factor[Tables::y + place.row(r)];
  }

  // Horner's rule in x and y leaves each column a polynomial in z.
  Lanes<Real> line[Rows][(Degree == any_degree ? max_degree : Degree) + 1];
  TERCET_UNROLL
  for (int n = 0; n <= degree; ++n) {
    Lanes<Real> in_y[Rows];
    TERCET_UNROLL
    for (int r = 0; r < Rows; ++r) {
      in_y[r] = polynomial[cartesian_index(0, degree - n, n)] - Lanes<Real>{};
    }
    TERCET_UNROLL
    for (int m = degree - n - 1; m >= 0; --m) {
      Lanes<Real> in_x = polynomial[cartesian_index(degree - n - m, m, n)] - Lanes<Real>{};
      TERCET_UNROLL
      for (int l = degree - n - m - 1; l >= 0; --l) {
        in_x = in_x * x + polynomial[cartesian_index(l, m, n)];
      }
      TERCET_UNROLL
      for (int r = 0; r < Rows; ++r) {
        in_y[r] = in_y[r] * y[r] + in_x;
      }
    }
    TERCET_UNROLL
    for (int r = 0; r < Rows; ++r) {
      line[r][n] = in_y[r] * factor[r];
    }
  }

  for_tile_planes(columns.planes, [&](int k) {
    const Real z = tables.offset[Tables::z + k];
    const Real z_factor = tables.factor[Tables::z + k];
    TERCET_UNROLL
    for (int r = 0; r < Rows; ++r) {
      Lanes<Real> value = line[r][degree];
      TERCET_UNROLL
      for (int n = degree - 1; n >= 0; --n) {
        value = value * z + line[r][n];
      }
      const auto covered = columns.covers(tables, r, k);
      add_product_where(covered, tile.at[place.x / strip<Real>][place.y / row_ranks + r][k], value,
                        columns.weigh(r, covered, z_factor));
    }
  });
}

/// Adds one task to a tile.
template <int Degree, class Real, class Shape, class Tables>
TERCET_CPU_NOINLINE void collocate_window(const Shape& shape, const Tables& tables,
                                          const Window& window, int degree, const Real* polynomial,
                                          TileValues<Real>& tile) {
  constexpr int rows =
      rows_for((Degree == any_degree ? max_degree : Degree) + 1 + Shape::registers_per_column);
  for (int x = window.used[0].first / strip<Real> * strip<Real>; x <= window.used[0].last;
       x += strip<Real>) {
    for (int y = window.used[1].first; y <= window.used[1].last; y += rows * row_ranks) {
      collocate_patch<Degree, rows>(shape, tables, degree, polynomial, {x, y}, tile);
    }
  }
}

template <class ThePass>
struct CollocateTiles {
  using Real = typename ThePass::Real;
  using Shape = typename ThePass::Shape;
  using Degrees = typename ThePass::Degrees;
  using Tables = AxisTables<Real, tile_x, tile_y, tile_z>;
  static constexpr int group = !on_gpu || Degrees::last == max_degree ? 1
                               : Degrees::last <= 4                   ? 4
                                                                      : 2;

  struct Scratch {
    static constexpr int capacity =
        on_gpu ? ceil_div(cartesian_count(Degrees::last), warp_width) * warp_width : 1;
    Tables tables[group];
    Real polynomials[group][capacity];
  };

  static constexpr int warps_per_team = 1;
  static constexpr int resident_teams = Degrees::last > 4 ? 8 : Shape::stepped ? 16 : 12;
  static constexpr int items_per_turn = 1;

  View<const TilePart*> parts;
  View<const LevelRecord*> levels;
  View<const int*> bin_starts;
  View<const Probe*> probes;
  View<const Gaussian*> gaussians;
  PolynomialLayout layout;
  const Real* polynomials;
  Real* boxes;
  Real* spare_tiles;
  bool accumulate; ///< Onto what another band of degrees has left.

  KOKKOS_FUNCTION void operator()(Index item, Scratch& scratch) const {
    const TilePart part = parts(item);
    const LevelRecord& level = levels(part.level);
    const auto stored = [&](int x, int y, int z) {
      return part.number == 0
                 ? boxes + level.box_index<Real>(part.corner[0] + x, part.corner[1] + y,
                                                 part.corner[2] + z)
                 : spare_tiles + Index{part.spare + part.number - 1} * tile_size +
                       (z * tile_y + y) * tile_x + x;
    };
    TileValues<Real> tile;
    tile.for_each([&](Lanes<Real>& value, int x, int y, int z) {
      value = accumulate ? load_lanes(stored(x, y, z)) : Lanes<Real>{};
    });

    const Interval x_bins = bins_near(level, 0, part.corner[0]);
    const Interval y_bins = bins_near(level, 1, part.corner[1]);
    const Interval z_bins = bins_near(level, 2, part.corner[2]);
    int skip = part.number; // Batches until this part's next one.
    for (int z = z_bins.first; z <= z_bins.last; ++z) {
      for (int y = y_bins.first; y <= y_bins.last; ++y) {
        const Interval row = gaussians_in_row(level, bin_starts.data(), x_bins, y, z);
        const int batches = ceil_div(row.size(), warp_width);
        for (; skip < batches; skip += part.count) {
          gather_batch(level, part.corner, row.first + skip * warp_width, row.last, scratch, tile);
        }
        skip -= batches;
      }
    }

    tile.for_each([&](Lanes<Real>& value, int x, int y, int z) {
      store_lanes<Real>(stored(x, y, z), value);
    });
  }

  /// Each thread tests one candidate; then the whole warp adds those that passed.
  KOKKOS_FORCEINLINE_FUNCTION void gather_batch(const LevelRecord& level, const Int3& corner,
                                                int first, int last, Scratch& scratch,
                                                TileValues<Real>& tile) const {
    const Gaussian* batch = gaussians.data() + first;
    const int mine = Warp::rank();
    Index my_offset = 0;
    int my_degree = 0;
    bool wanted = first + mine <= last && may_touch(probes.data()[first + mine], level, corner);
    if (wanted) {
      wanted = ThePass::serves(batch[mine], layout.extra);
      my_offset = layout.offset(batch[mine].degree, batch[mine].slot);
      my_degree = batch[mine].degree + layout.extra;
      prefetch(&batch[mine]);
      prefetch(polynomials + my_offset);
    }
    if constexpr (on_gpu) {
      for (Warp::Votes hits = Warp::ballot(wanted); hits != 0;) {
        add_group(batch, hits, my_offset, my_degree, level, corner, scratch, tile);
      }
    } else {
      Window window{corner, {}};
      if (wanted && clip(*batch, window)) {
        Shape::tabulate(*batch, level, window, scratch.tables[0]);
        add(*batch, level, window, scratch.tables[0], my_degree, polynomials + my_offset, tile);
      }
    }
  }

  /// Takes the next few of `hits`. Their loads and exponentials are issued together, so that each
  /// hides the others' latency.
  KOKKOS_FORCEINLINE_FUNCTION void add_group(const Gaussian* batch, Warp::Votes& hits,
                                             Index my_offset, int my_degree,
                                             const LevelRecord& level, const Int3& corner,
                                             Scratch& scratch, TileValues<Real>& tile) const {
    const Window window{corner, {{0, tile_x - 1}, {0, tile_y - 1}, {0, tile_z - 1}}};
    constexpr int turns = ceil_div(Scratch::capacity, warp_width);
    Real coefficients[group][turns];
    int ranks[group];
    Warp::Votes ahead = hits;
    TERCET_UNROLL
    for (int g = 0; g < group; ++g, ahead &= ahead - 1) {
      ranks[g] = Warp::first(ahead != 0 ? ahead : hits);
      const Real* polynomial = polynomials + Warp::from(my_offset, ranks[g]);
      const int count = cartesian_count(Warp::from(my_degree, ranks[g]));
      TERCET_UNROLL
      for (int t = 0; t < turns; ++t) {
        const int i = t * warp_width + Warp::rank();
        coefficients[g][t] = i < count ? polynomial[i] : 0;
      }
    }
    Warp::sync();
    TERCET_UNROLL
    for (int g = 0; g < group; ++g) {
      Shape::tabulate(batch[ranks[g]], level, window, scratch.tables[g]);
    }
    TERCET_UNROLL
    for (int g = 0; g < group; ++g) {
      TERCET_UNROLL
      for (int t = 0; t < turns; ++t) {
        scratch.polynomials[g][t * warp_width + Warp::rank()] = coefficients[g][t];
      }
    }
    Warp::sync();
    TERCET_NO_UNROLL
    for (int g = 0; g < group && hits != 0; ++g, hits &= hits - 1) {
      const int rank = Warp::first(hits);
      add(batch[rank], level, window, scratch.tables[g], Warp::from(my_degree, rank),
          scratch.polynomials[g], tile);
    }
  }

  /// Narrows a tile's window to a task's bounds. False if nothing is left.
  KOKKOS_FORCEINLINE_FUNCTION static bool clip(const Gaussian& gaussian, Window& window) {
    for (int d = 0; d < 3; ++d) {
      const Interval bounds = gaussian.bounds(d);
      window.used[d] = intersection(
          {0, tile_edge(d) - 1}, {bounds.first - window.corner[d], bounds.last - window.corner[d]});
      if (window.used[d].empty()) {
        return false;
      }
    }
    window.used[1] = whole_patches(window.used[1], tile_y);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add(const Gaussian& gaussian, const LevelRecord& level,
                                              const Window& window, const Tables& tables,
                                              int degree, const Real* polynomial,
                                              TileValues<Real>& tile) {
    const Shape shape(gaussian, level, window);
    Degrees::dispatch(degree, [&](auto fixed) {
      collocate_window<decltype(fixed)::value>(shape, tables, window, degree, polynomial, tile);
    });
  }
};

/// Adds the later parts of each split tile to its first.
template <class Real>
struct MergeTiles {
  View<const TilePart*> tiles;
  View<const LevelRecord*> levels;
  Real* boxes;
  const Real* spare_tiles;

  static constexpr int items_per_tile = tile_size / lane_count<Real>;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const TilePart& tile = tiles(item / items_per_tile);
    const int point = static_cast<int>(item % items_per_tile) * lane_count<Real>;
    const LevelRecord& level = levels(tile.level);
    Real* target = boxes + level.box_index<Real>(tile.corner[0] + point % tile_x,
                                                 tile.corner[1] + point / tile_x % tile_y,
                                                 tile.corner[2] + point / (tile_x * tile_y));
    Lanes<Real> sum = load_lanes(target);
    for (Index spare = tile.spare; spare < tile.spare + tile.count - 1; ++spare) {
      sum += load_lanes(spare_tiles + spare * tile_size + point);
    }
    store_lanes<Real>(target, sum);
  }
};

} // namespace tercet::grid::detail
