#include "algorithm/fit/fit.hpp"
#include "algorithm/fit/prior.hpp"
#include "algorithm/fit/stop.hpp"
#include "capi/arguments.hpp"
#include "capi/constraints.hpp"
#include "capi/varying.hpp"

#include <utility>

using namespace markov;

namespace {

constexpr Index default_max_rounds = 10'000;
/// The search holds several transition matrices for each start.
constexpr Index most_searched_states = 8192;
/// Guesses at the passes over all the data, for choosing the device.
constexpr Index passes_of_a_run = 30;
constexpr Index passes_of_a_search = 100;
/// Those of its starts, which run on a subsample.
constexpr Index small_passes_of_a_search = 1500;

/// Turns the first negative result of the caller's callback into a Stop, and ignores later ones.
struct Listener {
    markov_progress_callback callback;
    void *user_data;
    bool has_stopped = false;

    static std::int32_t hear(void *self, const markov_progress *progress) {
        auto &listener = *static_cast<Listener *>(self);
        const std::int32_t answer = listener.callback(listener.user_data, progress);
        if (answer < 0 && !std::exchange(listener.has_stopped, true))
            throw Stop();
        return std::max(answer, 0);
    }
};

void require_not_negative(Index value, std::string_view name) {
    if (value < 0)
        reject(name, " is ", value, ", but must not be negative");
}

std::set<std::string, std::less<>> read_fixed(std::string_view list, const markov_model *start) {
    std::set<std::string, std::less<>> fixed;
    if (list.empty())
        return fixed;
    if (start == nullptr)
        reject("options.fixed is \"", list, "\", but there is no options.start to take it from");
    const Emission &emission = *start->resident.value.emission;
    std::vector<std::string_view> known{"initial", "transitions"};
    for (const Parameter &parameter : emission.parameters())
        known.emplace_back(parameter.name);
    const auto &variation = start->resident.value.variation;
    if (variation && variation->is_logit())
        known.push_back(slopes_name);
    for (std::size_t begin = 0; begin <= list.size();) {
        const std::size_t end = std::min(list.find(',', begin), list.size());
        std::string_view name = list.substr(begin, end - begin);
        name.remove_prefix(std::min(name.find_first_not_of(' '), name.size()));
        name = name.substr(0, name.find_last_not_of(' ') + 1);
        if (std::ranges::find(known, name) == known.end())
            reject("options.fixed names \"", name, "\", but a ", emission.family(),
                   " model has no such parameter to fit");
        fixed.emplace(name);
        begin = end + 1;
    }
    if (variation && fixed.contains("transitions"))
        fixed.emplace(slopes_name);
    return fixed;
}

FitOptions read_options(const markov_fit_options &given) {
    require_not_negative(given.symbols, "options.symbols");
    require_not_negative(given.components, "options.components");
    require_not_negative(given.lags, "options.lags");
    require_not_negative(given.starts, "options.starts");
    require_not_negative(given.max_rounds, "options.max_rounds");
    if (given.initial < MARKOV_INITIAL_FREE || given.initial > MARKOV_INITIAL_STATIONARY)
        reject("options.initial is ", given.initial, ", which is no markov_initial");
    if (!std::isfinite(given.tolerance))
        reject("options.tolerance is ", given.tolerance, ", but must be finite");
    if (!std::isfinite(given.variance_floor) || given.variance_floor < 0)
        reject("options.variance_floor is ", given.variance_floor,
               ", but must be finite and not negative");
    if (given.start != nullptr && given.starts > 1)
        reject("options.starts is ", given.starts, ", but options.start is the only start");
    FitOptions options{{read_fixed(optional_text(given.fixed), given.start), given.variance_floor},
                       static_cast<markov_initial>(given.initial),
                       given.seed,
                       given.starts,
                       given.max_rounds > 0 ? given.max_rounds : default_max_rounds,
                       given.tolerance};
    if (options.initial != MARKOV_INITIAL_FREE && options.rules.fixed.contains("initial"))
        reject("options.fixed names \"initial\", so options.initial must be free");
    return options;
}

/// Refuses arguments that contradict the start, and data that it cannot have produced.
const Hmm &checked_start(const markov_fit_options &given, Index states, const Data &data) {
    const Hmm &start = given.start->resident.value;
    const auto require_same = [](std::string_view name, const auto &value, const auto &actual) {
        if (value != std::decay_t<decltype(value)>() && value != actual)
            reject(name, " is ", value, ", but options.start has ",
                   text(actual).empty() ? "none" : text(actual));
    };
    require_same("states", states, start.states());
    require_same("options.family", optional_text(given.family), start.emission->family());
    require_same("options.covariance", optional_text(given.covariance),
                 start.emission->covariance());
    require_same("options.symbols", given.symbols, start.emission->symbols());
    require_same("options.components", given.components, start.emission->components());
    require_same("options.lags", given.lags, start.emission->lags());
    start.emission->check(data);
    return start;
}

Hmm checked_neutral(const markov_fit_options &given, Index states, const Data &data) {
    const std::string_view name = optional_text(given.family);
    const std::string_view covariance = optional_text(given.covariance);
    const Family &family = find_family(name.empty() ? "gaussian" : name, covariance);
    if (states == 0 && family.has_column_per_state)
        states = data.columns();
    if (states == 0)
        states = data.known().least_states();
    if (states < 1 || states > most_searched_states)
        reject("states is ", states, ", but must be from 1 to ", most_searched_states);
    const Index symbols = given.symbols > 0 ? given.symbols : given.symbol_name_count;
    data.known().check(states);
    Hmm neutral = neutral_model(
        family, {states, covariance, symbols, name, given.components, given.lags}, data);
    const auto require_taken = [&](std::string_view option, Index value, Index actual) {
        if (value > 0 && actual == 0)
            reject(option, " is ", value, ", but the ", neutral.emission->family(),
                   " family has none");
    };
    require_taken("options.symbols", given.symbols, neutral.emission->symbols());
    require_taken("options.components", given.components, neutral.emission->components());
    require_taken("options.lags", given.lags, neutral.emission->lags());
    return neutral;
}

} // namespace

Constraints markov::read_constraints(const char *fixed, std::int32_t initial,
                                     const markov_model *model) {
    markov_fit_options given{};
    given.start = model;
    given.fixed = fixed;
    given.initial = initial;
    FitOptions options = read_options(given);
    return {std::move(options.rules.fixed), options.initial};
}

markov_status markov_fit(markov_engine *engine, const markov_observations *observations,
                         int64_t states, const markov_fit_options *options, markov_model **model,
                         markov_fit_report *fit_report, markov_report *report) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(model, "model");
        const auto data = read_observations(observations, workers_of(owner));
        const auto given = read_struct(options, "options");
        FitOptions checked = read_options(given);
        const StructOutput fit_output(fit_report, "fit_report");
        const StructOutput output(report, "report");
        checked.scores_result = fit_output.is_wanted() || given.progress != nullptr;
        Names names{read_names(given.column_names, given.column_name_count, "column"),
                    read_names(given.symbol_names, given.symbol_name_count, "symbol"),
                    read_names(given.covariate_names, given.covariate_name_count, "covariate")};
        const bool searches = given.start == nullptr;
        const Hmm base =
            with_requested_variation(searches ? checked_neutral(given, states, data->value)
                                              : checked_start(given, states, data->value),
                                     given, data->value);
        if (names.columns.empty())
            names.columns = base.names.columns;
        if (names.symbols.empty())
            names.symbols = base.names.symbols;
        if (names.covariates.empty())
            names.covariates = base.names.covariates;
        check_names(names, base);
        checked.rules.priors =
            read_priors(read_parameters(given.priors, given.prior_count, "prior"), base);

        Listener listener{given.progress, given.user_data};
        Progress progress(given.progress != nullptr ? Listener::hear : nullptr, &listener);
        progress.notify();
        Workload workload =
            workload_of(Task::expect, base, data->value, observations->data != nullptr);
        workload.passes =
            searches ? passes_of_a_search : std::min(checked.max_rounds, passes_of_a_run);
        workload.small_passes = searches ? small_passes_of_a_search : 0;
        const Context context = owner->context(base, workload, progress);
        Fit fit = searches ? fit_by_search(context, base, *data, checked)
                           : fit_from(context, given.start->resident, *data, checked);

        if (listener.has_stopped)
            fit.report.converged = 0;
        fit.model.names = std::move(names);
        auto fitted = std::make_unique<markov_model>(owner, std::move(fit.model));
        write_report(output, context, fit.trace);
        fit_output.write(fit.report);
        result = fitted.release();
    });
}
