#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "cli/limits.hpp"
#include "cli/messages.hpp"

#include <array>
#include <cmath>

namespace markov::cli {
namespace {

/// Sequences x steps x names.
struct Part {
    /// Its key in JSON, and what its columns begin with in CSV.
    std::string key;
    std::string prefix;
    std::vector<std::string> names;
    std::vector<double> values;
};

markov_array by_step(const std::vector<double> &values, int64_t sequences, int64_t steps) {
    const int64_t width = std::ssize(values) / (sequences * steps);
    return {const_cast<double *>(values.data()), MARKOV_FLOAT64, 3, {sequences, steps, width}, {}};
}

/// The probability of each symbol, from those of the states.
Part symbol_part(const Inference &inference, const Part &states) {
    const markov_model_info &model = inference.info;
    std::vector<double> emissions(model.states * model.symbols);
    const markov_array array =
        markov_matrix(emissions.data(), MARKOV_FLOAT64, model.states, model.symbols);
    check(markov_model_get(inference.model.get(), "probabilities", &array));
    const int64_t rows = std::ssize(states.values) / model.states;
    Part part{"symbol_probabilities", "probability_",
              model.symbol_name_count > 0 ? symbol_names(model) : numbered("", model.symbols),
              std::vector<double>(rows * model.symbols)};
    for (int64_t row = 0; row < rows; ++row)
        for (int64_t state = 0; state < model.states; ++state)
            for (int64_t symbol = 0; symbol < model.symbols; ++symbol)
                part.values[row * model.symbols + symbol] +=
                    states.values[row * model.states + state] *
                    emissions[state * model.symbols + symbol];
    return part;
}

/// In a list of families, the numbers that stand for symbols have no mean worth giving.
void blank_symbol_columns(Part &part, const markov_model_info &model) {
    const auto families = family_entries(model.family);
    for (size_t column = 0; column < families.size(); ++column)
        if (families[column] == "categorical")
            for (size_t at = column; at < part.values.size(); at += families.size())
                part.values[at] = std::numeric_limits<double>::quiet_NaN();
}

/// The states, and then as much as the model can give exactly.
std::vector<Part> forecast_parts(const Arguments &arguments, Inference &inference) {
    const markov_model_info &model = inference.info;
    const int64_t sequences = std::ssize(inference.scores);
    const int64_t steps = arguments.answer.horizon;
    limit_output("--steps", {steps, sequences, model.states + model.columns + model.symbols});
    const int64_t entries = sequences * steps * model.columns;
    Part states{"probabilities", "state_", numbered("", model.states),
                std::vector<double>(sequences * steps * model.states)};
    Part means{"means", "mean_", inference.series.names, std::vector<double>(entries)};
    std::vector<double> quantiles(2 * entries);
    const std::vector levels{(1 - arguments.confidence) / 2, (1 + arguments.confidence) / 2};
    const markov_array state_array = by_step(states.values, sequences, steps);
    const markov_array mean_array = by_step(means.values, sequences, steps);
    const markov_array quantile_array{
        quantiles.data(), MARKOV_FLOAT64, 4, {sequences, steps, model.columns, 2}, {}};
    const markov_array level_array = array_of(levels);

    const bool is_categorical = std::string_view(model.family) == "categorical";
    auto outputs = sized<markov_forecast_outputs>();
    outputs.probabilities = &state_array;
    if (!is_categorical) {
        outputs.means = &mean_array;
        outputs.quantiles = &quantile_array;
        outputs.levels = &level_array;
    }
    const auto call = [&](const markov_model *handle, const markov_observations *observations,
                          auto... rest) {
        return markov_forecast(handle, observations, steps, rest...);
    };
    std::string refusal;
    markov_status status = inference.attempt("forecasting", call, &outputs);
    while (status == MARKOV_ERROR_UNSUPPORTED && outputs.means != nullptr) {
        refusal = markov_last_error();
        if (outputs.quantiles == nullptr)
            outputs.means = nullptr;
        outputs.quantiles = outputs.levels = nullptr;
        status = inference.attempt("forecasting", call, &outputs);
    }
    inference.require_success(status);
    if (!refusal.empty())
        notice(std::string(outputs.means != nullptr ? "" : "means and ") +
               "intervals are left out: " + refusal);

    std::vector<Part> parts;
    parts.push_back(std::move(states));
    if (is_categorical)
        parts.push_back(symbol_part(inference, parts.front()));
    if (outputs.means != nullptr)
        parts.push_back(std::move(means));
    for (size_t end = 0; end < 2 && outputs.quantiles != nullptr; ++end) {
        const std::string name = end == 0 ? "lower" : "upper";
        parts.push_back({name, name + '_', inference.series.names, std::vector<double>(entries)});
        for (int64_t entry = 0; entry < entries; ++entry)
            parts.back().values[entry] = quantiles[2 * entry + end];
    }
    for (size_t index = 1; index < parts.size() && !is_categorical; ++index)
        blank_symbol_columns(parts[index], model);
    return parts;
}

void write_forecast_csv(Output &output, const Series &series, int64_t steps,
                        const std::vector<Part> &parts) {
    CsvWriter csv(output);
    if (!series.sequence_names.empty())
        csv.cell("sequence");
    csv.cell("step");
    for (const Part &part : parts)
        for (const std::string &name : part.names)
            csv.cell(part.prefix + name);
    csv.end_row();
    const int64_t rows = std::ssize(series.lengths) * steps;
    for (int64_t row = 0; row < rows; ++row) {
        output.advance(row, rows);
        if (!series.sequence_names.empty())
            csv.cell(series.sequence_names[row / steps]);
        csv.integer(row % steps + 1);
        for (const Part &part : parts)
            csv.numbers(std::span(part.values).subspan(row * part.names.size(), part.names.size()));
        csv.end_row();
    }
    output.finish();
}

} // namespace

std::string forecast(const Arguments &arguments) {
    Inference inference(arguments);
    const std::vector<Part> parts = forecast_parts(arguments, inference);
    const int64_t steps = arguments.answer.horizon;
    Output output(arguments.output_path);
    if (!arguments.json) {
        write_forecast_csv(output, inference.series, steps, parts);
        return {};
    }
    Json head = inference.scores_json("log_likelihood");
    head["columns"] = inference.series.names;
    if (inference.info.symbol_name_count > 0)
        head["symbols"] = symbol_names(inference.info);
    head["confidence"] = arguments.confidence;
    JsonWriter json(output, head);
    for (const Part &part : parts)
        json.array(part.key, part.values.data(),
                   std::array{std::ssize(inference.scores), steps, std::ssize(part.names)});
    json.finish(inference.report);
    return {};
}

} // namespace markov::cli
