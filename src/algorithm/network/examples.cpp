#include "algorithm/network/examples.hpp"

#include "model/distribution.hpp"

namespace markov {
namespace {

bool check_class(const ArrayView &classes, Index row, Index count) {
    const double value = classes.at(row);
    if (std::isnan(value) || value == -1)
        return false;
    if (value < 0 || value >= static_cast<double>(count) || value != std::floor(value))
        reject(classes.name(), "[", row, "] is ", value, ", but must be a class from 0 to ",
               count - 1, ", or -1 for none");
    return true;
}

bool check_row(const ArrayView &targets, Index row, Loss loss, std::vector<double> &values) {
    targets.read_row(row, values.data());
    if (std::ranges::all_of(values, [](double value) { return std::isnan(value); }))
        return false;
    for (Index column = 0; column < targets.columns(); ++column)
        if (!std::isfinite(values[column]))
            reject(targets.name(), "[", row, "][", column, "] is ", values[column],
                   ", but must be finite unless its whole row is NaN");
    if (loss == Loss::cross_entropy)
        distribution_divisor(summarise_row(targets, row), targets, row, targets.columns(), false);
    return true;
}

} // namespace

Index Examples::rows() const {
    Index total = 0;
    for (const Stretch &stretch : stretches)
        total += stretch.length();
    return total;
}

Examples whole_sequences(const Network &network, const Resident<Data> &data, bool is_kept) {
    const Data &rows = data.value;
    if (rows.columns() != network.inputs())
        reject("the observations have ", rows.columns(), " columns, but the network has ",
               network.inputs(), " inputs");
    if (const auto &range = rows.range();
        range.has_missing || range.least == -infinity || range.most == infinity)
        rows.reject_first([](double value) { return !std::isfinite(value); },
                          "a network's inputs must be finite, and none may be missing");
    Examples examples{.data = data, .stretches = {}, .is_kept = is_kept};
    for (Index sequence = 0; sequence < rows.sequences(); ++sequence)
        if (rows.length(sequence) > 0)
            examples.stretches.push_back({rows.start(sequence), rows.start(sequence + 1)});
    return examples;
}

Targets::Targets(const ArrayView &values, const Network &network, Index rows) : is_given_(rows) {
    const bool may_be_classes = network.loss() == Loss::cross_entropy;
    const bool has_classes = may_be_classes && values.size() == rows;
    if (may_be_classes && !has_classes && values.size() != rows * network.outputs())
        reject(values.name(), " has shape ", shape_text(values.shape()), ", but must hold ", rows,
               " classes, or ", rows, " x ", network.outputs(), " probabilities");
    values_ = values.as_matrix(rows, has_classes ? 1 : network.outputs());
    std::vector<double> scratch(values_.columns());
    for (Index row = 0; row < rows; ++row)
        is_given_[row] = has_classes ? check_class(values_, row, network.outputs())
                                     : check_row(values_, row, network.loss(), scratch);
}

} // namespace markov
