#include "algorithm/network/hybrid.hpp"

namespace markov {

Examples observed_rows(const Emission &emission, const Resident<Data> &data, bool is_kept) {
    const Data &rows = data.value;
    const bool has_missing = rows.range().has_missing;
    Examples examples{data, {}, emission.rows_before(), emission.rows_after(), is_kept};
    for (Index sequence = 0; sequence < rows.sequences(); ++sequence) {
        const Index end = rows.start(sequence + 1);
        for (Index row = rows.start(sequence); row < end; ++row) {
            const Index begin = row;
            while (row < end && (!has_missing || is_observed(rows, row)))
                ++row;
            if (row > begin)
                examples.stretches.push_back({begin, row});
        }
    }
    return examples;
}

std::vector<double> network_table(Calculator &calculator, Progress &progress,
                                  const NetworkEmission &emission, const Copies &copies,
                                  const Examples &examples) {
    const Index rows = examples.data.value.rows();
    std::vector<double> table(rows * emission.states());
    visit_outputs(calculator, progress, {emission.network(), copies}, examples,
                  [&](Index row, std::span<double> values) {
                      emission.to_log_densities(values);
                      std::ranges::copy(values, &table[row * emission.states()]);
                  });
    progress.add_work(rows - examples.rows());
    return table;
}

} // namespace markov
