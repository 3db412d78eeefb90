#include "backend/reference/calculator.hpp"

#include "backend/host_calculator.hpp"
#include "base/softmax.hpp"
#include "model/activations.hpp"

#include <numeric>

namespace markov {
namespace {

/// The elements that share a mean and a variance: a row, or a channel.
struct Group {
    struct Member {
        Index position;
        Index channel;
    };

    std::vector<Member> members;
    /// The mean is pivot + offset, which are kept apart so that x - mean loses nothing.
    double pivot = 0;
    double offset = 0;
    double variance = 0;

    double size() const { return static_cast<double>(members.size()); }
    double deviation(double x) const { return x - pivot - offset; }
};

class ReferenceCalculator final : public HostCalculator<double> {
public:
    using HostCalculator::HostCalculator;

    void multiply(const Factor &left, const Factor &right, const Tensor &addend,
                  const Tensor &result) override {
        const auto a = view(left);
        const auto b = view(right);
        for (Index row = 0; row < result.rows; ++row) {
            context().progress.poll();
            for (Index column = 0; column < result.columns; ++column) {
                double sum = addend.is_absent() ? 0 : view(addend)(row % addend.rows, column);
                for (Index term = 0; term < a.columns; ++term)
                    sum += a(row, term) * b(term, column);
                view(result)(row, column) = sum;
            }
        }
    }

    void sum_rows(const Tensor &source, const Tensor &total) override {
        clear(total);
        for (Index at = 0; at < source.size(); ++at)
            data(total)[at % source.columns] += data(source)[at];
    }

    void activate(const Activation &activation, const Tensor &input,
                  const Tensor &output) override {
        for (Index at = 0; at < input.size(); ++at)
            data(output)[at] = activated(activation, data(input)[at]);
    }

    void activate_backward(const Activation &activation, const Tensor &output,
                           const Tensor &gradient) override {
        for (Index at = 0; at < output.size(); ++at)
            data(gradient)[at] *= derivative_at_output(activation, data(output)[at]);
    }

    void normalise(const Norm &norm, const Tensor &input, const Tensor &output) override {
        for (Index index = 0; index < groups(norm, input); ++index) {
            context().progress.poll();
            const Group group = group_of(norm, input, index);
            const double spread = std::sqrt(group.variance + norm.epsilon);
            for (const auto [at, channel] : group.members)
                data(output)[at] =
                    group.deviation(data(input)[at]) / spread * data(norm.scale)[channel] +
                    data(norm.shift)[channel];
            if (norm.moments == Norm::Moments::of_batch)
                record(norm, group, index);
        }
    }

    void normalise_backward(const Norm &norm, const Tensor &input, const Tensor &gradient,
                            const Tensor &scale_gradient, const Tensor &shift_gradient) override {
        const bool has_parameters = !scale_gradient.is_absent();
        if (has_parameters) {
            clear(scale_gradient);
            clear(shift_gradient);
        }
        double *const g = data(gradient);
        for (Index index = 0; index < groups(norm, input); ++index) {
            context().progress.poll();
            const Group group = group_of(norm, input, index);
            const double spread = std::sqrt(group.variance + norm.epsilon);
            const auto standard = [&](Index at) {
                return group.deviation(data(input)[at]) / spread;
            };
            // What reaches the input through the mean and through the variance.
            double by_mean = 0;
            double by_variance = 0;
            for (const auto [at, channel] : group.members) {
                if (has_parameters) {
                    data(scale_gradient)[channel] += g[at] * standard(at);
                    data(shift_gradient)[channel] += g[at];
                }
                g[at] *= data(norm.scale)[channel];
                if (norm.moments != Norm::Moments::running) {
                    by_mean += g[at] / group.size();
                    by_variance += g[at] * standard(at) / group.size();
                }
            }
            for (const auto [at, channel] : group.members)
                g[at] = (g[at] - by_mean - standard(at) * by_variance) / spread;
        }
    }

    void compare(Loss loss, const Tensor &outputs, const Tensor &targets, double weight,
                 const Tensor &losses, const Tensor &gradient) override {
        const Index width = outputs.columns;
        const bool has_classes = targets.columns < width;
        clear(losses);
        clear(gradient);
        for (Index row = 0; row < outputs.rows; ++row) {
            const double *y = &view(outputs)(row, 0);
            const double *given = &view(targets)(row, 0);
            if (std::isnan(given[0]) || (has_classes && given[0] < 0))
                continue;
            std::vector<double> t(width);
            for (Index at = 0; at < width; ++at)
                t[at] = has_classes ? given[0] == static_cast<double>(at) : given[at];
            double *g = &view(gradient)(row, 0);
            data(losses)[row] = weight * (loss == Loss::cross_entropy ? cross_entropy(y, t, g)
                                                                      : squared_error(y, t, g));
            for (Index at = 0; at < width; ++at)
                g[at] *= weight;
        }
    }

    void descend(const Descent &descent, const Tensor &gradient,
                 const Tensor &parameters) override {
        double *const m = data(descent.mean);
        double *const v = data(descent.mean_square);
        for (Index at = 0; at < parameters.size(); ++at) {
            const double g = data(gradient)[at];
            double step = g;
            if (descent.optimiser == Optimiser::momentum) {
                step = m[at] = descent.momentum * m[at] + g;
            } else if (descent.optimiser == Optimiser::adam) {
                m[at] = descent.momentum * m[at] + (1 - descent.momentum) * g;
                v[at] = descent.decay * v[at] + (1 - descent.decay) * g * g;
                step = m[at] / (std::sqrt(v[at]) + descent.epsilon);
            }
            data(parameters)[at] -= descent.rate * step;
        }
    }

private:
    static Index groups(const Norm &norm, const Tensor &input) {
        return norm.moments == Norm::Moments::of_row ? input.rows : input.columns / norm.extent;
    }

    static Group group_of(const Norm &norm, const Tensor &input, Index index) {
        Group group;
        if (norm.moments == Norm::Moments::of_row)
            for (Index column = 0; column < input.columns; ++column)
                group.members.push_back({index * input.columns + column, column});
        else
            for (Index row = 0; row < input.rows; ++row)
                for (Index at = 0; at < norm.extent; ++at)
                    group.members.push_back(
                        {row * input.columns + index * norm.extent + at, index});
        if (norm.moments == Norm::Moments::running) {
            group.pivot = data(norm.running_mean)[index];
            group.variance = data(norm.running_variance)[index];
            return group;
        }
        const double *x = data(input);
        group.pivot = x[group.members.front().position];
        for (const auto [at, channel] : group.members)
            group.offset += (x[at] - group.pivot) / group.size();
        for (const auto [at, channel] : group.members)
            group.variance += group.deviation(x[at]) * group.deviation(x[at]) / group.size();
        // Dividing by an infinite spread would hide the overflow.
        if (std::isinf(group.variance))
            group.variance = not_a_number;
        return group;
    }

    static void record(const Norm &norm, const Group &group, Index channel) {
        const double mean = group.pivot + group.offset;
        if (!norm.batch_mean.is_absent()) {
            data(norm.batch_mean)[channel] = mean;
            data(norm.batch_variance)[channel] = group.variance;
        }
        if (norm.running_mean.is_absent())
            return;
        const auto move = [&](const Tensor &running, double towards) {
            double &value = data(running)[channel];
            value = (1 - norm.running_rate) * value + norm.running_rate * towards;
        };
        move(norm.running_mean, mean);
        move(norm.running_variance, group.variance * group.size() / (group.size() - 1));
    }

    static double cross_entropy(const double *y, const std::vector<double> &t, double *gradient) {
        std::vector<double> logarithms(y, y + t.size());
        apply_log_softmax(logarithms);
        const double mass = std::accumulate(t.begin(), t.end(), 0.0);
        double loss = 0;
        for (Index at = 0; at < std::ssize(t); ++at) {
            loss -= t[at] > 0 ? t[at] * logarithms[at] : 0;
            gradient[at] = mass * std::exp(logarithms[at]) - t[at];
        }
        return loss;
    }

    static double squared_error(const double *y, const std::vector<double> &t, double *gradient) {
        const auto width = static_cast<double>(t.size());
        double loss = 0;
        for (Index at = 0; at < std::ssize(t); ++at) {
            loss += (y[at] - t[at]) * (y[at] - t[at]) / width;
            gradient[at] = 2 * (y[at] - t[at]) / width;
        }
        return loss;
    }
};

} // namespace

std::unique_ptr<Calculator> make_reference_calculator(const Context &context) {
    return std::make_unique<ReferenceCalculator>(context);
}

} // namespace markov
