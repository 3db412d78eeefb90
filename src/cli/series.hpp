// The observations of a hidden Markov model.
#pragma once

#include <markov/markov.h>

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace markov::cli {

/// By value if all are numbers, else by code point.
void sort_labels(std::vector<std::string> &labels);

/// The entries of a list such as "gamma,von_mises". A lone family has one.
std::vector<std::string> family_entries(std::string_view family);

/// The position of the categorical column in a list of families, if there is just one.
std::optional<size_t> listed_symbol_column(std::string_view family);

/// Has a row for each row of its file.
struct Series {
    /// As it was asked for, or as the values suggest.
    std::string family;
    /// The file's index of each column that was taken, and its name with any transform.
    std::vector<size_t> columns;
    std::vector<std::string> names;
    std::vector<std::string> symbols;
    /// Rows x columns, with NaN where a cell is missing and a symbol's index for the symbol.
    /// Empty for FASTA, whose `codes` take a byte each; value() reads either.
    std::vector<double> values;
    std::vector<uint8_t> codes;
    static constexpr uint8_t missing_code = 255;
    std::vector<int64_t> lengths;
    /// One for each sequence; empty if the file is one sequence without a name.
    std::vector<std::string> sequence_names;
    /// The column that has each row's date or, failing that, its label or index.
    std::optional<size_t> label_column;
    /// Empty unless states are known. The array describes the vector, and moves with it.
    std::vector<double> labels;
    std::unique_ptr<markov_array> label_array;
    /// Likewise, rows x covariates, from these columns.
    std::vector<size_t> covariate_columns;
    std::vector<double> covariates;
    std::unique_ptr<markov_array> covariate_array;

    int64_t rows() const {
        return static_cast<int64_t>((values.size() + codes.size()) / columns.size());
    }

    double value(size_t row, size_t column) const {
        if (codes.empty())
            return values[row * columns.size() + column];
        return codes[row] == missing_code ? std::numeric_limits<double>::quiet_NaN() : codes[row];
    }

    /// A view that is valid as long as the series is.
    markov_observations observations() const;
};

} // namespace markov::cli
