#include <tercet/core/detail/arch/warp.hpp>
#include <tercet/lattice/hadrons/meson_fields.hpp>

#include "field/checks.hpp"
#include "field/spin_algebra.hpp"
#include "hadrons/long_product.hpp"
#include "hadrons/plan_data.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tercet::lattice {
namespace detail {

struct MesonFieldData {
  Plan plan;
  MesonFieldShape shape;
  Matrix left, right, phased; // (vector, site and component)
  Matrix block;               // One product, for an output whose layout the product cannot write.
  LongProduct product;
  WorkspaceMutex mutex{};
};

/// Copies one product to its place in the output.
struct PlaceBlock {
  Matrix block;
  AnyView<Kokkos::complex<double>**> out;

  KOKKOS_FUNCTION void operator()(Index i) const {
    out(i % out.extent(0), i / out.extent(0)) = block.data()[i];
  }
};

/// Writes the product of `phased` and `left` as the block of one slice and momentum.
inline void multiply_into(const ExecutionSpace& exec, const MesonFieldData& data,
                          const SliceSums& sums, int slice, int momentum) {
  const AnyView<Kokkos::complex<double>**> out(
      sums.data() + slice * sums.stride(2) + momentum * sums.stride(3),
      {sums.extent(0), sums.extent(1)}, {sums.stride(0), sums.stride(1)});
  if (out.is_packed()) {
    return data.product(exec, data.phased, data.left,
                        Matrix(out.data(), out.extent(0), out.extent(1)));
  }
  data.product(exec, data.phased, data.left, data.block);
  Kokkos::parallel_for("tercet::lattice::meson_fields::place", RangePolicy<>(exec, 0, out.size()),
                       PlaceBlock{data.block, out});
}

/// Numbers the sites of one slice.
struct Slice {
  Geometry geometry;
  Along along;
  int index;

  KOKKOS_FUNCTION Index plane_volume() const { return Index{geometry.x} * geometry.y; }

  KOKKOS_FUNCTION int z(Index i) const {
    return along == Along::t ? static_cast<int>(i / plane_volume()) : index;
  }

  KOKKOS_FUNCTION int t(Index i) const {
    return along == Along::t ? index : static_cast<int>(i / plane_volume());
  }

  KOKKOS_FUNCTION Site site(Index i) const {
    return geometry.site((Index{t(i)} * geometry.z + z(i)) * plane_volume() + i % plane_volume());
  }
};

/// Copies a slice of some vectors, times a gamma matrix, into as many rows of a matrix.
struct GatherKernel {
  static constexpr int most_vectors = 8; // their numbers fill a cache line of a column

  Slice slice;
  Blocks fields[most_vectors];
  int count;
  int components;
  int flip; // the gamma matrix has factors[a] at (a, a ^ flip)
  Pair<double> factors[4];
  bool conjugate;
  int first_row;
  Matrix matrix;

  struct OneSite {
    const GatherKernel& kernel;
    Blocks field;
    int row;
    Index i;

    template <class Storage>
    KOKKOS_FORCEINLINE_FUNCTION void run() const {
      const Site site = kernel.slice.site(i);
      TERCET_NO_UNROLL
      for (int c = 0; c < kernel.components; ++c) {
        Pair<double> value{};
        value.add_product(kernel.factors[c / 3],
                          load_component<Storage>(field, site.parity, site.cb,
                                                  3 * ((c / 3) ^ kernel.flip) + c % 3));
        kernel.matrix(row, i * kernel.components + c) =
            Kokkos::complex<double>(value.re, kernel.conjugate ? -value.im : value.im);
      }
    }
  };

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto k = static_cast<int>(i % most_vectors);
    // Constant indices keep the fields in a GPU's launch arguments.
    Blocks field;
    TERCET_UNROLL
    for (int other = 0; other < most_vectors; ++other) {
      if (other == k) {
        field = fields[other];
      }
    }
    if (k < count) {
      with_storage(field.precision, OneSite{*this, field, first_row + k, i / most_vectors});
    }
  }
};

/// Multiplies each column of a matrix by the phase of its site.
struct PhaseKernel {
  Slice slice;
  Phases phases;
  int momentum;
  int components;
  Matrix from;
  Matrix to;

  KOKKOS_FUNCTION void operator()(Index element) const {
    const auto rows = static_cast<Index>(from.extent(0));
    const Index i = element / rows / components;
    const Geometry& geometry = slice.geometry;
    Pair<double> in_plane{};
    in_plane.add_product(phases.x(phases.x_wave(momentum), static_cast<int>(i % geometry.x)),
                         phases.y(momentum, i / geometry.x % geometry.y));
    Pair<double> phase{};
    phase.add_product(in_plane, phases.zt(momentum, slice.z(i), slice.t(i)));
    to.data()[element] = Kokkos::complex<double>(phase.re, phase.im) * from.data()[element];
  }
};

inline void gather(const ExecutionSpace& exec, const Slice& slice,
                   std::span<const ConstField> vectors, const SpinMatrix& gamma, bool conjugate,
                   const Matrix& matrix) {
  GatherKernel kernel{
      slice,     {}, 0,     3 * vectors.front().spins(), pauli_string(gamma).flip, {},
      conjugate, 0,  matrix};
  for (int a = 0; a < 4; ++a) {
    kernel.factors[a] = {gamma[a][a ^ kernel.flip].real(), gamma[a][a ^ kernel.flip].imag()};
  }
  const Index sites = static_cast<Index>(matrix.extent(1)) / kernel.components;
  for (; kernel.first_row < std::ssize(vectors); kernel.first_row += kernel.count) {
    kernel.count =
        std::min<int>(GatherKernel::most_vectors, std::ssize(vectors) - kernel.first_row);
    for (int k = 0; k < kernel.count; ++k) {
      kernel.fields[k] = state_of(vectors[kernel.first_row + k]);
    }
    Kokkos::parallel_for("tercet::lattice::meson_fields::gather",
                         by_argument(RangePolicy<>(exec, 0, sites * GatherKernel::most_vectors)),
                         kernel);
  }
}

} // namespace detail

MesonFieldPlan::MesonFieldPlan(const ExecutionSpace& exec, const Plan& plan,
                               const MesonFieldShape& shape) {
  require(shape.left > 0 && shape.right > 0,
          "shape: expected at least one vector on each side, got ", shape.left, " and ",
          shape.right);
  require(shape.spins == 4 || shape.spins == 1, "spins: expected 4 or 1, got ", shape.spins);
  const Index length =
      3 * shape.spins * (plan.geometry().volume() / detail::state_of(plan).local_slices());
  require(length <= std::numeric_limits<int>::max(),
          "plan: expected fewer than 2^31 numbers in a slice of a vector, got ", length);
  const auto matrix = [&](const char* label, int rows) {
    return allocate<Kokkos::complex<double>**>(exec, label, rows, length);
  };
  state_.reset(new detail::MesonFieldData{
      plan,
      shape,
      matrix("tercet::lattice::meson_fields::left", shape.left),
      matrix("tercet::lattice::meson_fields::right", shape.right),
      matrix("tercet::lattice::meson_fields::phased", shape.right),
      allocate<Kokkos::complex<double>**>(exec, "tercet::lattice::meson_fields::block", shape.right,
                                          shape.left),
      {exec, shape.right, shape.left, length}});
  exec.fence("tercet::lattice::MesonFieldPlan");
}

void meson_fields(const ExecutionSpace& exec, const MesonFieldPlan& plan,
                  std::span<const ConstField> left, std::span<const ConstField> right,
                  const detail::SliceSums& out, int gamma) {
  detail::MesonFieldData& work = detail::state_of(plan);
  const MesonFieldShape& shape = work.shape;
  const int slices = work.plan.slice_count();
  const int momenta = work.plan.momentum_count();
  detail::require_size("left", left, shape.left);
  detail::require_size("right", right, shape.right);
  detail::require_whole(work.plan, "left", left.front());
  require(left.front().spins() == shape.spins, "left: expected the spins of the plan, ",
          shape.spins, ", got ", left.front().spins());
  for (const auto& [name, vectors] : {std::pair("left", left), std::pair("right", right)}) {
    for (const ConstField& vector : vectors) {
      detail::require_alike("left[0]", left.front(), name, vector);
      detail::require_outside("out", out, name, vector);
    }
  }
  require(shape.spins == 4 || gamma == 0, "gamma: expected 0 for one spin, got ", gamma);
  require(out.extent(0) == shape.right && out.extent(1) == shape.left && out.extent(2) == slices &&
              out.extent(3) == momenta,
          "out: expected the extents (", shape.right, ", ", shape.left, ", ", slices, ", ", momenta,
          "), got (", out.extent(0), ", ", out.extent(1), ", ", out.extent(2), ", ", out.extent(3),
          ")");
  const SpinMatrix unit = gamma_matrix(left.front().basis(), 0);
  const SpinMatrix matrix = gamma_matrix(left.front().basis(), gamma);

  const Kokkos::Profiling::ScopedRegion region("tercet::lattice::meson_fields");
  const detail::WorkspaceLock lock(exec, work.mutex);
  const detail::PlanData& data = detail::state_of(work.plan);
  detail::sum_over_blocks(
      exec, data, out, Update::write, [&](const detail::SliceSums& sums, Update) {
        for (int index = 0; index < data.local_slices(); ++index) {
          const detail::Slice slice{data.phases.geometry, data.along, index};
          detail::gather(exec, slice, left, unit, true, work.left);
          detail::gather(exec, slice, right, matrix, false, work.right);
          for (int momentum = 0; momentum < momenta; ++momentum) {
            Kokkos::parallel_for(
                "tercet::lattice::meson_fields::phase",
                detail::RangePolicy<>(exec, 0, static_cast<Index>(work.right.size())),
                detail::PhaseKernel{slice, data.phases, momentum, 3 * shape.spins, work.right,
                                    work.phased});

            detail::multiply_into(exec, work, sums, data.first_slice() + index, momentum);
          }
        }
      });
}

void meson_fields(const ExecutionSpace& exec, const MesonFieldPlan& plan,
                  std::span<const Field> left, std::span<const Field> right,
                  const detail::SliceSums& out, int gamma) {
  meson_fields(exec, plan, std::vector<ConstField>(left.begin(), left.end()),
               std::vector<ConstField>(right.begin(), right.end()), out, gamma);
}

} // namespace tercet::lattice
