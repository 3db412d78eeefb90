// The structure of a chain, which follows from the exact zeros of its matrix.
#pragma once

#include "model/transitions.hpp"

namespace markov {

struct CommunicatingClass {
    /// In ascending order.
    std::vector<Index> states;
    /// Whether the chain can never leave it.
    bool is_closed = true;
    /// The greatest common divisor of its cycles' lengths; 0 if it has no cycle.
    Index period = 0;
};

/// Each class comes after all the classes that it can reach.
std::vector<CommunicatingClass> communicating_classes(const Transitions &transitions);

} // namespace markov
