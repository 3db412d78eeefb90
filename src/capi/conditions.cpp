#include "capi/conditions.hpp"

#include "model/families/counts.hpp"
#include "model/families/families.hpp"

#include <algorithm>

namespace markov {
namespace {

ArrayView read_trials(const markov_array *array, const ArrayView &values) {
    const ArrayView given(array, "options.trials");
    const ArrayView trials = given.as_matrix(given.size() == 1 ? 1 : values.rows(), 1);
    double most = 0;
    for (Index row = 0; row < trials.rows(); ++row) {
        const double count = trials.at(row);
        if (!(count >= 0 && count <= largest_count && count == std::floor(count)))
            reject(given.place(row), " is ", count, ", but must be a whole number from 0 to 2^53");
        most = std::max(most, count);
    }
    if (most > values.largest_integer())
        reject("values.type must hold ", most, ", which is among options.trials");
    return trials;
}

ArrayView read_regressors(const markov_array *array, const ArrayView &values) {
    const ArrayView given(array, "options.regressors");
    const ArrayView regressors = given.as_matrix(values.rows(), values.columns() - 1);
    for (Index position = 0; position < regressors.size(); ++position)
        if (const double value =
                regressors.at(position / regressors.columns(), position % regressors.columns());
            !std::isfinite(value))
            reject(given.place(position), " is ", value, ", but must be finite");
    return regressors;
}

} // namespace

std::optional<ArrayView> read_conditions(const Emission &emission,
                                         const markov_sample_options &options,
                                         const std::optional<ArrayView> &values) {
    const auto is_needed = [&](std::string_view name, const markov_array *array, bool has_them) {
        if (array != nullptr && !has_them)
            reject("options.", name, " is set, but this ", emission.family(), " model has none");
        if (array == nullptr && has_them && values)
            reject("this ", emission.family(), " model needs options.", name, " to draw values");
        return has_them && values;
    };
    const bool needs_trials =
        is_needed("trials", options.trials, emission.family() == multinomial_family.name);
    const bool needs_regressors =
        is_needed("regressors", options.regressors, emission.regressors() > 0);
    if (values && needs_trials)
        return read_trials(options.trials, *values);
    if (values && needs_regressors)
        return read_regressors(options.regressors, *values);
    return std::nullopt;
}

} // namespace markov
