#include "capi/arguments.hpp"

using namespace markov;

namespace {

/// Reads the options, and gives the walk that `make(rules)` returns a handle.
template <class Make>
markov_status create_chain(markov_engine *engine, const markov_chain_options *options,
                           markov_chain **chain, const Make &make) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(chain, "chain");
        const auto given = read_struct(options, "options");
        if (!(given.damping >= 0 && given.damping <= 1))
            reject("options.damping is ", given.damping, ", but must be above 0 and at most 1");
        if (given.dangling < MARKOV_DANGLING_AUTO || given.dangling > MARKOV_DANGLING_STAY)
            reject("options.dangling is ", given.dangling, ", which is no markov_dangling");
        auto names = read_names(given.state_names, given.state_name_count, "state");
        WalkRules rules{.reading = {.normalise = given.normalise != 0,
                                    .borrow = given.borrow != 0,
                                    .workers = workers_of(owner)},
                        .damping = given.damping > 0 ? given.damping : 1,
                        .restart = {},
                        .dangling = static_cast<markov_dangling>(given.dangling),
                        .names = names};
        if (given.restart != nullptr)
            rules.restart.emplace(given.restart, "options.restart");
        Walk walk = make(rules);
        result = new markov_chain(owner, std::move(walk), std::move(names));
    });
}

} // namespace

markov_status markov_chain_create(markov_engine *engine, const markov_array *transitions,
                                  const markov_chain_options *options, markov_chain **chain) {
    return create_chain(engine, options, chain, [&](const WalkRules &rules) {
        return walk_from_matrix(ArrayView(transitions, "transitions"), rules);
    });
}

markov_status markov_chain_from_rows(markov_engine *engine, const markov_array *starts,
                                     const markov_array *targets, const markov_array *values,
                                     const markov_chain_options *options, markov_chain **chain) {
    return create_chain(engine, options, chain, [&](const WalkRules &rules) {
        return walk_from_rows({starts, "starts"}, {targets, "targets"}, {values, "values"}, rules);
    });
}

markov_status markov_chain_from_edges(markov_engine *engine, int64_t states,
                                      const markov_array *sources, const markov_array *targets,
                                      const markov_array *weights,
                                      const markov_chain_options *options, markov_chain **chain) {
    return create_chain(engine, options, chain, [&](const WalkRules &rules) {
        if (states < 0)
            reject("states is ", states, ", but must not be negative");
        std::optional<ArrayView> given;
        if (weights != nullptr)
            given.emplace(weights, "weights");
        return walk_from_edges(states, {sources, "sources"}, {targets, "targets"}, given, rules);
    });
}

void markov_chain_destroy(markov_chain *chain) {
    delete chain;
}

markov_status markov_chain_describe(const markov_chain *chain, markov_chain_info *info) {
    return guard([&] {
        const Chain &described = required(chain, "chain").value;
        const StructOutput output(&required(info, "info"), "info");
        const auto &names = chain->names.get([&] {
            std::vector<const char *> pointers;
            pointers.reserve(described.names().size());
            for (const std::string &name : described.names())
                pointers.push_back(name.c_str());
            return pointers;
        });
        markov_chain_info value{};
        value.states = described.states();
        value.sparse = described.links().value.is_sparse() ? 1 : 0;
        value.entries = described.links().value.entries();
        value.damping = described.damping();
        value.dangling_states = described.repairs().dangling_states;
        value.normalised_rows = described.repairs().normalised_rows;
        value.largest_miss = described.repairs().largest_miss;
        value.estimated = described.evidence() ? 1 : 0;
        value.state_names = names.empty() ? nullptr : names.data();
        value.state_name_count = std::ssize(names);
        output.write(value);
    });
}

markov_status markov_chain_find(const markov_chain *chain, const char *name, int64_t *state) {
    return guard([&] {
        const Chain &searched = required(chain, "chain").value;
        required(state, "state") = searched.find(&required(name, "name"));
    });
}
