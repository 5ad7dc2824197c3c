// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/core/error.hpp>
#include <tercet/core/types.hpp>

#include <type_traits>

namespace tercet {

/// A parameter that takes the View that you have: LayoutLeft, LayoutRight or LayoutStride, managed
/// or not, in any memory that the kernels can reach. It copies no data and keeps none alive, and
/// you need never name it. A View of another rank, value type or memory space does not compile.
template <class DataType>
class AnyView {
  using Model = View<DataType>;

public:
  using value_type = typename Model::value_type;                ///< It is const for an input.
  using non_const_value_type = std::remove_const_t<value_type>; ///< The same without const.
  static constexpr int dimensions = Model::rank();              ///< The number of indices.
  using Indices = Kokkos::Array<Index, dimensions>;             ///< A number for each index.

  /// No elements.
  AnyView() = default;

  /// Element (i, j, ...) is at data[i * strides[0] + j * strides[1] + ...].
  AnyView(value_type* data, const Indices& extents, const Indices& strides)
      : data_(data), extents_(extents), strides_(strides) {}

  /// Refers to a View's data.
  /// @throws Error if an extent that DataType fixes differs at run time, or if the strides of an
  ///   output make its elements overlap.
  template <class GivenData, class... Properties>
  AnyView(const Kokkos::View<GivenData, Properties...>& view) { // NOLINT(*-explicit-*)
    if constexpr (suits<Kokkos::View<GivenData, Properties...>>()) {
      data_ = view.data();
      for (int d = 0; d < dimensions; ++d) {
        extents_[d] = static_cast<Index>(view.extent(d));
        strides_[d] = static_cast<Index>(view.stride(d));
        require(Model::static_extent(d) == 0 || view.extent(0) == 0 ||
                    Model::static_extent(d) == view.extent(d),
                "View: expected the extent ", Model::static_extent(d), " for index ", d, ", got ",
                view.extent(d));
      }
      require(std::is_const_v<value_type> || lies_apart(),
              "View: expected an output whose elements lie apart, but its strides overlap them");
    }
  }

  /// An output may serve as an input.
  template <
      class Other,
      std::enable_if_t<std::is_same_v<typename View<Other>::const_data_type, DataType>, int> = 0>
  AnyView(const AnyView<Other>& other) // NOLINT(*-explicit-*)
      : AnyView(other.data(), other.extents(), other.strides()) {}

  /// One element. Indices are not checked.
  template <class... I>
  KOKKOS_FORCEINLINE_FUNCTION value_type& operator()(I... indices) const {
    static_assert(sizeof...(I) == dimensions);
    Index offset = 0;
    int d = 0;
    ((offset += static_cast<Index>(indices) * strides_[d++]), ...);
    return data_[offset];
  }

  /// The first element.
  [[nodiscard]] KOKKOS_FUNCTION value_type* data() const { return data_; }

  /// The number of values that index d takes.
  [[nodiscard]] KOKKOS_FUNCTION Index extent(int d) const { return extents_[d]; }

  /// The distance between elements that differ by 1 in index d.
  [[nodiscard]] KOKKOS_FUNCTION Index stride(int d) const { return strides_[d]; }

  /// All extents.
  [[nodiscard]] const Indices& extents() const { return extents_; }

  /// All strides.
  [[nodiscard]] const Indices& strides() const { return strides_; }

  /// The number of elements.
  [[nodiscard]] KOKKOS_FUNCTION Index size() const {
    Index count = 1;
    for (int d = 0; d < dimensions; ++d) {
      count *= extents_[d];
    }
    return count;
  }

  /// The distance from the first element to beyond the last.
  [[nodiscard]] Index span() const {
    Index last = 0;
    for (int d = 0; d < dimensions; ++d) {
      last += (extents_[d] - 1) * strides_[d];
    }
    return size() > 0 ? last + 1 : 0;
  }

  /// Whether the elements lie as those of a tercet::View: without gaps, the first index fastest.
  [[nodiscard]] bool is_packed() const {
    bool packed = true;
    for (Index d = 0, before = 1; d < dimensions; before *= extents_[d++]) {
      packed = packed && (extents_[d] == 1 || strides_[d] == before);
    }
    return packed || size() == 0;
  }

private:
  // Each index must step over everything that the indices of smaller stride reach.
  [[nodiscard]] bool lies_apart() const {
    bool apart = true;
    for (int d = 0; d < dimensions; ++d) {
      Index reach = 0;
      for (int e = 0; e < dimensions; ++e) {
        reach += e != d && strides_[e] <= strides_[d] ? (extents_[e] - 1) * strides_[e] : 0;
      }
      apart = apart && (extents_[d] == 1 || strides_[d] > reach);
    }
    return apart || size() == 0;
  }

  template <class Given>
  static constexpr bool has_fixed_extents() {
    for (int d = 0; d < dimensions && Given::rank() == Model::rank(); ++d) {
      if (Model::static_extent(d) != 0 && Given::static_extent(d) != 0 &&
          Model::static_extent(d) != Given::static_extent(d)) {
        return false;
      }
    }
    return true;
  }

  template <class Given>
  static constexpr bool suits() {
    constexpr bool rank = Given::rank() == Model::rank();
    constexpr bool type =
        std::is_same_v<typename Given::non_const_value_type, non_const_value_type>;
    constexpr bool access =
        std::is_const_v<value_type> || !std::is_const_v<typename Given::value_type>;
    constexpr bool space =
        Kokkos::SpaceAccessibility<ExecutionSpace, typename Given::memory_space>::accessible;
    static_assert(
        rank,
        "Tercet: this View has the wrong rank for the argument; see the DataType of AnyView above");
    static_assert(type, "Tercet: this View has the wrong value type for the argument; see the "
                        "DataType of AnyView above");
    static_assert(
        access,
        "Tercet: the call writes to this argument, so its View must not be of const values");
    static_assert(space, "Tercet: the kernels cannot reach this View's memory space; copy it to "
                         "tercet::MemorySpace");
    static_assert(has_fixed_extents<Given>(), "Tercet: this View has the wrong fixed extent for "
                                              "the argument; see the DataType of AnyView above");
    return rank && type && access && space;
  }

  value_type* data_ = nullptr;
  Indices extents_{};
  Indices strides_{};
};

/// A View of rank 1 that a field or a struct keeps. It is made from any View that an AnyView takes,
/// but its elements must have no gaps. It keeps data in MemorySpace alive, as a View does.
template <class DataType>
class PackedView : public View<DataType> {
public:
  /// No elements.
  PackedView() = default;

  /// Shares a View's data.
  /// @throws Error if it has gaps, where Kokkos' own conversion would abort.
  template <class GivenData, class... Properties>
  PackedView(const Kokkos::View<GivenData, Properties...>& view) // NOLINT(*-explicit-*)
      : View<DataType>(share(view)) {}

  /// Whether it has no elements. Not every Kokkos has this for its Views.
  [[nodiscard]] KOKKOS_FUNCTION bool empty() const { return this->extent(0) == 0; }

private:
  template <class Given>
  static View<DataType> share(const Given& view) {
    const AnyView<DataType> checked = view;
    require(checked.is_packed(), "View: expected elements without gaps, got the stride ",
            checked.stride(0));
    if constexpr (Kokkos::SpaceAccessibility<MemorySpace,
                                             typename Given::memory_space>::assignable) {
      if (checked.stride(0) == 1) {
        return view;
      }
    }
    return View<DataType>(checked.data(), checked.size());
  }
};

namespace detail {

template <class T>
inline constexpr bool is_single =
    std::is_same_v<T, float> || std::is_same_v<T, Kokkos::complex<float>>;

/// The precision of a call that serves float and double, by one of its Views. A View of any other
/// values counts as double, so that AnyView refuses it in words.
template <class Given>
using RealIn =
    std::conditional_t<is_single<std::remove_const_t<typename Given::value_type>>, float, double>;

} // namespace detail
} // namespace tercet
