#include "cli/arguments.hpp"

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "cli/options.hpp"
#include "cli/series.hpp"
#include "cli/table.hpp"

namespace markov::cli {
namespace {

void add_states(CLI::App &sub, Arguments &arguments) {
    const auto convert = [&arguments](const std::string &text) {
        const size_t dots = text.find("..");
        arguments.states = parse_integer<int64_t>("--states", text.substr(0, dots), 1);
        if (dots == std::string::npos)
            return;
        arguments.most_states = parse_integer<int16_t>("--states", text.substr(dots + 2), 1);
        if (arguments.most_states < arguments.states)
            throw UsageError("--states: the range " + quote(text) + " does not ascend");
    };
    sub.add_option_function<std::string>(
           "--states", convert,
           "The number of hidden states, or a range such as 2..6 to choose from (default: 1..4)")
        ->type_name("N");
}

/// Applies a check to each entry of a list of families.
CLI::Validator each_entry(const CLI::Validator &check) {
    return {[check](const std::string &list) {
                for (const std::string &entry : family_entries(list))
                    if (std::string fault = check(entry); !fault.empty())
                        return fault;
                return std::string();
            },
            check.get_description()};
}

void add_fit(CLI::App &app, Arguments &arguments) {
    CLI::App &sub = add_command(app, arguments, "fit", fit, "Fit a hidden Markov model to data");
    add_data_options(sub, arguments, "those that look like observations");
    add_states(sub, arguments);
    sub.add_option("--family", arguments.family,
                   "The emissions, or a scalar family for each column as a,b (default: as the "
                   "values suggest)")
        ->check(each_entry(
            CLI::IsMember({"gaussian", "poisson", "categorical", "gaussian_mixture", "multinomial",
                           "regression", "bernoulli", "negative_binomial", "exponential", "gamma",
                           "zero_inflated_gamma", "log_normal", "student_t", "von_mises"})));
    sub.add_option("--covariance", arguments.covariance,
                   "For gaussian, gaussian_mixture and regression (default: full)")
        ->check(CLI::IsMember({"full", "diag", "spherical", "tied"}));
    add_integer(sub, "--components", arguments.components, 1,
                "For gaussian_mixture: the components of each state (default: 2)");
    add_integer(sub, "--lags", arguments.lags, 0,
                "For regression, whose first column is the response: its earlier values to regress "
                "on (default: 0)");
    add_choice(sub, "--initial", arguments.initial, {"free", "uniform", "stationary"},
               "The initial distribution (default: free)");
    add_integer(
        sub, "--matrices", arguments.matrices, 1,
        "The matrices that one covariate chooses from (default: a logit of the covariates)");
    add_integer(sub, "--seed", arguments.seed, 0, "Seeds the starts (default: 0)");
    add_integer(sub, "--starts", arguments.starts, 1,
                "The starts to try (default: fewer as the data grows)");
    add_integer(sub, "--max-rounds", arguments.max_rounds, 1,
                "The most rounds of one run (default: 10000)");
    sub.add_flag("--standard-errors", arguments.standard_errors, "Also print standard errors");
    sub.add_option("-o,--output", arguments.output_path, "Save the model to this file");
    add_job_options(sub, arguments);
    add_continuing_options(sub, arguments);
    sub.footer("Example: markov fit nile.csv --states 2 --columns volume -o nile.json\n"
               "Across processes, and again after an interruption:\n"
               "  mpirun -np 4 markov fit part-*.csv --states 3 --mpi -o model.json\n"
               "  markov fit part-*.csv --states 3 --resume -o model.json");
}

void check_combinations(const Arguments &arguments) {
    const bool is_mixture = arguments.family == "gaussian_mixture";
    const bool is_regression = arguments.family == "regression";
    if (!arguments.covariance.empty() && !arguments.family.empty() &&
        arguments.family != "gaussian" && !is_mixture && !is_regression)
        throw UsageError(
            "--covariance goes only with --family gaussian, gaussian_mixture or regression");
    if (arguments.components > 0 && !is_mixture)
        throw UsageError("--components goes only with --family gaussian_mixture");
    if (arguments.lags > 0 && !is_regression)
        throw UsageError("--lags goes only with --family regression");
    if (arguments.matrices > 0 && arguments.covariates.size() != 1)
        throw UsageError("--matrices needs --covariates to name the one column that chooses");
    for (const std::string &name : arguments.covariates)
        if (std::ranges::count(arguments.covariates, name) > 1)
            throw UsageError("--covariates names " + quote(name) + " twice");
    for (const std::string &name : arguments.columns) {
        if (std::ranges::count(arguments.columns, name) > 1)
            throw UsageError("--columns names " + quote(name) + " twice");
        if (name == arguments.sequence)
            throw UsageError("--columns and --sequence both name " + quote(name));
        if (name == arguments.labels)
            throw UsageError("--columns and --labels both name " + quote(name));
    }
}

} // namespace

void add_number(CLI::App &sub, const std::string &name, double &value, Range range,
                const std::string &help) {
    const auto convert = [&value, name, range](const std::string &text) {
        const auto number = parse_number(text);
        if (!number || !range.holds(*number))
            throw UsageError(name + ": " + quote(text) + " is not " + range.description);
        value = *number;
    };
    sub.add_option_function<std::string>(name, convert, help)->type_name("NUMBER");
}

void add_data_options(CLI::App &sub, Arguments &arguments, const std::string &default_columns) {
    sub.add_option("DATA", arguments.table_path,
                   "A table, FASTA or a .npy array; - is standard input")
        ->required();
    add_reading_options(sub, arguments);
    add_series_options(sub, arguments);
    sub.add_option("--columns", arguments.columns,
                   "The observed columns, as a,b (default: " + default_columns + ")")
        ->delimiter(',')
        ->allow_extra_args(false);
    sub.add_option("--sequence", arguments.sequence, "The column that labels each row's sequence");
    sub.add_option("--labels", arguments.labels, "The column with each row's state, where known");
    sub.add_option("--covariates", arguments.covariates,
                   "The columns that the transitions into each row depend on, as a,b")
        ->delimiter(',')
        ->allow_extra_args(false);
}

CLI::App &add_command(CLI::App &app, Arguments &arguments, const std::string &name,
                      std::string (*command)(const Arguments &), const std::string &help) {
    CLI::App &sub = *app.add_subcommand(name, help);
    sub.callback([&arguments, command] { arguments.command = command; });
    sub.add_option("--device", arguments.device,
                   "auto, cpu, opencl, opencl:N or reference (default: $MARKOV_DEVICE, else auto)");
    add_choice(sub, "--precision", arguments.precision, {"float64", "float32"},
               "The arithmetic (default: float64)");
    add_integer(sub, "--threads", arguments.threads, 1,
                "CPU threads (default: $MARKOV_THREADS, else every core)");
    sub.add_flag("--json", arguments.json, "Print one JSON object");
    return sub;
}

std::optional<Arguments> parse_arguments(int count, const char *const *words) {
    Arguments arguments;
    CLI::App app("Markov chains and hidden Markov models.", "markov");
    app.set_version_flag("--version", std::string("markov ") + markov_version());
    app.require_subcommand(0, 1);
    add_fit(app, arguments);
    add_inference_commands(app, arguments);
    add_chain_commands(app, arguments);
    add_command(app, arguments, "devices", devices, "List the places where work can run")
        .footer("Example: markov devices --device opencl");
    app.footer(
        "Example: markov fit nile.csv --states 2 -o nile.json\nEach command has its own --help.");
    try {
        app.parse(count, words);
    } catch (const CLI::Success &request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError &error) {
        throw UsageError(error.what());
    }
    if (arguments.command == nullptr)
        throw UsageError("a command is required");
    check_combinations(arguments);
    return arguments;
}

} // namespace markov::cli
