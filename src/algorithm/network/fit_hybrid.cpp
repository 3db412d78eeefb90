#include "algorithm/network/fit_hybrid.hpp"

#include "algorithm/fit/prior.hpp"
#include "algorithm/fit/round.hpp"
#include "algorithm/inference.hpp"
#include "algorithm/predict/ranged.hpp"
#include "algorithm/tabulated.hpp"

#include <numeric>

namespace markov {
namespace {

/// Baum-Welch on the chain alone ends after so many steps, or at this gain for each row.
constexpr Index most_chain_steps = 100;
constexpr double least_gain_per_row = 1e-6;

/// A network that has learnt a few rows by heart is too sure of the others for the chain to
/// overrule it, and its log-densities may be up to 2 to this power too large.
constexpr int first_round_halvings = 6;

/// A few labels make a few batches, which leave the network much as it was drawn, and later rounds
/// would only confirm its errors. So the first round repeats its rows up to about so many batches.
constexpr Index ample_batches = 500;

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

/// Raises scaled likelihoods to a power, and makes each state's average 1 over the observed rows.
/// They are then true densities over those rows. So scores under different powers compare, and a
/// network that favours one state everywhere cannot draw all rows into it.
std::vector<double> tempered(std::vector<double> table, const Examples &examples, double power) {
    const Index states = std::ssize(table) / examples.data.value.rows();
    std::vector<LogSum> totals(states);
    for_each_row(examples, [&](Index row) {
        for (Index state = 0; state < states; ++state)
            totals[state].add(table[row * states + state] *= power);
    });
    std::vector<double> log_means(states, -std::log(static_cast<double>(examples.rows())));
    for (Index state = 0; state < states; ++state)
        log_means[state] += totals[state].value();
    for_each_row(examples, [&](Index row) {
        for (Index state = 0; state < states; ++state)
            table[row * states + state] -= log_means[state];
    });
    return table;
}

/// The initial distribution and the transitions, as a model of supplied log-densities.
class HiddenChain {
public:
    HiddenChain(const Context &context, const Examples &examples, Index states,
                const HybridPlan &plan)
        : context_(in_float64(context)), examples_(examples), data_(examples.data.value),
          states_(states) {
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

    /// Improves the chain for these log-densities and the known states.
    void learn(std::vector<double> table, Index steps = most_chain_steps) {
        estimate_ = improved(as_supplied_data(context_, table, data_, states_), steps);
    }

    /// Likewise, and returns the posteriors. The log-densities are first halved as many times, up
    /// to `most_halvings`, as makes the data likeliest. That likelihood may have several peaks.
    std::vector<double> learn_and_smooth(const std::vector<double> &table, int most_halvings) {
        std::vector<double> posteriors(table.size());
        const ArrayView output(posteriors.data(), MARKOV_FLOAT64, {data_.rows(), states_}, "");
        for (int halvings = 0; halvings <= most_halvings; ++halvings) {
            std::vector<double> own = tempered(table, examples_, std::ldexp(1.0, -halvings));
            const Resident<Data> supplied = as_supplied_data(context_, own, data_, states_);
            Estimate trial = improved(supplied, most_chain_steps);
            if (halvings > 0 && trial.objective <= estimate_.objective)
                continue;
            estimate_ = std::move(trial);
            infer(context_, {Task::smooth, *estimate_.resident, supplied, output});
        }
        return posteriors;
    }

private:
    Estimate improved(const Resident<Data> &supplied, Index steps) const {
        const Problem problem{context_, supplied, rules_, MARKOV_INITIAL_FREE, steps};
        const double least_gain = least_gain_per_row * static_cast<double>(data_.rows());
        Estimate estimate{estimate_.resident};
        evaluate(problem, Task::expect, estimate);
        for (double gain = infinity; gain >= least_gain && steps > 0; --steps) {
            Estimate next = maximise(problem, estimate);
            evaluate(problem, Task::expect, next);
            gain = next.objective - estimate.objective;
            estimate = std::move(next);
        }
        return estimate;
    }

    Context context_;
    const Examples &examples_;
    const Data &data_;
    Index states_;
    UpdateRules rules_;
    Estimate estimate_;
};

/// The batches of all rounds.
class Schedule {
public:
    Schedule(const Network &network, const HybridPlan &plan, Index labelled, Index observed)
        : plan_(plan) {
        const auto batches_over = [&](Index rows) {
            return plan.training.epochs *
                   batches_per_epoch(network, rows, plan.training.batch_size);
        };
        later_ = batches_over(observed);
        if (plan.rounds > 0)
            repeats_ = std::max<Index>(std::min(later_, ample_batches) / batches_over(labelled), 1);
        first_ = repeats_ * batches_over(labelled);
    }

    Training of_round(Index round) const {
        const Index total = done_before(plan_.rounds + 1);
        const Index done = done_before(round);
        const Index repeats = round == 0 ? repeats_ : 1;
        Training training = plan_.training;
        // Every pass over the rows has a shuffle of its own, and so is an epoch to train().
        training.first_epoch = round == 0 ? 0 : (repeats_ + round - 1) * training.epochs;
        training.epochs *= repeats;
        training.progress_from = static_cast<double>(done) / static_cast<double>(total);
        training.progress_to =
            static_cast<double>(done_before(round + 1)) / static_cast<double>(total);
        if (training.on_batch)
            training.on_batch = [=, this, first = training.first_epoch](const TrainedBatch &batch) {
                const Index epoch = round * plan_.training.epochs + (batch.epoch - first) / repeats;
                plan_.training.on_batch({epoch, done + batch.batch, total, batch.loss});
            };
        training.should_stop = [=, this](Index batches) {
            return plan_.training.should_stop(done + batches);
        };
        return training;
    }

private:
    Index done_before(Index round) const { return round == 0 ? 0 : first_ + (round - 1) * later_; }

    const HybridPlan &plan_;
    /// The passes over the labelled rows in an epoch of the first round.
    Index repeats_ = 1;
    Index first_ = 0;
    Index later_ = 0;
};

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
    const Schedule schedule(start, plan, labelled, examples.rows());

    // A label leaves one state, whose density then tells the chain nothing. This comes first, so
    // that labels that a given chain cannot produce are refused before any training.
    const bool is_partial = labelled < examples.rows();
    HiddenChain chain(context, examples, states, plan);
    chain.learn(std::vector<double>(data.rows() * states), is_partial ? 1 : most_chain_steps);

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
                  schedule.of_round(round));
        fit = {{}, fit.batches + trained.batches, trained.loss, trained.stopped};
        make_distributions(shares, states, 0);
        emission = std::make_shared<NetworkEmission>(std::move(trained.network), shares,
                                                     examples.before, examples.after);
        if (!is_partial)
            break;
        auto table = network_table(calculator, context.progress, *emission, Copies(), examples);
        fit.stopped = plan.training.should_stop(fit.batches);
        if (round == plan.rounds || fit.stopped) {
            chain.learn(std::move(table));
            break;
        }
        targets = chain.learn_and_smooth(table, round == 0 ? first_round_halvings : 0);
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
