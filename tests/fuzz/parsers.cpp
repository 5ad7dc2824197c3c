// SPDX-License-Identifier: BSD-3-Clause

#include "fuzz/parsers.hpp"

#include "io/chemistry/molden_conventions.hpp"
#include "io/chemistry/molden_occupations.hpp"
#include "support/files.hpp"
#include <tercet/io/grid_task.hpp>
#include <tercet/io/lattice_file.hpp>
#include <tercet/io/npy.hpp>
#include <tercet/io/npz.hpp>

#include <tercet/core/error.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <stdexcept>

namespace tercet::test {
namespace {

void promise(bool kept, const char* what) {
  if (!kept) {
    throw std::logic_error(what);
  }
}

template <class Values>
bool all_finite(const Values& values) {
  return std::ranges::all_of(values, [](auto value) { return std::isfinite(value); });
}

/// The path of a scratch file, which holds `bytes` until the next call.
std::string as_file(const std::string& bytes) {
  static const ScratchFolder folder;
  std::filesystem::remove(folder.path("input")); // Truncating would wait for the disk.
  return folder.write("input", bytes);
}

void decode(const io::Array& array) {
  const char kind = array.encoding().kind;
  const auto count = kind == 'S' || kind == 'U' ? std::ssize(array.values<std::string>())
                     : kind == 'c'              ? std::ssize(array.values<std::complex<float>>())
                     : kind == 'f'              ? std::ssize(array.values<double>())
                                                : std::ssize(array.values<int>());
  promise(count == array.size(), "an array has a value for each element");
}

void read_lattice(const std::string& bytes) {
  const io::LatticeFile file(as_file(bytes));
  promise(!file.header().fields.empty(), "a lattice file has a field");
  for (std::size_t f = 0; f < file.header().fields.size(); ++f) {
    std::int64_t count = 0;
    file.read(f, [&](std::int64_t /*first*/, auto numbers) { count += std::ssize(numbers); });
    promise(count == file.header().volume() * numbers_per_site(file.header().fields[f].content),
            "a field has all its sites");
  }
}

void read_npy(const std::string& bytes) {
  try {
    read_lattice(bytes); // it streams some headers, which it parses itself
  } catch (const Error&) {
    decode(io::parse_npy("input", bytes));
  }
}

void read_npz(const std::string& bytes) {
  const io::Npz file(as_file(bytes));
  decode(file.array("a"));
  decode(file.array("b"));
}

template <io::Structure (*Parse)(const std::string&, std::string_view)>
void read_structure(const std::string& bytes) {
  const io::Structure structure = Parse("input", bytes);
  promise(!structure.positions.empty(), "a structure has an atom");
  promise(std::ranges::all_of(structure.positions, all_finite<io::Point>), "positions are finite");
  promise(std::ranges::all_of(structure.cell, all_finite<io::Point>), "the cell is finite");
}

void read_molden(const std::string& bytes) {
  const io::Molden file = io::parse_molden("input", bytes);
  std::size_t functions = 0;
  for (const io::MoldenCentre& centre : file.centres) {
    promise(centre.atom < file.atoms.size(), "a centre is an atom");
    promise(all_finite(file.atoms[centre.atom].position), "positions are finite");
    for (const io::MoldenShell& shell : centre.shells) {
      promise(shell.exponents.size() == shell.weights.size() && all_finite(shell.exponents),
              "each weight has a finite exponent");
      functions += shell.size();
    }
  }
  promise(functions == file.function_count && !file.orbitals.empty(), "the counts are right");
  for (const io::MoldenOrbital& orbital : file.orbitals) {
    promise(orbital.coefficients.size() == functions && all_finite(orbital.coefficients),
            "an orbital has a finite coefficient for each function");
  }
  promise(file.precision >= 0 && file.precision <= 1, "the precision is at most a unit");
  io::Molden other = io::with_spherical_shells(file).value_or(file);
  io::make_standard(other, io::distinct_conventions(other).back());
  promise(other.orbitals.back().coefficients.size() == other.function_count,
          "another reading has a coefficient for each function");
  if (io::settled_occupations(other) == io::Occupations::paired) {
    io::pair_occupations(other);
  }
}

void read_task(const std::string& bytes) {
  const io::GridTask task = io::read_grid_task(as_file(bytes));
  const auto [nx, ny, nz] = task.npts_local;
  for (const auto& [index, value] : task.grid) {
    promise(index >= 0 && index < std::int64_t{nx} * ny * nz, "a point is on the grid");
  }
  promise(task.pab.size() == task.hab.size(), "pab and hab have one shape");
}

std::vector<std::string> all_npy_seeds() {
  std::vector<std::string> seeds = npy_seeds();
  std::ranges::move(lattice_npy_seeds(), std::back_inserter(seeds));
  return seeds;
}

} // namespace

const std::vector<Parser>& parsers() {
  static const std::vector<Parser> all{{"gro", read_structure<io::parse_gro>, gro_seeds},
                                       {"lime", read_lattice, lime_seeds},
                                       {"milc", read_lattice, milc_seeds},
                                       {"molden", read_molden, molden_seeds},
                                       {"nersc", read_lattice, nersc_seeds},
                                       {"npy", read_npy, all_npy_seeds},
                                       {"npz", read_npz, npz_seeds},
                                       {"openqcd", read_lattice, openqcd_seeds},
                                       {"pdb", read_structure<io::parse_pdb>, pdb_seeds},
                                       {"task", read_task, task_seeds},
                                       {"xyz", read_structure<io::parse_xyz>, xyz_seeds}};
  return all;
}

} // namespace tercet::test
