// The arguments and results that every inference call has.
#pragma once

#include "capi/arguments.hpp"

namespace markov {

class InferenceCall {
public:
    /// Checks them all, and the observations against the model.
    InferenceCall(const markov_model *model, const markov_observations *observations,
                  const markov_call_options *options, double *total,
                  const markov_sequence_results *each, markov_report *report);

    const Resident<Hmm> &model() const { return model_.resident; }
    const Resident<Data> &data() const { return *data_; }

    /// Checks an output of real numbers, or of states.
    ArrayView reals(const markov_array *array, std::string_view name, Index rows,
                    Index columns) const;
    ArrayView states(const markov_array *array, std::string_view name, Index rows,
                     Index columns) const;

    /// Begins the work: `task` on the device, and in all so many `visits` to each row, with
    /// `other_work` that counts like so many rows. The context must not outlive this object.
    Context begin(Task task, Index visits = 1, Index other_work = 0);
    void write_results(const Context &context, const Outcome &outcome) const;
    /// Throws for an impossible sequence, unless the caller has asked for the steps instead.
    void report_impossible(const Outcome &outcome) const;

private:
    ArrayView apart_from_data(const ArrayView &output) const;

    const markov_model &model_;
    std::shared_ptr<const Resident<Data>> data_;
    bool data_is_kept_;
    markov_call_options options_;
    double *total_;
    markov_sequence_results each_;
    StructOutput<markov_report> report_;
    Progress progress_;
    std::optional<Placement> placement_;
};

} // namespace markov
