#pragma once

#include <tercet/lattice/field.hpp>

#include <type_traits>

namespace tercet::lattice {

/// The value of a field at one site.
template <class Real>
struct Spinor {
  static constexpr int spins = 4;                    ///< The number of spin components.
  static constexpr int colours = 3;                  ///< The number of colours.
  static constexpr int components = spins * colours; ///< The number of complex numbers.
  static constexpr int size = 2 * components;        ///< The number of reals.

  Real reals[size]; ///< Indexed by 2 * (3 * spin + colour) + (0 re, 1 im).

  /// One complex component.
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> operator()(int spin, int colour) const {
    const int k = 2 * (colours * spin + colour);
    return {reals[k], reals[k + 1]};
  }

  /// Sets one complex component.
  KOKKOS_FORCEINLINE_FUNCTION void set(int spin, int colour, const Kokkos::complex<Real>& value) {
    const int k = 2 * (colours * spin + colour);
    reals[k] = value.real();
    reals[k + 1] = value.imag();
  }
};

namespace detail {

template <class Real, int Length>
struct SpinorTile;

} // namespace detail

/// Reads and writes whole sites of a field inside a kernel, whatever their storage.
///
/// Make it on the host and capture it by value. A `const` Storage gives read-only access. Real is
/// the type that the kernel computes in. Sites are not checked: they must belong to the field.
template <class Storage, class Real = RealOf<std::remove_const_t<Storage>>>
class SpinorAccessor {
  using Stored = std::remove_const_t<Storage>;
  template <class T>
  using ConstLike = std::conditional_t<std::is_const_v<Storage>, const T, T>;
  static_assert(SpinorStorage<Stored>, "a field is stored in double, float or Half");
  static_assert(std::is_same_v<Real, double> || std::is_same_v<Real, float>,
                "a kernel computes in double or float");

  static constexpr int size = Spinor<Real>::size;
  static constexpr int width = detail::default_vector_width<Stored>;

  // The alignment lets the compiler move it with one instruction.
  struct alignas(width * sizeof(Stored)) Vector {
    Stored lanes[width];
  };

public:
  /// Shares the field's data.
  explicit SpinorAccessor(const SpinorField<Stored>& field)
      : values_(field.values()), norms_(field.norms()), stride_(field.stride()) {
    if (field.sites() == Sites::all) {
      odd_vectors_ = stride_ * (size / width);
      odd_norms_ = stride_;
    }
  }

  /// The value at a site.
  KOKKOS_FORCEINLINE_FUNCTION Spinor<Real> load(Site site) const {
    Spinor<Real> spinor;
    for (int v = 0; v < size / width; ++v) {
      const Vector vector = vector_at(site, v);
      for (int lane = 0; lane < width; ++lane) {
        spinor.reals[v * width + lane] = value(site, vector.lanes[lane]);
      }
    }
    return spinor;
  }

  /// Sets the value at a site, rounding to nearest. Fixed point is encoded from floats.
  KOKKOS_FORCEINLINE_FUNCTION void store(Site site, const Spinor<Real>& spinor) const {
    static_assert(!std::is_const_v<Storage>, "this accessor is read-only");
    RealOf<Stored> rounded[size];
    for (int k = 0; k < size; ++k) {
      rounded[k] = static_cast<RealOf<Stored>>(spinor.reals[k]);
    }
    if constexpr (detail::is_fixed_point<Stored>) {
      Stored integers[size];
      norm_at(site) = detail::encode(rounded, integers);
      write(site, integers);
    } else {
      write(site, rounded);
    }
  }

private:
  template <class, int>
  friend struct detail::SpinorTile;

  KOKKOS_FORCEINLINE_FUNCTION Real value([[maybe_unused]] Site site, Stored number) const {
    if constexpr (detail::is_fixed_point<Stored>) {
      return detail::decode(number, norm_at(site));
    } else {
      return static_cast<Real>(number);
    }
  }

  // Offsets count vectors: nvcc splits a store whose address is counted in single numbers.
  KOKKOS_FORCEINLINE_FUNCTION auto& vector_at(Site site, int v) const {
    auto* vectors = reinterpret_cast<ConstLike<Vector>*>(values_.data());
    return vectors[site.parity * odd_vectors_ + v * stride_ + site.cb];
  }

  KOKKOS_FORCEINLINE_FUNCTION auto& norm_at(Site site) const {
    return norms_(site.parity * odd_norms_ + site.cb);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(Site site, const Stored (&numbers)[size]) const {
    for (int v = 0; v < size / width; ++v) {
      Vector vector;
      for (int lane = 0; lane < width; ++lane) {
        vector.lanes[lane] = numbers[v * width + lane];
      }
      vector_at(site, v) = vector;
    }
  }

  View<Storage*> values_;
  View<ConstLike<float>*> norms_;
  Index stride_;
  Index odd_vectors_ = 0; // where the odd block starts; 0 in a field of one parity
  Index odd_norms_ = 0;
};

} // namespace tercet::lattice
