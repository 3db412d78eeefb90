// Compiled once for each instruction set, which MARKOV_INSTRUCTION_SET names.
#include "backend/cpu/network_kernels.hpp"

#include "backend/cpu/simd/norms.hpp"

namespace markov::cpu::HWY_NAMESPACE {
namespace {

/// Highway's functions, and comparisons, lose a NaN.
template <class Value>
HWY_INLINE Value keeping_nan(Value argument, Value result) {
    return hn::IfThenElse(hn::IsNaN(argument), argument, result);
}

/// target = rule(tag, source)
template <class Real, class Rule>
HWY_INLINE void transform(Offset count, const Real *source, Real *target, const Rule &rule) {
    for_each_vector<Real>(count, [&](auto d, Offset at) MARKOV_INLINED {
        hn::StoreU(rule(d, hn::LoadU(d, source + at)), d, target + at);
    });
}

template <class Real>
void activate(Curve curve, Offset count, const Real *input, Real *output) {
    const auto slope = static_cast<Real>(curve.slope);
    if (curve.kind == Curve::Kind::rectifier)
        return transform(count, input, output, [slope](auto d, auto x) MARKOV_INLINED {
            return hn::IfThenElse(x > hn::Zero(d), x, x * hn::Set(d, slope));
        });
    if (curve.kind == Curve::Kind::tanh)
        return transform(count, input, output, [](auto d, auto x) MARKOV_INLINED {
            return keeping_nan(x, hn::Tanh(d, x));
        });
    transform(count, input, output, [](auto d, auto x) MARKOV_INLINED {
        const auto one = hn::Set(d, 1);
        const auto odds = hn::Exp(d, hn::Neg(hn::Abs(x)));
        return keeping_nan(x, hn::IfThenElse(x > hn::Zero(d), one, odds) / (one + odds));
    });
}

template <class Real>
void activate_backward(Curve curve, Offset count, const Real *output, Real *gradient) {
    const auto multiply_by = [&](const auto &derivative) MARKOV_INLINED {
        for_each_vector<Real>(count, [&](auto d, Offset at) MARKOV_INLINED {
            hn::StoreU(hn::LoadU(d, gradient + at) *
                           derivative(d, hn::LoadU(d, output + at), hn::Set(d, 1)),
                       d, gradient + at);
        });
    };
    const auto slope = static_cast<Real>(curve.slope);
    if (curve.kind == Curve::Kind::rectifier)
        multiply_by([slope](auto d, auto y, auto one) MARKOV_INLINED {
            return keeping_nan(y, hn::IfThenElse(y > hn::Zero(d), one, hn::Set(d, slope)));
        });
    else if (curve.kind == Curve::Kind::tanh)
        multiply_by([](auto, auto y, auto one) MARKOV_INLINED { return (one - y) * (one + y); });
    else
        multiply_by([](auto, auto y, auto one) MARKOV_INLINED { return y * (one - y); });
}

template <class Real>
Real peak_of(Offset count, const Real *values) {
    auto peaks = splat(values[0]);
    Offset at = 0;
    for (; at + lanes<Real> <= count; at += lanes<Real>)
        peaks = hn::Max(peaks, hn::LoadU(tag<Real>, values + at));
    Real peak = hn::GetLane(hn::MaxOfLanes(tag<Real>, peaks));
    for (; at < count; ++at)
        peak = HWY_MAX(peak, values[at]);
    return peak;
}

/// Where a row has a target, loss(outputs, targets, gradient) gives its loss, and its weighted
/// derivatives.
template <class Real, class RowLoss>
HWY_INLINE void compare_rows(const Comparison<Real> &job, const RowLoss &loss) {
    for (Offset row = 0; row < job.rows; ++row) {
        const Offset first = row * job.columns;
        const Real *t = job.targets + (job.has_classes ? row : first);
        if (__builtin_isnan(t[0]) || (job.has_classes && t[0] < 0)) {
            job.losses[row] = 0;
            __builtin_memset(job.gradient + first, 0, job.columns * sizeof(Real));
        } else {
            job.losses[row] =
                static_cast<Real>(job.weight * loss(job.outputs + first, t, job.gradient + first));
        }
    }
}

template <class Real>
void cross_entropy(const Comparison<Real> &job) {
    const Offset columns = job.columns;
    const auto weight = static_cast<Real>(job.weight);
    for (Offset first = 0; first < job.rows * columns; first += columns) {
        const Real peak = peak_of(columns, job.outputs + first);
        transform(columns, job.outputs + first, job.gradient + first,
                  [peak](auto d, auto y) MARKOV_INLINED { return y - hn::Set(d, peak); });
    }
    // Taken over all rows at once, the exponentials fill whole vectors however short a row is.
    transform(job.rows * columns, job.gradient, job.gradient,
              [](auto d, auto x) MARKOV_INLINED { return keeping_nan(x, hn::Exp(d, x)); });
    compare_rows(job, [&](const Real *y, const Real *t, Real *g) {
        const double peak = peak_of(columns, y);
        const double sum = sum_along(columns, [g](auto d, Offset at)
                                                  MARKOV_INLINED { return load_wide(d, g + at); });
        if (job.has_classes) {
            transform(columns, g, g,
                      [share = static_cast<Real>(job.weight / sum)](auto d, auto odds)
                          MARKOV_INLINED { return odds * hn::Set(d, share); });
            // float32 may round the last of very many classes up.
            const Offset chosen = HWY_MIN(static_cast<Offset>(t[0]), columns - 1);
            g[chosen] -= weight;
            return __builtin_log(sum) + (peak - y[chosen]);
        }
        double totals[2];
        sum_along(columns, totals, [&](auto d, Offset at, auto &sums) MARKOV_INLINED {
            const auto mass = load_wide(d, t + at);
            sums[0] += mass;
            sums[1] += hn::IfThenZeroElse(mass == hn::Zero(d),
                                          mass * (hn::Set(d, peak) - load_wide(d, y + at)));
        });
        const auto share = static_cast<Real>(totals[0] / sum);
        for_each_vector<Real>(columns, [&](auto d, Offset at) MARKOV_INLINED {
            hn::StoreU(hn::MulSub(hn::LoadU(d, g + at), hn::Set(d, share), hn::LoadU(d, t + at)) *
                           hn::Set(d, weight),
                       d, g + at);
        });
        return totals[0] * __builtin_log(sum) + totals[1];
    });
}

template <class Real>
void squared_error(const Comparison<Real> &job) {
    const auto columns = static_cast<double>(job.columns);
    const auto factor = static_cast<Real>(2 * job.weight / columns);
    compare_rows(job, [&](const Real *y, const Real *t, Real *g) {
        for_each_vector<Real>(job.columns, [&](auto d, Offset at) MARKOV_INLINED {
            hn::StoreU((hn::LoadU(d, y + at) - hn::LoadU(d, t + at)) * hn::Set(d, factor), d,
                       g + at);
        });
        const double squares = sum_along(job.columns, [&](auto d, Offset at) MARKOV_INLINED {
            const auto error = load_wide(d, y + at) - load_wide(d, t + at);
            return error * error;
        });
        return squares / columns;
    });
}

template <class Real>
void descend(const DescentStep<Real> &given, Offset count, const Real *gradient, Real *parameters) {
    const DescentStep<Real> step = given;
    const auto all = [](auto d, double value)
                         MARKOV_INLINED { return hn::Set(d, static_cast<Real>(value)); };
    const auto move_along = [&](const auto &direction) MARKOV_INLINED {
        for_each_vector<Real>(count, [&](auto d, Offset at) MARKOV_INLINED {
            const auto own = direction(d, at, hn::LoadU(d, gradient + at));
            hn::StoreU(hn::NegMulAdd(all(d, step.rate), own, hn::LoadU(d, parameters + at)), d,
                       parameters + at);
        });
    };
    const auto remember = [&](auto d, Real *memory, double kept, auto news) MARKOV_INLINED {
        const auto value = hn::MulAdd(all(d, kept), hn::LoadU(d, memory), news);
        hn::StoreU(value, d, memory);
        return value;
    };
    if (!step.mean)
        move_along([](auto, Offset, auto g) MARKOV_INLINED { return g; });
    else if (!step.mean_square)
        move_along([&](auto d, Offset at, auto g)
                       MARKOV_INLINED { return remember(d, step.mean + at, step.momentum, g); });
    else
        move_along([&](auto d, Offset at, auto g) MARKOV_INLINED {
            const auto m =
                remember(d, step.mean + at, step.momentum, all(d, 1 - step.momentum) * g);
            const auto v =
                remember(d, step.mean_square + at, step.decay, all(d, 1 - step.decay) * g * g);
            return m / (hn::Sqrt(v) + all(d, step.epsilon));
        });
}

template <class Real>
constexpr LayerKernels<Real> layer_kernels{
    activate<Real>,       activate_backward<Real>, sum_patch<Real>,     map_patch<Real>,
    normalise_rows<Real>, cross_entropy<Real>,     squared_error<Real>, descend<Real>};

} // namespace
} // namespace markov::cpu::HWY_NAMESPACE

const markov::cpu::NetworkKernels markov::cpu::NetworkKernels::MARKOV_INSTRUCTION_SET{
    HWY_NAMESPACE::layer_kernels<double>, HWY_NAMESPACE::layer_kernels<float>};
