#include "algorithm/network/normalise.hpp"
#include "capi/arguments.hpp"
#include "capi/network.hpp"

using namespace markov;

namespace {

enum class Over { batch, layer };

std::optional<ArrayView> input_if_given(const markov_array *array, std::string_view name,
                                        const Shape &shape) {
    if (array == nullptr)
        return std::nullopt;
    const ArrayView view(array, name);
    view.require_shape(shape);
    return view;
}

void refuse_batch_options(const markov_norm_options &options) {
    if (options.channels_first != 0 || options.training != 0 || options.running_mean != nullptr ||
        options.running_variance != nullptr || options.running_rate != 0 ||
        options.batch_mean != nullptr || options.batch_variance != nullptr)
        reject("layer normalisation takes no options but scale, shift and epsilon");
}

void read_moments(const markov_norm_options &options, bool is_forward, Normalisation &job) {
    const bool is_training = options.training != 0;
    job.moments = is_training ? Norm::Moments::of_batch : Norm::Moments::running;
    if ((options.running_mean == nullptr) != (options.running_variance == nullptr) ||
        (!is_training && options.running_mean == nullptr))
        reject("options.running_mean and options.running_variance must both be given",
               is_training ? ", or neither" : ", unless options.training is set");
    if (!is_training && (options.batch_mean != nullptr || options.batch_variance != nullptr))
        reject("options.batch_mean and options.batch_variance need options.training");
    const Shape each{job.channels};
    const auto read_running = is_training && is_forward ? real_output_if_given : input_if_given;
    job.running_mean = read_running(options.running_mean, "running_mean", each);
    job.running_variance = read_running(options.running_variance, "running_variance", each);
    job.running_rate =
        positive_or(default_running_rate, options.running_rate, "options.running_rate", 1);
    if (options.running_rate != 0 && !(is_training && job.running_mean))
        reject("options.running_rate needs options.training and the running statistics");
    job.batch_mean = real_output_if_given(options.batch_mean, "batch_mean", each);
    job.batch_variance = real_output_if_given(options.batch_variance, "batch_variance", each);
}

Normalisation read_job(Over over, bool is_forward, const markov_array *input,
                       const markov_norm_options &options) {
    Normalisation job;
    job.input = ArrayView(input, "input");
    const Shape shape = job.input.shape();
    const std::size_t axis = options.channels_first != 0 ? 1 : shape.size() - 1;
    if (shape.size() < 2 || shape[axis] == 0)
        reject("input has shape ", shape_text(shape),
               ", but must have two or more dimensions, and some channels");
    job.channels = shape[axis];
    for (std::size_t later = axis + 1; later < shape.size(); ++later)
        job.extent *= shape[later];
    job.epsilon = positive_or(default_epsilon, options.epsilon, "options.epsilon");
    job.scale = input_if_given(options.scale, "scale", {job.channels});
    job.shift = input_if_given(options.shift, "shift", {job.channels});
    if (over == Over::layer)
        refuse_batch_options(options);
    else
        read_moments(options, is_forward, job);
    return job;
}

/// Calls work(context, calculator), which returns its seconds.
template <class Work>
void run_norm(markov_engine *engine, const markov_norm_options &options, const Normalisation &job,
              markov_norm_report *norm_report, markov_report *report, const Work &work) {
    const StructOutput timing(norm_report, "norm_report");
    const StructOutput what_ran(report, "report");
    Progress progress(options.progress, options.user_data);
    // Crossing to a device takes longer than the arithmetic, so "auto" stays on the CPU.
    Context context = required(engine, "engine").engine->context(progress);
    if (job.input.type() != MARKOV_FLOAT32)
        context.precision = Precision::float64;
    progress.notify();
    const auto calculator = context.backend.calculator(context);
    timing.write({0, work(context, *calculator)});
    write_report(what_ran, context, {.shape = {}, .precision = calculator->precision()});
}

markov_status forward(Over over, markov_engine *engine, const markov_array *input,
                      const markov_norm_options *options, const markov_array *output,
                      markov_norm_report *norm_report, markov_report *report) {
    return guard([&] {
        const auto given = read_struct(options, "options");
        const Normalisation job = read_job(over, true, input, given);
        const ArrayView result = real_output(output, "output", job.input.shape());
        run_norm(engine, given, job, norm_report, report,
                 [&](const Context &context, Calculator &calculator) {
                     return normalise_array(context, calculator, job, result);
                 });
    });
}

markov_status backward(Over over, markov_engine *engine, const markov_array *input,
                       const markov_array *output_gradient, const markov_norm_options *options,
                       const markov_norm_gradients *gradients, markov_norm_report *norm_report,
                       markov_report *report) {
    return guard([&] {
        const auto given = read_struct(options, "options");
        const Normalisation job = read_job(over, false, input, given);
        const ArrayView by_output(output_gradient, "output_gradient");
        by_output.require_shape(job.input.shape());
        const auto wanted = read_struct(&required(gradients, "gradients"), "gradients");
        const NormGradients results{
            real_output_if_given(wanted.input, "gradients.input", job.input.shape()),
            real_output_if_given(wanted.scale, "gradients.scale", {job.channels}),
            real_output_if_given(wanted.shift, "gradients.shift", {job.channels})};
        run_norm(engine, given, job, norm_report, report,
                 [&](const Context &context, Calculator &calculator) {
                     return retrace_normalisation(context, calculator, job, by_output, results);
                 });
    });
}

} // namespace

markov_status markov_batch_norm(markov_engine *engine, const markov_array *input,
                                const markov_norm_options *options, const markov_array *output,
                                markov_norm_report *norm_report, markov_report *report) {
    return forward(Over::batch, engine, input, options, output, norm_report, report);
}

markov_status markov_batch_norm_backward(markov_engine *engine, const markov_array *input,
                                         const markov_array *output_gradient,
                                         const markov_norm_options *options,
                                         const markov_norm_gradients *gradients,
                                         markov_norm_report *norm_report, markov_report *report) {
    return backward(Over::batch, engine, input, output_gradient, options, gradients, norm_report,
                    report);
}

markov_status markov_layer_norm(markov_engine *engine, const markov_array *input,
                                const markov_norm_options *options, const markov_array *output,
                                markov_norm_report *norm_report, markov_report *report) {
    return forward(Over::layer, engine, input, options, output, norm_report, report);
}

markov_status markov_layer_norm_backward(markov_engine *engine, const markov_array *input,
                                         const markov_array *output_gradient,
                                         const markov_norm_options *options,
                                         const markov_norm_gradients *gradients,
                                         markov_norm_report *norm_report, markov_report *report) {
    return backward(Over::layer, engine, input, output_gradient, options, gradients, norm_report,
                    report);
}
