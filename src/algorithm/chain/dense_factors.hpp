// The elimination of Grassmann, Taksar and Heyman. It removes states one by one, sending their
// inflow on to where they lead. It never reads the diagonal and never subtracts, so a small
// probability is as accurate as a large one.
//
// It factors I - Q = (D - L)(I - U). With the earlier states gone, D holds a state's probability of
// leaving, U where it then goes, and L the later states' probabilities of entering it.
// A Number or a Value is a double or a WideNumber.
#pragma once

#include "algorithm/chain/wide_product.hpp"

namespace markov {

/// Underflow changes a probability by less than 1e-300, and a result by at most that times the mean
/// time to leave the eliminated states. So float64 serves while no such time is longer than this.
inline constexpr double longest_plain_time = 1e100;

constexpr double dense_multiply_adds(double states) {
    return states * states * states / 3;
}

/// Turns Q, with a further column for the probability of leaving its states, into D, L and U, in
/// place. Each state must lead out in the end. It adds dense_multiply_adds() to the progress's
/// work.
template <class Number>
void factor_dense(const HostContext &context, MatrixView<Number> matrix);

/// Solves x = values + Q x in place, for each column.
template <class Number, class Value>
void solve_rewards(const HostContext &context, ConstMatrixView<Number> factors,
                   MatrixView<Value> values);

/// Solves y = values + y Q in place, for each column.
template <class Number, class Value>
void solve_visits(const HostContext &context, ConstMatrixView<Number> factors,
                  MatrixView<Value> values);

} // namespace markov
