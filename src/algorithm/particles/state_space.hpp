// The particle filter's built-in models.
#pragma once

#include "backend/swarm.hpp"
#include "model/families/covariance.hpp"
#include "model/parameters.hpp"

namespace markov {

class StateSpace {
public:
    /// Checks the parameters, for observations with so many columns.
    StateSpace(std::string_view kind, GivenParameters parameters, Index columns);

    const Dynamics &dynamics() const { return dynamics_; }
    /// The parameters as they were given, one after another.
    const std::vector<double> &parameters() const { return parameters_; }

    /// `row` is finite, or NaN where it is missing.
    Sighting sight(std::span<const double> row);

private:
    void read_linear_gaussian(GivenParameters &given, Index columns);
    void read_volatility(GivenParameters &given, Index columns);
    std::vector<double> read(const ArrayView &values, const Shape &shape);
    std::vector<double> read_covariance(const ArrayView &values, Index side);
    void observe_columns(const std::vector<Index> &observed, Index columns);

    Dynamics dynamics_;
    std::vector<double> parameters_;
    std::vector<double> observation_;
    std::vector<double> observation_covariance_;
    /// The columns that the last row had, their noise, and their whitened rows of `observation_`.
    std::vector<Index> observed_;
    Marginal noise_;
    std::vector<double> whitened_;
};

} // namespace markov
