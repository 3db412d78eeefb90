# The pkg-config files and the CMake package. They find the libraries relative to themselves, so an
# installed tree may be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(pc_folder "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${pc_folder}" OUTPUT_VARIABLE pc_prefix)
# Appending an absolute folder replaces what came before.
cmake_path(APPEND pc_libdir "\${prefix}" "${CMAKE_INSTALL_LIBDIR}")
cmake_path(APPEND pc_includedir "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
configure_file(markov.pc.in markov.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/markov.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/markov")
write_basic_package_version_file(markov-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT markov-targets NAMESPACE markov:: DESTINATION "${package_folder}")
install(FILES markov-config.cmake "${CMAKE_CURRENT_BINARY_DIR}/markov-config-version.cmake"
        DESTINATION "${package_folder}")

if(TARGET markov_mpi)
    # MPI's own pkg-config file has no standard name, so this one carries its flags.
    get_target_property(definitions markov_mpi INTERFACE_COMPILE_DEFINITIONS)
    list(APPEND definitions ${MPI_C_COMPILE_DEFINITIONS})
    list(TRANSFORM definitions PREPEND -D)
    list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
    string(JOIN " " pc_mpi_cflags ${definitions} ${includes})
    string(JOIN " " pc_mpi_libs ${MPI_C_LINK_FLAGS} ${MPI_C_LIBRARIES})
    configure_file(markov-mpi.pc.in markov-mpi.pc @ONLY)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/markov-mpi.pc"
            DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
    install(EXPORT markov-mpi-targets NAMESPACE markov:: DESTINATION "${package_folder}")
endif()
