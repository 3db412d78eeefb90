# markov_compile_in_batches(TARGET): compiles the C++ files of each folder as one unit, which halves
# the time of a build. So names that are private to a file must differ within its folder.
# CMAKE_UNITY_BUILD=OFF compiles each file alone.
function(markov_compile_in_batches target)
    if(DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_UNITY_BUILD)
        return()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC takes an included source for a header, whose types could not have private members.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        if(source MATCHES "/([a-z]+)/[a-z0-9_]+\\.cpp$")
            # Clang's analyser looks into included sources only if their unit has this in its name.
            set_source_files_properties(${source} PROPERTIES
                UNITY_GROUP UnifiedSource_${CMAKE_MATCH_1})
        endif()
    endforeach()
endfunction()
