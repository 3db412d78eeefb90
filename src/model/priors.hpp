// The priors of a fit, as imagined observations that the M-step adds to the real ones.
#pragma once

#include "model/parameters.hpp"

namespace markov {

/// A prior that a model accepts.
struct PriorForm {
    std::string_view name;
    /// The first dimension is the state, unless the prior is shared.
    Shape shape;
    bool may_be_negative = false;
    /// A place in the data's space, where all other priors are amounts of evidence.
    bool is_location = false;
    bool is_shared = false;
    /// Whether it has a log-density that the M-step climbs.
    bool has_density = true;
};

/// One prior's values in C order. They read as zeros if it was left out.
class Prior {
public:
    explicit Prior(std::span<const double> values = {}) : values_(values) {}

    double operator[](Index position) const { return values_.empty() ? 0 : values_[position]; }
    std::span<const double> values() const { return values_; }

    /// The sum of each entry times the logarithm of its parameter. A parameter of 0 counts as the
    /// least normal number, so that models that share a zero can still be compared.
    double weighted_logs(std::span<const double> parameters) const;

private:
    std::span<const double> values_;
};

class Priors {
public:
    Priors() = default;
    /// Checks each array and broadcasts it to its form. Refuses one that has no form.
    Priors(GivenParameters given, const std::vector<PriorForm> &forms, std::string_view family);

    bool empty() const { return entries_.empty(); }
    /// Valid as long as this object.
    Prior operator[](std::string_view name) const;

    /// Whether every round raises the log-likelihood plus the log-prior.
    bool keep_rounds_monotone() const;
    /// Whether renumbering the states leaves the log-prior as it is.
    bool treat_states_alike() const;
    /// The priors that weigh as much against `share` of the data as these do against all of it.
    Priors scaled(double share) const;

private:
    struct Entry {
        PriorForm form;
        std::vector<double> values;
    };

    /// Only those that are not all zero.
    std::vector<Entry> entries_;
};

} // namespace markov
