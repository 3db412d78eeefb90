# Each release has a folder here, with its headers, two programs built on them and its saved files.
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
file(GLOB releases CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" [0-9]*)

foreach(release IN LISTS releases)
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/${release}")
    foreach(program IN ITEMS client stored)
        add_executable(${program}_${release} ${release}/${program}.c)
        target_include_directories(${program}_${release} BEFORE PRIVATE "${source}/include")
        target_link_libraries(${program}_${release} PRIVATE markov::markov m)
        markov_warnings(${program}_${release})
    endforeach()
    add_test(NAME compatibility_client_${release} COMMAND client_${release})
    add_test(NAME compatibility_stored_${release}
             COMMAND sh -c "cp -R \"$0\"/. ${release} && cd ${release} && exec \"$1\""
                     "${source}/files" $<TARGET_FILE:stored_${release}>)
endforeach()

if(Python3_Interpreter_FOUND)
    add_test(NAME compatibility_abi COMMAND Python3::Interpreter -B -m unittest test_abi
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(compatibility_abi PROPERTIES
        ENVIRONMENT "CC=${CMAKE_C_COMPILER}" SKIP_REGULAR_EXPRESSION "skipped=")
endif()
