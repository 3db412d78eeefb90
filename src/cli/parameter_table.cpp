#include "cli/parameter_table.hpp"

#include "cli/library.hpp"
#include "cli/output.hpp"
#include "cli/series.hpp"
#include "cli/table.hpp"

#include <cmath>

namespace markov::cli {
namespace {

/// Under a list of families, the column whose number ends a parameter's name.
std::optional<size_t> listed_column(std::string_view name, const markov_model_info &model) {
    const auto number = parse_number(name.substr(name.rfind('_') + 1));
    if (!number || family_entries(model.family).size() == 1)
        return std::nullopt;
    return static_cast<size_t>(*number);
}

/// The labels along each dimension of a parameter.
TextRows axis_labels(const markov_parameter &parameter, const markov_model_info &model) {
    const std::string_view name = parameter.name;
    const auto from = numbered("from ", model.states);
    const auto to = numbered("to ", model.states);
    if (name == "transitions" && model.transition_matrices > 0)
        return {numbered("matrix ", model.transition_matrices), from, to};
    if (name == "transitions")
        return {from, to};
    if (name == "transition_slopes")
        return {covariate_names(model), from, to};
    if (name == "covariate_centres")
        return {covariate_names(model)};
    if (listed_column(name, model) && parameter.values.rank == 2 && model.symbols == 0)
        return {numbered("state ", model.states), numbered("", parameter.values.shape[1])};
    TextRows axes(parameter.values.rank,
                  model.symbols > 0 ? symbol_names(model) : column_names(model));
    const bool is_tied = std::string_view(model.covariance) == "tied" &&
                         (name == "covariances" || name == "variances");
    if (!is_tied || model.components > 0)
        axes[0] = numbered("state ", model.states);
    if (model.components > 0 && name != "initial" && !is_tied)
        axes[1] = numbered("component ", model.components);
    if (name == "variances" && is_tied)
        axes[0] = {"all states"};
    if (name == "coefficients")
        axes[1].erase(axes[1].begin());
    if (name == "lag_coefficients") {
        axes[1] = numbered("lag ", model.lags + 1);
        axes[1].erase(axes[1].begin());
    }
    return axes;
}

/// Only a standard error can be other than finite.
std::string entry_text(double value, bool is_probability) {
    if (!std::isfinite(value))
        return std::isnan(value) ? "boundary" : "undetermined";
    return is_probability ? rounded(value, std::chars_format::fixed, 6)
                          : rounded(value, std::chars_format::general, 7);
}

} // namespace

std::string parameter_table(const markov_parameter &parameter, const markov_model_info &model) {
    const TextRows axes = axis_labels(parameter, model);
    TextRows rows(1);
    for (size_t axis = 0; axis + 1 < axes.size(); ++axis) {
        TextRows longer;
        for (const auto &row : rows)
            for (const std::string &label : axes[axis])
                longer.emplace_back(row).push_back(label);
        rows = std::move(longer);
    }
    const std::string name = parameter.name;
    const bool is_probability =
        name == "initial" || name == "transitions" || name == "probabilities" || name == "weights";
    const auto *value = static_cast<const double *>(parameter.values.data);
    for (auto &row : rows)
        for (size_t column = 0; column < axes.back().size(); ++column)
            row.push_back(entry_text(*value++, is_probability));
    std::vector<std::string> header(axes.size() - 1);
    header.insert(header.end(), axes.back().begin(), axes.back().end());
    rows.insert(rows.begin(), header);
    const auto column = listed_column(name, model);
    return name + (column ? " (" + column_names(model)[*column] + ")" : "") + '\n' +
           aligned(rows, "  ");
}

} // namespace markov::cli
