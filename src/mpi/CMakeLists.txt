# libmarkov_mpi, which fills the core's table of callbacks with MPI.

add_library(markov_mpi SHARED executor.c lifetime.c transport.c)
add_library(markov::mpi ALIAS markov_mpi)
markov_warnings(markov_mpi)
set_target_properties(markov_mpi PROPERTIES
    EXPORT_NAME mpi
    VERSION ${PROJECT_VERSION}
    SOVERSION 0
    C_VISIBILITY_PRESET hidden
    INSTALL_RPATH "$ORIGIN"
    INSTALL_RPATH_USE_LINK_PATH ON
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Without these, <mpi.h> makes a C++ program link MPI's withdrawn C++ interface.
target_compile_definitions(markov_mpi PRIVATE _GNU_SOURCE INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(markov_mpi PUBLIC markov::markov MPI::MPI_C
                                 PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# It stays loaded, since it leaves an exit handler and its executors' callbacks behind.
target_link_options(markov_mpi PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                       LINKER:-z,nodelete)

install(TARGETS markov_mpi EXPORT markov-mpi-targets)
install(FILES ${PROJECT_SOURCE_DIR}/include/markov/mpi.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/markov)
