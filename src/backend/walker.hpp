#pragma once

#include "base/numbers.hpp"

#include <span>

namespace markov {

struct Trace;

/// Holds vectors on a back end, and multiplies them by a sparse matrix with its jumps, in the
/// context's precision and without renormalising. It must not outlive its context or its matrix.
class Walker {
public:
    virtual ~Walker() = default;

    /// Takes one or more vectors, one after another.
    virtual void load(std::span<const double> vectors) = 0;
    virtual void advance(Index steps) = 0;
    /// The L1 distance that the last step moved the first vector.
    virtual double last_change() = 0;
    /// Takes back the last step, and no more than that.
    virtual void retreat() = 0;
    virtual void store(std::span<double> vectors) = 0;
    virtual Trace trace() const = 0;
};

} // namespace markov
