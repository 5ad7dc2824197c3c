#pragma once

#include <tercet/core/error.hpp>
#include <tercet/core/types.hpp>

#include <cstdint>
#include <limits>

namespace tercet::lattice {

/// 16-bit fixed point (not IEEE half): integers in [-32767, 32767] and one float norm per site.
using Half = std::int16_t;

namespace detail {

using namespace tercet::detail;

template <class Storage>
struct StorageTraits {};

template <>
struct StorageTraits<double> {
  using Real = double;
};

template <>
struct StorageTraits<float> {
  using Real = float;
};

template <>
struct StorageTraits<Half> {
  using Real = float;
};

template <class Storage>
inline constexpr bool is_fixed_point = std::is_integral_v<Storage>;

/// Reals that are stored side by side: 16 bytes, the widest load of a GPU thread.
template <class Storage>
inline constexpr int default_vector_width = static_cast<int>(16 / sizeof(Storage));

/// Q, the integer that stands for a site's largest magnitude.
template <class Storage>
inline constexpr float fixed_point_one = std::numeric_limits<Storage>::max();

/// Sets q[k] = rint(v[k] * (Q / m)), ties to even, and returns the norm m = max |v[k]|.
/// Where Q / m overflows, the site becomes zero. An infinity or NaN becomes the norm, so that the
/// whole site decodes to NaN.
template <class Storage, int Count>
KOKKOS_FORCEINLINE_FUNCTION float encode(const float (&v)[Count], Storage (&q)[Count]) {
  // Magnitudes order as their bits do, with NaN on top; fmax would drop it.
  std::uint32_t largest = 0;
  for (int k = 0; k < Count; ++k) {
    const std::uint32_t magnitude = Kokkos::bit_cast<std::uint32_t>(v[k]) & 0x7fffffffU;
    largest = magnitude > largest ? magnitude : largest;
  }
  const auto norm = Kokkos::bit_cast<float>(largest);
  const float scale = largest == 0 ? 0.0F : fixed_point_one<Storage> / norm;
  if (scale > 0 && Kokkos::isfinite(scale)) {
    for (int k = 0; k < Count; ++k) {
      q[k] = static_cast<Storage>(static_cast<int>(Kokkos::nearbyint(v[k] * scale)));
    }
  } else {
    for (int k = 0; k < Count; ++k) {
      q[k] = 0;
    }
  }
  return norm;
}

/// The value q * (m * (1 / Q)) of an integer at a site with the norm m.
template <class Storage>
KOKKOS_FORCEINLINE_FUNCTION float decode(Storage q, float norm) {
  return static_cast<float>(q) * (norm * (1.0F / fixed_point_one<Storage>));
}

} // namespace detail

/// The types that a field can be stored in: `double`, `float` and `Half`.
template <class T>
concept SpinorStorage = requires {
  typename detail::StorageTraits<T>::Real;
};

/// The type that kernels compute in for a storage type: double for double, otherwise float.
template <SpinorStorage Storage>
using RealOf = typename detail::StorageTraits<Storage>::Real;

} // namespace tercet::lattice
