#include "algorithm/network/normalise.hpp"

#include "algorithm/network/scratch.hpp"
#include "base/elements.hpp"
#include "base/stopwatch.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Refuses the first element that is not from `least` up to a size at which differences, and sums
/// of their squares in float64, cannot overflow.
void require_finite(const Context &context, const ArrayView &array, double least = -infinity) {
    const double most = context.precision == Precision::float32 ? 1e38 : 1e140;
    const auto is_good = [lowest = std::max(least, -most), most](double value) {
        return value >= lowest && value <= most;
    };
    const Index block = Workers::block_rows(1);
    std::vector<Index> first_bad(divide_up(array.size(), block), array.size());
    context.pool.run(std::ssize(first_bad), context.progress, [&](Index task) {
        const AlignedArray<double> room(std::min(block, array.size() - task * block));
        const std::span values(room.data(), room.size());
        read_elements(array, task * block, room.size(), room.data());
        if (const auto bad = std::ranges::find_if_not(values, is_good); bad != values.end())
            first_bad[task] = task * block + (bad - values.begin());
    });
    for (const Index position : first_bad)
        if (double value = 0; position < array.size()) {
            read_elements(array, position, 1, &value);
            reject(array.place(position), " is ", value, ", but must be finite",
                   least == 0 ? " and not negative" : "",
                   std::isfinite(value) && std::abs(value) > most
                       ? text(", up to ", most, " in size")
                       : "");
        }
}

void check_values(const Context &context, const Normalisation &job) {
    if (job.moments == Norm::Moments::of_batch && job.input.size() < 2 * job.channels)
        reject("input has shape ", shape_text(job.input.shape()),
               ", but training needs at least two values in each channel");
    for (const auto &array : {std::optional(job.input), job.scale, job.shift, job.running_mean})
        if (array)
            require_finite(context, *array);
    if (job.running_variance)
        require_finite(context, *job.running_variance, 0);
}

/// A job's arrays on the back end.
class Placed {
public:
    Placed(Calculator &calculator, const Normalisation &job)
        : calculator_(calculator), job_(job),
          input(like_input(job.input)), norm{job.moments, job.extent, job.epsilon,
                                             per_channel(job.scale, 1), per_channel(job.shift)} {
        if (job.running_mean) {
            norm.running_mean = per_channel(job.running_mean);
            norm.running_variance = per_channel(job.running_variance);
            norm.running_rate = job.running_rate;
        }
    }

    Tensor like_input(const ArrayView &array) {
        const Index columns = job_.channels * job_.extent;
        const Tensor tensor =
            room_.emplace_back().take(calculator_, array.size() / columns, columns);
        calculator_.write(array, tensor);
        return tensor;
    }

    Tensor per_channel(const std::optional<ArrayView> &array = std::nullopt, double usual = 0) {
        return room_.emplace_back().hold(calculator_, array ? array->read_all()
                                                            : std::vector(job_.channels, usual));
    }

    void read(const Tensor &tensor, const std::optional<ArrayView> &array) {
        if (array)
            calculator_.read(tensor, *array);
    }

    template <class Operation>
    double time(const Operation &operation) {
        calculator_.finish();
        const Stopwatch stopwatch;
        operation();
        calculator_.finish();
        return stopwatch.seconds();
    }

private:
    Calculator &calculator_;
    const Normalisation &job_;
    std::vector<Scratch> room_;

public:
    Tensor input;
    Norm norm;
};

} // namespace

double normalise_array(const Context &context, Calculator &calculator, const Normalisation &job,
                       const ArrayView &output) {
    check_values(context, job);
    if (job.input.size() == 0)
        return 0;
    Placed placed(calculator, job);
    Norm &norm = placed.norm;
    if (job.batch_mean || job.batch_variance) {
        norm.batch_mean = placed.per_channel();
        norm.batch_variance = placed.per_channel();
    }
    const double seconds =
        placed.time([&] { calculator.normalise(norm, placed.input, placed.input); });
    placed.read(placed.input, output);
    if (job.moments == Norm::Moments::of_batch) {
        placed.read(norm.running_mean, job.running_mean);
        placed.read(norm.running_variance, job.running_variance);
        placed.read(norm.batch_mean, job.batch_mean);
        placed.read(norm.batch_variance, job.batch_variance);
    }
    return seconds;
}

double retrace_normalisation(const Context &context, Calculator &calculator,
                             const Normalisation &job, const ArrayView &output_gradient,
                             const NormGradients &gradients) {
    check_values(context, job);
    require_finite(context, output_gradient);
    if (job.input.size() == 0) {
        for (const auto &array : {gradients.scale, gradients.shift})
            if (array)
                array->write_all(std::vector<double>(job.channels));
        return 0;
    }
    Placed placed(calculator, job);
    const Tensor gradient = placed.like_input(output_gradient);
    const bool has_parameters = gradients.scale || gradients.shift;
    const Tensor by_scale = has_parameters ? placed.per_channel() : Tensor();
    const Tensor by_shift = has_parameters ? placed.per_channel() : Tensor();
    const double seconds = placed.time([&] {
        calculator.normalise_backward(placed.norm, placed.input, gradient, by_scale, by_shift);
    });
    placed.read(gradient, gradients.input);
    placed.read(by_scale, gradients.scale);
    placed.read(by_shift, gradients.shift);
    return seconds;
}

} // namespace markov
