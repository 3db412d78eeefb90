#include "algorithm/chain/passage_times.hpp"

#include "capi/chain_call.hpp"

using namespace markov;

markov_status markov_passage_times(const markov_chain *chain, const markov_call_options *options,
                                   const markov_array *times) {
    return guard([&] {
        const Index states = required(chain, "chain").value.states();
        const auto call = read_struct(options, "options");
        require_room_for_table(states, states, "passage times",
                               "hitting times give one column at a time");
        const ArrayView output = real_matrix_output(times, "times", states, states);

        Progress progress(call.progress, call.user_data);
        progress.notify();
        const Matrix<double> found = passage_times(chain->engine->context(progress), chain->value);
        for (Index from = 0; from < states; ++from)
            output.write_row(from, &found.view()(from, 0));
    });
}
