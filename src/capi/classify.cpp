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

markov_state_kind kind_of(const Chain &chain, Index state) {
    if (!chain.classes().is_recurrent(state))
        return MARKOV_STATE_TRANSIENT;
    return real_members(chain, chain.classes().class_of(state)).size() > 1 ? MARKOV_STATE_RECURRENT
                                                                           : MARKOV_STATE_ABSORBING;
}

} // namespace

markov_status markov_classify(const markov_chain *chain, const markov_call_options *options,
                              const markov_array *classes, const markov_array *kinds,
                              const markov_array *periods, markov_structure_report *structure) {
    return guard([&] {
        const Chain &source = required(chain, "chain").value;
        const StructOutput summary(structure, "structure");
        const Index states = source.states();
        const Classes &found = source.classes();
        const auto kind = [&](Index state) { return kind_of(source, state); };
        const std::array outputs{WholeOutput(classes, "classes", states,
                                             [&](Index state) { return found.class_of(state); }),
                                 WholeOutput(kinds, "kinds", states, kind),
                                 WholeOutput(periods, "periods", states, [&](Index state) {
                                     return found.period(found.class_of(state));
                                 })};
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
