// The members of Data that see whole rows, and their places in the sequences.
#include "base/special.hpp"
#include "model/data.hpp"

#include <algorithm>

namespace markov {

struct Data::Lagged {
    Lagged(const Data &source, Index lags)
        : values(source.rows() * (source.columns() + lags), not_a_number),
          data(ArrayView(values.data(), MARKOV_FLOAT64, {source.rows(), source.columns() + lags},
                         "observations"),
               source.starts_, std::nullopt, true, source.workers_, source.covariates_,
               source.known()) {
        const Index columns = source.columns();
        source.workers_.for_each_block(source.rows(), columns + lags, [&](Index begin, Index end) {
            for (Index row = begin; row < end; ++row) {
                double *target = &values[row * (columns + lags)];
                for (Index column = 0; column < columns; ++column)
                    *target++ = source.at(row, column);
                const Index known = std::min(lags, source.step_of(row));
                for (Index lag = 1; lag <= known; ++lag)
                    *target++ = source.at(row - lag);
            }
        });
    }

    std::vector<double> values;
    Data data;
};

Index Data::step_of(Index row) const {
    return row - *(std::ranges::upper_bound(starts_, row) - 1);
}

const Data &Data::with_lags(Index lags) const {
    if (lags == 0)
        return *this;
    const std::lock_guard lock(lagged_mutex_);
    auto &lagged = lagged_[lags];
    if (!lagged)
        lagged = std::make_shared<const Lagged>(*this, lags);
    return lagged->data;
}

const std::vector<Index> &Data::whole_rows() const {
    return whole_rows_.get([this] {
        std::vector<Index> counts(sequences());
        for (Index sequence = 0; sequence < sequences(); ++sequence)
            for (Index row = start(sequence); row < start(sequence + 1); ++row) {
                Index column = 0;
                while (column < columns() && !std::isnan(at(row, column)))
                    ++column;
                counts[sequence] += column == columns() ? 1 : 0;
            }
        return counts;
    });
}

const Data::Trials &Data::trials() const {
    return trials_.get([this] {
        Trials trials;
        for (Index sequence = 0; sequence < sequences(); ++sequence) {
            CompensatedSum peaks;
            for (Index row = start(sequence); row < start(sequence + 1); ++row) {
                const double total = row_total(row);
                peaks.add(poisson_peak(total));
                trials.most = std::max(trials.most, total);
            }
            trials.poisson_peaks.push_back(peaks.value());
        }
        return trials;
    });
}

double Data::row_total(Index row) const {
    double total = 0;
    for (Index column = 0; column < columns(); ++column)
        if (const double value = at(row, column); !std::isnan(value))
            total += value;
    return total;
}

} // namespace markov
