#include "cli/segments.hpp"

#include <array>
#include <cmath>

namespace markov::cli {
namespace {

struct Segment {
    size_t sequence;
    /// The first row, in the input and in its sequence, counting from 0.
    int64_t row;
    int64_t step;
    int64_t length;
    int32_t state;
    /// The mean smoothed probability of the state.
    double confidence;

    int64_t last_row() const { return row + length - 1; }
};

/// Leaves the inference with the scores of the path.
std::vector<Segment> find_segments(Inference &inference) {
    const std::vector<double> smoothed = inference.probabilities("smoothing", markov_smooth);
    const std::vector<int32_t> path = inference.most_probable_path();
    const std::vector<int64_t> &lengths = inference.series.lengths;
    std::vector<Segment> segments;
    int64_t row = 0;
    for (size_t sequence = 0; sequence < lengths.size(); ++sequence)
        for (int64_t step = 0; step < lengths[sequence]; ++step, ++row) {
            if (step == 0 || path[row] != path[row - 1])
                segments.push_back({sequence, row, step, 0, path[row], 0});
            ++segments.back().length;
            segments.back().confidence += smoothed[row * inference.info.states + path[row]];
        }
    for (Segment &segment : segments)
        segment.confidence /= static_cast<double>(segment.length);
    return segments;
}

void write_segments_csv(Output &output, const Input &input, const std::vector<Segment> &segments) {
    const std::vector<std::string> &sequences = input.series.sequence_names;
    const auto label = input.label_name();
    CsvWriter csv(output);
    if (!sequences.empty())
        csv.cell("sequence");
    csv.cells(std::array{"start", "end", "state", "confidence"});
    if (label)
        csv.cells(std::array{"start_" + *label, "end_" + *label});
    csv.end_row();
    for (const Segment &segment : segments) {
        output.advance(segment.row, input.series.rows());
        if (!sequences.empty())
            csv.cell(sequences[segment.sequence]);
        csv.integer(segment.step + 1);
        csv.integer(segment.step + segment.length);
        csv.integer(segment.state);
        csv.number(segment.confidence);
        if (label)
            csv.cells(std::array{input.label(segment.row), input.label(segment.last_row())});
        csv.end_row();
    }
    output.finish();
}

void write_bed(Output &output, const Series &series, const std::vector<Segment> &segments) {
    for (const Segment &segment : segments) {
        output.advance(segment.row, series.rows());
        output.write(series.sequence_names[segment.sequence]);
        output.write('\t' + std::to_string(segment.step) + '\t' +
                     std::to_string(segment.step + segment.length) + "\tstate_" +
                     std::to_string(segment.state) + '\t' +
                     std::to_string(std::lround(1000 * segment.confidence)) + '\n');
    }
    output.finish();
}

Json as_json(const Input &input, const Segment &segment) {
    Json object{{"start", segment.step + 1},
                {"end", segment.step + segment.length},
                {"state", segment.state},
                {"confidence", segment.confidence}};
    if (!input.series.sequence_names.empty())
        object["sequence"] = input.series.sequence_names[segment.sequence];
    if (input.label_name()) {
        object["start_label"] = input.label(segment.row);
        object["end_label"] = input.label(segment.last_row());
    }
    return object;
}

} // namespace

void write_segments(const Arguments &arguments, Inference &inference) {
    const std::vector<Segment> segments = find_segments(inference);
    const Input &input = inference.input;
    Output output(arguments.output_path);
    if (!arguments.json)
        return input.is_fasta() ? write_bed(output, input.series, segments)
                                : write_segments_csv(output, input, segments);
    JsonWriter json(output, inference.scores_json("log_probability"));
    json.list("segments", std::ssize(segments),
              [&](int64_t index) { return as_json(input, segments[index]); });
    json.finish(inference.report);
}

} // namespace markov::cli
