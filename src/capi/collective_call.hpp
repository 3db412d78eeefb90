// What the calls on spread arrays share.
#pragma once

#include "capi/arguments.hpp"

namespace markov {

/// The executor of a call that must have one: alone, a rank would return its part as the whole.
const Executor &required_executor(const markov_executor *handle);

/// Runs `read`, which checks this rank's arguments and returns in words what must be the same on
/// every rank. Fails on all if it throws on any, or if the words differ.
template <class Read>
void read_together(const Executor &executor, const Read &read) {
    std::string own;
    std::string first;
    executor.together([&] { first = own = read(); });
    first = executor.broadcast(0, std::move(first));
    executor.together([&] {
        if (own != first)
            reject("this rank asks for ", own, ", but rank 0 asks for ", first);
    });
}

/// A vector, or the rows of a matrix.
ArrayView read_rows(const markov_array *array, std::string_view name);

/// The elements as packed bytes: the caller's own if they are so, and otherwise a copy.
std::span<const std::byte> packed_bytes(const markov_array &array, const ArrayView &view,
                                        std::vector<std::byte> &copy);

/// Writes packed bytes into the elements.
void unpack_bytes(const std::byte *bytes, const markov_array &array, const ArrayView &view);

/// As "float64".
std::string_view type_name(markov_type type);

} // namespace markov
