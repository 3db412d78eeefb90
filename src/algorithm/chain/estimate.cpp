#include "algorithm/chain/estimate.hpp"

#include "algorithm/chain/count.hpp"
#include "algorithm/chain/intervals.hpp"
#include "base/process.hpp"
#include "model/loose_rows.hpp"
#include "model/names.hpp"

namespace markov {
namespace {

/// Checks the values, and returns the number of states.
Index checked_states(const Data &data, const EstimateRules &rules) {
    if (data.columns() != 1)
        reject("observations has ", data.columns(), " columns, but must have one, of states");
    if (!data.covariates().empty() || !data.known().empty())
        reject("observations has covariates, labels or allowed, which only a hidden Markov model "
               "takes");
    const Index given = rules.states > 0 ? rules.states : std::ssize(rules.names);
    check_name_list(rules.names, given, "state", "chain");
    const Index largest = given > 0 ? given - 1 : std::numeric_limits<std::int32_t>::max();
    const Data::Range &range = data.range();
    if (range.least < 0 || range.most > static_cast<double>(largest) || !data.is_integral())
        data.reject_first(
            [most = static_cast<double>(largest)](double value) {
                return value < 0 || value > most || value > std::floor(value);
            },
            text("a state must be a whole number from 0 to ", largest));
    if (given == 0 && range.most < 0)
        reject("observations holds no state, so the number of states must be given");
    return given > 0 ? given : static_cast<Index>(range.most) + 1;
}

void require_dense_room(Index states) {
    constexpr Index bytes_per_entry = 4 * sizeof(double);
    if (states > physical_memory_bytes() / bytes_per_entry / states)
        fail(MARKOV_ERROR_OUT_OF_MEMORY, "a dense chain of ", states,
             " states does not fit in memory; ask for a sparse one, or number the states from 0 "
             "without gaps");
}

std::vector<double> read_pseudo_counts(const ArrayView &source, Index states) {
    source.require_shape({states, states});
    std::vector<double> values = source.read_all();
    for (Index entry = 0; entry < std::ssize(values); ++entry)
        if (!(values[entry] >= 0 && values[entry] < infinity))
            reject(source.place(entry), " is ", values[entry],
                   ", but a pseudo-count must be finite and not negative");
    return values;
}

constexpr std::string_view weights_name = "the counts with their pseudo-counts";

void estimate_dense(const Data &data, Index states, const EstimateRules &rules, ThreadPool &pool,
                    Progress &progress, ChainEstimate &result) {
    require_dense_room(states);
    std::vector<double> &counts = result.evidence.counts;
    std::vector<double> &weights = result.evidence.weights;
    weights = rules.pseudo_counts ? read_pseudo_counts(*rules.pseudo_counts, states)
                                  : std::vector<double>(states * states);
    counts = count_dense(data, states, rules.lag, pool, progress);
    for (Index entry = 0; entry < states * states; ++entry)
        weights[entry] += counts[entry] + rules.pseudo_count;
    std::vector<double> moves = weights;
    for (Index from = 0; from < states; ++from)
        if (const auto row = std::span(moves).subspan(from * states, states);
            std::ranges::max(row) == 0)
            row[from] = 1;
    result.walk.links = std::make_unique<Resident<Transitions>>(
        ArrayView(moves.data(), MARKOV_FLOAT64, {states, states}, weights_name),
        Transitions::Reading{.normalise = true, .workers = rules.workers});
}

void estimate_sparse(const Data &data, Index states, const EstimateRules &rules, Progress &progress,
                     ChainEstimate &result) {
    if (rules.pseudo_counts)
        reject(rules.pseudo_counts->name(), " is for a dense chain, but options.sparse is set");
    require_sparse_chain_states(states);
    SparseCounts seen = count_sparse(data, states, rules.lag, progress);
    std::vector<double> moves;
    for (const double count : seen.counts) {
        result.evidence.weights.push_back(count > 0 ? count + rules.pseudo_count : 0);
        moves.push_back(count > 0 ? count + rules.pseudo_count : 1);
    }
    result.evidence.counts = std::move(seen.counts);
    result.walk.links = std::make_unique<Resident<Transitions>>(
        std::make_shared<Sparsity>(std::move(seen.sparsity)),
        ArrayView(moves.data(), MARKOV_FLOAT64, {std::ssize(moves)}, weights_name),
        Transitions::Reading{.normalise = true, .workers = rules.workers});
}

} // namespace

ChainEstimate estimate_chain(const Data &data, const EstimateRules &rules, ThreadPool &pool,
                             Progress &progress) {
    const Index states = checked_states(data, rules);
    ChainEstimate result;
    result.evidence.confidence = rules.confidence;
    if (rules.is_sparse)
        estimate_sparse(data, states, rules, progress, result);
    else
        estimate_dense(data, states, rules, pool, progress, result);
    progress.poll();

    const Transitions &links = result.walk.links->value;
    const std::vector<double> &counts = result.evidence.counts;
    for (const double departures : totals_by_row(links, counts)) {
        result.transitions += static_cast<Index>(departures);
        result.never_left += departures == 0 ? 1 : 0;
    }
    CompensatedSum log_likelihood;
    for (Index from = 0; from < states; ++from)
        links.for_each_in_row(from, [&](Index, double probability, Index entry) {
            if (counts[entry] > 0)
                log_likelihood.add(counts[entry] * std::log(probability));
        });
    result.log_likelihood = log_likelihood.value();
    return result;
}

} // namespace markov
