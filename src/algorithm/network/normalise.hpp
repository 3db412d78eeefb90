// Batch and layer normalisation of the caller's arrays.
#pragma once

#include "backend/calculator.hpp"

namespace markov {

/// As a Norm, with arrays whose shapes are checked and whose values are not.
struct Normalisation {
    ArrayView input;
    Norm::Moments moments = Norm::Moments::of_row;
    Index channels = 0;
    Index extent = 1;
    double epsilon = 0;
    std::optional<ArrayView> scale;
    std::optional<ArrayView> shift;
    std::optional<ArrayView> running_mean;
    std::optional<ArrayView> running_variance;
    double running_rate = 0;
    std::optional<ArrayView> batch_mean;
    std::optional<ArrayView> batch_variance;
};

struct NormGradients {
    std::optional<ArrayView> input;
    std::optional<ArrayView> scale;
    std::optional<ArrayView> shift;
};

// Both read all that they need before they write, and return the seconds of their arithmetic.

double normalise_array(const Context &context, Calculator &calculator, const Normalisation &job,
                       const ArrayView &output);

double retrace_normalisation(const Context &context, Calculator &calculator,
                             const Normalisation &job, const ArrayView &output_gradient,
                             const NormGradients &gradients);

} // namespace markov
