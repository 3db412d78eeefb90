# Runs PROGRAM under OCLGRIND. Each is a list, which may include arguments. Oclgrind's exit status
# ignores what it finds, so any entry in its LOG fails the test.
file(WRITE "${LOG}" "")
execute_process(COMMAND ${OCLGRIND} --data-races --check-api --log "${LOG}" ${PROGRAM}
                RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
file(READ "${LOG}" findings LIMIT 20000)
message("${output}${findings}")

if(NOT findings STREQUAL "")
    message(FATAL_ERROR "Oclgrind found faults: see ${LOG}")
elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "The program failed under Oclgrind: ${status}")
elseif(NOT output MATCHES "testing OpenCL on [^\n]*Oclgrind")
    message(FATAL_ERROR "The program did not run on Oclgrind's device")
endif()
