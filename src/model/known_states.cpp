#include "model/known_states.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace markov {
namespace {

constexpr Index largest_rule = std::numeric_limits<std::int32_t>::max() - 2;

std::int32_t read_label(const ArrayView &labels, Index row) {
    const double label = labels.at(row);
    if (std::isnan(label))
        return KnownStates::unknown;
    if (!(label >= KnownStates::unknown && label <= largest_rule && label == std::rint(label)))
        reject(labels.name(), "[", row, "] is ", label, ", but must be a state, or -1 if unknown");
    return static_cast<std::int32_t>(label);
}

/// Gives rules to sets of states, and keeps each distinct set once.
class Sets {
public:
    explicit Sets(const ArrayView &allowed)
        : allowed_(allowed), values_(allowed.columns()), set_(divide_up(allowed.columns(), 32)) {}

    std::int32_t rule_of(Index row, std::int32_t label) {
        const Index states = allowed_.columns();
        allowed_.read_row(row, values_.data());
        std::ranges::fill(set_, 0);
        Index count = 0;
        Index last = 0;
        for (Index state = 0; state < states; ++state) {
            if (values_[state] == 0)
                continue;
            if (values_[state] != 1)
                reject(allowed_.name(), "[", row, "][", state, "] is ", values_[state],
                       ", but must be 0 or 1");
            set_[state / 32] |= std::bit_cast<std::int32_t>(1U << (state % 32));
            ++count;
            last = state;
        }
        if (count == 0)
            reject(allowed_.name(), "[", row, "] allows no state");
        if (label >= states || (label >= 0 && values_[label] == 0))
            reject("observations.labels[", row, "] is ", label, ", which ", allowed_.name(), "[",
                   row, "] does not allow");
        if (label >= 0 || count == 1)
            return label >= 0 ? label : static_cast<std::int32_t>(last);
        return count == states ? KnownStates::unknown : -2 - place_of_set();
    }

    const std::vector<std::int32_t> &words() const { return words_; }

private:
    std::int32_t place_of_set() {
        if (std::ssize(words_) > largest_rule - std::ssize(set_))
            fail(MARKOV_ERROR_UNSUPPORTED, allowed_.name(), " has too many different rows");
        const auto [entry, is_new] =
            places_.try_emplace(set_, static_cast<std::int32_t>(words_.size()));
        if (is_new)
            words_.insert(words_.end(), set_.begin(), set_.end());
        return entry->second;
    }

    const ArrayView &allowed_;
    std::vector<double> values_;
    std::vector<std::int32_t> set_;
    std::map<std::vector<std::int32_t>, std::int32_t> places_;
    std::vector<std::int32_t> words_;
};

} // namespace

KnownStates::KnownStates(const ArrayView *labels, const ArrayView *allowed, Index rows) {
    if (labels == nullptr && allowed == nullptr)
        return;
    auto table = std::make_shared<Table>(Table{rows, std::vector(rows, unknown)});
    if (labels != nullptr) {
        const ArrayView column = labels->as_matrix(rows, 1);
        for (Index row = 0; row < rows; ++row)
            table->rules[row] = read_label(column, row);
    }
    if (allowed != nullptr) {
        if (allowed->rank() != 2 || allowed->rows() != rows || allowed->columns() == 0)
            reject(allowed->name(), " has shape ", shape_text(allowed->shape()), ", but must have ",
                   rows, " rows and a column for each state");
        Sets sets(*allowed);
        for (Index row = 0; row < rows; ++row)
            table->rules[row] = sets.rule_of(row, table->rules[row]);
        table->rules.insert(table->rules.end(), sets.words().begin(), sets.words().end());
        table->set_states = allowed->columns();
    }
    if (const auto own = std::span(table->rules).first(rows); rows > 0) {
        table->row_of_largest_label = std::ranges::max_element(own) - own.begin();
        table->is_complete = std::ranges::min(own) >= 0;
    }
    table_ = std::move(table);
}

Index KnownStates::least_states() const {
    if (empty())
        return 0;
    const Index row = table_->row_of_largest_label;
    return std::max(table_->set_states, row < 0 ? 0 : label(row) + 1);
}

void KnownStates::check(Index states) const {
    if (!empty() && table_->set_states > 0 && table_->set_states != states)
        reject("observations.allowed has ", table_->set_states, " columns, but the model has ",
               states, " states");
    if (least_states() > states)
        reject("observations.labels[", table_->row_of_largest_label, "] is ", least_states() - 1,
               ", but the model has only ", states, " states");
}

void KnownStates::rule_out(Index row, std::span<double> log_densities) const {
    if (label(row) == unknown)
        return;
    for (Index state = 0; state < std::ssize(log_densities); ++state)
        if (!allows(row, state))
            log_densities[state] = -infinity;
}

} // namespace markov
