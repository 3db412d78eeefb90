# What runs under mpirun. The programs that use support/ranks.h also run as threads, without MPI.
if(NOT TARGET markov_mpi)
    return()
endif()

foreach(part IN ITEMS numbers items errors)
    markov_mpi_test(test_executor_${part} RANKS 1 2 3 4 COMMAND test_executor_${part})
endforeach()
markov_mpi_test(test_particle_ranks RANKS 1 2 3 4 COMMAND test_particle_ranks
                ENVIRONMENT MARKOV_TEST_DEVICES=reference,cpu)
foreach(part IN ITEMS fit errors)
    markov_mpi_test(test_fleet_${part} RANKS 1 2 3 4 COMMAND test_fleet_${part}
                    ENVIRONMENT MARKOV_TEST_DEVICES=cpu)
endforeach()
# The other tests of checkpoints fork, and run their ranks as threads.
markov_mpi_test(test_checkpoint RANKS 1 2 3 4 COMMAND test_checkpoint
                ENVIRONMENT MARKOV_TEST_DEVICES=cpu "MARKOV_TEST_FILTER=*on_any_launcher*")

foreach(name IN ITEMS communicators early_exit)
    markov_test_program(mpi_${name} ${name}.c)
    target_link_libraries(mpi_${name} PRIVATE markov::mpi)
endforeach()
markov_mpi_test(communicators RANKS 3 COMMAND mpi_communicators)
markov_mpi_test(early_exit RANKS 2 COMMAND mpi_early_exit TIMEOUT 60)
if(TEST early_exit_mpi_2)
    set_tests_properties(early_exit_mpi_2 PROPERTIES PASS_REGULAR_EXPRESSION "gives up")
endif()

markov_test_program(mpi_pieces pieces.c)
target_sources(mpi_pieces PRIVATE ${PROJECT_SOURCE_DIR}/src/mpi/transport.c)
target_include_directories(mpi_pieces PRIVATE ${PROJECT_SOURCE_DIR}/src/mpi)
target_compile_definitions(mpi_pieces PRIVATE MARKOV_MPI_PIECE=24)
target_link_libraries(mpi_pieces PRIVATE MPI::MPI_C)
markov_mpi_test(pieces RANKS 4 COMMAND mpi_pieces)
