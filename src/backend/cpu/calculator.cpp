#include "backend/cpu/calculator.hpp"

#include "backend/cpu/channels.hpp"
#include "backend/cpu/flush_to_zero.hpp"
#include "backend/cpu/kernel_table.hpp"
#include "backend/host_calculator.hpp"
#include "backend/matrix_product.hpp"

namespace markov::cpu {
namespace {

/// About how many times longer an element takes if it needs an exponential or a root.
constexpr Index dear = 4;

Curve curve_of(const Activation &activation) {
    using Kind = Activation::Kind;
    if (activation.kind == Kind::rectifier)
        return {Curve::Kind::rectifier, activation.slope};
    return {activation.kind == Kind::tanh ? Curve::Kind::tanh : Curve::Kind::logistic, 0};
}

template <class Real>
class CpuCalculator final : public HostCalculator<Real> {
    using Base = HostCalculator<Real>;
    using Base::context;
    using Base::data;
    using Base::share_out;
    using Base::view;

public:
    CpuCalculator(const Context &context, const LayerKernels<Real> &kernels)
        : Base(context), kernels_(kernels) {}

    void multiply(const Factor &left, const Factor &right, const Tensor &addend,
                  const Tensor &result) override {
        set_product<Real>(
            context(), view(result), view(left), view(right),
            {data(addend), result.rows, result.columns, addend.rows > 1 ? result.columns : 0});
    }

    void sum_rows(const Tensor &source, const Tensor &total) override {
        const auto sums = channels(patch(source, source, false), 1).sums([](Index) { return 0.0; });
        for (Index column = 0; column < total.columns; ++column)
            put(total, column, sums[column].deviations);
    }

    void activate(const Activation &activation, const Tensor &input,
                  const Tensor &output) override {
        const Index cost = activation.kind == Activation::Kind::rectifier ? 1 : dear;
        for_elements(input, cost, [&](Index first, Index count) {
            kernels_.activate(curve_of(activation), count, data(input) + first,
                              data(output) + first);
        });
    }

    void activate_backward(const Activation &activation, const Tensor &output,
                           const Tensor &gradient) override {
        for_elements(output, 1, [&](Index first, Index count) {
            kernels_.activate_backward(curve_of(activation), count, data(output) + first,
                                       data(gradient) + first);
        });
    }

    void normalise(const Norm &norm, const Tensor &input, const Tensor &output) override {
        if (norm.moments == Norm::Moments::of_row)
            return share_out(input.rows, input.columns, [&](Index first, Index count) {
                kernels_.normalise_rows(
                    patch(input.row_range(first, count), output.row_range(first, count), false),
                    {norm.epsilon, data(norm.scale), data(norm.shift), nullptr, nullptr});
            });
        const auto all = channels(patch(input, output, false), norm.extent);
        const auto map_of = [&](Index channel, double pivot, const NormMoments &moments) {
            return forward_map<Real>(pivot, moments.offset,
                                     data(norm.scale)[channel] *
                                         inverse_spread(moments, norm.epsilon),
                                     data(norm.shift)[channel]);
        };
        if (norm.moments == Norm::Moments::running)
            return all.map([&](Index channel) {
                return map_of(channel, data(norm.running_mean)[channel],
                              running_moments(norm, channel));
            });
        const auto sums = all.centred_sums();
        all.map([&](Index channel) {
            record(norm, channel, sums[channel]);
            return map_of(channel, sums[channel].pivot, moments_of(sums[channel]));
        });
    }

    void normalise_backward(const Norm &norm, const Tensor &input, const Tensor &gradient,
                            const Tensor &scale_gradient, const Tensor &shift_gradient) override {
        if (norm.moments == Norm::Moments::of_row)
            return retrace_rows(norm, input, gradient, scale_gradient, shift_gradient);
        const auto all = channels(patch(input, gradient, true), norm.extent);
        const bool is_running = norm.moments == Norm::Moments::running;
        std::vector<NormSums> sums;
        if (!is_running)
            sums = all.centred_sums();
        else if (!scale_gradient.is_absent())
            sums = all.sums([&](Index channel) { return data(norm.running_mean)[channel]; });
        all.map([&](Index channel) {
            const NormMoments moments =
                is_running ? running_moments(norm, channel) : moments_of(sums[channel]);
            const double inverse = inverse_spread(moments, norm.epsilon);
            const double scale = data(norm.scale)[channel];
            if (!scale_gradient.is_absent()) {
                put(scale_gradient, channel,
                    centred_products(sums[channel], moments.offset) * inverse);
                put(shift_gradient, channel, sums[channel].gradients);
            }
            return is_running ? NormMap<Real>{0, static_cast<Real>(scale * inverse), 0, 0, 0}
                              : backward_map<Real>(sums[channel], moments.offset, inverse, scale);
        });
    }

    void compare(Loss loss, const Tensor &outputs, const Tensor &targets, double weight,
                 const Tensor &losses, const Tensor &gradient) override {
        share_out(outputs.rows, dear * outputs.columns, [&](Index first, Index count) {
            const auto own = [&](const Tensor &all) { return data(all.row_range(first, count)); };
            const FlushToZero flushing;
            (loss == Loss::cross_entropy ? kernels_.cross_entropy : kernels_.squared_error)(
                {count, outputs.columns, targets.columns < outputs.columns, weight, own(outputs),
                 own(targets), own(losses), own(gradient)});
        });
    }

    void descend(const Descent &descent, const Tensor &gradient,
                 const Tensor &parameters) override {
        const bool is_adam = descent.optimiser == Optimiser::adam;
        for_elements(parameters, is_adam ? dear : 1, [&](Index first, Index count) {
            kernels_.descend(
                {descent.rate, descent.momentum, descent.decay, descent.epsilon,
                 descent.optimiser == Optimiser::sgd ? nullptr : data(descent.mean) + first,
                 is_adam ? data(descent.mean_square) + first : nullptr},
                count, data(gradient) + first, data(parameters) + first);
        });
    }

private:
    static void put(const Tensor &row, Index column, double value) {
        data(row)[column] = static_cast<Real>(value);
    }

    static Patch<Real> patch(const Tensor &input, const Tensor &target, bool is_backward) {
        return {data(input), data(target), is_backward, input.rows, input.columns, input.columns};
    }

    Channels<Real> channels(const Patch<Real> &whole, Index extent) const {
        return {context(), kernels_, whole, extent};
    }

    /// Shares out work(first, count). Decaying memories and saturated units would otherwise fill
    /// arrays with slow subnormal numbers.
    template <class Work>
    void for_elements(const Tensor &tensor, Index cost, const Work &work) const {
        share_out(tensor.size(), cost, [&](Index first, Index count) {
            const FlushToZero flushing;
            work(first, count);
        });
    }

    static NormMoments running_moments(const Norm &norm, Index channel) {
        return {0, data(norm.running_variance)[channel]};
    }

    static void record(const Norm &norm, Index channel, const NormSums &sums) {
        const auto [offset, variance] = moments_of(sums);
        if (!norm.batch_mean.is_absent()) {
            put(norm.batch_mean, channel, sums.pivot + offset);
            put(norm.batch_variance, channel, variance);
        }
        if (norm.running_mean.is_absent())
            return;
        const auto move = [&](const Tensor &running, double towards) {
            put(running, channel,
                (1 - norm.running_rate) * data(running)[channel] + norm.running_rate * towards);
        };
        move(norm.running_mean, sums.pivot + offset);
        move(norm.running_variance, variance * sums.count / (sums.count - 1));
    }

    void retrace_rows(const Norm &norm, const Tensor &input, const Tensor &gradient,
                      const Tensor &scale_gradient, const Tensor &shift_gradient) const {
        // So many rows repay a task's own sums.
        constexpr Index least_rows = 32;
        const Index summed = scale_gradient.is_absent() ? 0 : input.columns;
        const Index block =
            std::max({Workers::block_rows(input.columns), summed > 0 ? least_rows : 1,
                      divide_up(input.rows, most_summing_tasks)});
        const Index tasks = divide_up(input.rows, block);
        const Index each = round_up(2 * summed, 8);
        const AlignedArray<double> parts(tasks * each);
        double *const totals = parts.data();
        context().pool.run(tasks, context().progress, [&](Index task) {
            context().progress.poll();
            const Index first = task * block;
            const Index count = std::min(block, input.rows - first);
            double *const own = totals + task * each;
            std::fill_n(own, each, 0.0);
            kernels_.normalise_rows(
                patch(input.row_range(first, count), gradient.row_range(first, count), true),
                {norm.epsilon, data(norm.scale), nullptr, summed > 0 ? own : nullptr,
                 own + summed});
        });
        for (Index task = 1; task < tasks; ++task)
            for (Index at = 0; at < each; ++at)
                totals[at] += totals[task * each + at];
        for (Index column = 0; column < summed; ++column) {
            put(scale_gradient, column, totals[column]);
            put(shift_gradient, column, totals[summed + column]);
        }
    }

    const LayerKernels<Real> &kernels_;
};

} // namespace

std::unique_ptr<Calculator> make_calculator(const Context &context) {
    const auto &kernels = kernels_for<NetworkKernels>(context.tuning.instruction_set);
    if (context.precision == Precision::float32)
        return std::make_unique<CpuCalculator<float>>(context, kernels.float32);
    return std::make_unique<CpuCalculator<double>>(context, kernels.float64);
}

} // namespace markov::cpu
