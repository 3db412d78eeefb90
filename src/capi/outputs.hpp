// Checking the arrays that a call fills with real numbers.
#pragma once

#include "base/array.hpp"

#include <optional>

namespace markov {

/// Of any shape.
inline ArrayView real_output(const markov_array *array, std::string_view name) {
    const auto output = ArrayView::output(array, name);
    output.require_reals();
    return output;
}

inline ArrayView real_output(const markov_array *array, std::string_view name, const Shape &shape) {
    const ArrayView output = real_output(array, name);
    output.require_shape(shape);
    return output;
}

inline std::optional<ArrayView> real_output_if_given(const markov_array *array,
                                                     std::string_view name, const Shape &shape) {
    return array != nullptr ? std::optional(real_output(array, name, shape)) : std::nullopt;
}

/// Viewed as a matrix, whichever dimensions of extent 1 the caller has left out.
inline ArrayView real_matrix_output(const markov_array *array, std::string_view name, Index rows,
                                    Index columns) {
    return real_output(array, name).as_matrix(rows, columns);
}

} // namespace markov
