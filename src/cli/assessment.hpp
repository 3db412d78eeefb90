// What `fit` adds to a plain fit: the choice among numbers of states, and standard errors.
#pragma once

#include "cli/job/extent.hpp"
#include "cli/library.hpp"
#include "cli/output.hpp"

namespace markov::cli {

/// A fit for each number of states from `least` on; none if just one was asked for.
struct Candidates {
    int64_t least = 0;
    std::vector<markov_fit_report> fits;

    /// Without --states, the range is as wide as the data can bear.
    Candidates(const Arguments &arguments, const Extent &extent);

    Json json() const;
    std::string table(int64_t chosen) const;
    std::vector<std::string> notices(int64_t chosen) const;
};

class StandardErrors {
public:
    /// A model that is beyond the method gets a notice and no errors, so that its fit is not lost.
    StandardErrors(const Model &model, const markov_observations &observations,
                   markov_initial initial);

    /// Shaped like the model's, and valid as long as this object and the model are.
    std::vector<markov_parameter> parameters() const;
    const std::vector<std::string> &notices() const { return notices_; }

private:
    std::span<const markov_parameter> of_model_;
    std::vector<double> errors_;
    std::vector<std::string> notices_;
};

} // namespace markov::cli
