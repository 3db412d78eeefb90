markov_test_program(opencl_present present.c)
add_test(NAME opencl_present COMMAND opencl_present)
set_tests_properties(opencl_present PROPERTIES SKIP_RETURN_CODE 77
                                               ENVIRONMENT "${MARKOV_TEST_ENVIRONMENT}")
