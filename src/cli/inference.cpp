#include "cli/inference.hpp"

#include "cli/messages.hpp"

#include <algorithm>
#include <array>

namespace markov::cli {

Model load_model(const Arguments &arguments) {
    if (arguments.output_path) {
        check_output_path(*arguments.output_path, arguments.table_path);
        std::error_code ignored;
        if (std::filesystem::equivalent(*arguments.output_path, arguments.model_path, ignored))
            throw UsageError("-o " + *arguments.output_path + " would replace the model");
    }
    markov_model *model = nullptr;
    check(markov_model_load(create_engine(arguments).get(), arguments.model_path.c_str(), &model));
    return Model(model);
}

std::vector<std::string> distinct_names(std::vector<std::string> added,
                                        const std::vector<std::string> &taken) {
    const auto is_taken = [&](const std::string &name) {
        return std::ranges::count(taken, name) > 0;
    };
    if (std::ranges::none_of(added, is_taken))
        return added;
    while (std::ranges::any_of(added, is_taken))
        for (std::string &name : added)
            name.insert(0, "markov_");
    notice("to differ from the input's columns, the result is named " + quote_list(added));
    return added;
}

std::optional<size_t> named_symbol_column(const markov_model_info &model) {
    if (model.symbol_name_count == 0)
        return std::nullopt;
    return listed_symbol_column(model.family).value_or(0);
}

Inference::Inference(const Arguments &arguments)
    : model(load_model(arguments)), info(describe(model)), input(read_input(arguments, info)),
      scores(series.lengths.size()), impossible_steps(series.lengths.size()) {}

Inference::Inference(Model loaded, Input data)
    : model(std::move(loaded)), info(describe(model)), input(std::move(data)),
      scores(series.lengths.size()), impossible_steps(series.lengths.size()) {}

void Inference::require_success(markov_status status) const {
    input.check(status);
    if (const auto problem = impossibility())
        throw Failure(*problem);
}

std::optional<std::string> Inference::impossibility() const {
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

std::vector<double> Inference::probabilities(const char *task, decltype(&markov_filter) function) {
    std::vector<double> values(series.rows() * info.states);
    const markov_array array =
        markov_matrix(values.data(), MARKOV_FLOAT64, series.rows(), info.states);
    run(task, function, &array);
    return values;
}

std::vector<int32_t> Inference::most_probable_path() {
    std::vector<int32_t> path(series.rows());
    const markov_array array = markov_vector(path.data(), MARKOV_INT32, series.rows());
    run("decoding", markov_viterbi, &array);
    return path;
}

Json Inference::scores_json(const char *total_key) const {
    return {{total_key, json_number(total)},
            {"sequence_lengths", series.lengths},
            {"sequence_scores", json_array(scores.data(), std::array{std::ssize(scores)})}};
}

void Inference::write_rows(Output &output, const std::vector<std::string> &names,
                           const std::function<void(CsvWriter &, size_t)> &add) const {
    const DataFile &source = *input.source;
    CsvWriter csv(output);
    csv.cells(source.names());
    csv.cells(distinct_names(names, source.names()));
    csv.end_row();
    for (size_t row = 0; row < source.rows(); ++row) {
        output.advance(row, source.rows());
        csv.cells(source.cells(row));
        add(csv, row);
        csv.end_row();
    }
    output.finish();
}

} // namespace markov::cli
