// The files of models, networks, streams and checkpoints. What loads must be usable, and must be
// saved as text that loads to the same value.
#include "targets.hpp"

#include "cli/library.hpp"
#include "cli/output.hpp"

#include <cmath>
#include <fstream>
#include <iterator>
#include <utility>

namespace markov::fuzz {
namespace {

using cli::array_of;
using cli::Model;
using cli::sized;

constexpr int64_t probe_rows = 3;

/// Whether a call succeeded. It may refuse, but not for a fault of its own.
bool succeeds(markov_status status) {
    if (status == MARKOV_OK)
        return true;
    const std::string message = markov_last_error();
    require(status != MARKOV_ERROR_INTERNAL && status != MARKOV_ERROR_OUT_OF_MEMORY,
            "the input is to blame for: " + message);
    require(cli::to_utf8(message, "UTF-8").has_value(), "this is UTF-8: " + message);
    return false;
}

void require_success(markov_status status) {
    if (status != MARKOV_OK)
        require(false, std::string("a call succeeds, but: ") + markov_last_error());
}

cli::Engine engine_on(const char *device) {
    cli::Arguments arguments;
    arguments.device = device;
    arguments.threads = 1;
    return cli::create_engine(arguments);
}

markov_engine *shared_engine() {
    static const cli::Engine engine = engine_on("cpu");
    return engine.get();
}

/// Null if the text is refused.
template <class Owner, class Handle>
auto load_exactly(Owner *owner, const std::string &text,
                  markov_status (*from_json)(Owner *, const char *, Handle **),
                  markov_status (*to_json)(const Handle *, const char **),
                  void (*destroy)(Handle *)) {
    using Loaded = std::unique_ptr<Handle, void (*)(Handle *)>;
    Handle *handle = nullptr;
    if (!succeeds(from_json(owner, text.c_str(), &handle)))
        return Loaded(nullptr, destroy);
    Loaded first(handle, destroy);
    const char *json = nullptr;
    require_success(to_json(handle, &json));
    const std::string saved = json;
    require_success(from_json(owner, saved.c_str(), &handle));
    const Loaded second(handle, destroy);
    require_success(to_json(handle, &json));
    require(saved == json, "saving and loading keep every bit of " + saved);
    return first;
}

markov_observations observations_of(const std::vector<double> &values, int64_t columns) {
    auto observations = sized<markov_observations>();
    observations.values =
        markov_matrix(values.data(), MARKOV_FLOAT64, std::ssize(values) / columns, columns);
    return observations;
}

/// How far the score moves with the last bit of each value. A regression's residual is rounded in
/// proportion to its largest term, so the draws of one that explodes have no score to compare.
double last_bit_effect(const markov_model *model, markov_observations observations,
                       std::vector<double> values, double score) {
    observations.values.data = values.data();
    double effect = 0;
    for (double &value : values) {
        const double kept = std::exchange(value, std::nextafter(value, 0));
        if (double moved = 0;
            succeeds(markov_score(model, &observations, nullptr, &moved, nullptr, nullptr)))
            effect += std::abs(moved - score);
        value = kept;
    }
    // A residual of nothing but rounding can overflow.
    return std::isnan(effect) ? INFINITY : effect;
}

/// Ones, which nearly every family takes, and then the model's own draws.
void score_briefly(const markov_model *model, const markov_model *reference) {
    auto info = sized<markov_model_info>();
    require_success(markov_model_describe(model, &info));
    const std::vector<double> values(probe_rows * info.columns, 1);
    const std::vector<double> zeros(probe_rows * info.covariates);
    const markov_array covariates =
        markov_matrix(zeros.data(), MARKOV_FLOAT64, probe_rows, info.covariates);
    markov_observations observations = observations_of(values, info.columns);
    auto options = sized<markov_sample_options>();
    options.covariates = observations.covariates = zeros.empty() ? nullptr : &covariates;
    do {
        double score = 0;
        double expected = 0;
        if (!succeeds(markov_score(model, &observations, nullptr, &score, nullptr, nullptr)))
            continue;
        require_success(
            markov_score(reference, &observations, nullptr, &expected, nullptr, nullptr));
        const double error = std::abs(score - expected);
        require(score == expected ||
                    error / std::max<double>(probe_rows, std::abs(expected)) <= 1e-10 ||
                    (std::string_view(info.family) == "regression" &&
                     error <= last_bit_effect(reference, observations, values, expected)),
                "the score " + cli::exact(score) + " is the reference's " + cli::exact(expected));
    } while (options.seed++ == 0 &&
             succeeds(markov_sample(model, &options, &observations.values, nullptr)));
}

bool read_model(const std::string &text) {
    const auto model = load_exactly(shared_engine(), text, markov_model_from_json,
                                    markov_model_to_json, markov_model_destroy);
    if (!model)
        return false;
    static const cli::Engine engine = engine_on("reference");
    markov_model *reference = nullptr;
    require_success(markov_model_from_json(engine.get(), text.c_str(), &reference));
    score_briefly(model.get(), Model(reference).get());
    return true;
}

bool read_network(const std::string &text) {
    const auto network = load_exactly(shared_engine(), text, markov_network_from_json,
                                      markov_network_to_json, markov_network_destroy);
    if (!network)
        return false;
    auto info = sized<markov_network_info>();
    require_success(markov_network_describe(network.get(), &info));
    // Layers without parameters may be of any width, so the rows could be large.
    if (info.inputs > 1000)
        return true;
    const std::vector<double> inputs(probe_rows * info.inputs, 1);
    const std::vector<double> outputs(probe_rows * info.outputs);
    const markov_observations observations = observations_of(inputs, info.inputs);
    const markov_array array = observations_of(outputs, info.outputs).values;
    if (succeeds(markov_network_predict(network.get(), &observations, nullptr, &array, nullptr)))
        for (const double output : outputs)
            require(!std::isnan(output), "a network's output is a number");
    return true;
}

/// Puts the fingerprint that a `genuine` file has under the key in place of the word.
void fill_in(std::string &text, std::string_view word, const std::string &genuine,
             const std::string &key) {
    const std::string opening = '"' + key + "\": \"";
    if (const size_t at = text.find(word); at != std::string::npos)
        text.replace(at, word.size(), genuine, genuine.find(opening) + opening.size(), 16);
}

/// Its streams keep rows, and not every state can follow every other.
const markov_model *streamed_model() {
    static const Model model = [] {
        markov_model *loaded = nullptr;
        require_success(markov_model_from_json(shared_engine(), R"({
            "format": "libmarkov", "version": 1, "kind": "hmm", "family": "regression",
            "parameters": {"transitions": [[0.5, 0.5], [0, 1]], "intercepts": [0, 1],
                           "lag_coefficients": [[0.5, 0], [0, 2]], "variances": [1, 2]}})",
                                               &loaded));
        return Model(loaded);
    }();
    return model.get();
}

bool read_stream(std::string text) {
    static const std::string genuine = [] {
        markov_stream *stream = nullptr;
        const char *json = nullptr;
        require_success(markov_stream_create(streamed_model(), nullptr, &stream));
        require_success(markov_stream_to_json(stream, &json));
        const std::string saved = json;
        markov_stream_destroy(stream);
        return saved;
    }();
    fill_in(text, "MODEL", genuine, "model");
    const auto stream = load_exactly(streamed_model(), text, markov_stream_from_json,
                                     markov_stream_to_json, markov_stream_destroy);
    if (!stream)
        return false;
    const double value = 1;
    const std::vector<double> probabilities(2);
    const markov_array array = array_of(probabilities);
    for (int64_t lag = 0; lag < probe_rows; ++lag) {
        if (succeeds(markov_stream_smoothed(stream.get(), lag, &array)))
            require(std::abs(probabilities[0] + probabilities[1] - 1) < 1e-6,
                    "a stream's probabilities sum to 1");
        succeeds(markov_stream_push(stream.get(), &value, 1));
    }
    return true;
}

bool fit_briefly(const MemoryFile &checkpoint, bool resumes) {
    const std::vector<double> values{0, 1, 0.5, 0.25, 9, 8, 8.5, 10, 0.75, 0};
    const markov_observations observations = observations_of(values, 1);
    auto options = sized<markov_fit_options>();
    options.starts = 1;
    options.max_rounds = 6;
    options.checkpoint = checkpoint.path().c_str();
    options.resume = resumes;
    auto report = sized<markov_fit_report>();
    markov_model *fitted = nullptr;
    if (!succeeds(
            markov_fit(shared_engine(), &observations, 2, &options, &fitted, &report, nullptr)))
        return false;
    const Model model(fitted);
    require(!std::isnan(report.log_likelihood), "a fit's log-likelihood is a number");
    return true;
}

bool read_checkpoint(std::string text) {
    static const std::string genuine = [] {
        const MemoryFile checkpoint("");
        require(fit_briefly(checkpoint, false), "a fresh fit succeeds");
        std::ifstream file(checkpoint.path());
        return std::string(std::istreambuf_iterator<char>(file), {});
    }();
    fill_in(text, "OPTIONS", genuine, "options");
    fill_in(text, "DATA", genuine, "data");
    return fit_briefly(MemoryFile(text), true);
}

} // namespace

bool read_library_file(std::string_view input) {
    const std::string text(input);
    if (text.find("\"checkpoint\"") != std::string::npos)
        return read_checkpoint(text);
    if (text.find("\"stream\"") != std::string::npos)
        return read_stream(text);
    return text.find("\"hmm\"") != std::string::npos ? read_model(text) : read_network(text);
}

} // namespace markov::fuzz
