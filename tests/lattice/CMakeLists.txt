tercet_add_test(lattice SOURCES blas_test.cpp contract_test.cpp convert_test.cpp
                                correlator_test.cpp field_test.cpp golden_test.cpp instance_test.cpp)
tercet_add_test(lattice_program SOURCES fermion_file_test.cpp gauge_file_test.cpp parameter_test.cpp
                program_test.cpp spectrum_test.cpp RUNS_PROGRAM)
tercet_add_test(lattice_solver SOURCES dirac_test.cpp solver_test.cpp LIBRARIES Tercet::lattice)
# One unit each, and little optimisation: the work is done in the library.
foreach(target IN ITEMS test_lattice test_lattice_program test_lattice_solver)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE -O1)
endforeach()

# A GPU build is often tested on a machine without its compiler.
if(NOT tercet_gpu)
  add_library(lattice_misuse OBJECT EXCLUDE_FROM_ALL misuse.cpp)
  target_link_libraries(lattice_misuse PRIVATE Tercet::lattice)
  set(name "lattice: a meaningless accessor is refused at compile time")
  add_test(NAME "${name}" COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target
                                  lattice_misuse)
  set_tests_properties("${name}" PROPERTIES PASS_REGULAR_EXPRESSION
                                            "failed.*the six reals of one spin need the vector width 2")
endif()
