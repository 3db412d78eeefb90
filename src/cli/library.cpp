#include "cli/library.hpp"

#include "cli/messages.hpp"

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
std::string place_of(std::string_view message, const Table &table,
                     std::span<const size_t> columns) {
    message.remove_prefix(std::min(message.find_first_of("[ "), message.size()));
    const auto row = take_subscript(message);
    if (!row || *row >= table.rows())
        return table.path();
    const auto column = take_subscript(message);
    if (!column || *column >= (columns.empty() ? table.columns() : columns.size()))
        return table.place(*row);
    return table.place(*row, columns.empty() ? *column : columns[*column]);
}

} // namespace

void check(markov_status status) {
    if (status != MARKOV_OK)
        throw Failure(markov_last_error());
}

void check(markov_status status, const Table &table, std::span<const size_t> columns,
           std::span<const size_t> covariates) {
    if (std::string_view(markov_last_error()).starts_with("covariates"))
        columns = covariates;
    if (status == MARKOV_ERROR_INVALID_ARGUMENT || status == MARKOV_ERROR_IMPOSSIBLE)
        throw Failure(place_of(markov_last_error(), table, columns) + ": " + markov_last_error());
    check(status);
}

Engine create_engine(const Arguments &arguments) {
    auto options = sized<markov_engine_options>();
    options.device = or_default(arguments.device);
    options.precision = arguments.precision;
    options.threads = arguments.threads;
    markov_engine *engine = nullptr;
    const markov_status status = markov_engine_create(&options, &engine);
    if (status == MARKOV_ERROR_INVALID_ARGUMENT)
        throw UsageError(markov_last_error());
    check(status);
    return Engine(engine);
}

std::vector<const char *> c_strings(const std::vector<std::string> &strings) {
    std::vector<const char *> pointers;
    pointers.reserve(strings.size());
    for (const std::string &text : strings)
        pointers.push_back(text.c_str());
    return pointers;
}

markov_model_info describe(const Model &model) {
    auto info = sized<markov_model_info>();
    check(markov_model_describe(model.get(), &info));
    return info;
}

} // namespace markov::cli
