#pragma once

#include "model/classes.hpp"

namespace markov {

struct CommunicatingClass {
    /// In ascending order.
    std::vector<Index> states;
    Index period = 0;
};

/// The part of a chain that some start can reach.
struct Reach {
    /// The states that the chain leaves for good, in ascending order.
    std::vector<Index> transient;
    std::vector<CommunicatingClass> closed;
};

/// The start is in the states whose weight is not zero.
Reach find_reach(const Transitions &transitions, std::span<const double> start);

/// The total of `values` over each closed class.
std::vector<double> class_totals(const Reach &reach, std::span<const double> values);

} // namespace markov
