// Anderson's acceleration of a map of positive vectors, the nonlinear form of GMRES. It works on
// logarithms of ratios, so weights stay positive and the smallest counts as much as the largest.
#pragma once

#include "base/numbers.hpp"

#include <span>
#include <vector>

namespace markov {

class Anderson {
public:
    /// Given that the map took `point` to `image`, replaces `point` by the best one to try next.
    void advance(std::span<double> point, std::span<const double> image);

private:
    /// How one application of the map differed from the one before, in logarithms.
    struct Change {
        std::vector<double> of_step;
        std::vector<double> of_image;
        /// The products of of_step with that of each earlier change, and then with itself.
        std::vector<double> overlaps;
    };

    void remember(std::span<const double> step, std::span<const double> image);
    /// The multiples of the changes that come nearest to `step`.
    std::vector<double> fit(std::span<const double> step) const;

    std::vector<Change> changes_;
    std::vector<double> last_step_;
    std::vector<double> last_image_;
};

} // namespace markov
