#include "cli/distribution.hpp"

#include <algorithm>
#include <numeric>

namespace markov::cli {
namespace {

std::vector<int64_t> shown_states(const std::vector<double> &probabilities, int64_t top) {
    std::vector<int64_t> states(probabilities.size());
    std::iota(states.begin(), states.end(), 0);
    if (top == 0)
        return states;
    return most_probable(std::move(states), probabilities, top);
}

} // namespace

std::vector<int64_t> most_probable(std::vector<int64_t> states,
                                   const std::vector<double> &probabilities, int64_t count) {
    const auto end = states.begin() + std::min(count, std::ssize(states));
    std::partial_sort(states.begin(), end, states.end(), [&](int64_t left, int64_t right) {
        return std::pair(-probabilities[left], left) < std::pair(-probabilities[right], right);
    });
    states.erase(end, states.end());
    return states;
}

Json distribution_json(const StateNames &names, const std::vector<double> &probabilities,
                       int64_t top) {
    Json states = Json::array();
    Json distribution = Json::array();
    for (const int64_t state : shown_states(probabilities, top)) {
        states.push_back(names[state]);
        distribution.push_back(probabilities[state]);
    }
    return {{"states", std::move(states)}, {"distribution", std::move(distribution)}};
}

std::string distribution_csv(const StateNames &names, const std::vector<double> &probabilities,
                             int64_t top) {
    CsvWriter csv;
    csv.row({"state", "probability"});
    for (const int64_t state : shown_states(probabilities, top))
        csv.row({names[state], exact(probabilities[state])});
    return std::move(csv).finish();
}

} // namespace markov::cli
