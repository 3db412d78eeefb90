// Likelihoods or log-likelihoods that the caller has worked out: a column for each state.
#include "model/families/families.hpp"

namespace markov {
namespace {

class Supplied final : public Emission {
public:
    Supplied(Index states, bool as_logs) : Emission(states, states, {}), as_logs_(as_logs) {}

    std::string_view family() const override {
        return (as_logs_ ? log_likelihood_family : likelihood_family).name;
    }

    void log_densities(const Data &data, Index row, std::span<double> result) const override {
        for (Index state = 0; state < states(); ++state)
            result[state] = as_logs_ ? data.at(row, state) : std::log(data.at(row, state));
    }

    void sample(Index, Random &, std::span<double>) const override {
        fail(MARKOV_ERROR_UNSUPPORTED, "a ", family(), " model has no observations to draw");
    }

    /// The columns fix the order.
    double location(Index state) const override { return static_cast<double>(state); }

    Index statistics_per_state() const override { return 0; }

    void accumulate(const Data &, Index, std::span<const double>, const Pivots &,
                    std::span<double>) const override {}

    EmissionUpdate maximise(const Data &, std::span<const double>, const Pivots &,
                            const UpdateRules &) const override {
        return {shared_from_this()};
    }

    PackedEmission pack(const Data &, const Pivots &, bool) const override {
        PackedEmission packed;
        packed.density = as_logs_ ? Density::log_likelihood : Density::likelihood;
        return packed;
    }

private:
    void check_values(const Data &data) const override {
        const double least = as_logs_ ? -infinity : 0;
        const auto &range = data.range();
        if (range.has_missing || range.least < least || range.most == infinity)
            data.reject_first([&](double value) { return !(value >= least && value < infinity); },
                              as_logs_ ? "a log-likelihood must be finite or -inf"
                                       : "a likelihood must be finite and not negative");
    }

    bool as_logs_;
};

template <bool as_logs>
std::shared_ptr<const Emission> create_supplied(const EmissionForm &form, GivenParameters &, bool) {
    return std::make_shared<Supplied>(form.states, as_logs);
}

template <bool as_logs>
std::shared_ptr<const Emission> neutral_supplied(const EmissionForm &form, const Data &data) {
    auto emission = std::make_shared<Supplied>(form.states, as_logs);
    emission->check(data);
    return emission;
}

} // namespace

const Family likelihood_family{"likelihood", create_supplied<false>, neutral_supplied<false>, false,
                               true};
const Family log_likelihood_family{"log_likelihood", create_supplied<true>, neutral_supplied<true>,
                                   false, true};

} // namespace markov
