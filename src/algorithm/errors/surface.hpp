// The log-likelihood as a function of a model's free parameters.
#pragma once

#include "backend/backend.hpp"

#include <markov/fit.h>

namespace markov {

/// What a fit was not free to choose.
struct Constraints {
    std::set<std::string, std::less<>> fixed;
    markov_initial initial = MARKOV_INITIAL_FREE;
};

/// An amount for each axis, in its parameter's own units.
using Offsets = std::vector<double>;

/// One degree of freedom. Entries count through all the parameters in turn.
struct Axis {
    Index entry;
    /// The entry that must move with it, or -1: the largest probability of its distribution, or its
    /// mirror image in a symmetric matrix.
    Index partner = -1;
    double partner_sign = 0;
};

/// Refuses a model that breaks the constraints, or has too many free parameters.
std::vector<Axis> free_axes(const Hmm &model, const Constraints &constraints);

/// It knows no family's ranges: a point is outside if the family refuses it.
class Surface {
public:
    /// Refuses an impossible sequence.
    Surface(const Context &context, const Resident<Hmm> &model, const Resident<Data> &data,
            const Constraints &constraints);

    const Context &context() const { return context_; }
    Index dimensions() const { return std::ssize(axes_); }
    Index entries() const { return std::ssize(values_); }
    Index rows() const { return data_.value.rows(); }
    /// Of the pass over the model itself.
    const Outcome &centre() const { return centre_; }
    double value_on(Index axis) const { return values_[axes_[axis].entry]; }

    /// `factor` times the offsets, rounded to amounts that the values can take on exactly.
    Offsets scaled(const Offsets &offsets, double factor) const;
    bool contains(const Offsets &offsets) const { return model_at(offsets).has_value(); }
    /// The log-likelihood less that of the model itself; NaN outside, or if the data is impossible.
    double rise_at(const Offsets &offsets) const;
    /// How each entry responds to small offsets, which must be inside either way.
    std::vector<double> response_to(const Offsets &offsets) const;
    /// The entries that depend on an axis.
    std::vector<Index> entries_on(Index axis) const;

private:
    std::vector<double> linear_response(const Offsets &offsets) const;
    std::optional<Hmm> model_at(const Offsets &offsets) const;

    Context context_;
    const Hmm &model_;
    const Resident<Data> &data_;
    markov_initial initial_;
    std::vector<Parameter> parameters_;
    std::vector<double> values_;
    std::vector<Axis> axes_;
    Outcome centre_;
};

} // namespace markov
