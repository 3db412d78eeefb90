#include "cli/state_names.hpp"

#include "cli/messages.hpp"
#include "cli/table.hpp"

#include <algorithm>
#include <cmath>

namespace markov::cli {

std::optional<int64_t> StateNames::find(std::string_view name) const {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(found - names.begin());
}

int64_t StateNames::require(std::string_view name) const {
    if (const auto state = find(name))
        return *state;
    throw Failure(path + ": no state is named " + quote(name) + "; the states are " +
                  quote_list(names));
}

std::vector<std::string_view> StateNames::entries(const std::vector<std::string> &lists) const {
    std::vector<std::string_view> result;
    for (std::string_view rest : lists) {
        if (!find(rest))
            for (size_t comma = 0; (comma = rest.find(',')) != std::string_view::npos;
                 rest.remove_prefix(comma + 1))
                result.push_back(rest.substr(0, comma));
        result.push_back(rest);
    }
    return result;
}

std::vector<int64_t> StateNames::states(const std::vector<std::string> &lists) const {
    std::vector<int64_t> result;
    for (const std::string_view entry : entries(lists))
        result.push_back(require(entry));
    return result;
}

std::vector<double> StateNames::distribution(const std::vector<std::string> &lists) const {
    std::vector<double> weights(names.size(), lists.empty() ? 1 : 0);
    double total = lists.empty() ? static_cast<double>(names.size()) : 0;
    for (const std::string_view entry : entries(lists)) {
        const size_t sign = find(entry) ? std::string_view::npos : entry.rfind('=');
        const double weight =
            sign == std::string_view::npos ? 1 : parse_number(entry.substr(sign + 1)).value_or(-1);
        const int64_t state = require(entry.substr(0, sign));
        if (weight < 0)
            throw UsageError("the weight in " + quote(entry) + " is not a number from 0 up");
        weights[state] += weight;
        total += weight;
    }
    if (total == 0 || std::isinf(total))
        throw UsageError("the weights in " + quote_list(lists) + " have no positive, finite sum");
    for (double &weight : weights)
        weight /= total;
    return weights;
}

} // namespace markov::cli
