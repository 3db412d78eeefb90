// The command line.
#pragma once

#include "cli/reading/options.hpp"

#include <markov/markov.h>

#include <optional>
#include <string>
#include <vector>

namespace markov::cli {

enum class Transform { none, diff, log, log_return };

/// What is done to the rows of DATA before a model sees them.
struct SeriesOptions {
    std::optional<Transform> transform;
    /// The file's last row is the first step.
    bool reverse = false;
};

/// Of decode, filter, forecast and sample.
struct AnswerOptions {
    bool segments = false;
    bool follow = false;
    int64_t horizon = 1;
    int64_t rows = 100;
    int64_t sequences = 1;
    int64_t trials = 0;
};

/// Of fit and score.
struct JobOptions {
    /// The data files after the first.
    std::vector<std::string> more_paths;
    bool mpi = false;
    std::optional<std::string> checkpoint;
    int64_t checkpoint_rounds = 0;
    bool resume = false;
};

/// An empty string or a zero leaves the choice to the library.
struct Arguments {
    /// Carries out the command, and returns what it has left for standard output.
    std::string (*command)(const Arguments &) = nullptr;

    std::string device;
    markov_precision precision = MARKOV_PRECISION_FLOAT64;
    int32_t threads = 0;
    bool json = false;

    std::string model_path;
    std::string table_path;
    ReadOptions reading;
    std::vector<std::string> columns;
    std::optional<std::string> sequence;
    std::optional<std::string> labels;
    std::vector<std::string> covariates;
    SeriesOptions series;
    AnswerOptions answer;
    JobOptions job;

    int64_t states = 0;
    int64_t matrices = 0;
    std::string family;
    std::string covariance;
    int64_t components = 0;
    int64_t lags = 0;
    markov_initial initial = MARKOV_INITIAL_FREE;
    uint64_t seed = 0;
    int64_t starts = 0;
    int64_t max_rounds = 0;
    std::optional<std::string> output_path;

    markov_residual_kind residual_kind = MARKOV_RESIDUAL_ORDINARY;

    bool edges = false;
    bool normalise = false;
    double damping = 0;
    markov_dangling dangling = MARKOV_DANGLING_AUTO;
    /// Lists of states, as StateNames reads them.
    std::vector<std::string> restart;
    std::vector<std::string> start;
    std::vector<std::string> targets;
    std::vector<std::string> avoided;
    int64_t steps = 1;
    int64_t path_steps = 100;
    int64_t paths = 1;
    double tolerance = 0;
    int64_t max_steps = 0;
    int64_t top = 0;

    bool all = false;
    bool passage_times = false;
    bool fundamental = false;
    int64_t eigenvalues = 0;
    double mixing_threshold = 0;

    double pseudo_count = 0;
    double confidence = 0.95;
    int64_t lag = 1;
    bool intervals = false;

    /// Unless 0, `states` is the least of a range.
    int64_t most_states = 0;
    bool standard_errors = false;
    int64_t best_paths = 0;
    int64_t sampled_paths = 0;
};

/// Returns nothing once it has printed the help or the version. Throws UsageError.
std::optional<Arguments> parse_arguments(int count, const char *const *words);

} // namespace markov::cli
