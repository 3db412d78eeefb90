// Copying rows between arrays.
#pragma once

#include "base/array.hpp"
#include "base/memory.hpp"
#include "base/workers.hpp"

#include <optional>

namespace markov {

/// Copies rows between views with the same columns, converting each element through `change`.
template <class From, class To, class Change>
void copy_rows(const ArrayView &source, Index source_row, const ArrayView &target, Index target_row,
               Index rows, const Change &change) {
    const auto copy = [&](const std::byte *from, Index from_stride, std::byte *to, Index to_stride,
                          Index count) {
        for (Index element = 0; element < count; ++element)
            store_element<To>(to + element * to_stride,
                              change(load_element<From>(from + element * from_stride)));
    };
    if (source.is_packed() && target.is_packed())
        return copy(source.address(source_row), sizeof(From), target.address(target_row),
                    sizeof(To), rows * source.columns());
    for (Index row = 0; row < rows; ++row)
        copy(source.address(source_row + row), source.column_stride(),
             target.address(target_row + row), target.column_stride(), source.columns());
}

template <class From, class To>
void copy_rows(const ArrayView &source, Index source_row, const ArrayView &target, Index target_row,
               Index rows) {
    if (std::is_same_v<From, To> && rows > 0 && source.is_packed() && target.is_packed())
        std::memcpy(target.address(target_row), source.address(source_row),
                    rows * source.columns() * sizeof(To));
    else
        copy_rows<From, To>(source, source_row, target, target_row, rows,
                            [](From value) { return static_cast<To>(value); });
}

/// An array of rank 2 at most: the caller's own, or a packed copy in the same element type.
class HeldArray {
public:
    HeldArray(const ArrayView &source, bool borrow, const Workers &workers);

    const ArrayView &view() const { return view_; }

private:
    std::optional<AlignedArray<std::byte>> storage_;
    ArrayView view_;
};

} // namespace markov
