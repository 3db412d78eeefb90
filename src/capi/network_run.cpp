#include "algorithm/network/evaluate.hpp"
#include "base/softmax.hpp"
#include "capi/network.hpp"

#include <cfloat>

using namespace markov;

namespace {

/// The checked arguments of a call that runs a network.
class NetworkCall {
public:
    NetworkCall(const markov_network *network, const markov_observations *inputs,
                const markov_call_options *options, markov_report *report)
        : handle_(required(network, "network")),
          data_(read_observations(inputs, workers_of(handle_.engine))),
          examples_(whole_sequences(handle_.resident.value, *data_, inputs->data != nullptr)),
          options_(read_struct(options, "options")), report_(report, "report") {}

    const Network &network() const { return handle_.resident.value; }

    Targets targets(const markov_array *array) const {
        return {ArrayView(array, "targets"), network(), data_->value.rows()};
    }

    ArrayView output(const markov_array *array, std::string_view name, Index columns) const {
        const ArrayView view = real_output(array, name);
        if (view.plainly_overlaps(data_->value.values()))
            reject(name, " overlaps the inputs, which are read while it is written");
        return view.as_matrix(data_->value.rows(), columns);
    }

    /// Calls `evaluate` with the arguments that all functions in evaluate.hpp begin with.
    template <class Evaluate>
    void run(const Evaluate &evaluate) const {
        Progress progress(options_.progress, options_.user_data);
        progress.expect_work(static_cast<double>(data_->value.rows()));
        progress.notify();
        handle_.engine->run(
            workload_of(network(), examples_), progress, [&](const Context &context) {
                const auto calculator = context.backend.calculator(context);
                evaluate(*calculator, progress, PlacedNetwork{network(), handle_.resident.copies},
                         examples_);
                write_report(report_, context, {.shape = {}, .precision = calculator->precision()});
            });
    }

private:
    const markov_network &handle_;
    std::shared_ptr<const Resident<Data>> data_;
    Examples examples_;
    markov_call_options options_;
    StructOutput<markov_report> report_;
};

void write_result(const ArrayView &output, Index row, std::span<const double> values) {
    for (Index at = 0; output.type() == MARKOV_FLOAT32 && at < std::ssize(values); ++at)
        if (std::abs(values[at]) > FLT_MAX)
            reject(output.name(), "[", row, "][", at, "] is ", values[at],
                   ", but the array is float32, which cannot hold it");
    output.write_row(row, values.data());
}

} // namespace

markov_status markov_network_predict(const markov_network *network,
                                     const markov_observations *inputs,
                                     const markov_call_options *options,
                                     const markov_array *outputs, markov_report *report) {
    return guard([&] {
        const NetworkCall call(network, inputs, options, report);
        const ArrayView output = call.output(outputs, "outputs", call.network().outputs());
        call.run([&](auto &&...common) {
            visit_outputs(common..., [&](Index row, std::span<double> values) {
                if (call.network().loss() == Loss::cross_entropy)
                    apply_softmax(values);
                write_result(output, row, values);
            });
        });
    });
}

markov_status markov_network_loss(const markov_network *network, const markov_observations *inputs,
                                  const markov_array *targets, const markov_call_options *options,
                                  double *loss, markov_report *report) {
    return guard([&] {
        const NetworkCall call(network, inputs, options, report);
        auto &result = required(loss, "loss");
        const Targets wanted = call.targets(targets);
        call.run([&](auto &&...common) { result = mean_loss(common..., wanted); });
    });
}

markov_status markov_network_input_gradient(const markov_network *network,
                                            const markov_observations *inputs,
                                            const markov_array *targets,
                                            const markov_call_options *options,
                                            const markov_array *gradient, markov_report *report) {
    return guard([&] {
        const NetworkCall call(network, inputs, options, report);
        const Targets wanted = call.targets(targets);
        const ArrayView output = call.output(gradient, "gradient", call.network().inputs());
        if (output.plainly_overlaps(wanted.values()))
            reject("gradient overlaps the targets, which are read while it is written");
        call.run([&](auto &&...common) {
            visit_input_gradients(common..., wanted, [&](Index row, std::span<double> values) {
                write_result(output, row, values);
            });
        });
    });
}
