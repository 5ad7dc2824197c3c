#pragma once

// C = A B^T for matrices of few rows and very many columns, added up in a fixed order.

#include <tercet/core/detail/arch/vendor_blas.hpp>
#include <tercet/core/detail/launch.hpp>
#include <tercet/core/views.hpp>

#if !defined(TERCET_VENDOR_BLAS)
#include <KokkosBatched_Gemm_Decl.hpp>
#endif

#include <algorithm>

namespace tercet::lattice::detail {

using Matrix = ComplexMatrix;

#if defined(TERCET_VENDOR_BLAS)

class LongProduct {
public:
  LongProduct(const ExecutionSpace& exec, int /*rows*/, int /*columns*/, Index /*length*/)
      : blas_(exec) {}

  void operator()(const ExecutionSpace& exec, const Matrix& a, const Matrix& b,
                  const Matrix& c) const {
    blas_.multiply_transposed(exec, a, b, c);
  }

private:
  VendorBlas blas_;
};

#else

// Kokkos Kernels' own gemm shares out the elements of C, which are too few. So the long direction
// is cut into pieces, and a thread multiplies one tile of one piece.

using PartialProducts = View<Kokkos::complex<double>***>; // (row, column, piece)

inline constexpr int product_tile = 4;

inline Index product_pieces(int rows, int columns, Index length) {
  const Index tiles = ceil_div<Index>(rows, product_tile) * ceil_div<Index>(columns, product_tile);
  // On a CPU, the tiles of a piece find it in the cache.
  const Index wanted = ceil_div<Index>(tuned({.gpu = 1 << 16, .cpu = 1 << 14}), tiles);
  return std::clamp<Index>(length / 64, 1, std::min<Index>(wanted, 2048));
}

struct TileProductKernel {
  Matrix a;
  Matrix b;
  PartialProducts partial;

  KOKKOS_FUNCTION Index tiles(int direction) const {
    return ceil_div(partial.extent_int(direction), product_tile);
  }

  KOKKOS_FUNCTION Kokkos::pair<Index, Index> tile(int direction, Index number) const {
    const Index first = number % tiles(direction) * product_tile;
    return {first, Kokkos::min<Index>(first + product_tile, partial.extent_int(direction))};
  }

  KOKKOS_FUNCTION void operator()(Index i) const {
    namespace batched = KokkosBatched;
    using Gemm = batched::SerialGemm<batched::Trans::NoTranspose, batched::Trans::Transpose,
                                     batched::Algo::Gemm::Blocked>;
    const auto rows = tile(0, i);
    const auto columns = tile(1, i / tiles(0));
    const Index piece = i / tiles(0) / tiles(1);
    const Index length = a.extent_int(1);
    const Kokkos::pair<Index, Index> run(piece * length / partial.extent_int(2),
                                         (piece + 1) * length / partial.extent_int(2));
    Gemm::invoke(1.0, Kokkos::subview(a, rows, run), Kokkos::subview(b, columns, run), 0.0,
                 Kokkos::subview(partial, rows, columns, piece));
  }
};

struct PieceSumKernel {
  PartialProducts partial;
  Matrix c;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index row = i % c.extent_int(0);
    const Index column = i / c.extent_int(0);
    Kokkos::complex<double> sum = 0;
    for (int piece = 0; piece < partial.extent_int(2); ++piece) {
      sum += partial(row, column, piece);
    }
    c(row, column) = sum;
  }
};

class LongProduct {
public:
  /// Prepares for a C of `rows` by `columns`, and factors of `length` columns.
  LongProduct(const ExecutionSpace& exec, int rows, int columns, Index length)
      : partial_(allocate<Kokkos::complex<double>***>(
            exec, "tercet::lattice::meson_fields::partial", rows, columns,
            product_pieces(rows, columns, length))) {}

  void operator()(const ExecutionSpace& exec, const Matrix& a, const Matrix& b,
                  const Matrix& c) const {
    // Subviews of these count no references.
    const auto borrowed = [](const Matrix& m) {
      return Matrix(m.data(), m.extent(0), m.extent(1));
    };
    const TileProductKernel kernel{borrowed(a), borrowed(b),
                                   PartialProducts(partial_.data(), partial_.extent(0),
                                                   partial_.extent(1), partial_.extent(2))};
    Kokkos::parallel_for(
        "tercet::lattice::meson_fields::tiles",
        RangePolicy<>(exec, 0, kernel.tiles(0) * kernel.tiles(1) * partial_.extent_int(2)), kernel);
    Kokkos::parallel_for("tercet::lattice::meson_fields::pieces",
                         RangePolicy<>(exec, 0, static_cast<Index>(c.size())),
                         PieceSumKernel{partial_, c});
  }

private:
  PartialProducts partial_;
};

#endif

} // namespace tercet::lattice::detail
