// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Access to a field whose precision and vector width are known only at run time. All threads take
// the same branch, so one kernel serves every mixture of formats.

#include <tercet/lattice/detail/codec.hpp>

#include "field/site_values.hpp"

namespace tercet::lattice::detail {

/// A pack: the consecutive sites of one parity that a thread works on at once, one in each SIMD
/// lane. On a GPU it is a single site. Only the first `count` exist.
struct SitePack {
  int parity;
  Index cb;
  int count;
};

/// A CPU writes an output with non-temporal stores from this size on.
inline constexpr std::size_t large_output_bytes = std::size_t{16} << 20U;

/// A site in fixed point is too small to keep a GPU's memory busy, so each thread also brings the
/// one that lies this far ahead into the shared cache.
inline constexpr Index gpu_prefetch_sites = 16384;

/// The pad of fields that a kernel reads in many streams. On a CPU, a stride that is a power of two
/// would put them all into one cache set.
inline Index cache_pad(const Geometry& geometry) {
  return Processor::relies_on_caches && geometry.half_volume() % 256 == 0 ? 16 : 0;
}

/// Calls `action.template run<Storage>()` for the type of a precision.
template <class Action>
KOKKOS_FORCEINLINE_FUNCTION void with_storage(Precision precision, const Action& action) {
  if (precision == Precision::float64) {
    action.template run<double>();
  } else if (precision == Precision::float32) {
    action.template run<float>();
  } else if (precision == Precision::half) {
    action.template run<Half>();
  } else {
    action.template run<Quarter>();
  }
}

/// Makes that prefetch of a site, if it exists.
template <class Storage, int Width, int Size>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_later(const Blocks& blocks, int parity, Index cb) {
  if constexpr (!Processor::runs_out_of_order && is_fixed_point<Storage>) {
    if (cb < blocks.stride) {
      const auto* vectors = reinterpret_cast<const Vector<Storage, Width>*>(blocks.values);
      prefetch_l2(blocks.norms + parity * blocks.odd_norms + cb, 0);
      for (int v = 0; v < Size / Width; ++v) {
        prefetch_l2(vectors + parity * blocks.odd_vectors + v * blocks.stride + cb, 0);
      }
    }
  }
}

/// Loads a full pack, or stores one if its values are const.
template <class Real, class Values>
struct Transfer {
  const Blocks& blocks;
  int parity;
  Index cb;
  Values& values;
  TransferMode mode;

  template <class Storage>
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    if constexpr (Processor::has_simd) {
      if (blocks.width == 1) {
        return with_width<Storage, 1>();
      }
    }
    if constexpr (Values::size % 8 == 0) {
      if (blocks.width == 8) {
        return with_width<Storage, 8>();
      }
      if (blocks.width == 4) {
        return with_width<Storage, 4>();
      }
    }
    with_width<Storage, 2>();
  }

  template <class Storage, int Width>
  KOKKOS_FORCEINLINE_FUNCTION void with_width() const {
    if constexpr (std::is_const_v<Values>) {
      store_sites<Storage, Width, Real, lane_count<Real>>(blocks, parity, cb, values.reals, mode);
    } else {
      const auto* vectors = reinterpret_cast<const Vector<Storage, Width>*>(blocks.values);
      prefetch_later<Storage, Width, Values::size>(blocks, parity, cb + gpu_prefetch_sites);
      load_sites<Storage, Width, Real, lane_count<Real>>(vectors, blocks, parity, cb, values.reals,
                                                         mode);
    }
  }
};

template <class Real, class Values>
TERCET_CPU_NOINLINE void transfer(const Blocks& blocks, int parity, Index cb, Values& values,
                                  TransferMode mode) {
  with_storage(blocks.precision, Transfer<Real, Values>{blocks, parity, cb, values, mode});
}

/// Whether a CPU's pack lacks some sites, or lies in two tiles.
template <int Lanes>
KOKKOS_FORCEINLINE_FUNCTION bool is_irregular(const Blocks& field, SitePack sites) {
  return sites.count < Lanes ||
         (field.width == 1 && (sites.cb & (field_tile - 1)) + Lanes > field_tile);
}

/// Where real k of a site is in a tiled field, counted in numbers.
KOKKOS_FORCEINLINE_FUNCTION Index tiled_place(const Blocks& field, int reals, int parity, Index cb,
                                              int k) {
  return parity * field.odd_vectors + (cb & -field_tile) * reals + k * field_tile +
         (cb & (field_tile - 1));
}

/// A copy of an irregular pack, filled up with zeros.
class FilledPack {
public:
  FilledPack(const Blocks& field, SitePack sites, int reals)
      : field_(field), sites_(sites), reals_(reals), blocks_(field) {
    blocks_.values = values_;
    blocks_.norms = norms_;
    blocks_.stride = most_sites;
  }

  const Blocks& blocks() const { return blocks_; }

  [[gnu::noinline]] void exchange(bool to_field) {
    const auto move = [&](void* here, void* there, std::size_t bytes) {
      std::memcpy(to_field ? there : here, to_field ? here : there, bytes);
    };
    const Index bytes = field_.width * bytes_per_real(field_.precision);
    const Index first = sites_.parity * field_.odd_vectors + sites_.cb;
    for (int v = 0; v < reals_ / field_.width; ++v) {
      std::byte* const row = values_ + v * most_sites * bytes;
      if (field_.width > 1) {
        move(row, field_.values + (first + v * field_.stride) * bytes, bytes * sites_.count);
        continue;
      }
      for (int i = 0; i < sites_.count; ++i) {
        move(row + i * bytes,
             field_.values + tiled_place(field_, reals_, sites_.parity, sites_.cb + i, v) * bytes,
             bytes);
      }
    }
    if (field_.norms != nullptr) {
      move(norms_, field_.norms + sites_.parity * field_.odd_norms + sites_.cb,
           sizeof(float) * sites_.count);
    }
  }

private:
  static constexpr int most_sites = lane_count<float>;
  const Blocks& field_;
  SitePack sites_;
  int reals_;
  Blocks blocks_;
  alignas(cache_line) std::byte values_[24 * sizeof(double) * most_sites] = {};
  float norms_[most_sites] = {};
};

/// Lanes without a site become zero.
template <class Real, int Spins>
KOKKOS_FORCEINLINE_FUNCTION void load(const Blocks& field, SitePack sites,
                                      SiteValues<Real, Spins>& values, TransferMode mode = {}) {
  if constexpr (1 < lane_count<Real>) {
    if (is_irregular<lane_count<Real>>(field, sites)) [[unlikely]] {
      FilledPack filled(field, sites, 6 * Spins);
      filled.exchange(false);
      return transfer<Real>(filled.blocks(), 0, 0, values, TransferMode{});
    }
  }
  transfer<Real>(field, sites.parity, sites.cb, values, mode);
}

template <class Real, int Spins>
KOKKOS_FORCEINLINE_FUNCTION void store(const Blocks& field, SitePack sites,
                                       const SiteValues<Real, Spins>& values, TransferMode mode) {
  if constexpr (1 < lane_count<Real>) {
    if (is_irregular<lane_count<Real>>(field, sites)) [[unlikely]] {
      FilledPack filled(field, sites, 6 * Spins);
      transfer<Real>(filled.blocks(), 0, 0, values, TransferMode{mode.rounding, false});
      return filled.exchange(true);
    }
  }
  transfer<Real>(field, sites.parity, sites.cb, values, mode);
}

/// Component i = 3 * spin + colour of one site, of a field that is not in tiles.
template <class Storage>
KOKKOS_FORCEINLINE_FUNCTION Pair<double> load_component(const Blocks& field, int parity, Index cb,
                                                        int i) {
  const int shift = field.width / 4; // log2 of the pairs in a vector
  const Index vector = parity * field.odd_vectors + (i >> shift) * field.stride + cb;
  const Vector<Storage, 2> pair = reinterpret_cast<const Vector<Storage, 2>*>(
      field.values)[(vector << shift) + (i & ((1 << shift) - 1))];
  if constexpr (is_fixed_point<Storage>) {
    const float step =
        step_of<Storage>(field.norms[parity * field.odd_norms + cb], field.norm_is_step);
    return {static_cast<float>(pair.numbers[0]) * step, static_cast<float>(pair.numbers[1]) * step};
  } else {
    return {pair.numbers[0], pair.numbers[1]};
  }
}

template <class Storage>
using SpinorLanes = SiteValues<RealOf<Storage>, 4>;

template <class Storage>
inline constexpr int spinor_width = default_vector_width(sizeof(Storage), 4);

/// `load` for a field of four spins in the default width or in tiles. A GPU then needs no branches.
template <class Storage>
KOKKOS_FORCEINLINE_FUNCTION void load_as(const Blocks& field, SitePack sites,
                                         SpinorLanes<Storage>& values, TransferMode mode = {}) {
  if constexpr (Processor::needs_constant_indices) {
    constexpr int width = spinor_width<Storage>;
    load_sites<Storage, width, RealOf<Storage>, 1>(
        reinterpret_cast<const Vector<Storage, width>*>(field.values), field, sites.parity,
        sites.cb, values.reals);
  } else {
    load(field, sites, values, mode);
  }
}

template <class Storage>
KOKKOS_FORCEINLINE_FUNCTION void store_as(const Blocks& field, SitePack sites,
                                          const SpinorLanes<Storage>& values,
                                          TransferMode mode = {}) {
  if constexpr (Processor::needs_constant_indices) {
    store_sites<Storage, spinor_width<Storage>, RealOf<Storage>, 1>(field, sites.parity, sites.cb,
                                                                    values.reals, {});
  } else {
    store(field, sites, values, mode);
  }
}

/// Cuts a field into packs in the order of its memory, for kernels that touch fields alone.
template <class Real>
class PackRange {
public:
  explicit PackRange(const ConstField& field)
      : half_volume_(field.geometry().half_volume()),
        per_parity_(ceil_div<Index>(half_volume_, lane_count<Real>)), sites_(field.sites()) {}

  /// Cuts memory that has no gaps into runs instead. The fields then need the stride `lanes`.
  static PackRange in_runs(const ConstField& field) {
    PackRange range(field);
    range.per_parity_ = field.site_count() / lane_count<Real>;
    range.step_ *= 6 * field.spins() / field.vector_width();
    range.half_volume_ = range.per_parity_ * range.step_;
    range.sites_ = Sites::even;
    return range;
  }

  KOKKOS_FUNCTION Index count() const { return (sites_ == Sites::all ? 2 : 1) * per_parity_; }

  KOKKOS_FORCEINLINE_FUNCTION SitePack operator()(Index i) const {
    const bool second = i >= per_parity_;
    const Index cb = (second ? i - per_parity_ : i) * (Processor::has_simd ? step_ : 1);
    const Index left = half_volume_ - cb;
    return {second || sites_ == Sites::odd ? 1 : 0, cb,
            left < lane_count<Real> ? static_cast<int>(left) : lane_count<Real>};
  }

private:
  Index half_volume_;
  Index per_parity_;
  Index step_ = lane_count<Real>;
  Sites sites_;
};

} // namespace tercet::lattice::detail
