// SPDX-License-Identifier: BSD-3-Clause

#include "matrix/operators.hpp"

#include <tercet/core/error.hpp>

#include <algorithm>
#include <vector>

namespace tercet::grid::detail {
namespace {

/// A sum of moves. In a product, the left factor acts first.
using Sum = std::vector<Move>;
using Side = Path Move::*;
constexpr Side on_a = &Move::a;
constexpr Side on_b = &Move::b;

Path then(Path first, const Path& second) {
  for (int s = 0; s < second.steps; ++s, ++first.steps) {
    first.axis[first.steps] = second.axis[s];
    first.lowers[first.steps] = second.lowers[s];
  }
  first.exponent_power = static_cast<std::int8_t>(first.exponent_power + second.exponent_power);
  return first;
}

Sum operator*(const Sum& left, const Sum& right) {
  Sum product;
  for (const Move& l : left) {
    for (const Move& r : right) {
      product.push_back({l.weight * r.weight, then(l.a, r.a), then(l.b, r.b)});
    }
  }
  return product;
}

Sum operator+(Sum left, const Sum& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Sum number(double value) {
  return {Move{value, {}, {}}};
}

Sum exponent(Side side) {
  Move move;
  (move.*side).exponent_power = 1;
  return {move};
}

Sum step(Side side, int axis, bool lowers) {
  Move move;
  move.*side = {1, {static_cast<std::int8_t>(axis), 0}, {lowers, false}, 0};
  return {move};
}

Sum position(Side side, int axis) {
  return step(side, axis, false);
}

Sum derivative(Side side, int axis) {
  return step(side, axis, true) + number(-2) * exponent(side) * position(side, axis);
}

Sum both(int axis) {
  return derivative(on_a, axis) * derivative(on_b, axis);
}

Sum current(int axis) {
  return derivative(on_b, axis) + number(-1) * derivative(on_a, axis);
}

/// The last digits of a func's number name axes, from 1.
Sum expand(int func) {
  const int family = func / 100;
  const int tens = func / 10 % 10;
  const int axis = func % 10 - 1;
  const bool has_axis = axis >= 0 && axis < 3;
  if (func == 100) {
    return number(1);
  }
  if (func == 200) {
    return number(0.5) * (both(0) + both(1) + both(2));
  }
  if (family == 4 && tens >= 1 && tens <= 3 && has_axis) {
    return current(tens - 1) * position(on_b, axis);
  }
  if (func >= 904 && func <= 906) {
    return number(-1) * derivative(on_b, axis - 3);
  }
  switch (tens == 0 && has_axis ? family : 0) {
  case 3:
    return current(axis);
  case 5:
    return derivative(on_a, axis) + derivative(on_b, axis);
  case 6:
    return both(axis);
  case 7:
    return both(axis) * both((axis + 1) % 3);
  case 8:
    return both(axis) * both(axis);
  case 9:
    return number(-1) * derivative(on_a, axis);
  case 10:
    return number(2) * exponent(on_a) * position(on_a, axis);
  default:
    fail("func: expected one of the 35 values of tercet::grid::Func, got ", func);
  }
}

} // namespace

Operator operator_of(Func func) {
  Operator op;
  for (const Move& move : expand(static_cast<int>(func))) {
    op.moves[op.count++] = move;
    op.raise_a = std::max<int>(op.raise_a, move.a.steps);
    op.raise_b = std::max<int>(op.raise_b, move.b.steps);
    op.raise = std::max(op.raise, move.a.steps + move.b.steps);
  }
  return op;
}

} // namespace tercet::grid::detail
