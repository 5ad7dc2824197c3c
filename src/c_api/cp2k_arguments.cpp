// SPDX-License-Identifier: BSD-3-Clause

#include "c_api/cp2k_arguments.hpp"

#include <tercet/core/error.hpp>

#include <algorithm>
#include <initializer_list>

namespace tercet::cp2k {
namespace {

void require_arrays(const char* what, int count, std::initializer_list<const void*> arrays) {
  require(count >= 0, "expected at least 0 ", what, ", got ", count);
  require(count == 0 || std::ranges::count(arrays, nullptr) == 0, "expected the arrays of ", count,
          " ", what, ", got NULL");
}

/// What is not a valid index from 1 stays invalid.
int from_zero(int index) {
  return std::max(index, 0) - 1;
}

grid::Vec3 vector_at(const double* values, std::ptrdiff_t i) {
  return {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
}

grid::Int3 indices_at(const int* values, std::ptrdiff_t i) {
  return {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
}

grid::Mat3 matrix_at(const double* values, std::ptrdiff_t i) {
  return {vector_at(values, 3 * i), vector_at(values, 3 * i + 1), vector_at(values, 3 * i + 2)};
}

} // namespace

grid::Basis to_basis(const BasisArguments& in) {
  require_arrays("sets", in.nset, {in.lmin, in.lmax, in.npgf, in.nsgf_set, in.first_sgf, in.zet});
  require_arrays("functions", in.nsgf, {in.sphi});
  grid::Basis basis;
  int first = 0;
  for (std::ptrdiff_t s = 0; s < in.nset; ++s) {
    require(in.lmax[s] >= 0 && in.lmax[s] <= grid::max_angular_momentum,
            "lmax: expected shells up to l = ", grid::max_angular_momentum, ", got ", in.lmax[s]);
    require(in.npgf[s] >= 0 && in.npgf[s] <= in.maxpgf, "npgf: expected 0 to maxpgf = ", in.maxpgf,
            ", got ", in.npgf[s]);
    const std::ptrdiff_t width = std::ptrdiff_t{in.npgf[s]} * grid::cartesian_count(in.lmax[s]);
    require(width <= in.maxco, "maxco: expected at least ", width, ", got ", in.maxco);
    require(in.nsgf_set[s] >= 0 && in.nsgf_set[s] <= in.nsgf - first, "nsgf_set: expected 0 to ",
            in.nsgf - first, ", got ", in.nsgf_set[s]);
    require(in.first_sgf[s] == first + 1, "first_sgf: expected ", first + 1,
            ", after the sets before it, got ", in.first_sgf[s]);
    const double* exponents = in.zet + s * in.maxpgf;
    grid::ShellSet set{
        in.lmin[s], in.lmax[s], in.nsgf_set[s], {exponents, exponents + in.npgf[s]}, {}};
    for (int f = 0; f < set.function_count; ++f, ++first) {
      const double* row = in.sphi + std::ptrdiff_t{first} * in.maxco;
      set.coefficients.insert(set.coefficients.end(), row, row + width);
    }
    basis.push_back(std::move(set));
  }
  require(first == in.nsgf, "nsgf: expected ", first, ", the sum of nsgf_set, got ", in.nsgf);
  return basis;
}

void fill_list(const ListArguments& in, grid::TaskList& list) {
  require_arrays("atoms", in.natoms, {in.atom_positions, in.atom_kinds});
  require_arrays("blocks", in.nblocks, {in.block_offsets});
  require_arrays(
      "levels", in.nlevels,
      {in.npts_global, in.npts_local, in.shift_local, in.border_width, in.dh, in.dh_inv});
  require_arrays("tasks", in.ntasks,
                 {in.level, in.iatom, in.jatom, in.iset, in.jset, in.ipgf, in.jpgf, in.border_mask,
                  in.block_num, in.radius, in.rab});
  list.orthorhombic = in.orthorhombic;
  list.matrix_size = 0;
  list.block_offsets.assign(in.block_offsets, in.block_offsets + in.nblocks);
  list.atoms.resize(in.natoms);
  for (int i = 0; i < in.natoms; ++i) {
    list.atoms[i] = {vector_at(in.atom_positions, i), from_zero(in.atom_kinds[i])};
  }
  list.levels.resize(in.nlevels);
  for (int l = 0; l < in.nlevels; ++l) {
    list.levels[l] = {matrix_at(in.dh, l),           matrix_at(in.dh_inv, l),
                      indices_at(in.npts_global, l), indices_at(in.npts_local, l),
                      indices_at(in.shift_local, l), indices_at(in.border_width, l)};
  }
  list.tasks.resize(in.ntasks);
  for (int t = 0; t < in.ntasks; ++t) {
    list.tasks[t] = {{from_zero(in.iatom[t]), from_zero(in.iset[t]), from_zero(in.ipgf[t])},
                     {from_zero(in.jatom[t]), from_zero(in.jset[t]), from_zero(in.jpgf[t])},
                     from_zero(in.level[t]),
                     from_zero(in.block_num[t]),
                     in.border_mask[t],
                     in.radius[t],
                     vector_at(in.rab, t)};
  }
}

} // namespace tercet::cp2k
