#include "capi/inference_call.hpp"

#include "algorithm/inference.hpp"

namespace markov {

InferenceCall::InferenceCall(const markov_model *model, const markov_observations *observations,
                             const markov_call_options *options, double *total,
                             const markov_sequence_results *each, markov_report *report)
    : model_(required(model, "model")),
      data_(read_observations(observations, workers_of(model_.engine))),
      data_is_kept_(observations->data != nullptr), options_(read_struct(options, "options")),
      total_(total), each_(read_struct(each, "each")), report_(report, "report"),
      progress_(options_.progress, options_.user_data) {
    // No rows make one empty sequence, or none, as on a rank without a share.
    if (data_->value.rows() == 0 && each_.sequences == 0)
        each_ = {};
    else if (each != nullptr && each_.sequences != data_->value.sequences())
        reject("each.sequences is ", each_.sequences, ", but there are ", data_->value.sequences());
    model_.resident.value.emission->check(data_->value);
}

ArrayView InferenceCall::reals(const markov_array *array, std::string_view name, Index rows,
                               Index columns) const {
    return apart_from_data(real_matrix_output(array, name, rows, columns));
}

ArrayView InferenceCall::states(const markov_array *array, std::string_view name, Index rows,
                                Index columns) const {
    const auto output = ArrayView::output(array, name);
    output.require_integers_up_to(model().value.states() - 1);
    if (output.type() == MARKOV_UINT8)
        reject(name, ".type must be signed, for the -1 of an impossible sequence");
    return apart_from_data(output.as_matrix(rows, columns));
}

ArrayView InferenceCall::apart_from_data(const ArrayView &output) const {
    if (output.plainly_overlaps(data_->value.values()))
        reject(output.name(), " overlaps the observations, which are read while it is written");
    return output;
}

Context InferenceCall::begin(Task task, Index visits, Index other_work) {
    // A network makes a visit of its own.
    const double all_visits =
        static_cast<double>(visits) + (model().value.emission->layers().empty() ? 0 : 1);
    progress_.expect_work(all_visits * static_cast<double>(data_->value.rows()) +
                          static_cast<double>(other_work));
    progress_.notify();
    const Workload workload = workload_of(task, model().value, data_->value, data_is_kept_);
    return placement_.emplace(model_.engine->place(model().value, workload, progress_)).context;
}

void InferenceCall::write_results(const Context &context, const Outcome &outcome) const {
    if (total_ != nullptr)
        *total_ = total_score(outcome);
    if (each_.scores != nullptr)
        std::ranges::copy(outcome.scores, each_.scores);
    if (each_.impossible_steps != nullptr)
        std::ranges::copy(outcome.impossible_steps, each_.impossible_steps);
    write_report(report_, context, outcome.trace);
}

void InferenceCall::report_impossible(const Outcome &outcome) const {
    if (each_.impossible_steps == nullptr)
        require_possible(outcome);
}

} // namespace markov
