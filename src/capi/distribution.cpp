#include "algorithm/primitives.hpp"
#include "capi/arguments.hpp"

using namespace markov;

namespace {

Distributions read_named_distribution(const markov_distribution *distribution, const Shape &shape) {
    const auto given = read_struct(&required(distribution, "distribution"), "distribution");
    return {optional_text(given.family), read_parameters(given.parameters, given.parameter_count),
            shape};
}

std::vector<double> map(markov_engine *engine, const Distributions &distributions,
                        const markov_call_options *options,
                        const std::function<double(const Scalar &, Index)> &function) {
    const Workers workers = workers_of(required(engine, "engine").engine);
    const auto call = read_struct(options, "options");
    Progress progress(call.progress, call.user_data);
    return distributions.map(function, workers, progress);
}

double quantity_at(const Scalar &scalar, std::int32_t quantity, double value) {
    switch (quantity) {
    case MARKOV_QUANTITY_LOG_DENSITY:
        return scalar.log_density_anywhere(value);
    case MARKOV_QUANTITY_DENSITY:
        return std::exp(scalar.log_density_anywhere(value));
    case MARKOV_QUANTITY_CDF:
        return scalar.tails_anywhere(value).lower;
    default:
        return scalar.tails_anywhere(value).upper;
    }
}

} // namespace

markov_status markov_distribution_evaluate(markov_engine *engine,
                                           const markov_distribution *distribution,
                                           int32_t quantity, const markov_array *values,
                                           const markov_call_options *options,
                                           const markov_array *results) {
    return guard([&] {
        if (quantity < MARKOV_QUANTITY_LOG_DENSITY || quantity > MARKOV_QUANTITY_SURVIVAL)
            reject("quantity is ", quantity, ", which is no markov_quantity");
        const ArrayView output = real_output(results, "results");
        const Distributions distributions = read_named_distribution(distribution, output.shape());
        const Broadcast points(ArrayView(values, "values"), output.shape());
        output.write_all(
            map(engine, distributions, options, [&](const Scalar &scalar, Index position) {
                return quantity_at(scalar, quantity, points[position]);
            }));
    });
}

markov_status markov_distribution_sample(markov_engine *engine,
                                         const markov_distribution *distribution, uint64_t seed,
                                         const markov_call_options *options,
                                         const markov_array *draws) {
    return guard([&] {
        const auto output = ArrayView::output(draws, "draws");
        const Distributions distributions = read_named_distribution(distribution, output.shape());
        if (!distributions.is_discrete())
            output.require_reals();
        const auto values =
            map(engine, distributions, options, [&](const Scalar &scalar, Index position) {
                // No sequence of a model's sample has this number.
                Random random(seed, Purpose::sample_emission, -1, position);
                return scalar.sample(random);
            });
        if (!output.holds_reals() && !values.empty())
            if (const double largest = std::ranges::max(values); largest > output.largest_integer())
                reject("draws.type is too narrow for a draw of ", largest);
        output.write_all(values);
    });
}
