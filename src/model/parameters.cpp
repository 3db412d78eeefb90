#include "model/parameters.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// How far from 1 a sum may be. A float32 row was probably normalised in float32 as well.
double rounding_allowance(const ArrayView &source, Index entries) {
    if (source.type() != MARKOV_FLOAT32)
        return 1e-6;
    return std::max(1e-5, 2.5e-7 * std::sqrt(static_cast<double>(entries)));
}

} // namespace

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

double distribution_divisor(std::span<const double> row, const ArrayView &source, Index index,
                            bool normalise) {
    const auto entries = std::ssize(row);
    CompensatedSum sum;
    for (Index entry = 0; entry < entries; ++entry) {
        if (!(row[entry] >= 0) || row[entry] == infinity)
            reject(source.place(index * entries + entry), " is ", row[entry],
                   ", but a probability must be finite and not negative");
        sum.add(row[entry]);
    }
    const double total = sum.value();
    const bool usable = normalise ? total > 0 && total < infinity
                                  : std::abs(total - 1) <= rounding_allowance(source, entries);
    if (!usable) {
        const std::string place = source.rank() < 2
                                      ? text(source.name())
                                      : text(source.name(), "[", index, "] (row ", index, ")");
        reject(place, " sums to ", total, normalise ? ", so it cannot be normalised" : ", not 1");
    }
    return std::abs(total - 1) <= 4 * epsilon ? 1 : total;
}

Parameter read_distributions(const ArrayView &values, const Shape &shape, bool normalise) {
    Parameter parameter = read_parameter(values, shape);
    const Index entries = shape.back();
    for (Index position = 0; position < values.size(); position += entries) {
        const auto row = std::span(parameter.values).subspan(position, entries);
        const double divisor = distribution_divisor(row, values, position / entries, normalise);
        for (double &probability : row)
            probability = probability / divisor + 0.0; // Adding zero turns -0 into 0.
        --parameter.degrees_of_freedom;
    }
    return parameter;
}

} // namespace markov
