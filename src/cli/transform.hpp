// Differences and logarithms of a column, which a model remembers in that column's name.
#pragma once

#include "cli/arguments.hpp"

#include <cmath>
#include <limits>

namespace markov::cli {

/// A file's column and what is done to it.
struct ColumnName {
    std::string column;
    Transform transform = Transform::none;

    /// "log-return(close)" stands for the log-returns of "close", and any other name for itself.
    static ColumnName parse(const std::string &name);
    /// The reverse of parse().
    std::string text() const;
};

/// Transforms the values of one sequence, in order.
class Transformer {
public:
    explicit Transformer(Transform transform) : transform_(transform) {}

    /// Why next() cannot take this value, to follow the value in a message; null if it can.
    const char *objection(double value) const {
        if (transform_ == Transform::diff)
            return std::isinf(value - previous_) ? "is too far from the value before it" : nullptr;
        return transform_ != Transform::none && value <= 0 ? "is not positive, and has no logarithm"
                                                           : nullptr;
    }

    /// A change is missing unless both this value and the one just before are present.
    double next(double value);

private:
    Transform transform_;
    double previous_ = std::numeric_limits<double>::quiet_NaN();
};

} // namespace markov::cli
