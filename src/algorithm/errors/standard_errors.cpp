// The information is first measured along the parameters' own axes. Where those are nearly
// dependent, its small eigenvalues drown in the error of the differences, so it is measured again
// along its eigenvectors, each with a step of its own. A direction that has no such step is flat.
#include "algorithm/errors/standard_errors.hpp"

#include "algorithm/errors/probe.hpp"
#include "algorithm/inference.hpp"
#include "algorithm/symmetric_eigen.hpp"

#include <Eigen/Core>

#include <algorithm>

namespace markov {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int most_rotations = 3;
/// Of information with a unit diagonal. The error of the differences grows by its inverse.
constexpr double least_eigenvalue = 0.02;
/// In steps along the axes. A direction that needs a longer step is flat to within rounding.
constexpr double longest_step = 1e7;
/// An entry is undetermined if it has this much of its direction in common with a flat one.
constexpr double least_overlap = 1e-3;

Eigen::Map<const VectorXd> as_vector(const std::vector<double> &values) {
    return {values.data(), std::ssize(values)};
}

Offsets as_offsets(const VectorXd &values) {
    return {values.begin(), values.end()};
}

/// Scoring passes of a small model are too short to share out one by one.
void run_passes(const Context &context, Index count, const std::function<void(Index)> &task) {
    if (context.backend.overlaps_jobs())
        return context.pool.run(count, context.progress, task);
    for (Index index = 0; index < count; ++index)
        task(index);
}

/// The information in the space that some probes span, on its own principal axes.
struct Principal {
    /// A column of offsets for each eigenvalue, which ascend. Each is about one step long.
    MatrixXd directions;
    VectorXd eigenvalues;
    /// The log-likelihood's slope along each column.
    VectorXd slopes;
    /// The curvature along a column, over its eigenvalue.
    double unit = 0;
};

/// `done` is the fraction of the work that precedes it. It takes half of the rest.
Principal principal_axes(const Surface &surface, const std::vector<Probe> &probes, double done) {
    const Index count = std::ssize(probes);
    MatrixXd information = MatrixXd::Identity(count, count);
    std::atomic<Index> pairs = 0;
    run_passes(surface.context(), count, [&](Index task) {
        const Index row = count - 1 - task;
        for (Index column = 0; column < row; ++column) {
            const Probe &a = probes[row];
            const Probe &b = probes[column];
            const double both =
                measure(surface, as_offsets(as_vector(a.step) + as_vector(b.step))).curvature;
            if (std::isnan(both))
                fail(MARKOV_ERROR_UNSUPPORTED,
                     "the log-likelihood is not smooth enough here for standard errors");
            information(row, column) =
                (both - a.curvature - b.curvature) / (2 * std::sqrt(a.curvature * b.curvature));
        }
        const double share =
            static_cast<double>(pairs += row) / static_cast<double>(triangle(count));
        surface.context().progress.advance_to(done + share * (1 - done) / 2);
    });

    const double unit = std::ranges::min(probes, {}, &Probe::curvature).curvature;
    MatrixXd steps(surface.dimensions(), count);
    VectorXd slopes(count);
    for (Index index = 0; index < count; ++index) {
        const double factor = std::sqrt(unit / probes[index].curvature);
        steps.col(index) = factor * as_vector(probes[index].step);
        slopes(index) = factor * probes[index].slope;
    }
    const SymmetricEigen found = symmetric_eigen(information);
    return {steps.lazyProduct(found.vectors), found.values,
            found.vectors.transpose().lazyProduct(slopes), unit};
}

class Assessment {
public:
    explicit Assessment(const Surface &surface)
        : surface_(surface), per_step_(VectorXd::Zero(surface.dimensions())),
          responses_(MatrixXd::Zero(surface.entries(), surface.dimensions())) {
        result_.errors.resize(surface.entries());
        result_.estimates.assign(surface.entries(), MARKOV_ENTRY_FIXED);
    }

    StandardErrors run() && {
        std::vector<Probe> probes = examine_axes();
        for (int rotation = 0; !probes.empty(); ++rotation) {
            const Principal principal = principal_axes(surface_, probes, 1 - std::exp2(-rotation));
            if (principal.eigenvalues(0) >= least_eigenvalue || rotation == most_rotations) {
                invert(principal);
                break;
            }
            probes = probe_columns(principal.directions);
        }
        mark_irregular();
        result_.report.log_likelihood = total_score(surface_.centre());
        return std::move(result_);
    }

private:
    /// Returns the probes of the regular axes.
    std::vector<Probe> examine_axes() {
        std::vector<AxisFinding> findings(surface_.dimensions());
        run_passes(surface_.context(), surface_.dimensions(),
                   [&](Index axis) { findings[axis] = examine_axis(surface_, axis); });
        std::vector<Probe> probes;
        // An entry on several axes takes the last of these that any of them is.
        for (const markov_entry_kind estimate :
             {MARKOV_ENTRY_BOUNDARY, MARKOV_ENTRY_REGULAR, MARKOV_ENTRY_UNDETERMINED})
            for (Index axis = 0; axis < surface_.dimensions(); ++axis) {
                if (findings[axis].estimate != estimate)
                    continue;
                for (const Index entry : surface_.entries_on(axis))
                    result_.estimates[entry] = estimate;
                if (estimate != MARKOV_ENTRY_REGULAR)
                    continue;
                const Probe &probe = probes.emplace_back(findings[axis].probe);
                per_step_(axis) = 1 / probe.step[axis];
                responses_.col(axis) = as_vector(surface_.response_to(probe.step));
            }
        return probes;
    }

    VectorXd in_steps(const VectorXd &offsets) const { return offsets.cwiseProduct(per_step_); }

    std::vector<Probe> probe_columns(const MatrixXd &directions) {
        std::vector<Probe> probes;
        for (Index column = 0; column < directions.cols(); ++column) {
            const VectorXd direction = directions.col(column);
            const double longest = longest_step / in_steps(direction).norm();
            if (auto probe = probe_along(surface_, as_offsets(direction), longest))
                probes.push_back(std::move(*probe));
            else
                mark_flat(direction);
        }
        return probes;
    }

    void mark_flat(const VectorXd &direction) {
        const VectorXd changes = responses_.lazyProduct(in_steps(direction).normalized());
        for (Index entry = 0; entry < surface_.entries(); ++entry)
            if (std::abs(changes(entry)) > least_overlap * responses_.row(entry).stableNorm())
                result_.estimates[entry] = MARKOV_ENTRY_UNDETERMINED;
    }

    /// The delta method. Sums of squares go by hypot, since a variance's variance can overflow.
    void invert(const Principal &principal) {
        double &distance = result_.report.distance_to_maximum;
        for (Index column = 0; column < principal.directions.cols(); ++column) {
            const VectorXd direction = principal.directions.col(column);
            if (principal.eigenvalues(column) < least_eigenvalue) {
                mark_flat(direction);
                continue;
            }
            const double deviation = 1 / std::sqrt(principal.unit * principal.eigenvalues(column));
            const VectorXd changes = responses_.lazyProduct(in_steps(direction));
            for (Index entry = 0; entry < surface_.entries(); ++entry)
                result_.errors[entry] =
                    std::hypot(result_.errors[entry], deviation * changes(entry));
            distance = std::hypot(distance, deviation * principal.slopes(column));
        }
    }

    void mark_irregular() {
        for (Index entry = 0; entry < surface_.entries(); ++entry) {
            if (result_.estimates[entry] == MARKOV_ENTRY_BOUNDARY) {
                result_.errors[entry] = not_a_number;
                ++result_.report.boundary_entries;
            } else if (result_.estimates[entry] == MARKOV_ENTRY_UNDETERMINED) {
                result_.errors[entry] = infinity;
                ++result_.report.undetermined_entries;
            }
        }
    }

    const Surface &surface_;
    /// For each axis, the inverse of its step; 0 unless it is regular.
    VectorXd per_step_;
    /// Entries x axes: the change over a step.
    MatrixXd responses_;
    StandardErrors result_;
};

} // namespace

StandardErrors standard_errors(const Surface &surface) {
    return Assessment(surface).run();
}

} // namespace markov
