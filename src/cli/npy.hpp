// NumPy's .npy files.
#pragma once

#include "cli/reading/source.hpp"

#include <string_view>
#include <vector>

namespace markov::cli {

struct NpyArray {
    /// A vector is one column.
    size_t rows = 0;
    size_t columns = 1;
    bool is_vector = false;
    /// Row after row, whatever the file's order. They may be NaN or infinite.
    std::vector<double> values;
};

/// Whether a file that begins with these bytes is a .npy file. Six of them tell.
inline bool is_npy(std::string_view bytes) {
    return bytes.starts_with("\x93NUMPY");
}

/// Reads a vector or a matrix of at least one real, integer or boolean. Anything else is a Failure
/// that begins with the source's name, and comes before any value is read. Values that `options`
/// calls missing become NaN.
NpyArray read_npy(const Source &source, const ReadOptions &options);

} // namespace markov::cli
