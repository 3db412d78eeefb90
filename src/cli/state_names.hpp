// The names of a chain's states, and the lists of them that options take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace markov::cli {

/// A list is one name, or entries with commas between them. An option may be given several lists.
struct StateNames {
    /// The file that they come from, for messages.
    std::string path;
    std::vector<std::string> names;

    int64_t count() const { return std::ssize(names); }
    const std::string &operator[](int64_t state) const { return names[state]; }

    std::vector<int64_t> states(const std::vector<std::string> &lists) const;

    /// From entries `name` or `name=weight`. Without lists, all states are equal.
    std::vector<double> distribution(const std::vector<std::string> &lists) const;

private:
    std::optional<int64_t> find(std::string_view name) const;
    int64_t require(std::string_view name) const;
    std::vector<std::string_view> entries(const std::vector<std::string> &lists) const;
};

} // namespace markov::cli
