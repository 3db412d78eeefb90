// Telling whether two processes, or two calls, were given the same things.
#pragma once

#include "base/executor.hpp"
#include "model/hmm.hpp"

namespace markov {

/// A 64-bit hash against mistakes, not against malice. Checkpoints hold it, so it must not change.
class Fingerprint {
public:
    Fingerprint &add(std::uint64_t word);
    /// All NaNs are alike, and so are both zeros.
    Fingerprint &add(double number);
    Fingerprint &add(std::string_view characters);
    Fingerprint &add(const std::vector<std::string> &names);
    Fingerprint &add(const Parameter &parameter);
    /// Without its names.
    Fingerprint &add(const Hmm &model);

    std::uint64_t value() const { return value_; }
    /// As much of it as a double holds exactly.
    double number() const { return static_cast<double>(value_ >> 11); }

private:
    std::uint64_t value_ = 0;
};

/// Of the states that a row allows, however the caller put it.
Fingerprint fingerprint_of_row(const KnownStates &known, Index row);

/// Collective. Of the sequences of all ranks, whatever their order, rank and element type.
std::uint64_t fingerprint_of_data(const Executor &executor, const Data &share);

} // namespace markov
