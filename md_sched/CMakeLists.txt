# SPDX-License-Identifier: BSD-3-Clause

tercet_add_module(md_sched)
tercet_add_unit(md_sched cell src/decomposition/box.cpp src/decomposition/reduced_cell.cpp)
tercet_add_unit(
  md_sched order
  src/decomposition/binning.cpp
  src/decomposition/compute.cpp
  src/decomposition/patch_grid.cpp
  src/neighbours/export_neighbours.cpp
  src/neighbours/find_neighbours.cpp
  src/order/order.cpp
  src/order/patch.cpp)
tercet_add_unit(md_sched nonbonded src/forces/nonbonded.cpp src/forces/nonbonded_passes.cpp)
tercet_add_unit(md_sched reference src/reference/forces.cpp src/reference/reference.cpp)
tercet_add_unit(
  md_sched list
  src/decomposition/placement.cpp
  src/distributed/partition.cpp
  src/distributed/routes.cpp
  src/distributed/split_forces.cpp
  src/distributed/split_list.cpp
  src/forces/excluded_terms.cpp
  src/forces/traversal.cpp
  src/pair_list/build_list.cpp
  src/pair_list/changing_cell.cpp
  src/pair_list/exclusions.cpp
  src/pair_list/export_pairs.cpp
  src/pair_list/pair_list.cpp)
