// Scalar distributions over whole arrays.
#pragma once

#include "base/broadcast.hpp"
#include "base/progress.hpp"
#include "model/scalar/scalar.hpp"

namespace markov {

/// A distribution for each element of a shape.
class Distributions {
public:
    /// Checks the family and its parameters.
    Distributions(std::string_view family, GivenParameters given, const Shape &shape);

    bool is_discrete() const;

    /// function(distribution, position) for each element, in C order.
    std::vector<double> map(const std::function<double(const Scalar &, Index)> &function,
                            const Workers &workers, Progress &progress) const;

private:
    /// Null for the uniform.
    const ScalarFamily *family_;
    std::vector<Broadcast> parameters_;
    Index size_ = 1;
};

} // namespace markov
