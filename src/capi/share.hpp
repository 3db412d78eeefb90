// The arguments of collective calls, of which each rank gives its own.
#pragma once

#include "algorithm/fit/fingerprint.hpp"
#include "capi/arguments.hpp"

namespace markov {

/// The caller's observations or, if they have no rows, as many empty sequences with the given
/// columns: a rank that has read nothing cannot know them.
class Share {
public:
    Share(const markov_observations *observations, Index columns, Index covariates);
    Share(const Share &) = delete;
    Share &operator=(const Share &) = delete;

    const markov_observations *observations() const { return &observations_; }

private:
    markov_observations observations_;
    markov_array covariates_{};
    std::vector<Index> lengths_;
};

/// Read before the other options are checked, so that their faults can reach every rank.
const Executor &executor_in(const markov_fit_options *options);

struct Setting {
    std::string_view name;
    Fingerprint print;
};

template <class Value>
Setting setting(std::string_view name, const Value &value) {
    if constexpr (std::is_integral_v<Value>)
        return {name, Fingerprint().add(static_cast<std::uint64_t>(value))};
    else
        return {name, Fingerprint().add(value)};
}

/// Collective. Refuses the first setting that differs between the ranks.
void require_same(const Executor &executor, std::span<const Setting> settings);

} // namespace markov
