// Distributions of one number. A model holds one for each state and column, and the batched
// primitives evaluate the same objects.
#pragma once

#include "base/tails.hpp"
#include "model/emission.hpp"
#include "model/scalar/layout.hpp"

namespace markov {

/// The bounds on parameters and observations keep every statistic finite.
inline constexpr double largest_observation = 1e90;
inline constexpr double largest_scale = 1e50;
inline constexpr double least_scale = 1e-50;
inline constexpr double largest_shape = 1e15;
inline constexpr double least_shape = 1e-8;
/// A whole turn, as float32 rounds it.
inline constexpr double largest_angle = 6.2832;

/// What a parameter is, which settles its bounds and how a fit measures its steps.
enum class Role {
    location,
    angle,
    variance,
    scale,
    shape,
    concentration,
    probability,
    mean_count,
    /// A probability for each symbol.
    distribution
};

struct ScalarParameter {
    std::string_view name;
    Role role;
};

struct Bounds {
    double least;
    double most;
};

Bounds bounds_of(Role role);
/// Reads values that must be within the role's bounds.
Parameter read_bounded(const ArrayView &values, const Shape &shape, Role role);

/// The observations that a model accepts.
struct Domain {
    Support support;
    Bounds bounds;
    /// Ends the message that refuses any other.
    std::string_view rule;
};

/// What an M-step knows of one column.
struct ColumnRules {
    /// By the parameter's position.
    std::array<bool, 3> is_fixed;
    /// 0 means relative to the column's variance.
    double variance_floor;
    Data::ColumnRange range;
    double mean;
    double variance;

    /// The least squared width, for a width in the data's units and for one free of them.
    double floor() const;
    double unit_free_floor(double squared_unit) const;
};

class Scalar {
public:
    /// New parameters, and whether a floor held them.
    struct Step {
        std::vector<double> values;
        bool is_floored = false;
    };

    virtual ~Scalar() = default;

    /// For any finite value: -inf outside the support.
    virtual double log_density(double value) const = 0;
    /// For any finite value.
    virtual Tails tails(double value) const = 0;
    virtual double sample(Random &random) const = 0;
    /// If draws are whole numbers, a bound that they do not pass.
    virtual double largest_draw() const { return infinity; }

    /// Both for any value. NaN gives NaN.
    double log_density_anywhere(double value) const;
    Tails tails_anywhere(double value) const;
};

/// A distribution that can be a model's column.
class ColumnScalar : public Scalar {
public:
    using Fields = std::array<double, column_fields - 1>;

    /// As Emission's members of these names.
    virtual double mean() const = 0;
    virtual double location() const { return mean(); }
    virtual double width() const { return 1; }
    virtual double float32_leverage(const Data::ColumnRange &range, double centre) const = 0;

    /// As ColumnKind lists them. `centre` is 0 unless the first parameter is the values' location.
    virtual Fields fields(double centre) const = 0;
    virtual void accumulate(double value, double weight, double *sums) const = 0;
    /// The total weight in some statistics.
    virtual double weight_in(const double *sums) const { return sums[0]; }
    /// Never lowers the expected log-density, if these parameters are within the fit's limits.
    /// Requires a usable weight.
    virtual Step maximise(const double *sums, const ColumnRules &rules) const = 0;
};

using Axes = std::vector<std::vector<double>>;

struct ScalarFamily {
    std::string_view name;
    std::vector<ScalarParameter> parameters;
    ColumnKind kind;
    Domain domain;
    /// From checked values of the parameters, in order.
    std::unique_ptr<ColumnScalar> (*make)(std::span<const double> values);
    /// Parameters that roughly fit a whole column, and under which all of it is possible.
    std::vector<double> (*rough_fit)(const ColumnRules &column);
    /// A column's values as Emission::coordinates() gives them. Null means as they are.
    Axes (*axes)(std::vector<double> values, const Data::ColumnRange &range) = nullptr;
};

template <class Distribution>
std::unique_ptr<ColumnScalar> make_scalar(std::span<const double> values) {
    return std::make_unique<Distribution>(values);
}

extern const ScalarFamily bernoulli_scalar, categorical_scalar, exponential_scalar, gamma_scalar,
    gaussian_scalar, log_normal_scalar, negative_binomial_scalar, poisson_scalar, student_t_scalar,
    von_mises_scalar, zero_inflated_gamma_scalar;

std::span<const ScalarFamily *const> scalar_families();
/// Null if there is none of that name.
const ScalarFamily *find_scalar_family(std::string_view name);

inline constexpr Domain real_domain{
    Support::continuous,
    {-largest_observation, largest_observation},
    "an observation must be from -1e90 to 1e90, or NaN if it is missing"};
inline constexpr Domain positive_domain{
    Support::continuous,
    {std::numeric_limits<double>::denorm_min(), largest_observation},
    "a gamma or log_normal value must be above 0 and at most 1e90; to model exact zeros use the "
    "family zero_inflated_gamma, or else mark them as missing"};
inline constexpr Domain count_domain{
    Support::discrete, {0, 0x1p53}, "a count must be a whole number from 0 to 2^53"};

/// Logarithms, with 0 a little below the least positive value.
Axes logarithmic_axes(std::vector<double> values, const Data::ColumnRange &range);

/// The greatest |log x| over a column's positive values.
double largest_logarithm(const Data::ColumnRange &range);

/// Emission::float32_leverage() of a location and a scale.
double location_leverage(double location, double scale);

/// A mean square about the new mean, from one about the old mean less the squared `shift`. Where
/// that cancels the result errs upwards, which still gains, and the next round mends it.
double recentred(double mean_square, double shift);

/// A draw from the gamma distribution of scale 1.
double draw_gamma(double shape, Random &random);

} // namespace markov
