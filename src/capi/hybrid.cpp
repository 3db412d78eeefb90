#include "algorithm/network/fit_hybrid.hpp"
#include "capi/network.hpp"
#include "capi/training_call.hpp"

using namespace markov;

namespace {

constexpr Index default_rounds = 3;
constexpr Index most_rounds = 1000;

/// The emission that training starts from, which has checked the data.
NetworkEmission starting_emission(const Network &network, const Data &data,
                                  const markov_hybrid_options &given) {
    if (network.loss() != Loss::cross_entropy)
        reject("the network's loss is ", loss_name(network.loss()),
               ", but a model needs cross_entropy");
    for (const auto &[name, reach] : {std::pair("before", given.before), {"after", given.after}})
        if (reach < 0 || reach > most_window_reach)
            reject("options.", name, " is ", reach, ", but must be from 0 to ", most_window_reach);
    if (const Index window = given.before + 1 + given.after;
        network.inputs() != window * data.columns())
        reject("the network has ", network.inputs(), " inputs, but a window of ", window,
               " rows of ", data.columns(), " columns needs ", window * data.columns());
    if (!data.covariates().empty())
        fail(MARKOV_ERROR_UNSUPPORTED, "observations.covariates is set, but markov_fit_hybrid ",
             "does not fit time-varying transitions");
    const Index states = network.outputs();
    NetworkEmission start(network, std::vector(states, 1 / static_cast<double>(states)),
                          given.before, given.after);
    start.check(data);
    return start;
}

void read_chain(const markov_hybrid_options &given, Index states, HybridPlan &plan) {
    if (given.transitions != nullptr) {
        const ArrayView matrix(given.transitions, "options.transitions");
        matrix.require_shape({states, states});
        plan.transitions =
            std::make_shared<Transitions>(matrix.as_matrix(states, states), Transitions::Reading());
    }
    if (given.initial != nullptr)
        plan.initial =
            read_distributions(ArrayView(given.initial, "options.initial"), {states}, false).values;
}

} // namespace

markov_status markov_fit_hybrid(const markov_network *network,
                                const markov_observations *observations,
                                const markov_hybrid_options *options, markov_model **model,
                                markov_train_report *train_report, markov_report *report) {
    return guard([&] {
        const auto &engine = required(network, "network").engine;
        const Network &start = network->resident.value;
        auto &result = required(model, "model");
        const StructOutput summary(train_report, "train_report");
        const StructOutput what_ran(report, "report");
        const auto given = read_struct(options, "options");
        TrainingCall call(given.training, "options.training");
        if (given.rounds > most_rounds)
            reject("options.rounds is ", given.rounds, ", but may be at most ", most_rounds);
        const auto data = read_observations(observations, workers_of(engine));
        // Even plain arrays are kept on the device, since all rounds read them.
        const Examples examples =
            observed_rows(starting_emission(start, data->value, given), *data, true);
        HybridPlan plan{call.plan(start)};
        read_chain(given, start.outputs(), plan);
        const Index labelled = labelled_rows(examples, start.outputs());
        if (labelled < examples.rows() && given.rounds >= 0)
            plan.rounds = given.rounds > 0 ? given.rounds : default_rounds;

        Workload workload = workload_of(start, examples, &plan.training);
        workload.passes =
            workload.passes * plan.rounds + divide_up(workload.passes * labelled, examples.rows());
        const ArrayView &values = data->value.values();
        workload.bytes = observations->data != nullptr ? 0 : values.size() * values.element_bytes();
        call.progress().notify();
        engine->run(workload, call.progress(), [&](const Context &context) {
            const auto calculator = context.backend.calculator(context);
            HybridFit fit = fit_hybrid(context, *calculator, start, examples, plan);
            summary.write({0, fit.batches, fit.loss, call.seconds(), fit.stopped});
            write_report(what_ran, context, {.shape = {}, .precision = calculator->precision()});
            result = new markov_model(engine, std::move(fit.model));
        });
    });
}

markov_status markov_model_network(const markov_model *model, markov_network **network) {
    return guard([&] {
        const Emission &emission = *required(model, "model").resident.value.emission;
        auto &result = required(network, "network");
        const NetworkEmission *own = as_network(emission);
        if (own == nullptr)
            reject("the model's family is \"", emission.family(), "\", which has no network");
        result = new markov_network(model->engine, own->network());
    });
}
