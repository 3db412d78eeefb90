#include "model/transitions.hpp"

#include "model/classes.hpp"
#include "model/distribution.hpp"
#include "model/mixing.hpp"

namespace markov {
namespace {

const ArrayView &required_square(const ArrayView &matrix) {
    if (matrix.rows() == 0 || matrix.rank() > 2 || matrix.columns() != matrix.rows())
        reject(matrix.name(), " has shape ", shape_text(matrix.shape()),
               ", but must be a square matrix with at least one state");
    return matrix;
}

} // namespace

Transitions::Transitions(const ArrayView &matrix, const Reading &reading)
    : workers_(reading.workers), matrix_(required_square(matrix), reading.borrow, workers_),
      divisors_(states()) {
    std::vector<RowSummary> summaries(states());
    workers_.for_each_block(states(), states(), [&](Index begin, Index end) {
        for (Index from = begin; from < end; ++from)
            summaries[from] = summarise_row(stored(), from);
    });
    for (Index from = 0; from < states(); ++from) {
        divisors_[from] =
            distribution_divisor(summaries[from], stored(), from, states(), reading.normalise);
        // The quotient can underflow.
        has_zeros_ = has_zeros_ || summaries[from].least / divisors_[from] == 0;
    }
}

void Transitions::read_row(Index from, double *row) const {
    stored().read_row(from, row);
    divide_row(std::span(row, states()), divisors_[from]);
}

std::vector<double> Transitions::read_all() const {
    std::vector<double> values(states() * states());
    workers_.for_each_block(states(), states(), [&](Index begin, Index end) {
        for (Index from = begin; from < end; ++from)
            read_row(from, &values[from * states()]);
    });
    return values;
}

bool Transitions::is_regular() const {
    return !has_zeros_ || is_regular_.get([this] {
        const auto classes = communicating_classes(*this);
        return classes.size() == 1 && classes.front().period == 1;
    });
}

double Transitions::relaxation_time() const {
    return relaxation_time_.get([this] { return estimate_relaxation_time(*this); });
}

} // namespace markov
