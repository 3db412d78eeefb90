# One build of the SIMD kernels for each instruction set. Static dispatch needs only Highway's headers.

function(markov_add_instruction_set name)
    cmake_parse_arguments(PARSE_ARGV 1 SET "" "" "FLAGS;DEFINITIONS")
    set(target markov_${name}_kernels)
    add_library(${target} OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/simd/kernels.cpp
        ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/simd/network_kernels.cpp
        ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/simd/product_kernels.cpp
        ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/simd/swarm_kernels.cpp)
    markov_warnings(${target})
    set_target_properties(${target} PROPERTIES
        POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(${target} SYSTEM PRIVATE ${MARKOV_HIGHWAY_INCLUDE_DIR})
    target_compile_options(${target} PRIVATE ${SET_FLAGS})
    if(MARKOV_SANITIZE)
        # Otherwise their vectors stay in memory, and they run tens of times slower.
        # AddressSanitizer still checks each access.
        target_compile_options(${target} PRIVATE -O2 -fno-sanitize-address-use-after-scope
            -fno-sanitize=null,alignment,object-size,pointer-overflow)
    endif()
    target_compile_definitions(${target}
        PRIVATE MARKOV_INSTRUCTION_SET=${name} HWY_COMPILE_ONLY_STATIC ${SET_DEFINITIONS})
    target_sources(markov PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# A particle's bits must not depend on which operations the compiler fuses in which lane.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/simd/swarm_kernels.cpp
    PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    # Highway's least x86 target is SSSE3. Without HWY_DISABLE_PCLMUL_AES it silently stays there.
    markov_add_instruction_set(baseline FLAGS -march=x86-64 -mssse3
        DEFINITIONS MARKOV_HIGHWAY_TARGET=HWY_SSSE3)
    markov_add_instruction_set(avx2 FLAGS -march=x86-64-v3
        DEFINITIONS MARKOV_HIGHWAY_TARGET=HWY_AVX2 HWY_DISABLE_PCLMUL_AES)
    target_compile_definitions(markov PRIVATE MARKOV_HAS_X86_KERNELS)
    if(MARKOV_AVX512)
        markov_add_instruction_set(avx512 FLAGS -march=x86-64-v4
            DEFINITIONS MARKOV_HIGHWAY_TARGET=HWY_AVX3 HWY_DISABLE_PCLMUL_AES)
    else()
        target_compile_definitions(markov PRIVATE MARKOV_WITHOUT_AVX512)
    endif()
else()
    markov_add_instruction_set(baseline)
endif()
