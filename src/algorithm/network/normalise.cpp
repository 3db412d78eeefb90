#include "algorithm/network/normalise.hpp"

#include "algorithm/network/scratch.hpp"
#include "base/elements.hpp"
#include "base/stopwatch.hpp"

#include <algorithm>
#include <cfloat>

namespace markov {
namespace {

/// Checking and copying, on the way in and out, take longer than the arithmetic does.
constexpr double fraction_before_arithmetic = 0.4;
constexpr double fraction_after_arithmetic = 0.6;

struct Element {
    Index position = 0;
    double value = 0;
};

/// The first that is not from `least` to `most`.
std::optional<Element> first_outside(const Context &context, const ArrayView &array, double least,
                                     double most) {
    const auto is_good = [=](double value) { return value >= least && value <= most; };
    const Index block = Workers::block_rows(1);
    std::vector<std::optional<Element>> found(divide_up(array.size(), block));
    context.pool.run(std::ssize(found), context.progress, [&](Index task) {
        context.progress.poll();
        const AlignedArray<double> room(std::min(block, array.size() - task * block));
        const std::span values(room.data(), room.size());
        read_elements(array, task * block, room.size(), room.data());
        if (const auto bad = std::ranges::find_if_not(values, is_good); bad != values.end())
            found[task] = {task * block + (bad - values.begin()), *bad};
    });
    for (const auto &bad : found)
        if (bad)
            return bad;
    return std::nullopt;
}

/// Refuses the first element that is not from `least` up to a size at which differences, and sums
/// of their squares in float64, cannot overflow.
void require_finite(const Context &context, const ArrayView &array, double least = -infinity) {
    const double most = context.precision == Precision::float32 ? 1e38 : 1e140;
    if (const auto bad = first_outside(context, array, std::max(least, -most), most))
        reject(array.place(bad->position), " is ", bad->value, ", but must be finite",
               least == 0 ? " and not negative" : "",
               std::isfinite(bad->value) && std::abs(bad->value) > most
                   ? text(", up to ", most, " in size")
                   : "");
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
    Placed(const Context &context, Calculator &calculator, const Normalisation &job)
        : context_(context), calculator_(calculator), job_(job),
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

    struct Result {
        Tensor tensor;
        std::optional<ArrayView> array;
    };

    /// Writes those that have an array, and refuses any that overflows. Only `whole` is written
    /// before that is known, so a refusal or a cancellation leaves the running statistics as they
    /// were.
    void deliver(const Result &whole, const std::vector<Result> &vectors) {
        if (whole.array) {
            calculator_.read(whole.tensor, *whole.array);
            refuse_overflow(*whole.array, whole.array->type());
        }
        std::vector<std::pair<ArrayView, std::vector<double>>> checked;
        for (const auto &[tensor, array] : vectors)
            if (array) {
                const auto &values =
                    checked.emplace_back(*array, values_of(calculator_, tensor)).second;
                refuse_overflow({values.data(), MARKOV_FLOAT64, array->shape(), array->name()},
                                array->type());
            }
        for (const auto &[array, values] : checked)
            array.write_all(values);
    }

    template <class Operation>
    double time(const Operation &operation) {
        calculator_.finish();
        context_.progress.advance_to(fraction_before_arithmetic);
        const Stopwatch stopwatch;
        operation();
        calculator_.finish();
        context_.progress.advance_to(fraction_after_arithmetic);
        return stopwatch.seconds();
    }

private:
    void refuse_overflow(const ArrayView &values, markov_type stored_as) const {
        const bool is_narrow =
            stored_as == MARKOV_FLOAT32 || calculator_.precision() == Precision::float32;
        const double most = is_narrow ? FLT_MAX : DBL_MAX;
        if (const auto bad = first_outside(context_, values, -most, most))
            reject(values.place(bad->position), " overflows ", is_narrow ? "float32" : "float64",
                   "; scale the values down, or raise epsilon");
    }

    const Context &context_;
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
    Placed placed(context, calculator, job);
    Norm &norm = placed.norm;
    if (job.batch_mean || job.batch_variance) {
        norm.batch_mean = placed.per_channel();
        norm.batch_variance = placed.per_channel();
    }
    const double seconds =
        placed.time([&] { calculator.normalise(norm, placed.input, placed.input); });
    std::vector<Placed::Result> moments;
    if (job.moments == Norm::Moments::of_batch)
        moments = {{norm.running_mean, job.running_mean},
                   {norm.running_variance, job.running_variance},
                   {norm.batch_mean, job.batch_mean},
                   {norm.batch_variance, job.batch_variance}};
    placed.deliver({placed.input, output}, moments);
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
    Placed placed(context, calculator, job);
    const Tensor gradient = placed.like_input(output_gradient);
    const bool has_parameters = gradients.scale || gradients.shift;
    const Tensor by_scale = has_parameters ? placed.per_channel() : Tensor();
    const Tensor by_shift = has_parameters ? placed.per_channel() : Tensor();
    const double seconds = placed.time([&] {
        calculator.normalise_backward(placed.norm, placed.input, gradient, by_scale, by_shift);
    });
    placed.deliver({gradient, gradients.input},
                   {{by_scale, gradients.scale}, {by_shift, gradients.shift}});
    return seconds;
}

} // namespace markov
