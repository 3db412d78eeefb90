#include "workloads.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

namespace bench {

Matrix::Matrix(int64_t rows, int64_t columns, markov_type type)
    : rows_(rows), columns_(columns), doubles_(type == MARKOV_FLOAT64 ? rows * columns : 0),
      floats_(type == MARKOV_FLOAT32 ? rows * columns : 0) {}

void Matrix::set(int64_t row, int64_t column, double value) {
    if (floats_.empty()) {
        doubles_[row * columns_ + column] = value;
    } else {
        floats_[row * columns_ + column] = static_cast<float>(value);
    }
}

double Matrix::at(int64_t row, int64_t column) const {
    return floats_.empty() ? doubles_[row * columns_ + column] : floats_[row * columns_ + column];
}

markov_array Matrix::view() const {
    return floats_.empty() ? markov_matrix(doubles_.data(), MARKOV_FLOAT64, rows_, columns_)
                           : markov_matrix(floats_.data(), MARKOV_FLOAT32, rows_, columns_);
}

namespace {

constexpr double sticky_stay = 0.9999;
constexpr int64_t sparse_successors = 5;
constexpr double sparse_stay = 0.6;

class Random {
public:
    explicit Random(uint64_t seed) : bits_(seed) {}

    /// On the open interval (0, 1).
    double uniform() { return (static_cast<double>(bits_() >> 12U) + 0.5) * 0x1p-52; }
    double normal() { return normal_(bits_); }
    int64_t below(int64_t bound) { return static_cast<int64_t>(bits_() >> 1U) % bound; }

private:
    std::mt19937_64 bits_;
    std::normal_distribution<double> normal_;
};

Matrix random_transitions(int64_t states, markov_type type, Random &random) {
    Matrix transitions(states, states, type);
    std::vector<double> weights(states);
    for (int64_t from = 0; from < states; ++from) {
        std::generate(weights.begin(), weights.end(), [&] { return random.uniform(); });
        const double scale = 0.1 / std::accumulate(weights.begin(), weights.end(), 0.0);
        for (int64_t to = 0; to < states; ++to) {
            transitions.set(from, to, weights[to] * scale + (from == to ? 0.9 : 0.0));
        }
    }
    return transitions;
}

/// Each state stays or moves to the next, and the last one to the first if `cyclic`.
Matrix advancing_transitions(int64_t states, double advance, bool cyclic) {
    Matrix transitions(states, states);
    for (int64_t from = 0; from < states; ++from) {
        const bool moves = cyclic || from + 1 < states;
        transitions.set(from, from, moves ? 1 - advance : 1);
        transitions.set(from, (from + 1) % states, moves ? advance : 0);
    }
    return transitions;
}

void add_sparse_transitions(int64_t states, Random &random, Workload &workload) {
    workload.transitions = Matrix(states * sparse_successors, 1);
    workload.starts = {0};
    for (int64_t from = 0; from < states; ++from) {
        std::set<int64_t> successors{from};
        while (successors.size() < sparse_successors) {
            successors.insert(random.below(states));
        }
        for (const int64_t to : successors) {
            workload.transitions.set(static_cast<int64_t>(workload.targets.size()), 0,
                                     to == from ? sparse_stay
                                                : (1 - sparse_stay) / (sparse_successors - 1));
            workload.targets.push_back(to);
        }
        workload.starts.push_back((from + 1) * sparse_successors);
    }
}

int64_t sparse_successor(const Workload &workload, int64_t state, Random &random) {
    int64_t entry = workload.starts[state];
    double rest = random.uniform() - workload.transitions.at(entry, 0);
    while (rest > 0 && entry + 1 < workload.starts[state + 1]) {
        rest -= workload.transitions.at(++entry, 0);
    }
    return workload.targets[entry];
}

Matrix transitions_of(const Recipe &recipe, markov_type type, Random &random) {
    const double pace = static_cast<double>(recipe.states) / static_cast<double>(recipe.steps);
    switch (recipe.kind) {
    case Kind::sticky:
        return advancing_transitions(recipe.states, 1 - sticky_stay, true);
    case Kind::banded:
        return advancing_transitions(recipe.states, pace, false);
    case Kind::chain:
        return random_transitions(recipe.states, type, random);
    default:
        return random_transitions(recipe.states, MARKOV_FLOAT64, random);
    }
}

int64_t next_state(const Recipe &recipe, const Workload &workload, int64_t step, int64_t state,
                   Random &random) {
    if (recipe.kind == Kind::gaussian) {
        return step % 10 == 0 ? random.below(recipe.states) : state;
    }
    if (step == 0) {
        return recipe.kind == Kind::banded ? 0 : random.below(recipe.states);
    }
    if (recipe.kind == Kind::sparse) {
        return sparse_successor(workload, state, random);
    }
    return random.uniform() < workload.transitions.at(state, state) ? state
                                                                    : (state + 1) % recipe.states;
}

void add_gaussians(const Recipe &recipe, markov_type type, Random &random, Workload &workload) {
    workload.means = Matrix(recipe.states, recipe.features);
    workload.variances = Matrix(recipe.states, recipe.features);
    for (int64_t state = 0; state < recipe.states; ++state) {
        for (int64_t feature = 0; feature < recipe.features; ++feature) {
            const double weak_mean = state == 0 ? -0.15 : 0.15;
            workload.means.set(state, feature,
                               recipe.kind == Kind::sticky ? weak_mean : 2 * random.normal());
            workload.variances.set(state, feature, 1);
        }
    }
    const int64_t rows = recipe.sequences * recipe.steps;
    workload.values = Matrix(rows, recipe.features, type);
    int64_t state = 0;
    for (int64_t row = 0; row < rows; ++row) {
        state = next_state(recipe, workload, row % recipe.steps, state, random);
        for (int64_t feature = 0; feature < recipe.features; ++feature) {
            workload.values.set(row, feature, workload.means.at(state, feature) + random.normal());
        }
    }
}

Matrix given_log_likelihoods(const Recipe &recipe, markov_type type, Random &random) {
    const int64_t rows = recipe.sequences * recipe.steps;
    Matrix values(rows, recipe.states, type);
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t state = 0; state < recipe.states; ++state) {
            values.set(row, state, std::log(random.uniform()));
        }
    }
    return values;
}

} // namespace

Workload generate(const Recipe &recipe, markov_type type) {
    Random random(0);
    Workload workload;
    if (recipe.kind == Kind::sparse) {
        add_sparse_transitions(recipe.states, random, workload);
    } else {
        workload.transitions = transitions_of(recipe, type, random);
    }
    workload.lengths.assign(recipe.sequences, recipe.steps);
    if (recipe.kind == Kind::banded) {
        workload.initial.assign(recipe.states, 0);
        workload.initial[0] = 1;
    } else {
        workload.initial.assign(recipe.states, 1 / static_cast<double>(recipe.states));
    }
    if (recipe.kind == Kind::given) {
        workload.values = given_log_likelihoods(recipe, type, random);
    } else if (recipe.kind != Kind::chain) {
        add_gaussians(recipe, type, random, workload);
    }
    return workload;
}

} // namespace bench
