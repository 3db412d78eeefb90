// What the commands that apply a model to data have in common.
#pragma once

#include "cli/input.hpp"
#include "cli/library.hpp"
#include "cli/output.hpp"
#include "cli/output_file.hpp"
#include "cli/progress.hpp"

namespace markov::cli {

/// Also checks -o, before the long work.
Model load_model(const Arguments &arguments);

/// The names for added columns, with a prefix and a notice if any is taken.
std::vector<std::string> distinct_names(std::vector<std::string> added,
                                        const std::vector<std::string> &taken);

/// The position of the one column that holds named symbols, if there is one.
std::optional<size_t> named_symbol_column(const markov_model_info &model);

/// A model, its data, and the results that every inference gives.
struct Inference {
    explicit Inference(const Arguments &arguments);
    Inference(Model loaded, Input data);

    /// Calls `function` with its own `outputs` among the arguments that all inferences share.
    template <class Function, class... Outputs>
    markov_status attempt(const char *task, Function function, const Outputs *...outputs) {
        const markov_observations observations = series.observations();
        const auto options = with_progress(task);
        auto each = sized<markov_sequence_results>();
        each.sequences = std::ssize(scores);
        each.scores = scores.data();
        each.impossible_steps = impossible_steps.data();
        return function(model.get(), &observations, &options, outputs..., &total, &each, &report);
    }

    /// The same, but it throws if the call fails or the data is impossible.
    template <class Function, class... Outputs>
    void run(const char *task, Function function, const Outputs *...outputs) {
        require_success(attempt(task, function, outputs...));
    }

    void require_success(markov_status status) const;
    /// Where the data first becomes impossible, if it does.
    std::optional<std::string> impossibility() const;

    /// Rows x states, from markov_filter() or markov_smooth().
    std::vector<double> probabilities(const char *task, decltype(&markov_filter) function);
    std::vector<int32_t> most_probable_path();

    Json scores_json(const char *total_key) const;

    /// Writes the input's rows as CSV, with more columns whose cells `add(csv, row)` gives.
    void write_rows(Output &output, const std::vector<std::string> &names,
                    const std::function<void(CsvWriter &, size_t)> &add) const;

    Model model;
    markov_model_info info;
    Input input;
    const Series &series = input.series;
    double total = 0;
    std::vector<double> scores;
    std::vector<int64_t> impossible_steps;
    markov_report report = sized<markov_report>();
};

} // namespace markov::cli
