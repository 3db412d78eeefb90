#include "backend/reference/reference.hpp"

#include "backend/reference/calculator.hpp"
#include "backend/reference/swarm.hpp"
#include "backend/reference/walker.hpp"
#include "base/process.hpp"
#include "base/special.hpp"

#include <algorithm>

namespace markov {
namespace {

using Vector = std::vector<double>;
/// How paths combine: log_sum_exp adds them all up, and maximum keeps the best.
using Combine = double (*)(std::span<const double>);

double maximum(std::span<const double> values) {
    return std::ranges::max(values);
}

Vector logarithms(Vector values) {
    for (double &value : values)
        value = std::log(value);
    return values;
}

Vector exponentials(Vector values) {
    for (double &value : values)
        value = std::exp(value);
    return values;
}

Vector sum(Vector left, const Vector &right) {
    std::ranges::transform(left, right, left.begin(), std::plus());
    return left;
}

/// Subtracts the combined value from each, and returns it. This keeps the logarithms small, and so
/// accurate, however long the sequence.
double normalise(Vector &values, Combine combine) {
    double total = 0;
    // The largest comes off first: in one number, a huge one would round the rest of the total
    // away.
    for (const Combine part_of : {maximum, combine}) {
        const double part = part_of(values);
        if (part == -infinity)
            return part;
        for (double &value : values)
            value -= part;
        total += part;
    }
    return total;
}

/// An entry of the transitions, and the state at its other end.
struct Link {
    Index state;
    Index entry;
};
/// For each state, in ascending order of the other.
using Links = std::vector<std::vector<Link>>;

Links links_of(const Transitions &transitions, bool are_inward) {
    Links links(transitions.states());
    for (Index from = 0, entry = 0; from < transitions.states(); ++from)
        for (; entry < transitions.first_entry(from + 1); ++entry) {
            const Index to = transitions.target(from, entry);
            links[are_inward ? to : from].push_back({are_inward ? from : to, entry});
        }
    return links;
}

/// One job, a sequence at a time. Every Vector holds a logarithm for each state.
class Recursions {
public:
    Recursions(const Job &job, Progress &progress, Outcome &outcome)
        : job_(job), data_(job.data.value), emission_(*job.model.value.emission),
          states_(job.model.value.states()), initial_(logarithms(job.model.value.initial)),
          transitions_(logarithms(job.model.value.transitions->read_entries())),
          progress_(progress), outcome_(outcome),
          inward_(links_of(*job.model.value.transitions, true)),
          outward_(links_of(*job.model.value.transitions, false)) {}

    void run(Index sequence) {
        const Index first = data_.start(sequence);
        const auto alphas = forward(sequence);
        if (alphas.empty())
            return;
        if (job_.task == Task::decode)
            backtrace(first, alphas);
        else
            backward(first, alphas);
    }

private:
    /// Makes `transitions_` those into a row.
    void move_into(Index row) {
        if (job_.model.value.variation)
            transitions_ = job_.model.value.log_transitions_into(data_, row);
    }

    /// Multiplies by the row's densities and normalises; returns the factor that was divided out.
    double observe(Vector &values, Index row, Combine combine) const {
        Vector densities(states_);
        emission_.log_densities(data_, row, densities);
        data_.known().rule_out(row, densities);
        // The winning state's density comes off first, or a huge one would round `values` away.
        const Vector joint = sum(values, densities);
        const auto best = std::ranges::max_element(joint);
        if (*best == -infinity)
            return *best;
        const double pivot = densities[best - joint.begin()];
        for (Index state = 0; state < states_; ++state)
            if (values[state] > -infinity)
                values[state] += densities[state] - pivot;
        return pivot + normalise(values, combine);
    }

    /// Each link's transition, times the value at its other end.
    Vector ways_over(const std::vector<Link> &links, const Vector &values) const {
        Vector ways(links.size());
        std::ranges::transform(links, ways.begin(), [&](const Link &link) {
            return values[link.state] + transitions_[link.entry];
        });
        return ways;
    }

    /// Records the score, and returns every step's normalised alpha if the task goes on.
    std::vector<Vector> forward(Index sequence) {
        const Combine combine = job_.task == Task::decode ? maximum : log_sum_exp;
        std::vector<Vector> alphas;
        Vector predicted = initial_;
        CompensatedSum score;
        for (Index step = 0; step < data_.length(sequence); ++step) {
            const Index row = data_.start(sequence) + step;
            Vector alpha = predicted;
            const double gain = observe(alpha, row, combine);
            score.add(gain);
            if (gain == -infinity) {
                outcome_.impossible_steps[sequence] = step;
                alphas.clear();
                break;
            }
            move_into(row + 1);
            for (Index to = 0; to < states_; ++to)
                predicted[to] =
                    inward_[to].empty() ? -infinity : combine(ways_over(inward_[to], alpha));
            if (job_.task == Task::filter)
                job_.output.write_row(row, exponentials(alpha).data());
            else if (job_.task != Task::score)
                alphas.push_back(std::move(alpha));
            progress_.add_work(1);
        }
        outcome_.scores[sequence] = score.value();
        return alphas;
    }

    void backtrace(Index first, const std::vector<Vector> &alphas) {
        Index state = -1;
        for (Index step = std::ssize(alphas) - 1; step >= 0; --step) {
            move_into(first + step + 1);
            const Vector ways = state < 0 ? alphas[step] : ways_over(inward_[state], alphas[step]);
            const Index best = std::ranges::max_element(ways) - ways.begin();
            state = state < 0 ? best : inward_[state][best].state;
            job_.output.set(first + step, 0, static_cast<double>(state));
        }
    }

    void backward(Index first, const std::vector<Vector> &alphas) {
        Vector beta(states_, 0);
        for (Index step = std::ssize(alphas) - 1; step >= 0; --step) {
            if (step + 1 < std::ssize(alphas)) {
                for (Index state = 0; state < states_; ++state)
                    if (alphas[step + 1][state] == -infinity)
                        beta[state] = -infinity; // Out of reach, it must not set the scale.
                observe(beta, first + step + 1, maximum);
                beta = step_back(alphas[step], first + step + 1, beta);
            }
            Vector gamma = sum(alphas[step], beta);
            normalise(gamma, log_sum_exp);
            gamma = exponentials(gamma);
            if (job_.task == Task::smooth) {
                job_.output.write_row(first + step, gamma.data());
            } else {
                Statistics &statistics = outcome_.statistics;
                emission_.accumulate(data_, first + step, gamma, job_.pivots,
                                     statistics.emission());
                for (Index state = 0; state < states_ && step == 0; ++state)
                    statistics.initial()[state] += gamma[state];
            }
            progress_.poll();
        }
    }

    /// Returns a step's beta from `future`, the beta of the next `row` times its densities. An
    /// E-step counts the transitions between the two.
    Vector step_back(const Vector &alpha, Index row, const Vector &future) {
        move_into(row);
        Vector beta(states_);
        for (Index from = 0; from < states_; ++from)
            beta[from] = log_sum_exp(ways_over(outward_[from], future));
        if (job_.task == Task::expect) {
            const double total = log_sum_exp(sum(alpha, beta));
            Vector moves(transitions_.size());
            for (Index from = 0; from < states_; ++from)
                for (const auto &[to, entry] : outward_[from])
                    moves[entry] = std::exp(alpha[from] + transitions_[entry] + future[to] - total);
            const auto counts = outcome_.statistics.transitions();
            std::ranges::transform(counts, moves, counts.begin(), std::plus());
            if (const auto &variation = job_.model.value.variation)
                variation->accumulate(data_.covariates(), row, moves,
                                      outcome_.statistics.variation());
        }
        return beta;
    }

    const Job &job_;
    const Data &data_;
    const Emission &emission_;
    Index states_;
    Vector initial_;
    /// For each entry.
    Vector transitions_;
    Progress &progress_;
    Outcome &outcome_;
    Links inward_;
    Links outward_;
};

class Reference final : public Backend {
public:
    std::string_view name() const override { return "reference"; }
    std::string device_name() const override { return processor_name(); }

    Outcome infer(const Context &context, const Job &job) override {
        const Data &data = job.data.value;
        Outcome outcome = empty_outcome(job);
        Recursions recursions(job, context.progress, outcome);
        for (Index sequence = 0; sequence < data.sequences(); ++sequence) {
            recursions.run(sequence);
            outcome.trace.chunks += data.length(sequence) > 0 ? 1 : 0;
        }
        return outcome;
    }

    std::unique_ptr<Walker> walker(const Context &context, const Transitions &links,
                                   const Jumps &jumps, const Copies &) override {
        return std::make_unique<ReferenceWalker>(links, jumps, context.progress);
    }

    std::unique_ptr<Swarm> swarm(const Context &context, const Dynamics &dynamics,
                                 const SwarmShare &share) override {
        return make_reference_swarm(dynamics, share, context.progress);
    }

    std::unique_ptr<Calculator> calculator(const Context &context) override {
        return make_reference_calculator(context);
    }

private:
    Trace multiply_dense(const Context &context, const Transitions &matrix, const Copies &,
                         std::span<double> vectors, Index steps) override {
        const Jumps none;
        ReferenceWalker plain(matrix, none, context.progress);
        plain.load(vectors);
        plain.advance(steps);
        plain.store(vectors);
        return plain.trace();
    }
};

} // namespace

std::unique_ptr<Backend> make_reference_backend() {
    return std::make_unique<Reference>();
}

} // namespace markov
