#include "algorithm/network/fit_hybrid.hpp"

#include "algorithm/fit/prior.hpp"
#include "algorithm/fit/round.hpp"
#include "algorithm/inference.hpp"
#include "algorithm/tabulated.hpp"

#include <numeric>
#include <utility>

namespace markov {
namespace {

/// Baum-Welch on the chain alone ends after so many steps, or at this gain for each row.
constexpr Index most_chain_steps = 100;
constexpr double least_gain_per_row = 1e-6;

template <class Visit>
void for_each_row(const Examples &examples, const Visit &visit) {
    for (const Stretch &stretch : examples.stretches)
        for (Index row = stretch.begin; row < stretch.end; ++row)
            visit(row);
}

std::vector<double> label_counts(const Examples &examples, Index states) {
    std::vector<double> counts(states);
    for_each_row(examples, [&](Index row) {
        if (const Index label = examples.data.value.known().label(row); label >= 0)
            ++counts[label];
    });
    return counts;
}

/// The initial distribution and the transitions, as a model of supplied log-densities.
class HiddenChain {
public:
    HiddenChain(const Context &context, const Data &data, Index states, const HybridPlan &plan)
        : context_(in_float64(context)), data_(data), states_(states) {
        const double share = 1 / static_cast<double>(states);
        Hmm start{std::vector(states, share), plan.transitions, nullptr, Names()};
        if (plan.transitions)
            rules_.fixed.emplace("transitions");
        else
            start.transitions = make_transitions(std::vector(states * states, share), states);
        if (!plan.initial.empty()) {
            rules_.fixed.emplace("initial");
            start.initial = plan.initial;
        }
        estimate_ = estimate_of(with_supplied_densities(start));
        // One imagined start, and one imagined move from each state, are spread over all states.
        GivenParameters pseudo_counts;
        for (const std::string_view name : {"initial", "transitions"})
            pseudo_counts.add({&share, MARKOV_FLOAT64, {1}, name});
        rules_.priors = read_priors(std::move(pseudo_counts), model());
    }

    const Hmm &model() const { return estimate_.model(); }

    /// Improves the chain for these log-densities and the known states. Then fills `posteriors`,
    /// unless it is empty.
    void learn(std::vector<double> table, Index steps, std::span<double> posteriors = {}) {
        const Resident<Data> supplied = as_supplied_data(context_, table, data_, states_);
        const Problem problem{context_, supplied, rules_, MARKOV_INITIAL_FREE, steps};
        const double least_gain = least_gain_per_row * static_cast<double>(data_.rows());
        for (double before = -infinity; steps-- > 0;) {
            evaluate(problem, Task::expect, estimate_);
            const double gain = estimate_.objective - std::exchange(before, estimate_.objective);
            estimate_ = maximise(problem, estimate_);
            if (gain < least_gain || rules_.fixed.size() == 2)
                break;
        }
        if (!posteriors.empty())
            infer(context_,
                  {Task::smooth, *estimate_.resident, supplied,
                   ArrayView(posteriors.data(), MARKOV_FLOAT64, {data_.rows(), states_}, "")});
    }

private:
    Context context_;
    const Data &data_;
    Index states_;
    UpdateRules rules_;
    Estimate estimate_;
};

/// One round's training, as a part of the `total` batches, of which `done` came before it.
Training numbered_on(Training training, Index round, Index done, Index own, Index total) {
    training.first_epoch = round * training.epochs;
    training.progress_from = static_cast<double>(done) / static_cast<double>(total);
    training.progress_to = static_cast<double>(done + own) / static_cast<double>(total);
    if (training.on_batch)
        training.on_batch = [=, inner = training.on_batch](const TrainedBatch &batch) {
            return inner({batch.epoch, done + batch.batch, total, batch.loss});
        };
    return training;
}

} // namespace

Index labelled_rows(const Examples &examples, Index states) {
    const std::vector<double> counts = label_counts(examples, states);
    if (examples.data.value.known().empty())
        reject("observations has no labels, but a network needs some of every state to learn from");
    if (const auto none = std::ranges::find(counts, 0.0); none != counts.end())
        reject("observations.labels gives no observed row the state ", none - counts.begin(),
               ", but each of the network's ", states, " outputs needs some to learn from");
    return static_cast<Index>(std::reduce(counts.begin(), counts.end()));
}

HybridFit fit_hybrid(const Context &context, Calculator &calculator, const Network &start,
                     const Examples &examples, const HybridPlan &plan) {
    const Data &data = examples.data.value;
    const Index states = start.outputs();
    const Index labelled = labelled_rows(examples, states);
    const auto batches_over = [&](Index rows) {
        return plan.training.epochs * batches_per_epoch(start, rows, plan.training.batch_size);
    };
    const Index total = batches_over(labelled) + plan.rounds * batches_over(examples.rows());

    // A label leaves one state, whose density then tells the chain nothing. This comes first, so
    // that labels that a given chain cannot produce are refused before any training.
    const bool is_partial = labelled < examples.rows();
    HiddenChain chain(context, data, states, plan);
    chain.learn(std::vector<double>(data.rows() * states),
                is_partial || data.known().is_complete() ? 1 : most_chain_steps);

    std::vector<double> targets(data.rows());
    for (Index row = 0; row < data.rows(); ++row)
        targets[row] = static_cast<double>(std::max<Index>(data.known().label(row), -1));
    std::vector<double> shares = label_counts(examples, states);
    std::shared_ptr<const NetworkEmission> emission;
    HybridFit fit;
    for (Index round = 0;; ++round) {
        context.progress.set_fit(round, not_a_number);
        const Shape shape{data.rows(), round == 0 ? 1 : states};
        Trained trained =
            train(calculator, context.progress, emission ? emission->network() : start, examples,
                  Targets({targets.data(), MARKOV_FLOAT64, shape, "targets"}, start, data.rows()),
                  numbered_on(plan.training, round, fit.batches,
                              batches_over(round == 0 ? labelled : examples.rows()), total));
        fit = {{}, fit.batches + trained.batches, trained.loss, trained.stopped};
        make_distributions(shares, states, 0);
        emission = std::make_shared<NetworkEmission>(std::move(trained.network), shares,
                                                     examples.before, examples.after);
        const bool is_last = round == plan.rounds || fit.stopped;
        targets.resize(is_last ? 0 : data.rows() * states);
        if (is_partial)
            chain.learn(network_table(calculator, context.progress, *emission, Copies(), examples),
                        most_chain_steps, targets);
        if (is_last)
            break;
        std::ranges::fill(shares, 0);
        for_each_row(examples, [&](Index row) {
            for (Index state = 0; state < states; ++state)
                shares[state] += targets[row * states + state];
        });
    }
    fit.model = chain.model();
    fit.model.emission = emission;
    return fit;
}

} // namespace markov
