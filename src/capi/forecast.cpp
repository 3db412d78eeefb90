#include "algorithm/predict/residuals.hpp"
#include "capi/inference_call.hpp"
#include "capi/stream.hpp"

#include <utility>

using namespace markov;

namespace {

std::vector<double> read_levels(const markov_forecast_outputs &given) {
    if (given.quantiles == nullptr && given.levels == nullptr)
        return {};
    if (given.quantiles == nullptr)
        reject("levels is set, but quantiles is NULL");
    const ArrayView view(given.levels, "levels");
    view.require_shape({view.size()});
    auto levels = view.read_all();
    for (Index position = 0; position < view.size(); ++position)
        if (!(levels[position] > 0 && levels[position] < 1))
            reject(view.place(position), " is ", levels[position],
                   ", but must be above 0 and below 1");
    return levels;
}

/// The caller's checked outputs, and tables to match.
class ForecastOutputs {
public:
    ForecastOutputs(const markov_forecast_outputs *outputs, const Hmm &model, Index sequences,
                    Index horizon) {
        const auto given = read_struct(&required(outputs, "outputs"), "outputs");
        if (horizon < 1)
            reject("horizon is ", horizon, ", but must be at least 1");
        tables.horizon = horizon;
        tables.levels = read_levels(given);
        const Index columns = model.emission->columns();
        add(given.probabilities, "probabilities", {sequences, horizon, model.states()},
            tables.probabilities);
        add(given.means, "means", {sequences, horizon, columns}, tables.means);
        add(given.quantiles, "quantiles", {sequences, horizon, columns, std::ssize(tables.levels)},
            tables.quantiles);
        if (targets_.empty())
            reject("probabilities, means and quantiles are all NULL");
        check_forecast(model, tables);
    }

    void write() const {
        for (const auto &[view, table] : targets_)
            view.write_all(*table);
    }

    Forecasts tables;

private:
    void add(const markov_array *array, std::string_view name, const Shape &shape,
             std::vector<double> &table) {
        if (array == nullptr)
            return;
        const ArrayView view = real_output(array, name, shape);
        table.resize(view.size());
        targets_.emplace_back(view, &table);
    }

    std::vector<std::pair<ArrayView, const std::vector<double> *>> targets_;
};

ResidualKind read_kind(int32_t kind) {
    if (kind != MARKOV_RESIDUAL_ORDINARY && kind != MARKOV_RESIDUAL_FORECAST)
        reject("kind is ", kind, ", which is no markov_residual_kind");
    return kind == MARKOV_RESIDUAL_ORDINARY ? ResidualKind::ordinary : ResidualKind::forecast;
}

} // namespace

markov_status markov_forecast(const markov_model *model, const markov_observations *observations,
                              int64_t horizon, const markov_call_options *options,
                              const markov_forecast_outputs *outputs, double *log_likelihood,
                              const markov_sequence_results *each, markov_report *report) {
    return guard([&] {
        InferenceCall call(model, observations, options, log_likelihood, each, report);
        const Hmm &hmm = call.model().value;
        const Data &data = call.data().value;
        ForecastOutputs results(outputs, hmm, data.sequences(), horizon);
        const Context context = call.begin(Task::filter, 1, data.sequences() * horizon);
        std::vector<ForecastStart> starts;
        const Outcome outcome = find_forecast_starts(context, call.model(), call.data(), starts);
        forecast(hmm, *RangedStep::of(call.model(), RangedStep::Direction::forward), starts,
                 results.tables, context.pool, context.progress);
        results.write();
        call.write_results(context, outcome);
        call.report_impossible(outcome);
    });
}

markov_status markov_stream_forecast(const markov_stream *stream, int64_t horizon,
                                     const markov_call_options *options,
                                     const markov_forecast_outputs *outputs) {
    return guard([&] {
        const markov_stream &handle = required(stream, "stream");
        const auto call = read_struct(options, "options");
        ForecastOutputs results(outputs, handle.stream.model(), 1, horizon);
        std::unique_lock lock(handle.mutex);
        const ForecastStart start = handle.stream.forecast_start();
        lock.unlock();
        Progress progress(call.progress, call.user_data);
        progress.expect_work(static_cast<double>(horizon));
        progress.notify();
        forecast(handle.stream.model(), handle.stream.forward(), std::span(&start, 1),
                 results.tables, handle.engine->pool(), progress);
        results.write();
    });
}

markov_status markov_residuals(const markov_model *model, const markov_observations *observations,
                               int32_t kind, const markov_call_options *options,
                               const markov_array *residuals, double *log_likelihood,
                               const markov_sequence_results *each, markov_report *report) {
    return guard([&] {
        InferenceCall call(model, observations, options, log_likelihood, each, report);
        const ResidualKind wanted = read_kind(kind);
        check_residuals(call.model().value, wanted);
        const Data &data = call.data().value;
        const ArrayView output = call.reals(residuals, "residuals", data.rows(), data.columns());
        const Context context = call.begin(Task::filter, residual_visits(wanted));
        const Outcome outcome =
            pseudo_residuals(context, call.model(), call.data(), wanted, output);
        call.write_results(context, outcome);
        call.report_impossible(outcome);
    });
}
