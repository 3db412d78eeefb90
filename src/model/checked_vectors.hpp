// Copying the caller's vectors, with a check of each value.
#pragma once

#include "base/array.hpp"
#include "base/workers.hpp"

#include <atomic>

namespace markov {

inline void require_vector(const ArrayView &array) {
    if (array.rank() != 1)
        reject(array.name(), " has shape ", shape_text(array.shape()), ", but must be a vector");
}

/// Converts a vector, and refuses the first value that is not `wanted`, saying that it `must`.
template <class Kept, class Wanted>
std::vector<Kept> read_checked(const ArrayView &source, const Wanted &wanted,
                               const std::string &must, const Workers &workers) {
    require_vector(source);
    std::vector<Kept> kept(source.size());
    std::atomic<bool> is_faulty = false;
    visit_type(source.type(), [&]<class T>(T) {
        workers.for_each_block(source.size(), 1, [&](Index begin, Index end) {
            for (Index position = begin; position < end; ++position) {
                const auto value = static_cast<double>(load_element<T>(source.address(position)));
                if (wanted(value))
                    kept[position] = static_cast<Kept>(value);
                else
                    is_faulty = true;
            }
        });
    });
    for (Index position = 0; is_faulty && position < source.size(); ++position)
        if (!wanted(source.at(position)))
            reject(source.place(position), " is ", source.at(position), ", but ", must);
    return kept;
}

template <class Whole>
std::vector<Whole> read_up_to(const ArrayView &source, Index largest, const Workers &workers) {
    const auto is_in_range = [most = static_cast<double>(largest)](double value) {
        return value >= 0 && value <= most &&
               value == static_cast<double>(static_cast<Index>(value));
    };
    return read_checked<Whole>(source, is_in_range,
                               text("must be a whole number from 0 to ", largest), workers);
}

} // namespace markov
