# Puts the library and the tool inside the Python package. scikit-build-core installs this
# component alone.

if(NOT TARGET markov_tool)
    message(FATAL_ERROR "The Python package carries the markov tool, which needs CLI11")
endif()

# A wheel cannot hold links, so the library's one file takes the name that the tool asks for.
set_target_properties(markov PROPERTIES VERSION 0)
set_target_properties(markov_tool PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS markov markov_tool
    LIBRARY DESTINATION libmarkov/_native COMPONENT python NAMELINK_SKIP
    RUNTIME DESTINATION libmarkov/_native COMPONENT python)
