#include "cli/assessment.hpp"

#include "cli/messages.hpp"
#include "cli/progress.hpp"

#include <cmath>
#include <functional>
#include <numeric>

namespace markov::cli {
namespace {

constexpr double doubtful_distance = 0.1;
constexpr int64_t rows_for_a_state = 10;
constexpr int64_t most_states_unasked = 4;

int64_t parameter_entries(const markov_parameter &parameter) {
    const markov_array &values = parameter.values;
    return std::reduce(values.shape, values.shape + values.rank, int64_t{1}, std::multiplies());
}

bool has_collapsed(const markov_fit_report &fit) {
    return fit.starts > 0 && fit.collapsed_starts >= fit.starts;
}

} // namespace

Candidates::Candidates(const Arguments &arguments, const Extent &extent) : least(arguments.states) {
    int64_t most = arguments.most_states;
    if (least == 0) {
        // Transitions that depend on something need two states, and each label needs its own.
        const double needed = std::fmax(arguments.covariates.empty() ? 1 : 2, extent.known_states);
        least = static_cast<int64_t>(std::min(needed, static_cast<double>(extent.rows)));
        most = std::max(least, std::min(extent.rows / rows_for_a_state, most_states_unasked));
        notice((least == most ? "fitting "
                              : "choosing by BIC among " + std::to_string(least) + " to ") +
               counted(most, "state") + "; say how many with --states");
    }
    if (most > 0)
        fits.assign(most - least + 1, sized<markov_fit_report>());
}

Json Candidates::json() const {
    Json list = Json::array();
    for (const markov_fit_report &fit : fits)
        list.push_back({{"states", least + std::ssize(list)},
                        {"log_likelihood", json_number(fit.log_likelihood)},
                        {"free_parameters", fit.free_parameters},
                        {"aic", json_number(fit.aic)},
                        {"bic", json_number(fit.bic)},
                        {"converged", fit.converged != 0},
                        {"collapsed", has_collapsed(fit)}});
    return list;
}

std::string Candidates::table(int64_t chosen) const {
    TextRows rows{{"states", "log-likelihood", "free parameters", "AIC", "BIC"}};
    int64_t states = least;
    for (const markov_fit_report &fit : fits) {
        auto &row = rows.emplace_back(1, std::to_string(states));
        if (fit.starts == 0) {
            row.emplace_back("not tried");
            ++states;
            continue;
        }
        for (const double figure : {fit.log_likelihood, fit.aic, fit.bic})
            row.push_back(rounded(figure, std::chars_format::fixed, 4));
        row.insert(row.begin() + 2, std::to_string(fit.free_parameters));
        if (states++ == chosen)
            row.emplace_back("chosen");
        if (has_collapsed(fit))
            row.emplace_back("collapsed");
        if (!fit.converged)
            row.emplace_back("not converged");
    }
    return fits.empty() ? "" : aligned(rows) + '\n';
}

std::vector<std::string> Candidates::notices(int64_t chosen) const {
    if (!fits.empty() && fits.front().starts == 0)
        return {"Ctrl-C ended the choice before every number of states was tried"};
    if (fits.size() > 1 && chosen == least + std::ssize(fits) - 1)
        return {"the most states that were tried have the lowest BIC; more may be better still"};
    return {};
}

StandardErrors::StandardErrors(const Model &model, const markov_observations &observations,
                               markov_initial initial) {
    const markov_model_info info = describe(model);
    const std::span parameters(info.parameters, info.parameter_count);
    for (const markov_parameter &parameter : parameters)
        errors_.resize(errors_.size() + parameter_entries(parameter));
    const markov_array errors = markov_vector(errors_.data(), MARKOV_FLOAT64, std::ssize(errors_));
    auto options = with_progress<markov_standard_error_options>("finding standard errors");
    options.initial = initial;
    auto report = sized<markov_standard_error_report>();
    const markov_status status = markov_standard_errors(model.get(), &observations, &options,
                                                        &errors, nullptr, &report, nullptr);
    if (status == MARKOV_ERROR_CANCELLED) {
        notices_.emplace_back("the standard errors were left out after Ctrl-C");
        return;
    }
    if (status == MARKOV_ERROR_UNSUPPORTED) {
        notices_.emplace_back(markov_last_error());
        return;
    }
    check(status);
    of_model_ = parameters;
    if (report.boundary_entries > 0)
        notices_.push_back("no standard error applies to " +
                           counted(report.boundary_entries, "value") +
                           " on a boundary, which the other errors take as known");
    if (report.undetermined_entries > 0)
        notices_.push_back("the data does not determine " +
                           counted(report.undetermined_entries, "value") +
                           ": the information is singular, or the fit is at no maximum");
    if (report.distance_to_maximum > doubtful_distance)
        notices_.push_back("the fit is about " +
                           rounded(report.distance_to_maximum, std::chars_format::general, 2) +
                           " standard errors from the maximum of the likelihood, where they hold");
}

std::vector<markov_parameter> StandardErrors::parameters() const {
    std::vector<markov_parameter> views(of_model_.begin(), of_model_.end());
    const double *next = errors_.data();
    for (markov_parameter &view : views) {
        view.values.data = const_cast<double *>(next);
        next += parameter_entries(view);
    }
    return views;
}

} // namespace markov::cli
