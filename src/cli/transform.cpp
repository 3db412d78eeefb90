#include "cli/transform.hpp"

#include <array>
#include <utility>

namespace markov::cli {
namespace {

std::string opening(Transform transform) {
    constexpr std::array names{"", "diff(", "log(", "log-return("};
    return names[static_cast<size_t>(transform)];
}

} // namespace

ColumnName ColumnName::parse(const std::string &name) {
    for (const Transform transform : {Transform::diff, Transform::log, Transform::log_return})
        if (const std::string start = opening(transform);
            name.starts_with(start) && name.ends_with(')'))
            return {name.substr(start.size(), name.size() - start.size() - 1), transform};
    return {name};
}

std::string ColumnName::text() const {
    return transform == Transform::none ? column : opening(transform) + column + ")";
}

double Transformer::next(double value) {
    const double previous = std::exchange(previous_, value);
    if (transform_ == Transform::none)
        return value;
    if (transform_ == Transform::log)
        return std::log(value);
    if (transform_ == Transform::diff)
        return value - previous;
    // Close values subtract exactly, while their logarithms would cancel.
    const double change = (value - previous) / previous;
    return std::abs(change) < 0.5 ? std::log1p(change) : std::log(value) - std::log(previous);
}

} // namespace markov::cli
