#include "model/scalar/scalar.hpp"

#include "base/special.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr double relative_floor = 1e-12;

constexpr std::array families{&gaussian_scalar,
                              &poisson_scalar,
                              &categorical_scalar,
                              &bernoulli_scalar,
                              &negative_binomial_scalar,
                              &exponential_scalar,
                              &gamma_scalar,
                              &zero_inflated_gamma_scalar,
                              &log_normal_scalar,
                              &student_t_scalar,
                              &von_mises_scalar};

} // namespace

Bounds bounds_of(Role role) {
    switch (role) {
    case Role::location:
        return real_domain.bounds;
    case Role::angle:
        return {-largest_angle, largest_angle};
    case Role::variance:
        return {1e-100, 1e100};
    case Role::scale:
        return {least_scale, largest_scale};
    case Role::shape:
        return {least_shape, largest_shape};
    case Role::concentration:
        return {0, largest_shape};
    case Role::mean_count:
        return count_domain.bounds;
    default:
        return {0, 1};
    }
}

Parameter read_bounded(const ArrayView &values, const Shape &shape, Role role) {
    Parameter parameter = read_parameter(values, shape);
    const auto [least, most] = bounds_of(role);
    for (Index position = 0; position < values.size(); ++position)
        if (const double value = parameter.values[position]; value < least || value > most)
            reject(values.place(position), " is ", value, ", but must be from ", least, " to ",
                   most);
    return parameter;
}

double ColumnRules::floor() const {
    if (variance_floor > 0)
        return variance_floor;
    const double scale = variance > 0 ? variance : mean != 0 ? mean * mean : 1;
    return std::max(relative_floor * scale, bounds_of(Role::variance).least);
}

double ColumnRules::unit_free_floor(double squared_unit) const {
    const double usual =
        relative_floor * (variance > 0 ? std::min(variance / squared_unit, 1.0) : 1);
    return std::clamp(variance_floor > 0 ? variance_floor : usual, 1 / largest_shape,
                      1 / least_shape);
}

double Scalar::log_density_anywhere(double value) const {
    return std::isfinite(value) ? log_density(value) : -std::abs(value);
}

Tails Scalar::tails_anywhere(double value) const {
    if (std::isinf(value))
        return value > 0 ? Tails{1, 0} : Tails{0, 1};
    return std::isnan(value) ? Tails{value, value} : tails(value);
}

std::span<const ScalarFamily *const> scalar_families() {
    return families;
}

const ScalarFamily *find_scalar_family(std::string_view name) {
    const auto *const found = std::ranges::find(families, name, &ScalarFamily::name);
    return found != families.end() ? *found : nullptr;
}

Axes logarithmic_axes(std::vector<double> values, const Data::ColumnRange &range) {
    for (double &value : values)
        value = value == 0 ? std::log(std::min(range.least_positive, largest_observation)) - 1
                           : std::log(value);
    return {std::move(values)};
}

double largest_logarithm(const Data::ColumnRange &range) {
    return range.most > 0 ? std::max(std::log(range.most), -std::log(range.least_positive)) : 0;
}

// A rounded log-normaliser weighs as a leverage of at most a quarter of its size.
double location_leverage(double location, double scale) {
    return scale < 1e-6 || scale > 1e12
               ? infinity
               : std::abs(location) / scale + 1 + std::abs(std::log(scale)) / 4;
}

double recentred(double mean_square, double shift) {
    return std::max(mean_square - shift, 1e-6 * mean_square);
}

// Marsaglia and Tsang, ACM TOMS 26 (2000).
double draw_gamma(double shape, Random &random) {
    const double boost = shape < 1 ? std::pow(random.uniform(), 1 / shape) : 1;
    const double mode = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (;;) {
        const double z = random.normal();
        const double root = 1 + z / (3 * std::sqrt(mode));
        const double cube = root * root * root;
        if (cube > 0 && std::log(random.uniform()) < z * z / 2 - mode * poisson_deviance(1, cube))
            return mode * cube * boost;
    }
}

} // namespace markov
