// SPDX-License-Identifier: BSD-3-Clause

// Lennard-Jones and Coulomb forces.

#include "bindings.hpp"
#include "md/cells.hpp"

namespace tercet::python {
namespace {

md::NonbondedOptions make_options(double cutoff, const std::string& lj, const std::string& coulomb,
                                  double switch_distance, double ewald_alpha, double dielectric,
                                  double coulomb_constant, bool correct_exclusions) {
  return {cutoff,
          choice<md::LennardJones>("lj", lj,
                                   {"plain", "namd_switch", "openmm_switch", "shifted",
                                    "force_switch", "gromacs_switch"}),
          choice<md::Coulomb>("coulomb", coulomb, {"ewald", "reaction_field", "plain", "none"}),
          switch_distance,
          ewald_alpha,
          dielectric,
          coulomb_constant,
          correct_exclusions};
}

md::Nonbonded make_terms(const HostArray<double>& charges, const HostArray<int>& types,
                         const HostArray<double>& c12, const HostArray<double>& c6,
                         const HostArray<int>& exception_pairs,
                         const HostArray<double>& exception_terms,
                         const md::NonbondedOptions& options) {
  std::vector<md::Exception> exceptions(exception_pairs.size() / 2);
  for (std::size_t n = 0; n < exceptions.size(); ++n) {
    const int* atoms = exception_pairs.data() + 2 * n;
    const double* term = exception_terms.data() + 3 * n;
    exceptions[n] = {atoms[0], atoms[1], term[0], term[1], term[2]};
  }
  return call({}, [&](const ExecutionSpace& exec) {
    return md::Nonbonded(
        exec, {values_of(charges), values_of(types), values_of(c12), values_of(c6), exceptions},
        options);
  });
}

/// Each atom's energy and virial.
using AtomSums = std::tuple<Array, Array>;

std::optional<md::Totals> run_forces(const Stream& stream, const md::PairList& list,
                                     const Array& array, const md::Nonbonded& terms,
                                     const Array& out, bool add, bool checked, bool with_totals,
                                     const std::optional<AtomSums>& atom_sums) {
  md::Totals totals;
  call(stream, [&](const ExecutionSpace& exec) {
    out.in_own_precision([&](auto real) {
      using Real = decltype(real);
      const md::AnyPositions positions = positions_in(array);
      const Index atoms = positions.extent(0);
      md::Extras<Real> extras{
          .totals = with_totals ? &totals : nullptr, .checked = checked, .add = add};
      if (atom_sums) {
        extras.atom_energies = std::get<0>(*atom_sums).view<Real*>({atoms});
        extras.atom_virials = std::get<1>(*atom_sums).view<Real* [6]>({atoms, 6});
      }
      compute_forces(exec, list, positions, terms, out.view<Real* [3]>({atoms, 3}), extras);
    });
  });
  return with_totals ? std::optional(totals) : std::nullopt;
}

} // namespace

void bind_forces(nb::module_& native) {
  nb::class_<md::NonbondedOptions>(native, "NonbondedOptions").def(nb::new_(&make_options));
  nb::class_<md::Nonbonded>(native, "Nonbonded").def(nb::new_(&make_terms));
  nb::class_<md::Totals>(native, "Totals")
      .def("energies",
           [](const md::Totals& totals) {
             return std::tuple(totals.total_energy(), totals.energy[0], totals.energy[1],
                               totals.exception_energy[0] + totals.exception_energy[1],
                               totals.exclusion_energy);
           })
      .def("virial", [](const md::Totals& totals) {
        std::vector<double> entries;
        for (const md::Vector& row : totals.virial) {
          entries.insert(entries.end(), {row[0], row[1], row[2]});
        }
        return to_numpy(entries, {3, 3});
      });
  native.def("compute_forces", run_forces);
}

} // namespace tercet::python
