#include "cli/job/share.hpp"

#include "cli/job/common_reading.hpp"
#include "cli/job/joined.hpp"
#include "cli/job/paths.hpp"
#include "cli/messages.hpp"

#include <sys/resource.h>

#include <cmath>
#include <unordered_map>

namespace markov::cli {
namespace {

using Strings = std::vector<std::string>;

/// A table stays open, so that a message can name a line in it.
void allow_many_open_files() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/// For one file, or for a model, nothing is left to choose between the files.
std::vector<Input> read_each(const Team &team, Arguments arguments, const Strings &paths,
                             const Model &model) {
    std::vector<Input> parts;
    std::vector<const DataFile *> files;
    team.together([&] {
        for (const std::string &path : paths) {
            arguments.table_path = path;
            parts.push_back(model ? read_input(arguments, describe(model)) : read_input(arguments));
            files.push_back(parts.back().source.get());
        }
    });
    require_one_header(team, files);
    return parts;
}

/// Gives every file the sorted symbols of all.
void unite_symbols(const Team &team, std::vector<Input> &parts) {
    std::set<std::string> distinct;
    for (const Input &part : parts)
        distinct.insert(part.series.symbols.begin(), part.series.symbols.end());
    const auto all = team.joined(distinct).get<std::set<std::string>>();
    Strings symbols(all.begin(), all.end());
    sort_labels(symbols);
    std::unordered_map<std::string_view, double> index_of;
    for (size_t index = 0; index < symbols.size(); ++index)
        index_of[symbols[index]] = static_cast<double>(index);
    for (Input &part : parts) {
        Series &series = part.series;
        if (series.symbols == symbols)
            continue;
        std::vector<double> indices;
        indices.reserve(series.symbols.size());
        for (const std::string &symbol : series.symbols)
            indices.push_back(index_of[symbol]);
        for (size_t at = listed_symbol_column(series.family).value_or(0); at < series.values.size();
             at += series.columns.size())
            if (!std::isnan(series.values[at]))
                series.values[at] = indices[static_cast<size_t>(series.values[at])];
        series.symbols = &part == parts.data() ? symbols : Strings();
    }
}

/// The first file's series without its rows, once all the others are known to match it.
Series common_form(const Team &team, const std::vector<Input> &parts) {
    const Json first = team.from_first([&] {
        const Series &series = parts[0].series;
        return Json{{"path", parts[0].source->path()},
                    {"family", series.family},
                    {"columns", series.columns},
                    {"names", series.names},
                    {"symbols", series.symbols}};
    });
    return team.together([&] {
        Series form;
        first["family"].get_to(form.family);
        first["columns"].get_to(form.columns);
        first["names"].get_to(form.names);
        first["symbols"].get_to(form.symbols);
        for (const Input &part : parts)
            if (part.series.names != form.names)
                throw Failure(part.source->path() + ": the observations seem to be " +
                              quote_list(part.series.names) + ", but in " +
                              first["path"].get<std::string>() + " " + quote_list(form.names) +
                              "; choose with --columns");
        return form;
    });
}

Extent extent_of(const Team &team, const Series &series) {
    double known_states = 0;
    for (const double label : series.labels)
        known_states = std::fmax(known_states, label + 1);
    const Json own{
        {"rows", series.rows()}, {"sequences", series.lengths.size()}, {"known", known_states}};
    Extent extent;
    for (const Json &share : team.joined(Json::array({own}))) {
        extent.rows += share["rows"].get<int64_t>();
        extent.sequences += share["sequences"].get<int64_t>();
        extent.known_states = std::fmax(extent.known_states, share["known"].get<double>());
    }
    return extent;
}

/// Throws at the first of this rank's rows that the model cannot produce.
void require_possible(const Input &input, const Model &model) {
    const std::vector<int64_t> &lengths = input.series.lengths;
    std::vector<int64_t> steps(lengths.size(), -1);
    auto each = sized<markov_sequence_results>();
    each.sequences = std::ssize(steps);
    each.impossible_steps = steps.data();
    const markov_observations observations = input.series.observations();
    if (lengths.empty() ||
        markov_score(model.get(), &observations, nullptr, nullptr, &each, nullptr) != MARKOV_OK)
        return;
    int64_t first_row = 0;
    for (size_t sequence = 0; sequence < steps.size(); first_row += lengths[sequence++])
        if (steps[sequence] >= 0)
            throw Failure(input.source->place(first_row + steps[sequence]) +
                          ": the model of --start gives this row probability zero");
}

} // namespace

Share read_share(const Team &team, const Arguments &arguments, const Model &model) {
    const Strings paths = own_paths(team, arguments);
    if (paths.size() > 1)
        allow_many_open_files();
    const bool chooses = !model && !arguments.job.more_paths.empty();
    std::vector<Input> parts =
        chooses ? read_in_common(team, arguments, paths) : read_each(team, arguments, paths, model);
    if (chooses)
        unite_symbols(team, parts);
    Series form = common_form(team, parts);
    Input input = team.together([&] { return join(std::move(parts), std::move(form)); });
    const Extent extent = extent_of(team, input.series);
    return {std::move(input), extent};
}

markov_observations observations_of(const Series &series) {
    return series.lengths.empty() ? sized<markov_observations>() : series.observations();
}

void check_shared(const Team &team, const Input &input, markov_status status, const Model &start) {
    if (status != MARKOV_ERROR_INVALID_ARGUMENT && status != MARKOV_ERROR_IMPOSSIBLE)
        return check(status);
    const std::string message = markov_last_error();
    if (status == MARKOV_ERROR_IMPOSSIBLE && start)
        team.together([&] { require_possible(input, start); });
    const std::string prefix = "rank " + std::to_string(team.rank()) + ": ";
    team.together([&] {
        if (message.starts_with(prefix) && !input.series.lengths.empty())
            throw Failure(input.located(message.substr(prefix.size())));
    });
    throw Failure(team.ranks() == 1 ? input.located(message) : message);
}

} // namespace markov::cli
