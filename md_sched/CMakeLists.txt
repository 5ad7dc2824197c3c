tercet_add_module(
  md_sched
  SOURCES src/binning.cpp src/box.cpp src/compute.cpp src/order.cpp src/patch.cpp
          src/patch_grid.cpp src/reference.cpp)
