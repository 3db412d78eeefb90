// A command's DATA, whether that is a table, FASTA or a NumPy array.
#pragma once

#include "cli/arguments.hpp"
#include "cli/data_file.hpp"
#include "cli/series.hpp"

namespace markov::cli {

struct SeriesRequest;

struct Input {
    /// The file's rows: their places, and the cells that pass through to the output.
    std::unique_ptr<DataFile> source;
    /// What the model sees, after any transform, with a row for each row of the source.
    Series series;

    bool is_fasta() const { return source->is_fasta(); }

    /// The name of the column that has each row's date or, failing that, its label or index.
    std::optional<std::string> label_name() const;
    /// A row's cell in that column, as it was written; empty if there is no such column.
    std::string label(size_t row) const;

    /// Throws the library's message unless a call on the series succeeded. Where the library names
    /// a row, the message begins with that row's place in the file.
    void check(markov_status status) const;
    /// One of the library's messages, after the place that it speaks of.
    std::string located(const std::string &message) const;
};

/// The columns that the model names, or --columns, transformed as they were for its fit.
Input read_input(const Arguments &arguments, const markov_model_info &model);

/// For fitting. What the arguments leave open is chosen from the values, with notices.
Input read_input(const Arguments &arguments);

/// What the arguments ask of the data for a fit.
SeriesRequest fit_request(const Arguments &arguments);

/// Throws unless the arguments and the request suit a FASTA file.
void refuse_for_fasta(const std::string &path, const Arguments &arguments,
                      const SeriesRequest &request);

/// One column of symbols.
Input read_symbols(const Arguments &arguments);

} // namespace markov::cli
