#include "algorithm/chain/class_matrix.hpp"

#include "algorithm/chain/structure.hpp"

#include <numeric>

namespace markov {

ClassMatrix::ClassMatrix(const Chain &chain, Index group, Balance &balance)
    : workers_(chain.links().value.workers()), period_(chain.classes().period(group)),
      is_closed_(chain.classes().is_closed(group)) {
    read(chain, group);
    if (const double fastest = -diagonal_.minCoeff(); fastest > 0)
        scale_ = fastest;
    for (double &value : values_)
        value /= scale_;
    chances_ /= scale_;
    diagonal_ /= scale_;
    leaks_ /= scale_;
    if (chances_.cols() == 0 && balance.weigh(group).share <= rounding_imbalance)
        symmetrise();
    if (is_closed_)
        find_unit_vectors(chain, group, balance);
}

void ClassMatrix::read(const Chain &chain, Index group) {
    const Transitions &graph = chain.graph().value;
    const Classes &classes = chain.classes();
    const auto members = classes.members(group);
    const Index size = std::ssize(real_members(chain, group));
    const Index hubs = std::ssize(members) - size;
    const bool is_a_run = members.back() - members.front() + 1 == std::ssize(members);
    const auto place_of = [&](Index state) -> Index {
        return is_a_run ? state - members.front()
                        : std::ranges::lower_bound(members, state) - members.begin();
    };
    chances_.setZero(size, hubs);
    landings_.setZero(size, hubs);
    diagonal_.setZero(size);
    leaks_.setZero(size);
    links_.starts.push_back(0);
    for (Index row = 0; row < size; ++row) {
        CompensatedSum leaving;
        graph.for_each_in_row(members[row], [&](Index to, double probability, Index) {
            if (to == members[row])
                return;
            leaving.add(probability);
            if (classes.class_of(to) != group) {
                leaks_(row) += probability;
            } else if (const Index column = place_of(to); column >= size) {
                chances_(row, column - size) = probability;
            } else {
                links_.targets.push_back(static_cast<std::int32_t>(column));
                values_.push_back(probability);
            }
        });
        links_.starts.push_back(std::ssize(values_));
        diagonal_(row) = -leaving.value();
    }
    for (Index hub = 0; hub < hubs; ++hub) {
        double lost = 0;
        graph.for_each_in_row(members[size + hub], [&](Index to, double probability, Index) {
            (classes.class_of(to) == group ? landings_(place_of(to), hub) : lost) += probability;
        });
        leaks_ += lost * chances_.col(hub);
    }
}

void ClassMatrix::symmetrise() {
    is_symmetric_ = true;
    for (Index row = 0; row < size(); ++row)
        for (Index entry = links_.starts[row]; entry < links_.starts[row + 1]; ++entry)
            if (const Index column = links_.targets[entry]; column > row) {
                double &mirror = values_[links_.find(column, row)];
                values_[entry] = mirror = std::sqrt(values_[entry]) * std::sqrt(mirror);
            }
}

/// In P they are constant over a phase, and in the symmetric form the roots of the weights.
void ClassMatrix::find_unit_vectors(const Chain &chain, Index group, const Balance &balance) {
    const auto members = real_members(chain, group);
    const auto weight = [&](Index state) {
        return is_symmetric_ ? balance.weight(state) : WideNumber(1);
    };
    std::vector<WideNumber> totals(period_);
    for (const Index state : members) {
        phases_.push_back(static_cast<std::int32_t>(chain.classes().phase(state)));
        totals[phases_.back()] += weight(state);
    }
    for (Index row = 0; row < size(); ++row)
        unit_vectors_.push_back(
            std::sqrt(static_cast<double>(weight(members[row]) / totals[phases_[row]])));
}

bool ClassMatrix::is_tridiagonal() const {
    for (Index row = 0; row < size(); ++row)
        for (Index entry = links_.starts[row]; entry < links_.starts[row + 1]; ++entry)
            if (std::abs(links_.targets[entry] - row) > 1)
                return false;
    return is_symmetric_;
}

Eigen::MatrixXd ClassMatrix::dense() const {
    Eigen::MatrixXd matrix = chances_.lazyProduct(landings_.transpose());
    for (Index row = 0; row < size(); ++row) {
        for (Index entry = links_.starts[row]; entry < links_.starts[row + 1]; ++entry)
            matrix(row, links_.targets[entry]) += values_[entry];
        // A jump that mostly lands where it began would cancel against diagonal_.
        matrix(row, row) = 0;
        matrix(row, row) =
            chances_.cols() == 0 ? diagonal_(row) : -matrix.row(row).sum() - leaks_(row);
    }
    return matrix;
}

Eigen::VectorXd ClassMatrix::product(const Eigen::Ref<const Eigen::VectorXd> &vector) const {
    Eigen::VectorXd result(size());
    workers_.for_each_block(size(), std::ssize(values_) / size() + 1, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            double total = diagonal_(row) * vector(row);
            for (Index entry = links_.starts[row]; entry < links_.starts[row + 1]; ++entry)
                total += values_[entry] * vector(links_.targets[entry]);
            result(row) = total;
        }
    });
    for (Index hub = 0; hub < chances_.cols(); ++hub)
        result += landings_.col(hub).dot(vector) * chances_.col(hub);
    return result;
}

void ClassMatrix::transpose() {
    Sparsity turned{std::vector<Index>(size() + 1), std::vector<std::int32_t>(values_.size())};
    std::vector<double> values(values_.size());
    for (const Index column : links_.targets)
        ++turned.starts[column];
    std::partial_sum(turned.starts.begin(), turned.starts.end(), turned.starts.begin());
    for (Index row = size() - 1; row >= 0; --row)
        for (Index entry = links_.starts[row]; entry < links_.starts[row + 1]; ++entry) {
            const Index place = --turned.starts[links_.targets[entry]];
            turned.targets[place] = static_cast<std::int32_t>(row);
            values[place] = values_[entry];
        }
    links_ = std::move(turned);
    values_ = std::move(values);
    chances_.swap(landings_);
}

void ClassMatrix::deflate(Eigen::VectorXd &vector) const {
    std::vector<double> shares(unit_roots());
    for (Index row = 0; row < std::ssize(phases_); ++row)
        shares[phases_[row]] += unit_vectors_[row] * vector(row);
    for (Index row = 0; row < std::ssize(phases_); ++row)
        vector(row) -= shares[phases_[row]] * unit_vectors_[row];
}

} // namespace markov
