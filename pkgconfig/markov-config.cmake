# Defines markov::markov, which has no public dependencies.
include("${CMAKE_CURRENT_LIST_DIR}/markov-targets.cmake")
