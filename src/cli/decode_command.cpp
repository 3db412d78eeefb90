#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "cli/limits.hpp"
#include "cli/messages.hpp"
#include "cli/segments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace markov::cli {
namespace {

void write_path(const Arguments &arguments, Inference &inference) {
    const std::vector<int32_t> path = inference.most_probable_path();
    Output output(arguments.output_path);
    if (!arguments.json)
        return inference.write_rows(output, {"state"},
                                    [&](CsvWriter &csv, size_t row) { csv.integer(path[row]); });
    JsonWriter json(output, inference.scores_json("log_probability"));
    json.array("path", path.data(), std::array{std::ssize(path)});
    json.finish(inference.report);
}

/// For --best or --samples.
void write_several_paths(const Arguments &arguments, Inference &inference) {
    const bool ranks = arguments.best_paths > 0;
    const int64_t rows = inference.series.rows();
    const int64_t sequences = std::ssize(inference.scores);
    int64_t count = ranks ? arguments.best_paths : arguments.sampled_paths;
    limit_output(ranks ? "--best" : "--samples", {count, rows});
    std::vector<int32_t> paths(count * rows);
    std::vector<double> scores(ranks ? count * sequences : 0);
    const markov_array path_array = markov_matrix(paths.data(), MARKOV_INT32, count, rows);
    const markov_array score_array = markov_matrix(scores.data(), MARKOV_FLOAT64, count, sequences);
    inference.run("decoding", [&](auto model, auto observations, auto options, auto... results) {
        return ranks ? markov_best_paths(model, observations, count, options, &path_array,
                                         &score_array, results...)
                     : markov_sample_paths(model, observations, count, arguments.seed, options,
                                           &path_array, results...);
    });
    if (ranks) {
        const auto last = std::find_if(scores.rbegin(), scores.rend(),
                                       [](double score) { return std::isfinite(score); });
        count = (scores.rend() - last + sequences - 1) / sequences;
        if (count < arguments.best_paths)
            notice("no sequence has more than " + counted(count, "possible path"));
    }
    Output output(arguments.output_path);
    if (arguments.json) {
        JsonWriter json(output,
                        inference.scores_json(ranks ? "log_probability" : "log_likelihood"));
        json.array("paths", paths.data(), std::array{count, rows});
        if (ranks)
            json.array("log_probabilities", scores.data(), std::array{count, sequences});
        return json.finish(inference.report);
    }
    inference.write_rows(output, numbered("path_", count), [&](CsvWriter &csv, size_t row) {
        for (int64_t path = 0; path < count; ++path) {
            if (const int32_t state = paths[path * rows + row]; state >= 0)
                csv.integer(state);
            else
                csv.cell("");
        }
    });
}

} // namespace

std::string decode(const Arguments &arguments) {
    Inference inference(arguments);
    if (arguments.answer.segments)
        write_segments(arguments, inference);
    else if (arguments.best_paths > 0 || arguments.sampled_paths > 0)
        write_several_paths(arguments, inference);
    else
        write_path(arguments, inference);
    return {};
}

} // namespace markov::cli
