#include "cli/assessment.hpp"
#include "cli/commands.hpp"
#include "cli/job/checkpoint.hpp"
#include "cli/job/share.hpp"
#include "cli/library.hpp"
#include "cli/messages.hpp"
#include "cli/output.hpp"
#include "cli/output_file.hpp"
#include "cli/parameter_table.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"
#include "cli/table.hpp"

namespace markov::cli {
namespace {

struct Fit {
    Fit(const Arguments &arguments, const Extent &extent) : candidates(arguments, extent) {}

    Model model;
    markov_fit_report fit_report = sized<markov_fit_report>();
    markov_report report = sized<markov_report>();
    Candidates candidates;
    std::optional<StandardErrors> errors;
    std::optional<std::string> checkpoint;
};

Fit run_fit(const Arguments &arguments, const Team &team, const Engine &engine, const Model &start,
            const Share &share) {
    const Series &series = share.input.series;
    const auto columns = c_strings(series.names);
    const auto symbols = c_strings(series.symbols);
    const auto covariates = c_strings(arguments.covariates);
    auto options = with_progress<markov_fit_options>("fitting");
    options.family = series.family.c_str();
    options.covariance = or_default(arguments.covariance);
    options.components = arguments.components;
    options.lags = arguments.lags;
    options.initial = arguments.initial;
    options.seed = arguments.seed;
    options.starts = arguments.starts;
    options.max_rounds = arguments.max_rounds;
    options.column_names = columns.data();
    options.column_name_count = std::ssize(columns);
    options.symbol_names = symbols.data();
    options.symbol_name_count = std::ssize(symbols);
    options.covariate_names = covariates.data();
    options.covariate_name_count = std::ssize(covariates);
    options.transition_matrices = arguments.matrices;
    options.start = start.get();
    options.executor = team.executor_if_mpi();

    Fit result = team.together([&] { return Fit(arguments, share.extent); });
    team.on_first([&] { result.checkpoint = checkpoint_path(arguments); });
    options.checkpoint = result.checkpoint ? result.checkpoint->c_str() : nullptr;
    options.checkpoint_rounds = arguments.job.checkpoint_rounds;
    options.resume = result.checkpoint && arguments.job.resume;
    markov_model *model = nullptr;
    const markov_observations observations = observations_of(series);
    const int64_t least = result.candidates.least;
    auto &fits = result.candidates.fits;
    defer_interrupt();
    const markov_status status =
        fits.empty()
            ? markov_fit(engine.get(), &observations, arguments.states, &options, &model,
                         &result.fit_report, &result.report)
            : markov_choose_states(engine.get(), &observations, least, least + std::ssize(fits) - 1,
                                   &options, &model, fits.data(), &result.report);
    check_shared(team, share.input, status, start);
    result.model.reset(model);
    if (!fits.empty())
        result.fit_report = fits[describe(result.model).states - least];
    if (arguments.standard_errors)
        result.errors.emplace(result.model, observations, arguments.initial);
    return result;
}

std::vector<std::string> notices(const Fit &result) {
    const markov_fit_report &report = result.fit_report;
    std::vector<std::string> lines = result.candidates.notices(describe(result.model).states);
    if (!report.converged && was_interrupted())
        lines.emplace_back("Ctrl-C stopped the fit, which has not converged; this is the best "
                           "model so far");
    else if (!report.converged)
        lines.push_back("the fit had not converged after " + counted(report.rounds, "round") +
                        "; allow more with --max-rounds");
    if (!report.converged && result.checkpoint)
        lines.push_back("--resume continues from " + *result.checkpoint);
    if (report.resumed_rounds > 0)
        lines.push_back("resumed from round " + std::to_string(report.resumed_rounds) + " of " +
                        result.checkpoint.value_or(""));
    if (report.starts > 1 && report.agreeing_starts == 1 && !was_interrupted())
        lines.emplace_back("only one start reached this optimum, so there may be a better one; "
                           "try more with --starts");
    if (report.unused_states > 0)
        lines.push_back("no observation belongs to " + counted(report.unused_states, "state") +
                        "; try fewer states");
    if (report.floored_states > 0)
        lines.push_back("the variance of " + counted(report.floored_states, "state") +
                        " is at the floor, which inflates the log-likelihood");
    if (report.ridged_states > 0)
        lines.push_back("the covariance of " + counted(report.ridged_states, "state") +
                        " was singular and received a ridge; a column may depend on the others");
    if (result.errors)
        lines.insert(lines.end(), result.errors->notices().begin(), result.errors->notices().end());
    return lines;
}

std::span<const int64_t> shape_of(const markov_array &array) {
    return {array.shape, static_cast<size_t>(array.rank)};
}

Json by_name(std::span<const markov_parameter> parameters) {
    Json arrays;
    for (const auto &[name, values] : parameters)
        arrays[name] = json_array(static_cast<const double *>(values.data), shape_of(values));
    return arrays;
}

std::string fit_as_json(const Fit &result, const Series &series, const Extent &extent) {
    const markov_model_info model = describe(result.model);
    const markov_fit_report &report = result.fit_report;
    Json object{{"log_likelihood", json_number(report.log_likelihood)},
                {"converged", report.converged != 0},
                {"rounds", report.rounds},
                {"starts", report.starts},
                {"agreeing_starts", report.agreeing_starts},
                {"collapsed_starts", report.collapsed_starts},
                {"aic", json_number(report.aic)},
                {"bic", json_number(report.bic)},
                {"free_parameters", report.free_parameters},
                {"unused_states", report.unused_states},
                {"floored_states", report.floored_states},
                {"ridged_states", report.ridged_states},
                {"notices", notices(result)},
                {"rows", extent.rows},
                {"sequences", extent.sequences},
                {"states", model.states},
                {"family", model.family},
                {"columns", series.names}};
    if (*model.covariance != '\0')
        object["covariance"] = model.covariance;
    if (result.checkpoint)
        object["resumed_rounds"] = report.resumed_rounds;
    if (model.components > 0)
        object["components"] = model.components;
    if (model.lags > 0)
        object["lags"] = model.lags;
    if (!series.symbols.empty())
        object["symbols"] = series.symbols;
    if (model.covariates > 0)
        object["covariates"] = covariate_names(model);
    object["parameters"] = by_name(std::span(model.parameters, model.parameter_count));
    if (result.errors)
        object["standard_errors"] = by_name(result.errors->parameters());
    if (!result.candidates.fits.empty())
        object["candidates"] = result.candidates.json();
    return json_line(std::move(object), result.report);
}

std::string fit_as_summary(const Fit &result, const Series &series, const Extent &extent) {
    const markov_model_info model = describe(result.model);
    std::string text =
        std::string("Fitted a ") + model.family + " model with " + counted(model.states, "state") +
        (*model.covariance != '\0' ? std::string(" and ") + model.covariance + " covariance"
                                   : std::string()) +
        " to " + counted(extent.rows, "row") + " of " + quote_list(series.names) + " in " +
        counted(extent.sequences, "sequence") + "\n\n";
    text += result.candidates.table(model.states);
    for (const markov_parameter &parameter : std::span(model.parameters, model.parameter_count))
        text += parameter_table(parameter, model) + '\n';
    if (result.errors)
        for (const markov_parameter &errors : result.errors->parameters())
            text += "standard errors of " + parameter_table(errors, model) + '\n';

    const markov_fit_report &report = result.fit_report;
    const auto figure = [](double value) { return rounded(value, std::chars_format::fixed, 4); };
    std::string starts =
        std::to_string(report.agreeing_starts) + " of " + std::to_string(report.starts);
    if (report.collapsed_starts > 0)
        starts += " (" + std::to_string(report.collapsed_starts) + " collapsed)";
    text += aligned({{"log-likelihood", figure(report.log_likelihood)},
                     {"AIC", figure(report.aic)},
                     {"BIC", figure(report.bic)},
                     {"free parameters", std::to_string(report.free_parameters)},
                     {"rounds", std::to_string(report.rounds)},
                     {"converged", report.converged ? "yes" : "no"},
                     {"agreeing starts", starts},
                     {"ran on", what_ran(result.report)}});
    for (const std::string &line : notices(result))
        text += "Notice: " + line + ".\n";
    return text;
}

} // namespace

std::string fit(const Arguments &given) {
    Arguments arguments = given;
    const Team team(arguments);
    const Engine engine = team.create_engine(arguments);
    team.on_first([&] { check_fit_outputs(arguments); });
    const Model start = arguments.model_path.empty() ? Model() : team.load_model(engine, arguments);
    if (start && arguments.states == 0)
        arguments.states = describe(start).states;
    const Share share = read_share(team, arguments, start);
    const Series &series = share.input.series;
    const Fit result = run_fit(arguments, team, engine, start, share);
    std::string output;
    team.on_first([&] {
        output = (arguments.json ? fit_as_json : fit_as_summary)(result, series, share.extent);
        if (arguments.output_path)
            check(markov_model_save(result.model.get(), arguments.output_path->c_str()));
    });
    return output;
}

} // namespace markov::cli
