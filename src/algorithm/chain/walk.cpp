#include "algorithm/chain/walk.hpp"

#include "algorithm/chain/weights.hpp"
#include "model/distribution.hpp"
#include "model/loose_rows.hpp"
#include "model/names.hpp"

namespace markov {
namespace {

bool allows_dangling(const WalkRules &rules) {
    return rules.dangling != MARKOV_DANGLING_AUTO || rules.damping < 1 || rules.restart;
}

/// Notes a row that misses 1 by more than `allowance`, or refuses it. `place` names the row.
template <class Place>
void admit_row(double total, double allowance, const WalkRules &rules, Repairs &repairs,
               const Place &place) {
    if (total == 0 && allows_dangling(rules)) {
        ++repairs.dangling_states;
    } else if (total == 0) {
        reject(place(),
               " sums to 0, so the state has no way out; choose a rule for dangling states");
    } else if (total == infinity) {
        reject(place(), " sums to more than a float64 can hold");
    } else if (const double miss = std::abs(total - 1); miss > allowance) {
        if (!rules.reading.normalise)
            reject(place(), " sums to ", total, ", not 1");
        ++repairs.normalised_rows;
        repairs.largest_miss = std::max(repairs.largest_miss, miss);
    }
}

std::vector<double> uniform(Index states) {
    std::vector<double> equal(states, 1 / static_cast<double>(states));
    return equal;
}

std::vector<double> read_restart(const WalkRules &rules, Index states) {
    return rules.restart ? read_distribution(*rules.restart, states) : uniform(states);
}

/// The dangling states are those whose total is 0.
Jumps make_jumps(std::span<const double> totals, const WalkRules &rules) {
    const Index states = std::ssize(totals);
    if (!allows_dangling(rules))
        return {};
    Jumps jumps{std::vector<double>(states, rules.damping), {}};
    Jump restart{std::vector<double>(states, 1 - rules.damping), read_restart(rules, states)};
    const bool scatters = rules.dangling == MARKOV_DANGLING_UNIFORM && rules.restart;
    Jump scatter{std::vector<double>(scatters ? states : 0), {}};
    bool any_leaves = false;
    for (Index state = 0; state < states; ++state)
        if (totals[state] == 0 && rules.dangling != MARKOV_DANGLING_STAY) {
            any_leaves = true;
            jumps.follow[state] = 0;
            if (scatters)
                scatter.chances[state] = rules.damping;
            else
                restart.chances[state] = 1;
        }
    if (rules.damping < 1 || (any_leaves && !scatters))
        jumps.kinds.push_back(std::move(restart));
    if (any_leaves && scatters) {
        scatter.landing = uniform(states);
        jumps.kinds.push_back(std::move(scatter));
    }
    return jumps.empty() ? Jumps() : std::move(jumps);
}

std::vector<double> row_totals(const ArrayView &matrix, const Workers &workers) {
    std::vector<RowSummary> summaries(matrix.rows());
    workers.for_each_block(matrix.rows(), matrix.columns(), [&](Index begin, Index end) {
        for (Index from = begin; from < end; ++from)
            summaries[from] = summarise_row(matrix, from);
    });
    std::vector<double> totals;
    for (const RowSummary &summary : summaries) {
        if (!(summary.least >= 0 && summary.total < infinity))
            distribution_divisor(summary, matrix, std::ssize(totals), matrix.columns(), true);
        totals.push_back(summary.total);
    }
    return totals;
}

std::vector<double> fold_jumps(const ArrayView &matrix, std::span<const double> totals,
                               const Jumps &jumps, const Workers &workers) {
    const Index states = matrix.rows();
    std::vector<double> folded(matrix.size());
    workers.for_each_block(states, states, [&](Index begin, Index end) {
        for (Index from = begin; from < end; ++from) {
            const auto row = std::span(folded).subspan(from * states, states);
            if (totals[from] > 0) {
                matrix.read_row(from, row.data());
                divide_row(row, totals[from]);
            } else {
                row[from] = 1;
            }
            jumps.apply_to_row(from, row);
        }
    });
    return folded;
}

/// `allowance(entries)` is how far from 1 the total of a row with so many entries may be.
template <class Allowance>
Walk sparse_walk(LooseRows rows, const WalkRules &rules, const Allowance &allowance) {
    const Workers &workers = rules.reading.workers;
    check_name_list(rules.names, rows.states(), "state", "chain");
    const std::vector<double> totals = tidy(rows, workers);
    Walk walk{.links = {}, .damping = rules.damping};
    for (Index from = 0; from < rows.states(); ++from)
        admit_row(totals[from], allowance(rows.starts[from + 1] - rows.starts[from]), rules,
                  walk.repairs, [&] { return "the row of " + mention_state(rules.names, from); });
    walk.jumps = make_jumps(totals, rules);
    const ArrayView values(rows.values.data(), MARKOV_FLOAT64, {std::ssize(rows.values)}, "values");
    walk.links = std::make_unique<Resident<Transitions>>(
        std::make_shared<Sparsity>(Sparsity{std::move(rows.starts), std::move(rows.targets)}),
        values, Transitions::Reading{.normalise = true, .workers = workers});
    return walk;
}

} // namespace

Walk walk_from_matrix(const ArrayView &matrix, const WalkRules &rules) {
    const Index states = required_square(matrix).rows();
    check_name_list(rules.names, states, "state", "chain");
    Walk walk{.links = {}, .damping = rules.damping};
    const auto admit_rows = [&](std::span<const double> totals) {
        const double allowance = rounding_allowance(matrix, states);
        for (Index from = 0; from < states; ++from)
            admit_row(totals[from], allowance, rules, walk.repairs, [&] {
                return text(matrix.name(), "[", from, "] (row ", from,
                            rules.names.empty() ? "" : ", \"" + rules.names[from] + "\"", ")");
            });
    };
    // A plain matrix is read once only, since that takes as long as several steps.
    if (!allows_dangling(rules) && rules.names.empty()) {
        walk.links = std::make_unique<Resident<Transitions>>(matrix, rules.reading);
        admit_rows(walk.links->value.divisors());
        return walk;
    }
    const Workers &workers = rules.reading.workers;
    const std::vector<double> totals = row_totals(matrix, workers);
    admit_rows(totals);
    const Jumps jumps = make_jumps(totals, rules);
    if (jumps.empty() && walk.repairs.dangling_states == 0) {
        walk.links = std::make_unique<Resident<Transitions>>(matrix, rules.reading);
        return walk;
    }
    const std::vector<double> folded = fold_jumps(matrix, totals, jumps, workers);
    walk.links = std::make_unique<Resident<Transitions>>(
        ArrayView(folded.data(), MARKOV_FLOAT64, {states, states}, matrix.name()),
        Transitions::Reading{.workers = workers});
    return walk;
}

Walk walk_from_rows(const ArrayView &starts, const ArrayView &targets, const ArrayView &values,
                    const WalkRules &rules) {
    return sparse_walk(read_rows(starts, targets, values, rules.reading.workers), rules,
                       [&](Index entries) { return rounding_allowance(values, entries); });
}

Walk walk_from_edges(Index states, const ArrayView &sources, const ArrayView &targets,
                     const std::optional<ArrayView> &weights, const WalkRules &rules) {
    if (states == 0)
        states = std::ssize(rules.names);
    return sparse_walk(read_edges(states, sources, targets, weights, rules.reading.workers), rules,
                       [](Index) { return infinity; });
}

} // namespace markov
