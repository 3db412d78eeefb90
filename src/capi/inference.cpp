#include "algorithm/inference.hpp"
#include "algorithm/sample.hpp"
#include "capi/arguments.hpp"
#include "capi/conditions.hpp"
#include "capi/varying.hpp"

using namespace markov;

namespace {

/// The outputs that all four inference calls have.
struct Results {
    const markov_array *rows;
    double *total;
    const markov_sequence_results *each;
    markov_report *report;
};

ArrayView checked_rows(Task task, const markov_array *array, Index rows, Index states) {
    if (task == Task::score)
        return {};
    if (task != Task::decode) {
        const auto probabilities = ArrayView::output(array, "probabilities");
        probabilities.require_reals();
        return probabilities.as_matrix(rows, states);
    }
    const auto path = ArrayView::output(array, "path");
    path.require_integers_up_to(states - 1);
    if (path.type() == MARKOV_UINT8)
        reject("path.type must be signed, for the -1 of an impossible sequence");
    return path.as_matrix(rows, 1);
}

void run(Task task, const markov_model *model, const markov_observations *observations,
         const markov_call_options *options, const Results &results) {
    const Hmm &hmm = required(model, "model").resident.value;
    const auto resident = read_observations(observations, workers_of(model->engine));
    const Data &data = resident->value;
    const auto call = read_struct(options, "options");
    const auto each = read_struct(results.each, "each");
    if (results.each != nullptr && each.sequences != data.sequences())
        reject("each.sequences is ", each.sequences, ", but there are ", data.sequences());
    const StructOutput report(results.report, "report");
    hmm.emission->check(data);
    const ArrayView rows = checked_rows(task, results.rows, data.rows(), hmm.states());
    if (task != Task::score && rows.plainly_overlaps(data.values()))
        reject(rows.name(), " overlaps the observations, which are read while it is written");

    Progress progress(call.progress, call.user_data);
    progress.expect_work(static_cast<double>(data.rows()));
    progress.notify();
    const Context context = model->engine->context(
        hmm, workload_of(task, hmm, data, observations->data != nullptr), progress);
    const Outcome outcome = infer(context, {task, model->resident, *resident, rows});

    if (results.total != nullptr)
        *results.total = total_score(outcome);
    if (each.scores != nullptr)
        std::ranges::copy(outcome.scores, each.scores);
    if (each.impossible_steps != nullptr)
        std::ranges::copy(outcome.impossible_steps, each.impossible_steps);
    write_report(report, context, outcome.trace);
    if (task != Task::score && each.impossible_steps == nullptr)
        require_possible(outcome);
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
        run(Task::score, model, observations, options, {nullptr, log_likelihood, each, report});
    });
}

markov_status markov_filter(const markov_model *model, const markov_observations *observations,
                            const markov_call_options *options, const markov_array *probabilities,
                            double *log_likelihood, const markov_sequence_results *each,
                            markov_report *report) {
    return guard([&] {
        run(Task::filter, model, observations, options,
            {probabilities, log_likelihood, each, report});
    });
}

markov_status markov_smooth(const markov_model *model, const markov_observations *observations,
                            const markov_call_options *options, const markov_array *probabilities,
                            double *log_likelihood, const markov_sequence_results *each,
                            markov_report *report) {
    return guard([&] {
        run(Task::smooth, model, observations, options,
            {probabilities, log_likelihood, each, report});
    });
}

markov_status markov_viterbi(const markov_model *model, const markov_observations *observations,
                             const markov_call_options *options, const markov_array *path,
                             double *log_probability, const markov_sequence_results *each,
                             markov_report *report) {
    return guard([&] {
        run(Task::decode, model, observations, options, {path, log_probability, each, report});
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
