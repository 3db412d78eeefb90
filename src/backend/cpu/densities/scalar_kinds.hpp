// The kinds of column in Density::scalar_columns. Each gives a Value that all states share, and
// from it and one state's fields the log-density and the terms of the statistics.
#pragma once

#include "backend/cpu/densities/poisson.hpp"
#include "model/scalar/layout.hpp"

namespace markov::cpu::HWY_NAMESPACE {

template <class Real>
struct ScalarKinds {
    using V = Vector<Real>;

    /// Two functions of an observation.
    struct Value {
        V x;
        V y;
    };

    static HWY_INLINE V constant(double value) { return splat(static_cast<Real>(value)); }
    static HWY_INLINE V log(V value) { return log_of<Real>(value); }

    static HWY_INLINE V deviance(V count, V log_count, V rate, V log_rate) {
        return PoissonDensity<Real>::deviance(count, log_count, rate, log_rate);
    }

    /// poisson_peak(), by Stirling's series. Small arguments first move up.
    static V peak(V x, V log_x) {
        const auto is_small = x < constant(stirling_shift);
        const V u = hn::IfThenElse(is_small, x + constant(stirling_shift), x);
        const V inverse = constant(1) / u;
        V series = constant(0);
#pragma GCC unroll 6
        for (int term = stirling_terms; term > 0; --term)
            series =
                hn::MulAdd(series, inverse * inverse,
                           constant(bernoulli_numbers[term - 1] / (2 * term * (2 * term - 1))));
        const V rest = hn::NegMulAdd(series, inverse, constant(-0.918938533204672742));
        const V large = hn::NegMulAdd(constant(0.5), log_x, rest);
        if (hn::AllFalse(tag<Real>, is_small))
            return large;
        V product = constant(1);
#pragma GCC unroll 10
        for (int step = 1; step < stirling_shift; ++step)
            product *= (x + constant(step)) * inverse;
        const V log_u = log(u);
        const V small = rest + constant(stirling_shift) + log(product) + x * (log_x - log_u) -
                        constant(0.5) * log_u;
        return hn::IfThenZeroElse(x == constant(0), hn::IfThenElse(is_small, small, large));
    }

    struct Plain {
        static HWY_INLINE Value prepare(V x) { return {x, x}; }
        /// The part of the log-density that needs no parameter.
        static HWY_INLINE V shared(Value) { return constant(0); }

        static HWY_INLINE void terms(Value value, const Real *, V *out) {
            out[0] = constant(1);
            out[1] = value.x;
        }
    };

    struct Bernoulli : Plain {
        static constexpr ColumnKind kind = ColumnKind::bernoulli;

        static HWY_INLINE V log_density(Value value, const Real *field) {
            return hn::IfThenElse(value.x == constant(0), splat(field[0]), splat(field[1]));
        }

        static HWY_INLINE void terms(Value value, const Real *, V *out) {
            out[0] = constant(1) - value.x;
            out[1] = value.x;
        }
    };

    struct Exponential : Plain {
        static constexpr ColumnKind kind = ColumnKind::exponential;

        static HWY_INLINE V log_density(Value value, const Real *field) {
            return hn::NegMulAdd(splat(field[0]), value.x, splat(field[1]));
        }
    };

    struct Poisson : Plain {
        static constexpr ColumnKind kind = ColumnKind::poisson;

        static HWY_INLINE Value prepare(V x) { return {x, log(x)}; }
        static HWY_INLINE V shared(Value value) { return peak(value.x, value.y); }

        static HWY_INLINE V log_density(Value value, const Real *field) {
            return hn::Neg(deviance(value.x, value.y, splat(field[0]), splat(field[1])));
        }
    };

    struct NegativeBinomial : Poisson {
        static constexpr ColumnKind kind = ColumnKind::negative_binomial;
        enum Field { size, log_size, p, log_p, q, log_q, normaliser };

        static HWY_INLINE V log_density(Value value, const Real *field) {
            const V trials = value.x + splat(field[size]);
            const V log_trials = log(trials);
            return splat(field[normaliser]) - peak(trials, log_trials) - log_trials -
                   deviance(value.x, value.y, trials * splat(field[q]),
                            log_trials + splat(field[log_q])) -
                   deviance(splat(field[size]), splat(field[log_size]), trials * splat(field[p]),
                            log_trials + splat(field[log_p]));
        }

        /// As polygamma_terms(), with the sums of reciprocals from a product's derivatives.
        static HWY_INLINE void terms(Value value, const Real *field, V *out) {
            const V trials = value.x + splat(field[size]);
            const V inverse = constant(1) / (trials + constant(stirling_shift));
            const V square = inverse * inverse;
            V first = constant(0);
            V second = constant(0);
#pragma GCC unroll 6
            for (int term = stirling_terms; term > 0; --term) {
                first = (first + constant(bernoulli_numbers[term - 1] / (2 * term))) * square;
                second = (second + constant(bernoulli_numbers[term - 1])) * square;
            }
            V product = constant(1);
            V slope = constant(0);
            V half_bend = constant(0);
#pragma GCC unroll 10
            for (int step = 0; step < stirling_shift; ++step) {
                const V factor = trials + constant(step);
                half_bend = hn::MulAdd(half_bend, factor, slope);
                slope = hn::MulAdd(slope, factor, product);
                product *= factor;
            }
            const V scale = constant(1) / product;
            const V reciprocals = slope * scale;
            const V ratio = value.x * splat(1 / (field[size] + stirling_shift));
            Plain::terms(value, field, out);
            out[2] = hn::Log1p(tag<Real>, ratio) - (first + constant(0.5) * inverse + reciprocals);
            out[3] =
                ratio * inverse - (second * inverse + constant(0.5) * square +
                                   reciprocals * reciprocals - constant(2) * half_bend * scale);
        }
    };

    struct Gaussian : Plain {
        static constexpr ColumnKind kind = ColumnKind::gaussian;
        enum Field { mean, scale, normaliser };

        static HWY_INLINE V log_density(Value value, const Real *field) {
            const V z = (value.x - splat(field[mean])) * splat(field[scale]);
            return hn::NegMulAdd(z, z, splat(field[normaliser]));
        }

        static HWY_INLINE void terms(Value value, const Real *field, V *out) {
            out[0] = constant(1);
            out[1] = value.x - splat(field[mean]);
            out[2] = out[1] * out[1];
        }
    };

    struct LogNormal : Gaussian {
        static constexpr ColumnKind kind = ColumnKind::log_normal;

        static HWY_INLINE Value prepare(V x) { return Plain::prepare(log(x)); }
        static HWY_INLINE V shared(Value value) { return hn::Neg(value.x); }
    };

    struct Gamma {
        static constexpr ColumnKind kind = ColumnKind::gamma;
        enum Field { mean, log_mean, inverse_mean, shape, normaliser, at_zero };

        static HWY_INLINE Value prepare(V x) {
            return {x, hn::IfThenElseZero(x > constant(0), log(x))};
        }

        static HWY_INLINE V shared(Value value) { return hn::Neg(value.y); }

        static HWY_INLINE V distance(Value value, const Real *field) {
            return deviance(splat(field[mean]), splat(field[log_mean]), value.x, value.y) *
                   splat(field[inverse_mean]);
        }

        static HWY_INLINE V log_density(Value value, const Real *field) {
            return hn::IfThenElse(value.x > constant(0),
                                  hn::NegMulAdd(splat(field[shape]), distance(value, field),
                                                splat(field[normaliser])),
                                  splat(field[at_zero]));
        }

        static HWY_INLINE void terms(Value value, const Real *field, V *out) {
            out[0] = hn::IfThenElseZero(value.x > constant(0), constant(1));
            out[1] = value.x * splat(field[inverse_mean]);
            out[2] = out[0] * distance(value, field);
            out[3] = constant(1) - out[0];
        }
    };

    struct StudentT : Plain {
        static constexpr ColumnKind kind = ColumnKind::student_t;
        enum Field { location, scale, power, normaliser };

        static HWY_INLINE V log_density(Value value, const Real *field) {
            const V z = (value.x - splat(field[location])) * splat(field[scale]);
            return hn::NegMulAdd(splat(field[power]), hn::Log1p(tag<Real>, z * z),
                                 splat(field[normaliser]));
        }

        static HWY_INLINE void terms(Value value, const Real *field, V *out) {
            const V z = (value.x - splat(field[location])) * splat(field[scale]);
            const V g = constant(1) / hn::MulAdd(z, z, constant(1));
            const V b = z * z * g;
            out[0] = constant(1);
            out[1] = hn::Log1p(tag<Real>, z * z);
            out[2] = g;
            out[3] = b;
            out[4] = b * b;
            out[5] = b * b * b;
            out[6] = g * z;
            out[7] = g * z * b;
        }
    };

    /// Half angles give 1 - cos without cancellation, and no state needs a sine of its own.
    struct VonMises : Plain {
        static constexpr ColumnKind kind = ColumnKind::von_mises;
        enum Field { cosine, sine, twice_concentration, normaliser };

        static HWY_INLINE Value prepare(V x) {
            return {hn::Cos(tag<Real>, x * constant(0.5)), hn::Sin(tag<Real>, x * constant(0.5))};
        }

        static HWY_INLINE V half_sine(Value value, const Real *field) {
            return value.y * splat(field[cosine]) - value.x * splat(field[sine]);
        }

        static HWY_INLINE V log_density(Value value, const Real *field) {
            const V half = half_sine(value, field);
            return hn::NegMulAdd(splat(field[twice_concentration]), half * half,
                                 splat(field[normaliser]));
        }

        static HWY_INLINE void terms(Value value, const Real *field, V *out) {
            const V half = half_sine(value, field);
            out[0] = constant(1);
            out[1] =
                (half + half) * (value.x * splat(field[cosine]) + value.y * splat(field[sine]));
            out[2] = (half + half) * half;
        }
    };
};

} // namespace markov::cpu::HWY_NAMESPACE
