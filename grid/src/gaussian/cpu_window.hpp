// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// How a CPU thread walks through the points of one task, for collocate and integrate alike.
//
// A window tabulates the task's coordinates along each axis, with the address of each in memory. So
// a sphere may wrap around the grid any number of times, and costs no memory beyond the grid's own.
// A task has several windows only if it is very wide, or if part of the period is not stored.
//
// A strip is a SIMD register of points along x. A walk goes through a window: section by section,
// in blocks of a few rows, and along the third axis with a block's coefficients or sums in
// registers. ColumnWalk and RowWalk differ in that axis. Each is made from (shape, window, degree),
// and has
// - `axis`, along which it goes last, and `rows`;
// - prefetch(point), for each point that the caller is about to read;
// - for_each_section(f), which calls f(coordinate, address, for_each_block);
// - for_each_block(g), which calls g(row, columns, for_each_step). row(r) is the entry along y of
//   the block's row r;
// - for_each_step(h), which calls h(entry, address, covers, power) in rising order. covers(r) is
//   the mask of row r, and power(n) the entry's Powers, or their sums over several entries at the
//   same address.

#include "gaussian/powers.hpp"
#include "gaussian/stepped_sphere.hpp"
#include "gaussian/true_sphere.hpp"

namespace tercet::grid::detail {

/// Where the values of a level lie: in its box, or in the caller's grid.
template <class Real>
struct Storage {
  static constexpr int width = lane_count<std::remove_const_t<Real>>;
  static constexpr bool is_read_only = std::is_const_v<Real>;

  Real* values;
  Index stride[3]; ///< In values. Along x, it holds for whole strips.
  int last_strip;  ///< A strip that starts after this index would leave its row.

  KOKKOS_FORCEINLINE_FUNCTION Storage(const LevelRecord& level, Real* grid, Real* boxes)
      : values(level.in_place ? grid : boxes + level.box_offset) {
    const Index row = level.local_points[0];
    const Index column = level.stored_planes();
    stride[0] = level.in_place ? 1 : column * level.extent[1];
    stride[1] = level.in_place ? row : column * width;
    stride[2] = level.in_place ? row * level.local_points[1] : width;
    last_strip = (level.in_place ? level.stored(0) : level.extent[0]) - width;
  }
};

/// A pointer moved by some bytes.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real* moved(Real* values, Index bytes) {
  using Byte = std::conditional_t<std::is_const_v<Real>, const char, char>;
  return reinterpret_cast<Real*>(reinterpret_cast<Byte*>(values) + bytes);
}

/// Calls f(indices, shift) for each periodic image of `range` that meets `bounds`, in rising order.
/// The image's points are those of `indices` plus `shift`.
template <class F>
KOKKOS_FORCEINLINE_FUNCTION void for_each_image(Interval bounds, Interval range, int period,
                                                const F& f) {
  const int least = bounds.first - range.last;
  int shift = least <= 0 && -least < period ? 0 : least + wrap(-least, period);
  for (; range.first + shift <= bounds.last; shift += period) {
    f(intersection({bounds.first - shift, bounds.last - shift}, range), shift);
  }
}

template <class Real>
struct Window {
  static constexpr int width = lane_count<Real>;
  static constexpr int capacity = 256;
  static constexpr int length = capacity + 32; ///< Tables are filled in whole registers.
  static constexpr int max_rows = 4;
  /// Above this length, a ColumnWalk treats the planes on which all columns are covered apart.
  static constexpr int long_column = 40;
  /// The rows begin at this entry. Those before and after them complete the last block: they repeat
  /// a row, and have no weight.
  static constexpr int first_row = max_rows / 2 - 1;

  struct alignas(64) Axis {
    Real offset[length], factor[length], far[length], near[length];
    Index address[length]; ///< In bytes. Along x, only each strip's first entry has one.
    int count;

    KOKKOS_FORCEINLINE_FUNCTION void store(int i, const Coordinate<Lanes<Real>>& c) {
      store_lanes<Real>(&offset[i], c.offset);
      store_lanes<Real>(&factor[i], c.factor);
      store_lanes<Real>(&far[i], c.far);
      store_lanes<Real>(&near[i], c.near);
    }
  };

  Axis x, y, z;    ///< z.far holds the planes' keys.
  Interval planes; ///< In steps from the centre.
  int z_period;    ///< Entries along z that lie this far apart have the same address.
  bool mirrored;   ///< Each row may share a block with its mirror image about the centre.
  bool backwards;  ///< The strips are taken from the last to the first.

  /// Tabulates the windows of task `number` within some columns of its level, and calls f() for
  /// each. The order in which they reach one point does not depend on the columns, provided that
  /// these begin at a whole strip and span at least max_rows rows or all.
  template <class Shape, class Values, class F>
  KOKKOS_FORCEINLINE_FUNCTION void
  for_each(const Shape& shape, const Gaussian& gaussian, Index number, const LevelRecord& level,
           const Values& storage, Interval along_x, Interval along_y, const F& f) {
    // A task outgrows the first cache. So every second one starts where its neighbour in the list
    // has ended, unless it overlaps itself, which would make the order matter.
    backwards = number % 2 != 0 && gaussian.bounds(0).size() + width <= level.period[0];
    const auto across = [&] {
      // Where a ColumnWalk sums the planes that wrap, its rounding depends on which rows share a
      // block. Rows are then dealt out by their index, which is the same in every pencil.
      const bool aligned = Shape::stepped && !Values::is_read_only && z.count > long_column &&
                           z.count > z_period && level.stored(1) >= 2 * max_rows;
      const int height = aligned ? capacity / 2 : capacity;
      const Interval rows = gaussian.bounds(1);
      for (int first = rows.first; first <= rows.last; first += height) {
        fill_y(shape, {first, Kokkos::min(first + height - 1, rows.last)}, along_y,
               gaussian.centre[1], aligned, level.period[1], storage.stride[1]);
        // Two images of one row must not share a block in one pencil and be apart in another.
        mirrored = Shape::stepped && !aligned && y.count == rows.size() &&
                   (Values::is_read_only || rows.size() <= level.period[1]);
        if (y.count > 0) {
          fill_x(shape, gaussian, along_x, level.period[0], storage, f);
        }
      }
    };
    const auto along = [&](Interval indices, int shift) {
      constexpr int depth = std::min(capacity, Shape::longest_column);
      for (int first = indices.first; first <= indices.last; first += depth) {
        fill_z(shape, {first, Kokkos::min(first + depth - 1, indices.last)},
               shift - gaussian.centre[2], level.period[2], storage.stride[2]);
        across();
      }
    };
    // Where the whole period is stored, a column goes on around it.
    const bool closed = level.stored(2) == level.period[2];
    for_each_image(gaussian.bounds(2), closed ? gaussian.bounds(2) : level.stored_indices(2),
                   closed ? no_period : level.period[2], along);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Coordinate<Lanes<Real>> strip_at(int i) const {
    return {load_lanes(&x.offset[i]), load_lanes(&x.factor[i]), Lanes<Real>{},
            load_lanes(&x.near[i])};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Coordinate<Lanes<Real>> row_at(int j) const {
    return {broadcast(y.offset[j]), broadcast(y.factor[j]), broadcast(y.far[j]),
            broadcast(y.near[j])};
  }

private:
  template <class Shape>
  KOKKOS_FORCEINLINE_FUNCTION void fill_z(const Shape& shape, Interval indices, int to_steps,
                                          int period, Index stride) {
    planes = {indices.first + to_steps, indices.last + to_steps};
    z.count = planes.size();
    z_period = period;
    for (int k = 0; k < z.count; k += width) {
      const Lanes<Real> steps = count_from<Real>(planes.first + k);
      const Coordinate<Lanes<Real>> plane = shape.coordinate(2, steps);
      store_lanes<Real>(&z.offset[k], plane.offset);
      store_lanes<Real>(&z.factor[k], plane.factor);
      store_lanes<Real>(&z.far[k], Shape::key(steps));
    }
    for_each_image(indices, {0, period - 1}, period, [&](Interval stored, int shift) {
      fill_addresses(&z.address[stored.first + shift - indices.first], stored, stride);
    });
  }

  template <class Shape>
  KOKKOS_FORCEINLINE_FUNCTION void fill_y(const Shape& shape, Interval bounds, Interval range,
                                          int centre, bool aligned, int period, Index stride) {
    const auto repeat = [&](int from, Interval to) {
      for (int j = to.first; j <= to.last; ++j) {
        y.offset[j] = y.offset[from];
        y.factor[j] = 0;
        y.far[j] = y.far[from];
        y.near[j] = y.near[from];
        y.address[j] = y.address[from];
      }
    };
    const int misplaced = aligned ? max_rows - 1 : 0;
    int end = first_row;
    for_each_image(bounds, range, period, [&](Interval rows, int shift) {
      const int start = end + (rows.first & misplaced);
      for (int j = 0; j < rows.size(); j += width) {
        y.store(start + j, shape.coordinate(1, count_from<Real>(rows.first + shift - centre + j)));
      }
      fill_addresses(&y.address[start], rows, stride);
      repeat(start, {end, start - 1});
      const int last = start + rows.size() - 1;
      end = last + 1 + (~rows.last & misplaced);
      repeat(last, {last + 1, end - 1});
    });
    y.count = end - first_row;
    if (y.count > 0) {
      repeat(end - 1, {end, end + max_rows - 2});
      repeat(first_row, {0, first_row - 1});
      const Lanes<Real> zero{}; // Tables are read in whole registers.
      y.store(end + max_rows - 1, {zero, zero, zero, zero});
    }
  }

  /// Calls f() whenever the table is full, and for what remains.
  template <class Shape, class Values, class F>
  KOKKOS_FORCEINLINE_FUNCTION void fill_x(const Shape& shape, const Gaussian& gaussian,
                                          Interval range, int period, const Values& storage,
                                          const F& f) {
    x.count = 0;
    for_each_image(gaussian.bounds(0), range, period, [&](Interval points, int shift) {
      for (int i = points.first & -width; i <= points.last; i += width) {
        if (x.count == capacity) {
          f();
          x.count = 0;
        }
        // A row's last strip moves back into the row, and gives no weight to what it repeats.
        const int start = Kokkos::min(i, storage.last_strip);
        Coordinate<Lanes<Real>> strip =
            shape.coordinate(0, count_from<Real>(start + shift - gaussian.centre[0]));
        strip.factor = count_from<Real>(start - i) < 0 ? Lanes<Real>{} : strip.factor;
        x.store(x.count, strip);
        x.address[x.count] = start * storage.stride[0] * Index{sizeof(Real)};
        x.count += width;
      }
    });
    if (x.count > 0) {
      f();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void fill_addresses(Index* addresses, Interval indices,
                                                         Index stride) {
    const Index bytes = stride * Index{sizeof(Real)};
    Index address = indices.first * bytes;
    for (int i = 0; i < indices.size(); ++i, address += bytes) {
      addresses[i] = address;
    }
  }
};

/// The Powers of a window's entries along one axis. A load is cheaper than a multiplication here.
template <int Degree, class Real>
struct alignas(64) PowerTable {
  Real at[degree_capacity(Degree) + 1][Window<Real>::length];

  KOKKOS_FORCEINLINE_FUNCTION PowerTable(int run_time_degree,
                                         const typename Window<Real>::Axis& axis, int count) {
    const int degree = known_degree<Degree>(run_time_degree);
    for (int i = 0; i < count; i += lane_count<Real>) {
      const Powers<Degree, Lanes<Real>> powers(degree, load_lanes(&axis.offset[i]),
                                               load_lanes(&axis.factor[i]));
      TERCET_UNROLL
      for (int n = 0; n <= degree; ++n) {
        store_lanes<Real>(&at[n][i], powers(n));
      }
    }
  }
};

/// Deals a window's rows into blocks, each of two halves of consecutive rows. Mirror images have
/// equally long columns.
template <int Rows>
class RowBlocks {
public:
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION explicit RowBlocks(const Window<Real>& window)
      : count_(ceil_div(window.y.count, Rows)) {
    const int middle = first + window.y.count / 2;
    halves_[0] = window.mirrored ? Half{middle - half, -half} : Half{first, Rows};
    halves_[1] = window.mirrored ? Half{middle, half} : Half{first + half, Rows};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count() const { return count_; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int row(int block, int r) const {
    return Rows == 1 ? first + block
                     : halves_[r / half].first + block * halves_[r / half].step + r % half;
  }

private:
  static constexpr int half = std::max(1, Rows / 2);
  static constexpr int first = Window<double>::first_row;

  struct Half {
    int first, step;
  };

  int count_;
  Half halves_[2];
};

/// The rows of a block. A line's coefficients may overflow the registers a little, but `sums` may
/// not, because one that lives in memory delays every step. A true sphere's recurrence needs a
/// second row to overlap with.
template <class Shape>
constexpr int rows_for(int degree, bool sums) {
  const int registers = degree + 1 + Shape::registers_per_column;
  if (4 * registers + (sums ? 4 : 0) <= Processor::vector_registers) {
    return 4;
  }
  return sums && Shape::stepped && 2 * registers >= Processor::vector_registers ? 1 : 2;
}

} // namespace tercet::grid::detail
