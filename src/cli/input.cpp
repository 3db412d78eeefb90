#include "cli/input.hpp"

#include "cli/library.hpp"
#include "cli/messages.hpp"
#include "cli/series/fasta.hpp"
#include "cli/series/request.hpp"

#include <algorithm>
#include <charconv>

namespace markov::cli {
namespace {

/// Takes a leading "[7]" off the text, and returns the 7.
std::optional<size_t> take_subscript(std::string_view &text) {
    if (!text.starts_with('['))
        return std::nullopt;
    size_t index = 0;
    const auto [stop, error] = std::from_chars(text.data() + 1, text.data() + text.size(), index);
    text.remove_prefix(stop - text.data());
    if (error != std::errc() || !text.starts_with(']'))
        return std::nullopt;
    text.remove_prefix(1);
    return index;
}

/// A message about an entry begins "name[row][column]", and one about a row "name[row]".
std::string place_of(std::string_view message, const DataFile &file,
                     std::span<const size_t> columns) {
    message.remove_prefix(std::min(message.find_first_of("[ "), message.size()));
    const auto row = take_subscript(message);
    if (!row || *row >= file.rows())
        return file.path();
    const auto column = take_subscript(message);
    if (!column || *column >= columns.size())
        return file.place(*row);
    return file.place(*row, columns[*column]);
}

} // namespace

void refuse_for_fasta(const std::string &path, const Arguments &arguments,
                      const SeriesRequest &request) {
    const std::string format = "FASTA, in which each record is a sequence of symbols";
    const auto refuse = [&](bool is_asked, const std::string &what) {
        if (is_asked)
            throw Failure(path + ": " + what + " does not go with " + format);
    };
    refuse(!request.family.empty() && request.family != "categorical",
           "the family " + request.family);
    refuse(!request.family.empty() && !request.symbolic, "a model without names for its symbols");
    refuse(!arguments.columns.empty(), "--columns");
    refuse(arguments.sequence.has_value(), "--sequence");
    refuse(arguments.labels.has_value(), "--labels");
    refuse(!request.covariates.empty(), "a covariate");
    refuse(arguments.series.transform.has_value(), "--transform");
    refuse(arguments.series.reverse, "--reverse");
    refuse(!arguments.reading.missing.empty(), "--missing");
    refuse_skipping(path, arguments.reading, format);
}

namespace {

Input read(const Arguments &arguments, const SeriesRequest &request) {
    Source source(arguments.table_path);
    if (is_fasta(source)) {
        refuse_for_fasta(source.name(), arguments, request);
        return read_fasta(std::move(source).as_text(arguments.reading.encoding), request.symbols);
    }
    std::unique_ptr<Columns> file = open_columns(std::move(source), arguments.reading);
    Series series = read_series(*file, arguments, request);
    if (arguments.series.reverse)
        return {reversed(std::move(file)), std::move(series)};
    return {std::move(file), std::move(series)};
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
    if (status == MARKOV_ERROR_INVALID_ARGUMENT || status == MARKOV_ERROR_IMPOSSIBLE)
        throw Failure(located(markov_last_error()));
    cli::check(status);
}

std::string Input::located(const std::string &message) const {
    const auto &columns =
        message.starts_with("covariates") ? series.covariate_columns : series.columns;
    return place_of(message, *source, columns) + ": " + message;
}

SeriesRequest fit_request(const Arguments &arguments) {
    const bool implies_gaussian = arguments.family.empty() && !arguments.covariance.empty();
    return {implies_gaussian ? "gaussian" : arguments.family,
            arguments.family == "categorical" || listed_symbol_column(arguments.family),
            arguments.covariates};
}

Input read_input(const Arguments &arguments) {
    return read(arguments, fit_request(arguments));
}

Input read_symbols(const Arguments &arguments) {
    return read(arguments, {"categorical", true});
}

Input read_input(const Arguments &arguments, const markov_model_info &model) {
    const SeriesRequest request{model.family,
                                model.symbol_name_count > 0,
                                arguments.covariates.empty() ? covariate_names(model)
                                                             : arguments.covariates,
                                true,
                                column_names(model),
                                symbol_names(model)};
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
