#include "algorithm/chain/passage.hpp"

#include "algorithm/chain/method.hpp"

#include <numeric>

namespace markov {
namespace {

template <class Test>
std::vector<Index> states_where(const Chain &chain, const Test &test) {
    std::vector<Index> states;
    for (Index state = 0, end = chain.graph().value.states(); state < end; ++state)
        if (test(state))
            states.push_back(state);
    return states;
}

/// Calls visit(place in the list, state) for each listed state that is no hub.
template <class Visit>
void for_each_real(const Chain &chain, std::span<const Index> states, const Visit &visit) {
    for (Index place = 0; place < std::ssize(states) && states[place] < chain.states(); ++place)
        visit(place, states[place]);
}

/// The mean steps until leaving `inside`; 0 outside it.
std::vector<double> times_within(Solver &solver, std::span<const Index> inside) {
    const Chain &chain = solver.chain();
    std::vector<double> durations(inside.size());
    for_each_real(chain, inside, [&](Index place, Index) { durations[place] = 1; });
    const std::vector<double> solved = solver.rewards(inside, std::move(durations));
    std::vector<double> times(chain.states());
    for_each_real(chain, inside, [&](Index place, Index state) { times[state] = solved[place]; });
    return times;
}

/// Marks stand for up to 64 questions at once, a bit each, about each class.
using Marks = std::vector<std::uint64_t>;
constexpr Index mark_bits = 64;

bool has_mark(std::uint64_t marks, Index bit) {
    return ((marks >> bit) & 1U) != 0;
}

/// An iteration may leave a trace of probability in a closed class that cannot be reached.
void clear_impossible_ends(const Chain &chain, std::span<double> probabilities) {
    const Classes &classes = chain.classes();
    const Index ends = classes.closed_count();
    for (Index first = 0; first < ends; first += mark_bits) {
        const Index bits = std::min(mark_bits, ends - first);
        Marks reaches(classes.count());
        for (Index bit = 0; bit < bits; ++bit)
            reaches[first + bit] = std::uint64_t{1} << bit;
        for (const Index group : classes.downstream_first())
            for_each_exit(chain, group, [&](Index next) { reaches[group] |= reaches[next]; });
        for (Index state = 0; state < chain.states(); ++state)
            for (Index bit = 0; bit < bits; ++bit)
                if (!has_mark(reaches[classes.class_of(state)], bit))
                    probabilities[state * ends + first + bit] = 0;
    }
}

/// Which of up to 64 rows of weights can reach each class.
Marks reached_by_rows(const Chain &chain, std::span<const double> rows) {
    const Classes &classes = chain.classes();
    Marks reached(classes.count());
    for (Index row = 0; row < std::ssize(rows) / chain.states(); ++row)
        for (Index state = 0; state < chain.states(); ++state)
            if (rows[row * chain.states() + state] > 0)
                reached[classes.class_of(state)] |= std::uint64_t{1} << row;
    for (Index place = classes.count() - 1; place >= 0; --place)
        if (const Index group = classes.downstream_first()[place]; reached[group] != 0)
            for_each_exit(chain, group, [&](Index next) { reached[next] |= reached[group]; });
    return reached;
}

} // namespace

std::vector<double> Solver::rewards(std::span<const Index> inside, std::vector<double> given) {
    if (given.empty())
        return given;
    return note(expected_rewards(context_, chain_.graph(), inside, std::move(given), rules_));
}

std::vector<double> Solver::visits(std::span<const Index> inside, std::vector<double> starts) {
    if (starts.empty())
        return starts;
    return note(expected_visits(context_, chain_.graph(), inside, std::move(starts), rules_));
}

std::vector<double> Solver::note(Solved solved) {
    include(convergence_, solved.convergence);
    return std::move(solved.values);
}

std::vector<double> absorption_probabilities(Solver &solver) {
    const Chain &chain = solver.chain();
    const Classes &classes = chain.classes();
    const Index count = classes.closed_count();
    const std::vector<Index> ends = sole_ends(chain);
    const auto end_of = [&](Index state) { return ends[classes.class_of(state)]; };
    const auto inside =
        states_where(chain, [&](Index state) { return end_of(state) == several_ends; });
    const Index size = std::ssize(inside);
    std::vector<double> arrivals(count * size);
    for (Index place = 0; place < size; ++place)
        chain.graph().value.for_each_in_row(inside[place], [&](Index to, double chance, Index) {
            if (const Index end = end_of(to); end != several_ends)
                arrivals[end * size + place] += chance;
        });
    const std::vector<double> solved = solver.rewards(inside, std::move(arrivals));

    std::vector<double> probabilities(chain.states() * count);
    for (Index state = 0; state < chain.states(); ++state)
        if (const Index end = end_of(state); end != several_ends)
            probabilities[state * count + end] = 1;
    for_each_real(chain, inside, [&](Index place, Index state) {
        for (Index end = 0; end < count; ++end)
            probabilities[state * count + end] = std::min(solved[end * size + place], 1.0);
    });
    if (solver.convergence().method == MARKOV_CONVERGE_ITERATION)
        clear_impossible_ends(chain, probabilities);
    return probabilities;
}

std::vector<double> absorption_times(Solver &solver) {
    const Classes &classes = solver.chain().classes();
    const auto is_transient = [&](Index state) { return !classes.is_recurrent(state); };
    return times_within(solver, states_where(solver.chain(), is_transient));
}

Prospects find_prospects(const Chain &chain, StateSet targets, const StateSet &avoided) {
    const Predecessors predecessors(chain.graph().value);
    StateSet may_succeed = predecessors.leading_to(targets, avoided);
    StateSet hopeless = may_succeed;
    hopeless.flip();
    StateSet may_fail = predecessors.leading_to(std::move(hopeless), targets);
    return {std::move(targets), std::move(may_succeed), std::move(may_fail)};
}

std::vector<double> hitting_probabilities(Solver &solver, const Prospects &prospects) {
    const Chain &chain = solver.chain();
    const auto inside = states_where(chain, [&](Index state) {
        return prospects.may_succeed[state] && prospects.may_fail[state];
    });
    std::vector<double> arrivals(inside.size());
    for (Index place = 0; place < std::ssize(inside); ++place)
        chain.graph().value.for_each_in_row(inside[place], [&](Index to, double chance, Index) {
            if (!prospects.may_fail[to])
                arrivals[place] += chance;
        });
    const std::vector<double> solved = solver.rewards(inside, std::move(arrivals));

    std::vector<double> probabilities(chain.states());
    for (Index state = 0; state < chain.states(); ++state)
        probabilities[state] = prospects.may_fail[state] ? 0 : 1;
    for_each_real(chain, inside, [&](Index place, Index state) {
        probabilities[state] = std::min(solved[place], 1.0);
    });
    return probabilities;
}

std::vector<double> hitting_times(Solver &solver, const Prospects &prospects) {
    const auto is_on_the_way = [&](Index state) {
        return !prospects.may_fail[state] && !prospects.targets[state];
    };
    std::vector<double> times = times_within(solver, states_where(solver.chain(), is_on_the_way));
    for (Index state = 0; state < std::ssize(times); ++state)
        if (prospects.may_fail[state])
            times[state] = infinity;
    return times;
}

std::vector<double> mean_visits(Solver &solver, std::vector<double> starts) {
    const Chain &chain = solver.chain();
    const Classes &classes = chain.classes();
    const Index states = chain.states();
    const Index rows = std::ssize(starts) / states;
    std::vector<Marks> reached;
    for (Index first = 0; first < rows; first += mark_bits)
        reached.push_back(reached_by_rows(
            chain,
            std::span(starts).subspan(first * states, std::min(mark_bits, rows - first) * states)));
    const auto inside = states_where(chain, [&](Index state) {
        return !classes.is_recurrent(state) &&
               std::ranges::any_of(reached, [&](const Marks &marks) {
                   return marks[classes.class_of(state)] != 0;
               });
    });
    const Index size = std::ssize(inside);
    std::vector<double> entering(rows * size);
    for (Index row = 0; row < rows; ++row)
        for_each_real(chain, inside, [&](Index place, Index state) {
            entering[row * size + place] = starts[row * states + state];
        });
    const std::vector<double> solved = solver.visits(inside, std::move(entering));

    for (Index row = 0; row < rows; ++row) {
        const auto visits = std::span(starts).subspan(row * states, states);
        std::ranges::fill(visits, infinity);
        for_each_real(chain, inside, [&](Index place, Index state) {
            visits[state] = solved[row * size + place];
        });
        for (Index state = 0; state < states; ++state)
            if (!has_mark(reached[row / mark_bits][classes.class_of(state)], row % mark_bits))
                visits[state] = 0;
    }
    return starts;
}

} // namespace markov
