# Open MPI's settings for tests: any user, more ranks than cores, and no network beyond loopback.
# As variables they also reach a process that starts MPI alone, and other MPIs ignore them.
set(MARKOV_MPI_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
    OMPI_MCA_plm=isolated OMPI_MCA_ess_singleton_isolated=1)

# markov_mpi_test(NAME RANKS 2 3 COMMAND program [argument...] [ENVIRONMENT A=b...] [TIMEOUT s])
#
# Adds the tests NAME_mpi_2 and NAME_mpi_3, which run the command under mpirun. The program may be a
# target. Without MPI it adds nothing.
function(markov_mpi_test name)
    if(NOT TARGET markov_mpi OR NOT MPIEXEC_EXECUTABLE)
        return()
    endif()
    cmake_parse_arguments(PARSE_ARGV 1 test "" TIMEOUT "RANKS;COMMAND;ENVIRONMENT")
    list(POP_FRONT test_COMMAND program)
    if(TARGET ${program})
        add_dependencies(${program} markov_mpi)
        set(program $<TARGET_FILE:${program}>)
    endif()
    if(NOT test_TIMEOUT)
        set(test_TIMEOUT 120)
    endif()
    set(environment ${MARKOV_TEST_ENVIRONMENT} ${MARKOV_MPI_ENVIRONMENT} ${test_ENVIRONMENT})
    foreach(ranks IN LISTS test_RANKS)
        add_test(NAME ${name}_mpi_${ranks}
                 COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${program} ${test_COMMAND})
        # Launchers that start at once race to make Open MPI's temporary folder.
        set_tests_properties(${name}_mpi_${ranks} PROPERTIES
            ENVIRONMENT "${environment}" TIMEOUT ${test_TIMEOUT} RESOURCE_LOCK mpirun)
    endforeach()
endfunction()
