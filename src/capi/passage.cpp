#include "algorithm/chain/passage.hpp"
#include "capi/chain_call.hpp"

using namespace markov;

namespace {

/// An output of real numbers that may be NULL. It is written last, so a failure leaves it alone.
class Wanted {
public:
    Wanted(const markov_array *array, std::string_view name, Index rows, Index columns) {
        if (array != nullptr)
            view_ = real_matrix_output(array, name, rows, columns);
    }

    template <class Find>
    void find(const Find &find_values) {
        if (view_)
            values_ = find_values();
    }

    void write() const {
        if (view_)
            view_->write_all(values_);
    }

private:
    std::optional<ArrayView> view_;
    std::vector<double> values_;
};

/// Reads the options, runs work(solver) and reports on it. It runs again if a device fails.
template <class Work>
void solve_and_report(const markov_chain &chain, const markov_converge_options *options,
                      markov_converge_report *converge_report, markov_report *report,
                      const Work &work) {
    const auto given = read_struct(options, "options");
    const ConvergeRules rules = read_rules(given);
    const StructOutput how_it_ended(converge_report, "converge_report");
    const StructOutput what_ran(report, "report");
    Progress progress(given.progress, given.user_data);
    progress.notify();
    chain.engine->run(workload_of(chain.value, rules), progress, [&](const Context &context) {
        Solver solver(context, chain.value, rules);
        work(solver);
        how_it_ended.write(
            converge_report_of(solver.convergence(), chain.value.classes().is_periodic()));
        write_report(what_ran, context, solver.convergence().trace);
    });
}

/// Over the states of the chain's graph. No state may be among the `targets` too.
StateSet read_state_set(const ArrayView &list, const Chain &chain, const StateSet &targets) {
    if (list.rank() > 1)
        reject(list.name(), " has shape ", shape_text(list.shape()),
               ", but must be a vector of states");
    StateSet listed(targets.size());
    const std::vector<Index> states = read_states(list, chain.states());
    for (Index place = 0; place < std::ssize(states); ++place) {
        const Index state = states[place];
        if (targets[state])
            reject(list.place(place), " is ", chain.mention(state), ", which is also a target");
        listed[state] = true;
    }
    return listed;
}

} // namespace

markov_status markov_absorption(const markov_chain *chain, const markov_converge_options *options,
                                const markov_array *probabilities, const markov_array *times,
                                markov_converge_report *converge_report, markov_report *report) {
    return guard([&] {
        const Chain &source = required(chain, "chain").value;
        if (probabilities != nullptr)
            require_room_for_table(source.states(), source.classes().closed_count(),
                                   "absorption probabilities",
                                   "leave them out, or find hitting probabilities for one class, "
                                   "or the long run from one start");
        Wanted where(probabilities, "probabilities", source.states(),
                     source.classes().closed_count());
        Wanted when(times, "times", 1, source.states());
        solve_and_report(*chain, options, converge_report, report, [&](Solver &solver) {
            where.find([&] { return absorption_probabilities(solver); });
            when.find([&] { return absorption_times(solver); });
        });
        where.write();
        when.write();
    });
}

markov_status markov_hitting(const markov_chain *chain, const markov_array *targets,
                             const markov_array *avoided, const markov_converge_options *options,
                             const markov_array *probabilities, const markov_array *times,
                             markov_converge_report *converge_report, markov_report *report) {
    return guard([&] {
        const Chain &source = required(chain, "chain").value;
        const ArrayView listed(targets, "targets");
        if (listed.size() == 0)
            reject("targets is empty, but must list at least one state");
        const StateSet none(source.graph().value.states());
        const StateSet goals = read_state_set(listed, source, none);
        const StateSet barred =
            avoided != nullptr ? read_state_set({avoided, "avoided"}, source, goals) : none;
        Wanted whether(probabilities, "probabilities", 1, source.states());
        Wanted when(times, "times", 1, source.states());
        solve_and_report(*chain, options, converge_report, report, [&](Solver &solver) {
            const Prospects prospects = find_prospects(source, goals, barred);
            whether.find([&] { return hitting_probabilities(solver, prospects); });
            when.find([&] { return hitting_times(solver, prospects); });
        });
        whether.write();
        when.write();
    });
}

markov_status markov_visits(const markov_chain *chain, const markov_array *start,
                            const markov_converge_options *options, const markov_array *visits,
                            markov_converge_report *converge_report, markov_report *report) {
    return guard([&] {
        const Index states = required(chain, "chain").value.states();
        const ArrayView given(start, "start");
        const Index vectors = count_vectors(given, states);
        require_room_for_table(vectors, states, "visits", "give fewer starts");
        const ArrayView output = real_matrix_output(visits, "visits", vectors, states);
        const std::vector<double> weights = read_weights(given, output);
        solve_and_report(*chain, options, converge_report, report,
                         [&](Solver &solver) { output.write_all(mean_visits(solver, weights)); });
    });
}
