tercet_add_library(core src/allocation.cpp src/exchange.cpp src/startup.cpp src/version.cpp)
target_link_libraries(tercet_core PUBLIC Kokkos::kokkos)
target_compile_definitions(tercet_core PRIVATE TERCET_VERSION="${PROJECT_VERSION}")
