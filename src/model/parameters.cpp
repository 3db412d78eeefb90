#include "model/parameters.hpp"

#include "model/distribution.hpp"

#include <algorithm>

namespace markov {

void GivenParameters::add(const ArrayView &values) {
    if (has(values.name()))
        reject("the ", noun_, " \"", values.name(), "\" is given twice");
    arrays_.push_back(values);
}

bool GivenParameters::has(std::string_view name) const {
    return std::ranges::find(arrays_, name, &ArrayView::name) != arrays_.end();
}

std::optional<ArrayView> GivenParameters::take_if_given(std::string_view name) {
    const auto found = std::ranges::find(arrays_, name, &ArrayView::name);
    if (found == arrays_.end())
        return std::nullopt;
    const ArrayView values = *found;
    arrays_.erase(found);
    return values;
}

ArrayView GivenParameters::take(std::string_view name) {
    const auto values = take_if_given(name);
    if (!values)
        reject("the ", noun_, " \"", name, "\" is missing");
    return *values;
}

void GivenParameters::require_none_left(std::string_view family, std::string_view hint) const {
    if (!arrays_.empty())
        reject("a ", family, " model has no ", noun_, " \"", arrays_.front().name(), "\"", hint);
}

Parameter read_parameter(const ArrayView &values, const Shape &shape) {
    values.require_shape(shape);
    Parameter parameter{std::string(values.name()), shape, values.read_all(), values.size()};
    for (Index position = 0; position < values.size(); ++position)
        if (!std::isfinite(parameter.values[position]))
            reject(values.place(position), " is ", parameter.values[position],
                   ", but must be finite");
    return parameter;
}

Index columns_per_state(const ArrayView &values, Index states) {
    if (values.size() == 0 || values.rank() > 2 || (values.rows() != states && states != 1))
        reject(values.name(), " has shape ", shape_text(values.shape()),
               ", but must have a row for each of the ", states, " states");
    return values.rank() == 2 ? values.columns() : values.size() / states;
}

Parameter read_distributions(const ArrayView &values, const Shape &shape, bool normalise) {
    Parameter parameter = read_parameter(values, shape);
    const Index entries = shape.back();
    const ArrayView rows(parameter.values.data(), MARKOV_FLOAT64,
                         {values.size() / entries, entries}, "");
    for (Index row = 0; row < rows.rows(); ++row) {
        divide_row(std::span(parameter.values).subspan(row * entries, entries),
                   distribution_divisor(summarise_row(rows, row), values, row, entries, normalise));
        --parameter.degrees_of_freedom;
    }
    return parameter;
}

} // namespace markov
