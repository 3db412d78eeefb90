#include "algorithm/primitives.hpp"

#include <algorithm>

namespace markov {
namespace {

/// An element takes about as long as copying this many, which makes the threads' blocks short.
constexpr Index work_per_element = 16;

class Uniform final : public Scalar {
public:
    explicit Uniform(std::span<const double> values) : low_(values[0]), high_(values[1]) {}

    double log_density(double value) const override {
        return value >= low_ && value <= high_ ? -std::log(high_ - low_) : -infinity;
    }

    Tails tails(double value) const override {
        value = std::clamp(value, low_, high_);
        return {(value - low_) / (high_ - low_), (high_ - value) / (high_ - low_)};
    }

    double sample(Random &random) const override {
        return std::min(low_ + (high_ - low_) * random.uniform(), high_);
    }

private:
    double low_;
    double high_;
};

constexpr std::array<ScalarParameter, 2> uniform_parameters{
    {{"lows", Role::location}, {"highs", Role::location}}};

const ScalarFamily *checked_family(std::string_view name) {
    std::string known = "uniform";
    if (name == known)
        return nullptr;
    for (const ScalarFamily *family : scalar_families()) {
        if (family == &categorical_scalar)
            continue;
        if (family->name == name)
            return family;
        known += text(", ", family->name);
    }
    reject("distribution.family is \"", name, "\", but must be one of ", known);
}

} // namespace

Distributions::Distributions(std::string_view family, GivenParameters given, const Shape &shape)
    : family_(checked_family(family)) {
    for (const Index extent : shape)
        size_ *= extent;
    std::vector<ArrayView> arrays;
    for (const auto &[name, role] : family_ != nullptr
                                        ? std::span(family_->parameters)
                                        : std::span<const ScalarParameter>(uniform_parameters)) {
        const ArrayView &array = arrays.emplace_back(given.take(name));
        parameters_.emplace_back(read_bounded(array, array.shape(), role).view(), shape);
    }
    given.require_none_left(family);
    for (Index position = 0; position < size_ && family_ == nullptr; ++position)
        if (parameters_[0][position] >= parameters_[1][position])
            reject(arrays[0].place(parameters_[0].source(position)), " is ",
                   parameters_[0][position], ", but must be below ",
                   arrays[1].place(parameters_[1].source(position)), ", which is ",
                   parameters_[1][position]);
}

bool Distributions::is_discrete() const {
    return family_ != nullptr && family_->domain.support == Support::discrete;
}

std::vector<double> Distributions::map(const std::function<double(const Scalar &, Index)> &function,
                                       const Workers &workers, Progress &progress) const {
    std::vector<double> results(size_);
    progress.expect_work(static_cast<double>(size_));
    progress.notify();
    workers.for_each_block(size_, work_per_element, [&](Index begin, Index end) {
        std::unique_ptr<Scalar> scalar;
        std::vector<double> values(parameters_.size(), not_a_number);
        for (Index position = begin; position < end; ++position) {
            bool has_changed = false;
            for (std::size_t index = 0; index < values.size(); ++index) {
                const double value = parameters_[index][position];
                has_changed = has_changed || value != values[index];
                values[index] = value;
            }
            if (has_changed && family_ != nullptr)
                scalar = family_->make(values);
            else if (has_changed)
                scalar = std::make_unique<Uniform>(values);
            results[position] = function(*scalar, position);
        }
        progress.add_work(end - begin);
    });
    return results;
}

} // namespace markov
