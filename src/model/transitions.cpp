#include "model/transitions.hpp"

#include "model/classes.hpp"
#include "model/mixing.hpp"
#include "model/parameters.hpp"

#include <algorithm>

namespace markov {

Transitions::Transitions(const ArrayView &matrix, Reading reading) {
    const Index states = matrix.rows();
    if (states == 0 || matrix.rank() > 2 || matrix.columns() != states)
        reject(matrix.name(), " has shape ", shape_text(matrix.shape()),
               ", but must be a square matrix with at least one state");
    divisors_.resize(states);
    std::vector<double> row(states);
    for (Index from = 0; from < states; ++from) {
        matrix.read_row(from, row.data());
        divisors_[from] = distribution_divisor(row, matrix, from, reading.normalise);
        has_zeros_ = has_zeros_ || std::ranges::find(row, 0.0) != row.end();
    }
    matrix_ = reading.borrow ? matrix : matrix.copy_into(storage_);
}

void Transitions::read_row(Index from, double *row) const {
    matrix_.read_row(from, row);
    const double divisor = divisors_[from];
    for (Index to = 0; to < states(); ++to)
        row[to] = row[to] / divisor + 0.0; // Adding zero turns -0 into 0.
}

std::vector<double> Transitions::read_all() const {
    std::vector<double> values(states() * states());
    for (Index from = 0; from < states(); ++from)
        read_row(from, &values[from * states()]);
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
