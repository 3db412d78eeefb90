#include "algorithm/errors/standard_errors.hpp"
#include "capi/constraints.hpp"

using namespace markov;

markov_status markov_standard_errors(const markov_model *model,
                                     const markov_observations *observations,
                                     const markov_standard_error_options *options,
                                     const markov_array *errors, const markov_array *kinds,
                                     markov_standard_error_report *error_report,
                                     markov_report *report) {
    return guard([&] {
        const Hmm &hmm = required(model, "model").resident.value;
        if (!hmm.emission->layers().empty())
            fail(MARKOV_ERROR_UNSUPPORTED, "a network model has no standard errors, since its ",
                 "weights do not maximise a likelihood");
        const auto data = read_observations(observations, workers_of(model->engine));
        const auto given = read_struct(options, "options");
        const Constraints constraints = read_constraints(given.fixed, given.initial, model);
        const StructOutput error_output(error_report, "error_report");
        const StructOutput output(report, "report");
        hmm.emission->check(data->value);
        const Index freedom = std::ssize(free_axes(hmm, constraints));
        Index entries = 0;
        for (const Parameter &parameter : hmm.parameters())
            entries += std::ssize(parameter.values);
        const ArrayView error_view = real_output(errors, "errors", {entries});
        std::optional<ArrayView> estimate_view;
        if (kinds != nullptr) {
            estimate_view = ArrayView::output(kinds, "kinds");
            estimate_view->require_integers_up_to(MARKOV_ENTRY_UNDETERMINED);
            estimate_view->require_shape({entries});
        }

        Progress progress(given.progress, given.user_data);
        progress.notify();
        Workload workload =
            workload_of(Task::score, hmm, data->value, observations->data != nullptr);
        workload.passes = 1 + freedom * freedom;
        const Placement placement = model->engine->place(hmm, workload, progress);
        const Surface surface(placement.context, model->resident, *data, constraints);
        const StandardErrors result = standard_errors(surface);

        error_view.write_all(result.errors);
        if (estimate_view)
            estimate_view->write_all(
                std::vector<double>(result.estimates.begin(), result.estimates.end()));
        error_output.write(result.report);
        write_report(output, placement.context, surface.centre().trace);
    });
}
