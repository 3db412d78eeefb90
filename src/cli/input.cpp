#include "cli/input.hpp"

#include "cli/library.hpp"
#include "cli/messages.hpp"

namespace markov::cli {
namespace {

struct TableFile final : DataFile {
    explicit TableFile(const Arguments &arguments)
        : table(arguments.table_path, arguments.reading) {}

    const std::string &path() const override { return table.path(); }
    const std::vector<std::string> &names() const override { return table.names(); }
    size_t rows() const override { return table.rows(); }
    std::span<const std::string_view> cells(size_t row) const override { return table.cells(row); }
    std::string place(size_t row) const override { return table.place(row); }
    std::string place(size_t row, size_t column) const override { return table.place(row, column); }

    Table table;
};

Input read(const Arguments &arguments, const SeriesRequest &request) {
    auto source = std::make_unique<TableFile>(arguments);
    Series series = read_series(source->table, request);
    return {std::move(source), std::move(series)};
}

} // namespace

std::optional<std::string> Input::label_name() const {
    if (!series.label_column)
        return std::nullopt;
    return source->names()[*series.label_column];
}

std::string Input::label(size_t row) const {
    return series.label_column ? std::string(source->cells(row)[*series.label_column]) : "";
}

void Input::check(markov_status status) const {
    cli::check(status, static_cast<const TableFile &>(*source).table, series.columns,
               series.covariate_columns);
}

Input read_input(const Arguments &arguments, const markov_model_info &model) {
    SeriesRequest request{arguments.columns.empty() ? column_names(model) : arguments.columns,
                          arguments.sequence, model.symbol_name_count > 0, symbol_names(model),
                          arguments.labels};
    request.symbol_column = listed_symbol_column(model.family);
    request.covariates =
        arguments.covariates.empty() ? covariate_names(model) : arguments.covariates;
    if (std::ssize(request.covariates) != model.covariates)
        throw Failure(arguments.model_path + " takes " + counted(model.covariates, "covariate") +
                      ", but --covariates names " + std::to_string(request.covariates.size()));
    Input input = read(arguments, request);
    if (std::ssize(input.series.columns) != model.columns)
        throw Failure(arguments.model_path + " takes " + counted(model.columns, "column") +
                      ", but was given " + quote_list(input.series.names) +
                      "; choose with --columns");
    return input;
}

} // namespace markov::cli
