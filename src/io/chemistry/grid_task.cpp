// SPDX-License-Identifier: BSD-3-Clause

#include <tercet/io/grid_task.hpp>

#include "io/common/text_reader.hpp"
#include <tercet/io/file.hpp>

namespace tercet::io {
namespace {

constexpr int any = 1 << 20;
constexpr int max_l = 20;
constexpr std::int64_t max_points = 1 << 27;

/// Reads lines of a keyword and numbers, in the order in which they are asked for.
class Records {
public:
  Records(std::string_view name, std::string_view text) : reader_(name, text) {}

  /// Moves to the next line, which must be `keyword` and `count` more words.
  Records& next(std::string_view keyword, std::size_t count) {
    words_ = split(reader_.next_filled_line().value_or(""));
    if (words_.size() != count + 1 || lower_case(words_[0]) != keyword) {
      reader_.expected("'", keyword, "' and ", count, " more words");
    }
    position_ = 1;
    return *this;
  }

  void word(std::string_view wanted) {
    if (lower_case(words_[position_++]) != wanted) {
      reader_.expected("the word '", wanted, "'");
    }
  }

  int integer(int low, std::int64_t high) {
    const std::int64_t value = to_integer(words_[position_++]).value_or(std::int64_t{low} - 1);
    if (value < low || value > high) {
      reader_.expected("an integer from ", low, " to ", high, " as word ", position_);
    }
    return static_cast<int>(value);
  }

  double real() { return reader_.real(words_[position_++], "a value"); }
  GridTask::Reals reals() { return {real(), real(), real()}; }
  GridTask::Integers integers(int low) {
    return {integer(low, any), integer(low, any), integer(low, any)};
  }

  std::array<GridTask::Reals, 3> rows(std::string_view keyword) {
    std::array<GridTask::Reals, 3> rows{};
    for (int row = 0; row < 3; ++row) {
      next(keyword, 4).integer(row, row);
      rows[row] = reals();
    }
    return rows;
  }

  /// The part of a matrix, listed row by row from (first_a, first_b), that `keep` accepts.
  template <class Keep>
  std::vector<double> matrix(std::string_view keyword, int first_a, int count_a, int first_b,
                             int count_b, const Keep& keep) {
    std::vector<double> values;
    for (int b = first_b; b < first_b + count_b; ++b) {
      for (int a = first_a; a < first_a + count_a; ++a) {
        next(keyword, 3).integer(b, b);
        integer(a, a);
        if (const double value = real(); keep(a, b)) {
          values.push_back(value);
        }
      }
    }
    return values;
  }

private:
  TextReader reader_;
  std::vector<std::string_view> words_;
  std::size_t position_ = 0;
};

int monomials(int l) {
  return (l + 1) * (l + 2) * (l + 3) / 6;
}

} // namespace

GridTask read_grid_task(const std::string& path) {
  const std::string text = read_file(path);
  Records in(path, text);
  in.next("#grid", 2).word("task");
  in.word("v10");

  GridTask task;
  task.orthorhombic = in.next("orthorhombic", 1).integer(0, 1) == 1;
  task.border_mask = in.next("border_mask", 1).integer(0, 63);
  task.func = in.next("func", 1).integer(0, any);
  task.la_max = in.next("la_max", 1).integer(0, max_l);
  task.la_min = in.next("la_min", 1).integer(0, task.la_max);
  task.lb_max = in.next("lb_max", 1).integer(0, max_l);
  task.lb_min = in.next("lb_min", 1).integer(0, task.lb_max);
  task.zeta = in.next("zeta", 1).real();
  task.zetb = in.next("zetb", 1).real();
  task.rscale = in.next("rscale", 1).real();
  task.dh = in.rows("dh");
  task.dh_inv = in.rows("dh_inv");
  task.ra = in.next("ra", 3).reals();
  task.rab = in.next("rab", 3).reals();
  task.npts_global = in.next("npts_global", 3).integers(1);
  const auto [nx, ny, nz] = task.npts_local = in.next("npts_local", 3).integers(1);
  const std::int64_t points = std::int64_t{nx} * ny * nz;
  require(points <= max_points, path, ": npts_local: expected at most ", max_points,
          " points, got ", points);
  task.shift_local = in.next("shift_local", 3).integers(-any);
  task.border_width = in.next("border_width", 3).integers(0);
  task.radius = in.next("radius", 1).real();

  const int count_a = monomials(task.la_max);
  const int count_b = monomials(task.lb_max);
  const int o1 = in.next("o1", 1).integer(0, any);
  const int o2 = in.next("o2", 1).integer(0, any);
  const int n1 = in.next("n1", 1).integer(o1 + count_a, any);
  const int n2 = in.next("n2", 1).integer(o2 + count_b, any);
  const auto of_shells = [&](int a, int b) {
    return a >= o1 && a < o1 + count_a && b >= o2 && b < o2 + count_b;
  };
  task.pab = in.matrix("pab", 0, n1, 0, n2, of_shells);

  for (int left = in.next("ngrid_nonzero", 1).integer(0, points); left > 0; --left) {
    const std::int64_t i = in.next("grid", 4).integer(0, nx - 1);
    const std::int64_t j = in.integer(0, ny - 1);
    const std::int64_t k = in.integer(0, nz - 1);
    task.grid.emplace_back(i + nx * (j + ny * k), in.real());
  }
  task.hab = in.matrix("hab", o1, count_a, o2, count_b, of_shells);
  task.force_a = in.next("force_a", 3).reals();
  task.force_b = in.next("force_b", 3).reals();
  task.virial = in.rows("virial");
  in.next("#the_end", 0);
  return task;
}

} // namespace tercet::io
