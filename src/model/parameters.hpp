// Named parameters: as the caller gives them, and as a model keeps them.
#pragma once

#include "base/array.hpp"

#include <optional>
#include <string>
#include <vector>

namespace markov {

struct Parameter {
    std::string name;
    Shape shape;
    /// In C order. The first dimension is the state, unless all states share the parameter.
    std::vector<double> values;
    Index degrees_of_freedom = 0;
    bool is_shared = false;

    ArrayView view() const { return {values.data(), MARKOV_FLOAT64, shape, name}; }
};

/// The arrays given for one model, each known by its view's name.
class GivenParameters {
public:
    GivenParameters() = default;
    /// `noun` is what messages call one of them.
    explicit GivenParameters(std::string_view noun) : noun_(noun) {}

    /// Refuses a name that is already there.
    void add(const ArrayView &values);
    bool has(std::string_view name) const;
    std::optional<ArrayView> take_if_given(std::string_view name);
    ArrayView take(std::string_view name);
    /// Refuses any parameter that nobody took, and ends the message with `hint`.
    void require_none_left(std::string_view family, std::string_view hint = "") const;

private:
    std::string_view noun_ = "parameter";
    std::vector<ArrayView> arrays_;
};

/// Reads a parameter of the given shape whose values must be finite.
Parameter read_parameter(const ArrayView &values, const Shape &shape);

/// The extent of the dimension after the state, for a parameter with a row for each state.
Index columns_per_state(const ArrayView &values, Index states);

/// Reads a parameter whose last dimension holds distributions, and makes them exact.
Parameter read_distributions(const ArrayView &values, const Shape &shape, bool normalise);

} // namespace markov
