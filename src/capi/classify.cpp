#include "algorithm/chain/structure.hpp"
#include "capi/chain_call.hpp"

using namespace markov;

namespace {

/// An optional vector of whole numbers, checked before any output is written.
class WholeOutput {
public:
    template <class Value>
    WholeOutput(const markov_array *array, std::string_view name, Index states,
                const Value &value) {
        if (array == nullptr)
            return;
        view_ = ArrayView::output(array, name);
        values_.resize(states);
        for (Index state = 0; state < states; ++state)
            values_[state] = static_cast<double>(value(state));
        require_fit(view_, {states}, values_);
    }

    void write() const {
        if (!values_.empty())
            view_.write_all(values_);
    }

private:
    ArrayView view_;
    std::vector<double> values_;
};

/// Members from `states` on are hubs.
markov_state_kind kind_of(const Classes &classes, Index states, Index state) {
    if (!classes.is_recurrent(state))
        return MARKOV_STATE_TRANSIENT;
    const auto members = classes.members(classes.class_of(state));
    return members.size() > 1 && members[1] < states ? MARKOV_STATE_RECURRENT
                                                     : MARKOV_STATE_ABSORBING;
}

} // namespace

markov_status markov_classify(const markov_chain *chain, const markov_call_options *options,
                              const markov_array *classes, const markov_array *kinds,
                              const markov_array *periods, markov_structure_report *structure) {
    return guard([&] {
        const Chain &source = required(chain, "chain").value;
        const StructOutput summary(structure, "structure");
        const auto given = read_struct(options, "options");
        const Index states = source.states();
        Progress progress(given.progress, given.user_data);
        progress.expect_work(static_cast<double>(Classes::work_per_state * states));
        progress.notify();
        const Classes &found = *find_classes(source, &progress);
        const auto kind = [&](Index state) { return kind_of(found, states, state); };
        const std::array outputs{WholeOutput(classes, "classes", states,
                                             [&](Index state) { return found.class_of(state); }),
                                 WholeOutput(kinds, "kinds", states, kind),
                                 WholeOutput(periods, "periods", states, [&](Index state) {
                                     return found.period(found.class_of(state));
                                 })};
        progress.poll();
        for (const WholeOutput &output : outputs)
            output.write();

        markov_structure_report value{};
        value.classes = count_real_classes(source);
        value.closed_classes = found.closed_count();
        for (Index state = 0; state < states; ++state) {
            value.transient_states += kind(state) == MARKOV_STATE_TRANSIENT ? 1 : 0;
            value.absorbing_states += kind(state) == MARKOV_STATE_ABSORBING ? 1 : 0;
        }
        value.periodic = found.is_periodic() ? 1 : 0;
        summary.write(value);
    });
}
