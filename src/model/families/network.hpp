// A network that scores the states: the emission of a hybrid model.
#pragma once

#include "model/emission.hpp"
#include "model/network.hpp"

namespace markov {

/// The most rows that a window reaches to either side.
inline constexpr Index most_window_reach = 1024;

/// A state's log-density is its log-posterior less its log-prior. That is short of the true one by
/// the row's own log-density, which is unknown but the same in all states.
///
/// A row is whole or wholly missing. A window stops at a missing row as at the end of a sequence,
/// and repeats the last row that it reached.
class NetworkEmission final : public Emission {
public:
    /// `priors` are a positive distribution, and `before` and `after` are within the reach. Refuses
    /// a network that does not suit them.
    NetworkEmission(Network network, const std::vector<double> &priors, Index before, Index after);

    const Network &network() const { return network_; }
    /// Turns the last layer's values for one row into its log-densities.
    void to_log_densities(std::span<double> outputs) const;

    std::string_view family() const override;
    std::string_view layers() const override { return network_.layer_list(); }
    Index rows_before() const override { return before_; }
    Index rows_after() const override { return after_; }

    void log_densities(const Data &data, Index row, std::span<double> result) const override;
    void sample(Index, Random &, std::span<double>) const override;
    double cdf(Index, Index, double) const override;

    /// The outputs fix the order.
    double location(Index state) const override { return static_cast<double>(state); }
    Index statistics_per_state() const override { return 0; }
    void accumulate(const Data &, Index, std::span<const double>, const Pivots &,
                    std::span<double>) const override {}
    EmissionUpdate maximise(const Data &, std::span<const double>, const Pivots &,
                            const UpdateRules &) const override;
    PackedEmission pack(const Data &, const Pivots &, bool) const override;

private:
    void check_values(const Data &data) const override;
    std::vector<double> window_at(const Data &data, Index row) const;

    Network network_;
    std::vector<double> log_priors_;
    Index before_;
    Index after_;
};

/// Null for any other family.
inline const NetworkEmission *as_network(const Emission &emission) {
    return dynamic_cast<const NetworkEmission *>(&emission);
}

/// For data that a NetworkEmission has checked.
inline bool is_observed(const Data &data, Index row) {
    return !std::isnan(data.at(row));
}

/// What every attempt to fit such a model by Baum-Welch ends in.
[[noreturn]] void refuse_to_fit_network();

} // namespace markov
