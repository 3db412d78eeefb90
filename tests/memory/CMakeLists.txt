# It replaces the allocator, so it shares no code with the other test programs.
add_executable(test_out_of_memory allocator.c sweep.c chains.c models.c networks.c others.c ranks.c
                                  main.c)
target_compile_definitions(test_out_of_memory PRIVATE _GNU_SOURCE)
target_link_libraries(test_out_of_memory PRIVATE markov::markov Threads::Threads ${CMAKE_DL_LIBS} m)
markov_warnings(test_out_of_memory)
add_test(NAME test_out_of_memory COMMAND test_out_of_memory)
set_tests_properties(test_out_of_memory PROPERTIES SKIP_RETURN_CODE 77)
