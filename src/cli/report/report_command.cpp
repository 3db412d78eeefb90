#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "cli/messages.hpp"
#include "cli/report/findings.hpp"

#include <algorithm>

namespace markov::cli {
namespace {

/// 4 GB of float32.
constexpr int64_t most_probabilities = 1'000'000'000;
/// A residual takes a distribution function for each state, and more rows would look no different.
constexpr int64_t most_residual_terms = 20'000'000;
constexpr int64_t most_residual_rows = 1'000'000;
constexpr int64_t least_residual_rows = 1'000;

/// A forecast residual depends only on earlier rows, so those of the first rows are exact.
void find_residuals(const Inference &inference, report::Findings &findings) {
    const Input &input = inference.input;
    const int64_t columns = findings.model.columns;
    const int64_t rows = std::min(
        findings.rows(), std::clamp(most_residual_terms / (findings.model.states * columns),
                                    least_residual_rows, most_residual_rows));
    markov_observations first = input.series.observations();
    std::vector<int64_t> lengths;
    for (int64_t left = rows; left > 0; left -= lengths.back())
        lengths.push_back(std::min(left, input.series.lengths[lengths.size()]));
    first.lengths = lengths.data();
    first.sequences = std::ssize(lengths);
    first.values.shape[0] = rows;
    const auto cut = [rows](const markov_array *&array, markov_array &copy) {
        if (array == nullptr)
            return;
        copy = *array;
        copy.shape[0] = rows;
        array = &copy;
    };
    markov_array covariates{};
    markov_array labels{};
    cut(first.covariates, covariates);
    cut(first.labels, labels);

    findings.residuals.resize(rows * columns);
    const markov_array array =
        markov_matrix(findings.residuals.data(), MARKOV_FLOAT64, rows, columns);
    const auto options = with_progress("finding residuals");
    const markov_status status =
        markov_residuals(inference.model.get(), &first, MARKOV_RESIDUAL_FORECAST, &options, &array,
                         nullptr, nullptr, nullptr);
    if (status != MARKOV_ERROR_UNSUPPORTED)
        return input.check(status);
    findings.residuals.clear();
    findings.why_no_residuals = markov_last_error();
}

/// Without its folders, since the page may be passed on.
std::string file_name(const std::string &path) {
    return std::filesystem::path(path).filename().string();
}

} // namespace

std::string write_report(const Arguments &arguments) {
    Inference inference(arguments);
    const Input &input = inference.input;
    const int64_t rows = input.series.rows();
    const int64_t states = inference.info.states;
    if (rows == 0)
        throw Failure(input.source->path() + " has no rows to show");
    const Engine engine = create_engine(arguments);
    report::Findings findings{engine.get(), inference.info, input.series,
                              file_name(arguments.model_path), file_name(input.source->path())};
    findings.covariate_names =
        arguments.covariates.empty() ? covariate_names(inference.info) : arguments.covariates;
    if (input.label_name() && !input.is_fasta())
        findings.date = [&input](int64_t row) { return input.label(row); };

    findings.path = inference.most_probable_path();
    if (rows <= most_probabilities / states) {
        findings.probabilities.resize(rows * states);
        const markov_array array =
            markov_matrix(findings.probabilities.data(), MARKOV_FLOAT32, rows, states);
        inference.run("smoothing", markov_smooth, &array);
    } else {
        inference.run("scoring", markov_score);
    }
    findings.log_likelihood = inference.total;
    find_residuals(inference, findings);
    report::summarise_states(findings);

    const report::Html page = report::page(findings);
    Output output(arguments.output_path);
    output.write(page);
    output.finish();
    if (!arguments.json)
        return "";
    return json_line(inference.scores_json("log_likelihood"), inference.report);
}

} // namespace markov::cli
