#include "cli/series.hpp"

#include "cli/table.hpp"

#include <algorithm>

namespace markov::cli {

void sort_labels(std::vector<std::string> &labels) {
    const bool are_numbers = std::ranges::all_of(
        labels, [](const std::string &label) { return parse_number(label).has_value(); });
    std::vector<std::pair<double, std::string>> keyed;
    keyed.reserve(labels.size());
    for (std::string &label : labels) {
        const double value = are_numbers ? parse_number(label).value_or(0) : 0;
        keyed.emplace_back(value, std::move(label));
    }
    std::sort(keyed.begin(), keyed.end());
    for (size_t index = 0; index < labels.size(); ++index)
        labels[index] = std::move(keyed[index].second);
}

std::vector<std::string> family_entries(std::string_view family) {
    std::vector<std::string> entries(1);
    for (const char letter : family) {
        if (letter == ',')
            entries.emplace_back();
        else
            entries.back() += letter;
    }
    return entries;
}

std::optional<size_t> listed_symbol_column(std::string_view family) {
    const auto entries = family_entries(family);
    if (entries.size() == 1 || std::ranges::count(entries, "categorical") != 1)
        return std::nullopt;
    return std::ranges::find(entries, "categorical") - entries.begin();
}

markov_observations Series::observations() const {
    markov_observations result{};
    result.struct_size = sizeof result;
    result.values = markov_matrix(values.data(), MARKOV_FLOAT64, rows(), std::ssize(columns));
    if (!codes.empty()) {
        result.values = markov_vector(codes.data(), MARKOV_UINT8, rows());
        result.has_missing_code = 1;
        result.missing_code = missing_code;
    }
    result.lengths = lengths.data();
    result.sequences = std::ssize(lengths);
    result.labels = label_array.get();
    result.covariates = covariate_array.get();
    return result;
}

} // namespace markov::cli
