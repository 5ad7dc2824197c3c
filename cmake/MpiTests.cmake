# SPDX-License-Identifier: BSD-3-Clause

# Lets Open MPI 4 and 5 start more ranks than there are cores, also in a container.
set(tercet_mpi_environment
    OMP_NUM_THREADS=1
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

function(tercet_add_mpi_test name ranks target)
  add_test(NAME "${name}"
           COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}>)
  set_tests_properties("${name}" PROPERTIES ENVIRONMENT "${tercet_mpi_environment}" TIMEOUT 600)
endfunction()
