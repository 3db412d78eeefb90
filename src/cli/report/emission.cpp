#include "cli/report/emission.hpp"

#include "cli/library.hpp"
#include "cli/series.hpp"

#include <algorithm>
#include <cmath>

namespace markov::cli::report {
namespace {

constexpr size_t most_described = 4;

bool is_listed(const markov_model_info &model) {
    return std::string_view(model.family).find(',') != std::string_view::npos;
}

std::string suffix(const markov_model_info &model, int64_t column) {
    return is_listed(model) ? std::string("_").append(std::to_string(column)) : "";
}

/// The variance of a column in the Gaussian `index`. If tied, it has the matrix `tied_index`.
double variance_of(const markov_model_info &model, int64_t index, int64_t tied_index,
                   int64_t column) {
    const std::span values = parameter(model, "covariances");
    const std::string_view kind = model.covariance;
    if (kind == "spherical")
        return values[index];
    if (kind == "diag")
        return values[index * model.columns + column];
    return values[((kind == "tied" ? tied_index : index) * model.columns + column) * model.columns +
                  column];
}

/// "shapes" as "shape", "zero_probabilities" as "zero probability".
std::string in_words(std::string name) {
    std::ranges::replace(name, '_', ' ');
    if (name.ends_with("ies"))
        return name.substr(0, name.size() - 3) + "y";
    return name.ends_with('s') ? name.substr(0, name.size() - 1) : name;
}

/// With enough digits to show where it lies on the scale of `spread`.
std::string located(double value, double spread) {
    const double extra = std::log10(std::abs(value) / spread);
    return significant(value, extra > 1 ? 3 + static_cast<int>(std::min(extra, 12.0)) : 4);
}

Html listed(const std::string &title, std::span<const double> all, int64_t state, int64_t states) {
    const size_t count = all.size() / states;
    Html text;
    for (size_t index = 0; index < std::min(count, most_described); ++index)
        text.append(index == 0 ? "; " + title + " " : ", ") +=
            significant(all[state * count + index]);
    return count > most_described ? text + ", …" : text;
}

} // namespace

std::span<const double> parameter(const markov_model_info &model, std::string_view name) {
    for (const auto &[its_name, values] : std::span(model.parameters, model.parameter_count)) {
        if (name != its_name)
            continue;
        size_t count = 1;
        for (const int64_t extent : std::span(values.shape, values.rank))
            count *= extent;
        return {static_cast<const double *>(values.data), count};
    }
    return {};
}

std::string column_family(const markov_model_info &model, int64_t column) {
    return is_listed(model) ? family_entries(model.family)[column] : model.family;
}

bool holds_symbols(std::string_view family) {
    return family == "categorical" || family == "bernoulli";
}

bool holds_counts(std::string_view family) {
    return family == "poisson" || family == "negative_binomial" || family == "multinomial";
}

std::vector<double> symbol_probabilities(const markov_model_info &model, int64_t state,
                                         int64_t column) {
    const std::span all = parameter(model, "probabilities" + suffix(model, column));
    const size_t count = all.size() / model.states;
    const std::span row = all.subspan(state * count, count);
    if (column_family(model, column) != "bernoulli")
        return {row.begin(), row.end()};
    const double one = row[is_listed(model) ? 0 : column];
    return {1 - one, one};
}

Emission::Emission(markov_engine *engine, const markov_model_info &model, int64_t state,
                   int64_t column)
    : engine_(engine) {
    const std::string_view family = model.family;
    const auto mean_of = [&](int64_t index) {
        return parameter(model, "means")[index * model.columns + column];
    };
    if (family == "gaussian") {
        add_gaussian(1, mean_of(state), variance_of(model, state, 0, column));
    } else if (family == "gaussian_mixture") {
        for (int64_t index = state * model.components; index < (state + 1) * model.components;
             ++index)
            add_gaussian(parameter(model, "weights")[index], mean_of(index),
                         variance_of(model, index, state, column));
    } else if (family == "regression") {
        const std::span variances = parameter(model, "variances");
        const double variance = variances[variances.size() > 1 ? state : 0];
        add_gaussian(1, 0, variance);
        description_ = "intercept " + significant(parameter(model, "intercepts")[state]) +
                       listed("slopes", parameter(model, "coefficients"), state, model.states) +
                       listed("lags", parameter(model, "lag_coefficients"), state, model.states) +
                       "; sd " + significant(std::sqrt(variance));
    } else {
        family_ = column_family(model, column);
        const std::string ending = suffix(model, column);
        Component &component = components_.emplace_back();
        for (const markov_parameter &entry : std::span(model.parameters, model.parameter_count)) {
            std::string name = entry.name;
            if (name == "initial" || name.starts_with("transition") ||
                name.starts_with("covariate") || !name.ends_with(ending))
                continue;
            const double value =
                parameter(model, name)[is_listed(model) ? state : state * model.columns + column];
            name.resize(name.size() - ending.size());
            description_.append(description_.empty() ? "" : ", ") +=
                in_words(name) + " " + significant(value);
            component.parameters.emplace_back(name, value);
        }
    }
}

void Emission::add_gaussian(double weight, double mean, double variance) {
    components_.push_back({weight, {{"means", mean}, {"variances", variance}}});
    const double deviation = std::sqrt(variance);
    if (components_.size() <= most_described)
        description_ += (description_.empty() ? "" : "; ") +
                        (weight < 1 ? percent(weight) + " at " : "") + "mean " +
                        located(mean, deviation) + ", sd " + significant(deviation);
    else if (components_.size() == most_described + 1)
        description_ += "; …";
}

template <class Use>
void Emission::with_distribution(const Component &component, Use use) const {
    std::vector<markov_parameter> parameters;
    parameters.reserve(component.parameters.size());
    for (const auto &[name, value] : component.parameters)
        parameters.push_back({name.c_str(), markov_vector(&value, MARKOV_FLOAT64, 1)});
    auto distribution = sized<markov_distribution>();
    distribution.family = family_.c_str();
    distribution.parameters = parameters.data();
    distribution.parameter_count = std::ssize(parameters);
    check(use(&distribution));
}

std::vector<double> Emission::cdf(const std::vector<double> &values) const {
    std::vector<double> total(values.size());
    std::vector<double> part(values.size());
    const markov_array input = array_of(values);
    const markov_array output = array_of(part);
    for (const Component &component : components_) {
        with_distribution(component, [&](const markov_distribution *distribution) {
            return markov_distribution_evaluate(engine_, distribution, MARKOV_QUANTITY_CDF, &input,
                                                nullptr, &output);
        });
        for (size_t index = 0; index < total.size(); ++index)
            total[index] += component.weight * part[index];
    }
    return total;
}

Range Emission::bulk() const {
    std::vector<double> all;
    std::vector<double> draws(400);
    const markov_array output = array_of(draws);
    for (const Component &component : components_) {
        with_distribution(component, [&](const markov_distribution *distribution) {
            return markov_distribution_sample(engine_, distribution, 0, nullptr, &output);
        });
        all.insert(all.end(), draws.begin(), draws.end());
    }
    return bulk_range(std::move(all), 0.5);
}

} // namespace markov::cli::report
