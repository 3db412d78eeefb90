// What a model says of one column in one state, whatever its family.
#pragma once

#include "cli/report/chart.hpp"

#include <markov/markov.h>

namespace markov::cli::report {

/// A parameter's packed values; none if the model lacks it.
std::span<const double> parameter(const markov_model_info &model, std::string_view name);

/// A column's entry in a list of families, or else the model's family.
std::string column_family(const markov_model_info &model, int64_t column);

bool holds_symbols(std::string_view family);
bool holds_counts(std::string_view family);

/// For a column that holds symbols. For a multinomial, the probability of each column.
std::vector<double> symbol_probabilities(const markov_model_info &model, int64_t state,
                                         int64_t column);

/// The marginal distribution of a column of numbers. For a regression, that of its noise.
class Emission {
public:
    Emission(markov_engine *engine, const markov_model_info &model, int64_t state, int64_t column);

    std::vector<double> cdf(const std::vector<double> &values) const;

    /// Where most of it lies.
    Range bulk() const;

    /// Its parameters in words.
    const Html &description() const { return description_; }

private:
    struct Component {
        double weight = 1;
        std::vector<std::pair<std::string, double>> parameters;
    };

    void add_gaussian(double weight, double mean, double variance);

    /// Calls `use` with the component as a markov_distribution.
    template <class Use>
    void with_distribution(const Component &component, Use use) const;

    markov_engine *engine_;
    std::string family_ = "gaussian";
    std::vector<Component> components_;
    Html description_;
};

} // namespace markov::cli::report
