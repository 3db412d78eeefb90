#include "capi/fit_options.hpp"

#include "capi/constraints.hpp"
#include "capi/varying.hpp"
#include "model/families/network.hpp"

namespace markov {
namespace {

constexpr Index default_max_rounds = 10'000;
/// The search holds several transition matrices for each start.
constexpr Index most_searched_states = 8192;
/// A search holds them all at once.
constexpr Index most_starts = 1'000'000;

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

/// Refuses arguments that contradict the start, and data that it cannot have produced.
const Hmm &checked_start(const markov_fit_options &given, Index states, const Data &data) {
    const Hmm &start = given.start->resident.value;
    if (as_network(*start.emission) != nullptr)
        refuse_to_fit_network();
    const auto require_equal = [](std::string_view name, const auto &value, const auto &actual) {
        if (value != std::decay_t<decltype(value)>() && value != actual)
            reject(name, " is ", value, ", but options.start has ",
                   text(actual).empty() ? "none" : text(actual));
    };
    require_equal("states", states, start.states());
    require_equal("options.family", optional_text(given.family), start.emission->family());
    require_equal("options.covariance", optional_text(given.covariance),
                  start.emission->covariance());
    require_equal("options.symbols", given.symbols, start.emission->symbols());
    require_equal("options.components", given.components, start.emission->components());
    require_equal("options.lags", given.lags, start.emission->lags());
    start.emission->check(data);
    return start;
}

Hmm checked_neutral(const markov_fit_options &given, Index states, const Census &census,
                    const Data &data) {
    const std::string_view name = optional_text(given.family);
    const std::string_view covariance = optional_text(given.covariance);
    const Family &family = find_family(name.empty() ? "gaussian" : name, covariance);
    if (states == 0 && family.has_column_per_state)
        states = data.columns();
    if (states == 0)
        states = census.least_states;
    if (states == 0)
        reject("states is needed, since no start, labels or likelihoods settle it");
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

FitOptions read_fit_options(const markov_fit_options &given) {
    require_not_negative(given.symbols, "options.symbols");
    require_not_negative(given.components, "options.components");
    require_not_negative(given.lags, "options.lags");
    require_not_negative(given.starts, "options.starts");
    require_not_negative(given.max_rounds, "options.max_rounds");
    require_not_negative(given.checkpoint_rounds, "options.checkpoint_rounds");
    if (given.starts > most_starts)
        reject("options.starts is ", given.starts, ", but the limit is ", most_starts);
    if (given.checkpoint != nullptr && *given.checkpoint == '\0')
        reject("options.checkpoint is empty");
    const bool lacks_checkpoint =
        given.checkpoint == nullptr && executor_of(given.executor).rank() == 0;
    if (given.resume != 0 && lacks_checkpoint)
        reject("options.resume is set, but there is no options.checkpoint to resume from");
    if (given.checkpoint_rounds != 0 && lacks_checkpoint)
        reject("options.checkpoint_rounds is set, but there is no options.checkpoint to write");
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

Constraints read_constraints(const char *fixed, std::int32_t initial, const markov_model *model) {
    markov_fit_options given{};
    given.start = model;
    given.fixed = fixed;
    given.initial = initial;
    FitOptions options = read_fit_options(given);
    return {std::move(options.rules.fixed), options.initial};
}

Names read_fit_names(const markov_fit_options &given) {
    return {read_names(given.column_names, given.column_name_count, "column"),
            read_names(given.symbol_names, given.symbol_name_count, "symbol"),
            read_names(given.covariate_names, given.covariate_name_count, "covariate")};
}

std::vector<Setting> settings_of(const markov_fit_options &given, Index states,
                                 const FitOptions &options, const Names &names) {
    GivenParameters arrays = read_parameters(given.priors, given.prior_count, "prior");
    // A sum, so that their order does not matter.
    std::uint64_t priors = 0;
    for (const markov_parameter &prior : std::span(given.priors, given.prior_count)) {
        const ArrayView values = arrays.take(prior.name);
        priors +=
            Fingerprint().add(Parameter{prior.name, values.shape(), values.read_all()}).value();
    }
    Fingerprint start;
    if (given.start != nullptr) {
        const Hmm &model = given.start->resident.value;
        start.add(model).add(model.names.columns).add(model.names.symbols);
        start.add(model.names.covariates);
    }
    const auto &fixed = options.rules.fixed;
    return {setting("states", states),
            setting("options.family", optional_text(given.family)),
            setting("options.covariance", optional_text(given.covariance)),
            setting("options.symbols", given.symbols),
            {"options.start", start},
            setting("options.fixed", std::vector<std::string>(fixed.begin(), fixed.end())),
            setting("options.initial", given.initial),
            setting("options.seed", given.seed),
            setting("options.starts", given.starts),
            setting("options.max_rounds", options.max_rounds),
            setting("options.tolerance", given.tolerance),
            setting("options.variance_floor", given.variance_floor),
            setting("options.column_names", names.columns),
            setting("options.symbol_names", names.symbols),
            setting("options.priors", priors),
            setting("options.transition_matrices", given.transition_matrices),
            setting("options.covariate_names", names.covariates),
            setting("options.components", given.components),
            setting("options.lags", given.lags)};
}

Hmm checked_base(const markov_fit_options &given, Index states, const Census &census,
                 const Data &data) {
    return with_requested_variation(given.start == nullptr
                                        ? checked_neutral(given, states, census, data)
                                        : checked_start(given, states, data),
                                    given, data);
}

} // namespace markov
