#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "cli/limits.hpp"
#include "cli/messages.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace markov::cli {
namespace {

struct Draws {
    std::vector<int64_t> lengths;
    /// Empty if there is one sequence without a name.
    std::vector<std::string> sequence_names;
    /// Empty for supplied likelihoods and networks, which cannot be drawn.
    std::vector<std::string> columns;
    std::vector<double> values;
    std::vector<int32_t> states;
};

void require_conditions(const Arguments &arguments, const markov_model_info &model) {
    const std::string_view family = model.family;
    if (arguments.answer.trials > 0 && family != "multinomial")
        throw UsageError("--trials goes only with a multinomial model");
    if (!arguments.table_path.empty())
        return;
    if (model.covariates > 0 || (family == "regression" && model.columns > 1))
        throw Failure(arguments.model_path + " needs DATA to take its " +
                      (model.covariates > 0 ? "covariates" : "regressors") + " from");
    if (family == "multinomial" && arguments.answer.trials == 0)
        throw Failure(arguments.model_path + " needs --trials, or DATA to take the trials from");
}

/// The sequences to draw: those of DATA if it was given, else those that the options ask for.
Draws planned_draws(const Arguments &arguments, const markov_model_info &model,
                    const std::optional<Input> &like) {
    Draws draws;
    const AnswerOptions &asked = arguments.answer;
    if (like) {
        draws.lengths = like->series.lengths;
        draws.sequence_names = like->series.sequence_names;
    } else {
        limit_output("--rows and --sequences", {asked.rows, asked.sequences, model.columns});
        draws.lengths.assign(asked.sequences, asked.rows);
        draws.sequence_names = numbered("", asked.sequences > 1 ? asked.sequences : 0);
    }
    if (*model.layers != '\0')
        notice("values are left out: a network model gives only scaled likelihoods");
    else if (!std::string_view(model.family).ends_with("likelihood"))
        draws.columns =
            model.column_name_count > 0 ? column_names(model) : numbered("value_", model.columns);
    draws.states.resize(std::reduce(draws.lengths.begin(), draws.lengths.end()));
    draws.values.resize(draws.states.size() * draws.columns.size());
    return draws;
}

std::vector<double> row_totals(const Series &series) {
    std::vector<double> totals(series.rows());
    for (size_t row = 0; row < totals.size(); ++row)
        for (size_t column = 0; column < series.columns.size(); ++column)
            totals[row] += series.value(row, column);
    return totals;
}

Draws draw(const Arguments &arguments, const Model &model) {
    const markov_model_info info = describe(model);
    require_conditions(arguments, info);
    std::optional<Input> like;
    if (!arguments.table_path.empty())
        like = read_input(arguments, info);
    Draws draws = planned_draws(arguments, info, like);
    const int64_t rows = std::ssize(draws.states);

    auto options = with_progress<markov_sample_options>("sampling");
    options.seed = arguments.seed;
    options.lengths = draws.lengths.data();
    options.sequences = std::ssize(draws.lengths);
    const bool is_multinomial = std::string_view(info.family) == "multinomial";
    std::vector trials{static_cast<double>(arguments.answer.trials)};
    if (is_multinomial && like && arguments.answer.trials == 0)
        trials = row_totals(like->series);
    const markov_array trial_array = array_of(trials);
    options.trials = is_multinomial ? &trial_array : nullptr;
    markov_array regressors{};
    if (like && std::string_view(info.family) == "regression" && info.columns > 1) {
        regressors = markov_matrix(&like->series.values[1], MARKOV_FLOAT64, rows, info.columns - 1);
        regressors.strides[1] = sizeof(double);
        regressors.strides[0] = info.columns * regressors.strides[1];
        options.regressors = &regressors;
    }
    options.covariates = like ? like->series.covariate_array.get() : nullptr;

    const markov_array values =
        markov_matrix(draws.values.data(), MARKOV_FLOAT64, rows, info.columns);
    const markov_array states = markov_vector(draws.states.data(), MARKOV_INT32, rows);
    check(markov_sample(model.get(), &options, draws.columns.empty() ? nullptr : &values, &states));
    return draws;
}

void write_draws_csv(Output &output, const Draws &draws, const markov_model_info &model) {
    const auto symbol_column = named_symbol_column(model);
    const bool has_sequences = !draws.sequence_names.empty();
    std::vector<std::string> added{"step", "state"};
    if (has_sequences)
        added.insert(added.begin(), "sequence");
    CsvWriter csv(output);
    csv.cells(distinct_names(added, draws.columns));
    csv.cells(draws.columns);
    csv.end_row();
    size_t row = 0;
    for (size_t sequence = 0; sequence < draws.lengths.size(); ++sequence)
        for (int64_t step = 0; step < draws.lengths[sequence]; ++step, ++row) {
            output.advance(row, draws.states.size());
            if (has_sequences)
                csv.cell(draws.sequence_names[sequence]);
            csv.integer(step);
            csv.integer(draws.states[row]);
            for (size_t column = 0; column < draws.columns.size(); ++column) {
                const double value = draws.values[row * draws.columns.size() + column];
                if (column == symbol_column)
                    csv.cell(model.symbol_names[std::lround(value)]);
                else if (std::abs(value) < 1e15 && value == std::rint(value))
                    csv.integer(std::llround(value)); // A count should not read 1e+05.
                else
                    csv.number(value);
            }
            csv.end_row();
        }
    output.finish();
}

} // namespace

std::string sample(const Arguments &arguments) {
    const Model model = load_model(arguments);
    const markov_model_info info = describe(model);
    const Draws draws = draw(arguments, model);
    Output output(arguments.output_path);
    if (!arguments.json) {
        write_draws_csv(output, draws, info);
        return {};
    }
    Json head{{"backend", "cpu"}, {"sequence_lengths", draws.lengths}, {"columns", draws.columns}};
    if (info.symbol_name_count > 0)
        head["symbols"] = symbol_names(info);
    JsonWriter json(output, head);
    const int64_t rows = std::ssize(draws.states);
    json.array("path", draws.states.data(), std::array{rows});
    json.array("values", draws.values.data(), std::array{rows, std::ssize(draws.columns)});
    json.finish();
    return {};
}

} // namespace markov::cli
