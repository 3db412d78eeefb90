#include "algorithm/inference.hpp"
#include "algorithm/sample.hpp"
#include "capi/collective_call.hpp"
#include "capi/conditions.hpp"
#include "capi/inference_call.hpp"
#include "capi/share.hpp"
#include "capi/varying.hpp"

using namespace markov;

namespace {

void run(Task task, InferenceCall call, const markov_array *output) {
    const Index rows = call.data().value.rows();
    ArrayView view;
    if (task == Task::decode)
        view = call.states(output, "path", rows, 1);
    else if (task != Task::score)
        view = call.reals(output, "probabilities", rows, call.model().value.states());
    const Context context = call.begin(task);
    const Outcome outcome = infer(context, {task, call.model(), call.data(), view});
    call.write_results(context, outcome);
    if (task != Task::score)
        call.report_impossible(outcome);
}

SampleOutputs checked_draws(const Emission &emission, const markov_array *values,
                            const markov_array *states) {
    if (values == nullptr && states == nullptr)
        reject("values and states are both NULL");
    SampleOutputs outputs;
    if (values != nullptr) {
        const auto view = ArrayView::output(values, "values");
        if (const auto largest = emission.largest_draw(); largest && !view.holds_reals())
            view.require_integers_up_to(*largest);
        else
            view.require_reals();
        outputs.values = view.as_matrix(view.rows(), emission.columns());
    }
    if (states != nullptr) {
        const auto view = ArrayView::output(states, "states");
        view.require_integers_up_to(emission.states() - 1);
        outputs.states = view.as_matrix(outputs.values.value_or(view).rows(), 1);
    }
    return outputs;
}

} // namespace

markov_status markov_score(const markov_model *model, const markov_observations *observations,
                           const markov_call_options *options, double *log_likelihood,
                           const markov_sequence_results *each, markov_report *report) {
    return guard([&] {
        run(Task::score, {model, observations, options, log_likelihood, each, report}, nullptr);
    });
}

markov_status markov_executor_score(const markov_executor *executor, const markov_model *model,
                                    const markov_observations *observations,
                                    const markov_call_options *options, double *log_likelihood,
                                    const markov_sequence_results *each, markov_report *report) {
    return guard([&] {
        const Executor &ranks = required_executor(executor);
        double total = 0;
        std::array<Setting, 1> settings{};
        ranks.together([&] {
            const Hmm &hmm = required(model, "model").resident.value;
            if (ranks.ranks() > 1)
                settings[0] = setting("model", hmm);
            const Share share(observations, hmm.emission->columns(),
                              hmm.variation ? hmm.variation->covariates() : 0);
            run(Task::score, {model, share.observations(), options, &total, each, report}, nullptr);
        });
        require_same(ranks, settings);
        ranks.sum({&total, 1});
        if (log_likelihood != nullptr)
            *log_likelihood = total;
    });
}

markov_status markov_filter(const markov_model *model, const markov_observations *observations,
                            const markov_call_options *options, const markov_array *probabilities,
                            double *log_likelihood, const markov_sequence_results *each,
                            markov_report *report) {
    return guard([&] {
        run(Task::filter, {model, observations, options, log_likelihood, each, report},
            probabilities);
    });
}

markov_status markov_smooth(const markov_model *model, const markov_observations *observations,
                            const markov_call_options *options, const markov_array *probabilities,
                            double *log_likelihood, const markov_sequence_results *each,
                            markov_report *report) {
    return guard([&] {
        run(Task::smooth, {model, observations, options, log_likelihood, each, report},
            probabilities);
    });
}

markov_status markov_viterbi(const markov_model *model, const markov_observations *observations,
                             const markov_call_options *options, const markov_array *path,
                             double *log_probability, const markov_sequence_results *each,
                             markov_report *report) {
    return guard([&] {
        run(Task::decode, {model, observations, options, log_probability, each, report}, path);
    });
}

markov_status markov_sample(const markov_model *model, const markov_sample_options *options,
                            const markov_array *values, const markov_array *states) {
    return guard([&] {
        const Hmm &hmm = required(model, "model").resident.value;
        const auto given = read_struct(options, "options");
        SampleOutputs outputs = checked_draws(*hmm.emission, values, states);
        outputs.conditions = read_conditions(*hmm.emission, given, outputs.values);
        const Index rows = (outputs.values ? outputs.values : outputs.states)->rows();
        const auto starts = sequence_starts(given.lengths, given.sequences, rows);
        Progress progress(given.progress, given.user_data);
        progress.expect_work(static_cast<double>(rows));
        progress.notify();
        sample(hmm, starts, read_covariates(given.covariates, starts), given.seed, outputs,
               model->engine->pool(), progress);
    });
}
