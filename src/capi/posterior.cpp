#include "algorithm/expectations.hpp"
#include "algorithm/paths/best_paths.hpp"
#include "algorithm/paths/sample_paths.hpp"
#include "capi/inference_call.hpp"

using namespace markov;

namespace {

ArrayView checked_paths(const InferenceCall &call, const markov_array *paths, Index count) {
    if (count < 1)
        reject("count is ", count, ", but must be at least 1");
    return call.states(paths, "paths", count, call.data().value.rows());
}

} // namespace

markov_status markov_best_paths(const markov_model *model, const markov_observations *observations,
                                int64_t count, const markov_call_options *options,
                                const markov_array *paths, const markov_array *log_probabilities,
                                double *log_probability, const markov_sequence_results *each,
                                markov_report *report) {
    return guard([&] {
        InferenceCall call(model, observations, options, log_probability, each, report);
        const ArrayView states = checked_paths(call, paths, count);
        const ArrayView scores = call.reals(log_probabilities, "log_probabilities", count,
                                            call.data().value.sequences());
        const Context context = call.begin(Task::decode, count);
        const Outcome outcome = best_paths(context, call.model(), call.data(), states, scores);
        call.write_results(context, outcome);
        call.report_impossible(outcome);
    });
}

markov_status markov_sample_paths(const markov_model *model,
                                  const markov_observations *observations, int64_t count,
                                  uint64_t seed, const markov_call_options *options,
                                  const markov_array *paths, double *log_likelihood,
                                  const markov_sequence_results *each, markov_report *report) {
    return guard([&] {
        InferenceCall call(model, observations, options, log_likelihood, each, report);
        const ArrayView states = checked_paths(call, paths, count);
        const Context context = call.begin(Task::filter, count + 1);
        const Outcome outcome = sample_paths(context, call.model(), call.data(), seed, states);
        call.write_results(context, outcome);
        call.report_impossible(outcome);
    });
}

markov_status markov_transition_counts(const markov_model *model,
                                       const markov_observations *observations,
                                       const markov_call_options *options,
                                       const markov_array *counts, double *log_likelihood,
                                       const markov_sequence_results *each, markov_report *report) {
    return guard([&] {
        InferenceCall call(model, observations, options, log_likelihood, each, report);
        const ArrayView output = real_output(counts, "counts", shape_of_counts(call.model().value));
        const Context context = call.begin(Task::expect);
        call.write_results(context, transition_counts(context, call.model(), call.data(), output));
    });
}

markov_status markov_emission_gradient(const markov_model *model,
                                       const markov_observations *observations,
                                       const markov_call_options *options,
                                       const markov_array *gradient, double *log_likelihood,
                                       const markov_sequence_results *each, markov_report *report) {
    return guard([&] {
        InferenceCall call(model, observations, options, log_likelihood, each, report);
        const ArrayView output =
            call.reals(gradient, "gradient", call.data().value.rows(), call.model().value.states());
        const Context context = call.begin(Task::smooth);
        call.write_results(context, emission_gradient(context, call.model(), call.data(), output));
    });
}
