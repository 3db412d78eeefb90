// filter, smooth and residuals.
#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "cli/messages.hpp"

#include <array>

namespace markov::cli {
namespace {

/// Writes a matrix with a row for each of the input's: beside those, or in JSON under `key`.
void write_matrix(const Arguments &arguments, const Inference &inference, const Json &head,
                  const std::string &key, const std::vector<std::string> &names,
                  const std::vector<double> &values) {
    Output output(arguments.output_path);
    if (arguments.json) {
        JsonWriter json(output, head);
        json.array(key, values.data(), std::array{inference.series.rows(), std::ssize(names)});
        return json.finish(inference.report);
    }
    inference.write_rows(output, names, [&](CsvWriter &csv, size_t row) {
        csv.numbers(std::span(values).subspan(row * names.size(), names.size()));
    });
}

std::string state_probabilities(const Arguments &arguments, const char *task,
                                decltype(&markov_filter) function) {
    Inference inference(arguments);
    const std::vector<double> probabilities = inference.probabilities(task, function);
    write_matrix(arguments, inference, inference.scores_json("log_likelihood"), "probabilities",
                 numbered("state_", inference.info.states), probabilities);
    return {};
}

} // namespace

std::string filter(const Arguments &arguments) {
    if (arguments.answer.follow)
        return follow(arguments);
    if (arguments.table_path.empty())
        throw UsageError("DATA is required, unless --follow reads standard input");
    return state_probabilities(arguments, "filtering", markov_filter);
}

std::string smooth(const Arguments &arguments) {
    return state_probabilities(arguments, "smoothing", markov_smooth);
}

std::string residuals(const Arguments &arguments) {
    Inference inference(arguments);
    std::vector<std::string> names = inference.series.names;
    const int64_t rows = inference.series.rows();
    std::vector<double> values(rows * names.size());
    const markov_array array =
        markov_matrix(values.data(), MARKOV_FLOAT64, rows, std::ssize(names));
    inference.run(
        "finding residuals",
        [&](const markov_model *model, const markov_observations *observations, auto... rest) {
            return markov_residuals(model, observations, arguments.residual_kind, rest...);
        },
        &array);
    Json head = inference.scores_json("log_likelihood");
    head["columns"] = names;
    for (std::string &name : names)
        name.insert(0, "residual_");
    write_matrix(arguments, inference, head, "residuals", names, values);
    return {};
}

} // namespace markov::cli
