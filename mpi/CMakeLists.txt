tercet_add_library(mpi src/settings.cpp src/transport.cpp)
target_link_libraries(tercet_mpi PUBLIC Tercet::core MPI::MPI_CXX)
set_target_properties(tercet_mpi PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
