#include "model/transitions.hpp"

#include "model/classes.hpp"
#include "model/distribution.hpp"
#include "model/mixing.hpp"

namespace markov {
namespace {

const ArrayView &required_entries(const ArrayView &values, const Sparsity &sparsity) {
    if (values.rank() != 1 || values.size() != std::ssize(sparsity.targets))
        reject(values.name(), " has shape ", shape_text(values.shape()),
               ", but must be a vector with a value for each of the ", sparsity.targets.size(),
               " entries of the sparse matrix");
    return values;
}

} // namespace

const ArrayView &required_square(const ArrayView &matrix) {
    if (matrix.rows() == 0 || matrix.rank() > 2 || matrix.columns() != matrix.rows())
        reject(matrix.name(), " has shape ", shape_text(matrix.shape()),
               ", but must be a square matrix with at least one state");
    return matrix;
}

Transitions::Transitions(const ArrayView &matrix, const Reading &reading)
    : workers_(reading.workers), matrix_(required_square(matrix), reading.borrow, workers_),
      divisors_(matrix.rows()) {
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

Transitions::Transitions(std::shared_ptr<const Sparsity> sparsity, const ArrayView &values,
                         const Reading &reading)
    : workers_(reading.workers), matrix_(required_entries(values, *sparsity), false, workers_),
      divisors_(sparsity->states()), sparsity_(std::move(sparsity)) {
    has_zeros_ = entries() < states() * states();
    for (Index from = 0; from < states(); ++from) {
        const RowSummary summary =
            summarise_entries(stored(), first_entry(from), first_entry(from + 1));
        divisors_[from] = sparse_divisor(
            summary, stored(), from, first_entry(from + 1) - first_entry(from), reading.normalise);
        has_zeros_ = has_zeros_ || summary.least == 0;
    }
}

void Transitions::require_dense(std::string_view purpose) const {
    if (is_sparse())
        fail(MARKOV_ERROR_UNSUPPORTED, purpose,
             " needs dense transitions, but the model has sparse transitions");
}

void Transitions::read_entries(Index from, Index first, std::span<double> probabilities) const {
    const ArrayView &values = stored();
    const std::byte *source =
        sparsity_ ? values.address(first) : values.address(from, target(from, first));
    const Index stride = sparsity_ ? values.row_stride() : values.column_stride();
    visit_type(values.type(), [&]<class T>(T) {
        for (Index n = 0; n < std::ssize(probabilities); ++n)
            probabilities[n] = static_cast<double>(load_element<T>(source + n * stride));
    });
    divide_row(probabilities, divisors_[from]);
}

std::vector<double> Transitions::read_entries() const {
    if (!sparsity_)
        return read_all();
    std::vector<double> values(entries());
    for (Index from = 0; from < states(); ++from) {
        const Index first = first_entry(from);
        read_entries(from, first, std::span(values).subspan(first, first_entry(from + 1) - first));
    }
    return values;
}

std::shared_ptr<const Transitions>
Transitions::with_entries(std::span<const double> probabilities) const {
    const ArrayView values(probabilities.data(), MARKOV_FLOAT64, shape(), "transitions");
    const Reading reading{.workers = workers_};
    return sparsity_ ? std::make_shared<Transitions>(sparsity_, values, reading)
                     : std::make_shared<Transitions>(values, reading);
}

double Transitions::at(Index from, Index to) const {
    if (!sparsity_)
        return stored().at(from, to) / divisors_[from];
    const Index entry = sparsity_->find(from, to);
    return entry < 0 ? 0 : stored().at(entry) / divisors_[from];
}

void Transitions::read_row(Index from, double *row) const {
    if (sparsity_) {
        std::fill_n(row, states(), 0);
        return for_each_in_row(
            from, [row](Index to, double probability, Index) { row[to] = probability; });
    }
    stored().read_row(from, row);
    divide_row(std::span(row, states()), divisors_[from]);
}

std::vector<double> Transitions::read_all() const {
    require_dense("this call");
    std::vector<double> values(states() * states());
    workers_.for_each_block(states(), states(), [&](Index begin, Index end) {
        for (Index from = begin; from < end; ++from)
            read_row(from, &values[from * states()]);
    });
    return values;
}

bool Transitions::is_regular() const {
    return !has_zeros_ || is_regular_.get([this] {
        const Classes classes(*this);
        return classes.count() == 1 && classes.period(0) == 1;
    });
}

double Transitions::relaxation_time() const {
    return relaxation_time_.get([this] { return estimate_relaxation_time(*this); });
}

std::shared_ptr<const Transitions> take_transitions(GivenParameters &given,
                                                    const Transitions::Reading &reading) {
    const ArrayView values = given.take("transitions");
    auto sparsity = take_sparsity(given);
    return sparsity ? std::make_shared<Transitions>(std::move(sparsity), values, reading)
                    : std::make_shared<Transitions>(values, reading);
}

} // namespace markov
