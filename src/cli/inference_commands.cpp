#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/library.hpp"
#include "cli/messages.hpp"
#include "cli/output.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace markov::cli {
namespace {

Model load_model(const Arguments &arguments) {
    markov_model *model = nullptr;
    check(markov_model_load(create_engine(arguments).get(), arguments.model_path.c_str(), &model));
    return Model(model);
}

/// A model, its data, and the results that every inference gives.
struct Inference {
    explicit Inference(const Arguments &arguments)
        : model(load_model(arguments)), input(read_input(arguments, describe(model))),
          scores(series.lengths.size()), impossible_steps(series.lengths.size()) {}

    /// Calls `function` with its own `outputs` among the arguments that all inferences share.
    template <class Function, class... Outputs>
    void run(Function function, const Outputs *...outputs) {
        const markov_observations observations = series.observations();
        auto each = sized<markov_sequence_results>();
        each.sequences = std::ssize(scores);
        each.scores = scores.data();
        each.impossible_steps = impossible_steps.data();
        input.check(
            function(model.get(), &observations, nullptr, outputs..., &total, &each, &report));
    }

    /// Where the data first becomes impossible, if it does.
    std::optional<std::string> impossibility() const {
        int64_t first_row = 0;
        for (size_t sequence = 0; sequence < scores.size(); ++sequence) {
            if (const int64_t step = impossible_steps[sequence]; step >= 0)
                return input.source->place(first_row + step) +
                       ": the model gives this row probability zero (sequence " +
                       std::to_string(sequence) + ", step " + std::to_string(step) +
                       ", counting from 0)";
            first_row += series.lengths[sequence];
        }
        return std::nullopt;
    }

    void require_possible() const {
        if (const auto problem = impossibility())
            throw Failure(*problem);
    }

    Json scores_json(const char *total_key) const {
        return {{total_key, json_number(total)},
                {"sequence_lengths", series.lengths},
                {"sequence_scores", json_array(scores.data(), std::array{std::ssize(scores)})}};
    }

    Model model;
    Input input;
    const Series &series = input.series;
    double total = 0;
    std::vector<double> scores;
    std::vector<int64_t> impossible_steps;
    markov_report report = sized<markov_report>();
};

/// The table as CSV, with columns added whose cells `added(row, index)` gives.
template <class Cell>
std::string with_columns(const DataFile &table, std::vector<std::string> names, Cell added) {
    const auto is_taken = [&](const std::string &name) {
        return std::ranges::count(table.names(), name) > 0;
    };
    if (std::ranges::any_of(names, is_taken)) {
        while (std::ranges::any_of(names, is_taken))
            for (std::string &name : names)
                name.insert(0, "markov_");
        notice("to differ from the input's columns, the result is named " + quote_list(names));
    }
    CsvWriter csv;
    for (const std::string &name : table.names())
        csv.cell(name);
    for (const std::string &name : names)
        csv.cell(name);
    csv.end_row();
    for (size_t row = 0; row < table.rows(); ++row) {
        for (const std::string_view cell : table.cells(row))
            csv.cell(cell);
        for (size_t index = 0; index < names.size(); ++index)
            csv.cell(added(row, index));
        csv.end_row();
    }
    return std::move(csv).finish();
}

std::string state_probabilities(const Arguments &arguments, decltype(&markov_filter) function) {
    Inference inference(arguments);
    const int64_t rows = inference.series.rows();
    const int64_t states = describe(inference.model).states;
    std::vector<double> probabilities(rows * states);
    const markov_array array = markov_matrix(probabilities.data(), MARKOV_FLOAT64, rows, states);
    inference.run(function, &array);
    inference.require_possible();
    if (arguments.json) {
        Json object = inference.scores_json("log_likelihood");
        object["probabilities"] = json_array(probabilities.data(), std::array{rows, states});
        return json_line(std::move(object), inference.report);
    }
    return with_columns(
        *inference.input.source, numbered("state_", states),
        [&](size_t row, size_t state) { return exact(probabilities[row * states + state]); });
}

/// Decodes with --best or --samples.
std::string several_paths(const Arguments &arguments) {
    Inference inference(arguments);
    const bool ranks = arguments.best_paths > 0;
    const int64_t rows = inference.series.rows();
    const int64_t sequences = std::ssize(inference.scores);
    int64_t count = ranks ? arguments.best_paths : arguments.sampled_paths;
    std::vector<int32_t> paths;
    if (std::cmp_greater(count, paths.max_size() / std::max<int64_t>(rows, 1)))
        throw Failure(counted(count, "path") + " of " + counted(rows, "row") + " cannot be held");
    paths.resize(count * rows);
    std::vector<double> scores(ranks ? count * sequences : 0);
    const markov_array path_array = markov_matrix(paths.data(), MARKOV_INT32, count, rows);
    const markov_array score_array = markov_matrix(scores.data(), MARKOV_FLOAT64, count, sequences);
    inference.run([&](auto model, auto observations, auto options, auto... results) {
        return ranks ? markov_best_paths(model, observations, options, count, &path_array,
                                         &score_array, results...)
                     : markov_sample_paths(model, observations, options, count, arguments.seed,
                                           &path_array, results...);
    });
    inference.require_possible();
    if (ranks) {
        const auto last = std::find_if(scores.rbegin(), scores.rend(),
                                       [](double score) { return std::isfinite(score); });
        count = (scores.rend() - last + sequences - 1) / sequences;
        if (count < arguments.best_paths)
            notice("no sequence has more than " + counted(count, "possible path"));
    }
    if (!arguments.json)
        return with_columns(*inference.input.source, numbered("path_", count),
                            [&](size_t row, size_t path) {
                                const int32_t state = paths[path * rows + row];
                                return state < 0 ? std::string() : std::to_string(state);
                            });
    Json object = inference.scores_json(ranks ? "log_probability" : "log_likelihood");
    for (int64_t path = 0; path < count; ++path)
        object["paths"].push_back(std::span(paths).subspan(path * rows, rows));
    if (ranks)
        object["log_probabilities"] = json_array(scores.data(), std::array{count, sequences});
    return json_line(std::move(object), inference.report);
}

} // namespace

std::string score(const Arguments &arguments) {
    Inference inference(arguments);
    inference.run(markov_score);
    if (const auto problem = inference.impossibility())
        notice(*problem);
    return arguments.json ? json_line(inference.scores_json("log_likelihood"), inference.report)
                          : exact(inference.total) + '\n';
}

std::string decode(const Arguments &arguments) {
    if (arguments.best_paths > 0 || arguments.sampled_paths > 0)
        return several_paths(arguments);
    Inference inference(arguments);
    std::vector<int32_t> path(inference.series.rows());
    const markov_array array = markov_vector(path.data(), MARKOV_INT32, std::ssize(path));
    inference.run(markov_viterbi, &array);
    inference.require_possible();
    if (arguments.json) {
        Json object = inference.scores_json("log_probability");
        object["path"] = path;
        return json_line(std::move(object), inference.report);
    }
    return with_columns(*inference.input.source, {"state"},
                        [&](size_t row, size_t) { return std::to_string(path[row]); });
}

std::string filter(const Arguments &arguments) {
    return state_probabilities(arguments, markov_filter);
}

std::string smooth(const Arguments &arguments) {
    return state_probabilities(arguments, markov_smooth);
}

std::string residuals(const Arguments &arguments) {
    Inference inference(arguments);
    std::vector<std::string> names = inference.series.names;
    const std::array shape{inference.series.rows(), std::ssize(names)};
    std::vector<double> values(shape[0] * shape[1]);
    const markov_array array = markov_matrix(values.data(), MARKOV_FLOAT64, shape[0], shape[1]);
    inference.run(
        [&](const markov_model *model, const markov_observations *observations, auto... rest) {
            return markov_residuals(model, observations, arguments.residual_kind, rest...);
        },
        &array);
    inference.require_possible();
    if (arguments.json) {
        Json object = inference.scores_json("log_likelihood");
        object["columns"] = names;
        object["residuals"] = json_array(values.data(), shape);
        return json_line(std::move(object), inference.report);
    }
    for (std::string &name : names)
        name.insert(0, "residual_");
    return with_columns(*inference.input.source, names, [&](size_t row, size_t column) {
        const double value = values[row * shape[1] + column];
        return std::isnan(value) ? std::string() : exact(value);
    });
}

} // namespace markov::cli
