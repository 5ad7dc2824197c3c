set(cell_sources src/box.cpp src/reduced_cell.cpp)
set(list_sources
    src/build_list.cpp src/changing_cell.cpp src/exclusions.cpp src/export_pairs.cpp src/force_check.cpp
    src/pair_list.cpp src/placement.cpp src/split_forces.cpp src/split_list.cpp src/totals.cpp)
set(reference_sources src/reference.cpp src/reference_forces.cpp)
tercet_add_module(
  md_sched
  SOURCES src/binning.cpp src/compute.cpp src/nonbonded.cpp src/order.cpp src/patch.cpp
          src/patch_grid.cpp ${cell_sources} ${list_sources} ${reference_sources})
# Few units, since each file that includes Kokkos is slow to start.
set_source_files_properties(${cell_sources} PROPERTIES UNITY_GROUP cell)
set_source_files_properties(${list_sources} PROPERTIES UNITY_GROUP list)
set_source_files_properties(${reference_sources} PROPERTIES UNITY_GROUP reference)
set_target_properties(tercet_md_sched PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
