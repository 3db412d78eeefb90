#include "capi/share.hpp"

namespace markov {

Share::Share(const markov_observations *observations, Index columns, Index covariates)
    : observations_(read_struct(&required(observations, "observations"), "observations")) {
    const markov_array &values = observations_.values;
    const markov_data *kept = observations_.data;
    // A descriptor that is all zeros has no rows either.
    if (kept != nullptr ? kept->resident->value.rows() > 0
                        : values.shape[0] != 0 || (values.rank == 0 && values.data != nullptr))
        return;
    const Index sequences =
        kept != nullptr
            ? kept->resident->value.sequences()
            : std::ssize(sequence_starts(observations_.lengths, observations_.sequences, 0)) - 1;
    // Never empty, since NULL lengths would mean one sequence.
    lengths_.resize(sequences + 1);
    covariates_ = {nullptr, MARKOV_FLOAT64, 2, {0, covariates}, {}};
    observations_ = {};
    observations_.struct_size = sizeof observations_;
    observations_.values = {nullptr, MARKOV_FLOAT64, 2, {0, columns}, {}};
    observations_.lengths = lengths_.data();
    observations_.sequences = sequences;
    observations_.covariates = covariates > 0 ? &covariates_ : nullptr;
}

const Executor &executor_in(const markov_fit_options *options) {
    const bool has_field = options != nullptr && checked_struct_size(options, "options") >=
                                                     offsetof(markov_fit_options, checkpoint);
    return executor_of(has_field ? options->executor : nullptr);
}

void require_same(const Executor &executor, std::span<const Setting> settings) {
    std::vector<double> own;
    std::vector<double> all;
    executor.together([&] {
        for (const Setting &one : settings)
            own.push_back(one.print.number());
        all.resize(own.size() * executor.ranks());
    });
    executor.gather_into(own, all);
    for (std::size_t index = 0; index < own.size(); ++index)
        for (Index rank = 1; rank < executor.ranks(); ++rank)
            if (all[rank * own.size() + index] != all[index])
                reject(settings[index].name, " differs between rank 0 and rank ", rank,
                       ", but must be the same on all");
}

} // namespace markov
