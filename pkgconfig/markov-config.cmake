# Defines markov::markov, which has no public dependencies. The component `mpi` adds markov::mpi.
include("${CMAKE_CURRENT_LIST_DIR}/markov-targets.cmake")

if("mpi" IN_LIST markov_FIND_COMPONENTS AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/markov-mpi-targets.cmake")
    find_package(MPI QUIET COMPONENTS C)
    if(MPI_C_FOUND)
        include("${CMAKE_CURRENT_LIST_DIR}/markov-mpi-targets.cmake")
        set(markov_mpi_FOUND TRUE)
    endif()
endif()

foreach(markov_component IN LISTS markov_FIND_COMPONENTS)
    if(markov_FIND_REQUIRED_${markov_component} AND NOT markov_${markov_component}_FOUND)
        set(markov_FOUND FALSE)
        string(CONCAT markov_NOT_FOUND_MESSAGE "The component ${markov_component} is missing. "
               "The only one is mpi, which needs libmarkov_mpi, MPI and the language C.")
    endif()
endforeach()
