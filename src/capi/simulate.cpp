#include "algorithm/chain/simulate.hpp"
#include "algorithm/chain/weights.hpp"
#include "capi/chain_call.hpp"

using namespace markov;

namespace {

ArrayView simulated_paths(const markov_array *array, Index states) {
    const auto paths = ArrayView::output(array, "paths");
    if (paths.rank() < 1 || paths.rank() > 2)
        reject("paths has shape ", shape_text(paths.shape()),
               ", but must be a vector, or a matrix with a row for each path");
    paths.require_integers_up_to(states - 1);
    return paths.rank() == 1 ? paths.as_matrix(1, paths.rows()) : paths;
}

PathStarts read_starts(const markov_simulate_options &options, Index paths, Index states) {
    if (options.start != nullptr && options.first_states != nullptr)
        reject("options.start and options.first_states are both set, but only one may be");
    if (options.first_states != nullptr) {
        const ArrayView firsts(options.first_states, "options.first_states");
        firsts.require_shape({paths});
        return {{}, read_states(firsts, states)};
    }
    if (options.start != nullptr)
        return {read_distribution({options.start, "options.start"}, states), {}};
    return {std::vector(states, 1 / static_cast<double>(states)), {}};
}

} // namespace

markov_status markov_simulate(const markov_chain *chain, const markov_simulate_options *options,
                              const markov_array *paths) {
    return guard([&] {
        const Chain &source = required(chain, "chain").value;
        const auto given = read_struct(options, "options");
        const ArrayView output = simulated_paths(paths, source.states());
        const PathStarts starts = read_starts(given, output.rows(), source.states());

        Progress progress(given.progress, given.user_data);
        progress.notify();
        simulate(source, starts, given.seed, output, chain->engine->pool(), progress);
    });
}
