// Student's t, with a location and a scale.
#include "base/special.hpp"
#include "model/scalar/climb.hpp"

#include <algorithm>
#include <numbers>

namespace markov {
namespace {

/// With fewer degrees of freedom a state would gain without bound by shrinking onto any one row,
/// and with more it is a Gaussian.
constexpr Bounds fitted_freedom{0.5, 1e4};

/// log Gamma((v + 1) / 2) - log Gamma(v / 2), without their cancellation.
double log_gamma_ratio(double freedom) {
    const double half = freedom / 2;
    return poisson_peak(half) - poisson_peak(half + 0.5) + (half - 0.5) * std::log1p(1 / freedom) +
           0.5 * (std::log(half) - 1);
}

/// Twice its derivative.
double digamma_gap(double freedom) {
    return polygamma_terms(freedom / 2, 0.5).first - polygamma_terms(freedom / 2, 0).first;
}

/// Solves digamma((v + 1) / 2) - digamma(v / 2) = `mean_log`, whose left side is from 1 / v to
/// 2 / v, by Newton's method on the reciprocals.
double best_freedom(double mean_log) {
    const auto within = [](double value) {
        return std::clamp(value, fitted_freedom.least, fitted_freedom.most);
    };
    if (!(mean_log > 0))
        return fitted_freedom.most;
    double freedom = within((1 + mean_log / (2 + mean_log)) / mean_log);
    for (int step = 0; step < 3; ++step) {
        const PolygammaTerms high = polygamma_terms(freedom / 2, 0.5);
        const PolygammaTerms low = polygamma_terms(freedom / 2, 0);
        const double gap = high.first - low.first;
        freedom = within(freedom + 2 * gap * (gap / mean_log - 1) / (high.second - low.second));
    }
    return freedom;
}

/// The statistics of ColumnKind::student_t for each unit of weight. From them come two upper bounds
/// on the mean of log(1 + ratio (z - shift)^2), each exact at a ratio of 1 and no shift.
struct Means {
    double log, g, b, b2, b3, gz, gzb;

    struct Bound {
        Foothold mean_log;
        double shift;
    };

    /// By Jensen's inequality. It moves the location well, but the degrees of freedom slowly.
    Bound coarse(double ratio, bool may_shift) const {
        const double shift = may_shift && g > 0 ? gz / g : 0;
        const double rest = ratio * recentred(b, shift * gz);
        // g is 1 - b, and the smaller of the two has more digits.
        const double gain = b < g ? std::log1p(rest - b) : std::log(g + rest);
        return {{log + gain, rest / (g + rest)}, shift};
    }

    /// Whether the moments of b stand clear of their rounding.
    bool allow_fine() const { return b2 - b * b > 1e-3 * b2 && g > 0; }

    /// Without a shift each row gains log(1 + t b), t = ratio - 1, which the two-point Gauss rule
    /// bounds to third order. The shift adds a tangent's worth, whose mean is known but for
    /// `doubt`.
    Bound fine(double ratio, bool may_shift) const {
        const double t = ratio - 1;
        const double variance = b2 - b * b;
        const double skew = (b3 - b * (3 * variance + b * b)) / (2 * variance);
        const double reach = std::sqrt(skew * skew + variance);
        const double share = (reach - skew) / (2 * reach);
        const auto gain_at = [&](double node) {
            return Foothold{std::log1p(t * node), ratio * node / (1 + t * node)};
        };
        const Foothold gain = blend(share, gain_at(std::min(b + skew + reach, 1.0)),
                                    gain_at(std::max(b + skew - reach, 0.0)));
        const double least = std::min(ratio, 1.0);
        const double pull = gz - t * gzb;
        const double doubt_per_t = t * std::sqrt(b2 * b3) / least;
        const double sure = may_shift ? std::max(std::abs(pull) - t * doubt_per_t, 0.0) : 0;
        const double distance = sure * least / g;
        const double sure_slope =
            ratio * (pull < 0 ? gzb : -gzb) - doubt_per_t * (ratio < 1 ? ratio + 1 : 2 * ratio);
        return {{log + gain.height - ratio * sure * distance,
                 gain.slope - ratio * distance * ((ratio < 1 ? 2 : 1) * sure + 2 * sure_slope)},
                std::copysign(distance, pull)};
    }
};

class StudentT final : public ColumnScalar {
public:
    explicit StudentT(std::span<const double> values)
        : location_(values[0]), scale_(values[1]), freedom_(values[2]),
          unit_(scale_ * std::sqrt(freedom_)),
          normaliser_(log_gamma_ratio(freedom_) - std::log(unit_ / std::numbers::inv_sqrtpi)) {}

    double log_density(double value) const override {
        return normaliser_ - (freedom_ + 1) / 2 * log_of_one_plus_square(value);
    }

    Tails tails(double value) const override {
        const double z = (value - location_) / unit_;
        const double g = 1 / (1 + z * z);
        // So far out, the first term of the tail's series is all of it.
        const double beyond = g < 1e-100 ? std::exp(normaliser_ + std::log(unit_ / freedom_) -
                                                    freedom_ / 2 * log_of_one_plus_square(value))
                                         : beta_tails(freedom_ / 2, 0.5, g, z * z * g).lower / 2;
        return z < 0 ? Tails{beyond, 1 - beyond} : Tails{1 - beyond, beyond};
    }

    double sample(Random &random) const override {
        const double z = random.normal();
        return location_ + unit_ * z / std::sqrt(2 * draw_gamma(freedom_ / 2, random));
    }

    double mean() const override { return freedom_ > 1 ? location_ : not_a_number; }
    double location() const override { return location_; }
    double width() const override { return scale_; }

    /// With many degrees of freedom, their statistics cancel too much.
    double float32_leverage(const Data::ColumnRange &, double centre) const override {
        return freedom_ > 100 ? infinity
                              : 2 * location_leverage(location_ - centre, std::min(scale_, unit_));
    }

    Fields fields(double centre) const override {
        return {location_ - centre, 1 / unit_, (freedom_ + 1) / 2, normaliser_};
    }

    void accumulate(double value, double weight, double *sums) const override {
        const double z = (value - location_) / unit_;
        const double g = 1 / (1 + z * z);
        const double b = z * z * g;
        for (const double term : {1.0, std::log1p(z * z), g, b, b * b, b * b * b, g * z, g * z * b})
            *sums++ += weight * term;
    }

    Step maximise(const double *sums, const ColumnRules &rules) const override {
        const auto mean = [&](int index) { return sums[index] / sums[0]; };
        const Means means{mean(1), mean(2), mean(3), mean(4), mean(5), mean(6), mean(7)};
        Proposal best = best_under(means, &Means::coarse, rules);
        // Near a peak the two tie, and rounding must not choose between them.
        if (means.allow_fine())
            if (const Proposal other = best_under(means, &Means::fine, rules);
                other.objective.height > best.objective.height - 1e-12)
                best = other;
        const double location = location_ + best.shift * unit_;
        if (rules.is_fixed[1])
            return {{location, scale_, best.freedom}};
        const double scale = unit_ / std::sqrt(best.ratio * best.freedom);
        return {{location, scale, best.freedom}, scale * scale < rules.floor() * (1 + 1e-9)};
    }

private:
    /// `ratio` is that of the old unit's square to the new one's.
    struct Proposal {
        Foothold objective;
        double ratio;
        double shift;
        double freedom;
    };

    double log_of_one_plus_square(double value) const {
        const double distance = std::abs(value - location_);
        const double z = distance / unit_;
        return z < 1e100 ? std::log1p(z * z) : 2 * (std::log(distance) - std::log(unit_));
    }

    Proposal best_under(const Means &means, Means::Bound (Means::*bound_at)(double, bool) const,
                        const ColumnRules &rules) const {
        const Bounds freedoms = rules.is_fixed[2] ? Bounds{freedom_, freedom_} : fitted_freedom;
        // Ratio times freedom, at the scale's floor.
        const double at_floor = unit_ * unit_ / rules.floor();
        const auto propose = [&](double ratio) {
            const auto [mean_log, shift] = (means.*bound_at)(ratio, !rules.is_fixed[0]);
            const double freedom = rules.is_fixed[2] ? freedom_
                                   : rules.is_fixed[1]
                                       ? freedom_ / ratio
                                       : std::min(best_freedom(mean_log.height), at_floor / ratio);
            Foothold objective{log_gamma_ratio(freedom) +
                                   (std::log(ratio) - (freedom + 1) * mean_log.height) / 2,
                               (1 - (freedom + 1) * mean_log.slope) / 2};
            // A freedom that is at its best, or constant, adds nothing to the slope.
            if (!rules.is_fixed[2] && (rules.is_fixed[1] || freedom == at_floor / ratio))
                objective.slope -= freedom * (digamma_gap(freedom) - mean_log.height) / 2;
            return Proposal{objective, ratio, shift, freedom};
        };
        // At the floor the freedom stays, or the state could trade it for a scale without end.
        const double most = at_floor / std::clamp(freedom_, freedoms.least, freedoms.most);
        const Bounds ratios = rules.is_fixed[1]
                                  ? Bounds{freedom_ / freedoms.most, freedom_ / freedoms.least}
                                  : Bounds{std::min(1e-12, most), most};
        return propose(climb([&](double ratio) { return propose(ratio).objective; }, 1, ratios));
    }

    double location_;
    double scale_;
    double freedom_;
    /// The scale times the root of the degrees of freedom.
    double unit_;
    double normaliser_;
};

/// Draws in the outliers, which would otherwise each claim a group.
Axes robust_axes(std::vector<double> values, const Data::ColumnRange &) {
    std::vector<double> ranked = values;
    std::erase_if(ranked, [](double value) { return std::isnan(value); });
    const auto decile = [&](std::size_t tenths) {
        const auto place = ranked.begin() + static_cast<Index>(ranked.size() * tenths / 10);
        std::ranges::nth_element(ranked, place);
        return *place;
    };
    if (const double spread = ranked.empty() ? 0 : decile(9) - decile(1); spread > 0) {
        const double median = decile(5);
        for (double &value : values)
            value = std::asinh(2 * (value - median) / spread);
    }
    return {std::move(values)};
}

} // namespace

const ScalarFamily student_t_scalar{
    "student_t",
    {{"locations", Role::location}, {"scales", Role::scale}, {"degrees_of_freedom", Role::shape}},
    ColumnKind::student_t,
    real_domain,
    make_scalar<StudentT>,
    [](const ColumnRules &column) {
        return std::vector{column.mean, std::sqrt(std::max(column.variance, column.floor())), 8.0};
    },
    robust_axes};

} // namespace markov
