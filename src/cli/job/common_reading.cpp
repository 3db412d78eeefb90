#include "cli/job/common_reading.hpp"

#include "cli/job/common_survey.hpp"
#include "cli/messages.hpp"
#include "cli/series/advice.hpp"
#include "cli/series/choice.hpp"
#include "cli/series/fasta.hpp"
#include "cli/series/observed.hpp"

#include <algorithm>
#include <numeric>

namespace markov::cli {
namespace {

using Strings = std::vector<std::string>;
using Tables = std::vector<std::unique_ptr<Columns>>;

std::vector<Input> read_fastas(const Team &team, const Arguments &arguments,
                               std::vector<Source> sources) {
    using Counts = ByByte<size_t>;
    const auto add = [](Counts &total, const Counts &more) {
        std::transform(total.begin(), total.end(), more.begin(), total.begin(), std::plus());
    };
    Counts own{};
    team.together([&] {
        for (Source &source : sources) {
            refuse_for_fasta(source.name(), arguments, fit_request(arguments));
            source = std::move(source).as_text(arguments.reading.encoding);
            add(own, count_fasta_letters(source));
        }
    });
    Counts all{};
    for (const Json &counts : team.joined(Json::array({Json(own)})))
        add(all, counts.get<Counts>());
    const Strings symbols = alphabet_of(all);
    return team.together([&] {
        notice(std::string("read the FASTA records as ") +
               (are_bases(symbols) ? "nucleotides" : "amino acids"));
        std::vector<Input> parts;
        parts.reserve(sources.size());
        for (const Source &source : sources)
            parts.push_back(read_fasta(source, symbols));
        return parts;
    });
}

/// The columns that no option gives a role.
std::vector<size_t> free_columns(const Columns &file, const Arguments &arguments) {
    std::vector<size_t> free(file.names().size());
    std::iota(free.begin(), free.end(), size_t{0});
    for (const auto &name : {arguments.sequence, arguments.labels})
        if (name)
            std::erase(free, file.column(*name));
    for (const std::string &name : arguments.covariates)
        std::erase(free, file.column(name));
    return free;
}

/// Settles the columns, and whether they are a column of symbols.
SeriesRequest common_request(const Team &team, const Arguments &arguments, const Tables &tables) {
    SeriesRequest request = fit_request(arguments);
    const std::vector<ColumnSurvey> surveys = survey_in_common(team, arguments, tables);
    const Json choice = team.from_first([&] {
        const Columns &file = *tables[0];
        std::vector<size_t> chosen;
        if (arguments.columns.empty())
            chosen = choose_columns(file, surveys, free_columns(file, arguments), request);
        const auto observed =
            chosen.empty() ? find_observed(file, arguments.columns) : as_they_are(chosen);
        const bool are_symbols = request.family.empty() && observed.size() == 1 &&
                                 holds_symbols(file, surveys[observed[0].index]);
        if (are_symbols)
            announce({"categorical", "symbols"});
        return Json{{"chosen", chosen}, {"are_symbols", are_symbols}};
    });
    choice["chosen"].get_to(request.chosen);
    if (choice["are_symbols"].get<bool>()) {
        request.family = "categorical";
        request.symbolic = true;
    }
    return request;
}

Json encoded(const std::vector<Tally> &tallies) {
    Json list = Json::array();
    for (const Tally &tally : tallies)
        list.push_back(Json::array({tally.are_whole, tally.count, tally.sum, tally.most,
                                    tally.at_most, tally.spread, tally.pairs}));
    return list;
}

Tally decoded_tally(const Json &fields) {
    return {fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], fields[6]};
}

std::string common_family(const Team &team, const Tables &tables, const std::vector<Input> &parts) {
    const Json files = team.joined(team.together([&] {
        Json own = Json::array();
        for (const Input &part : parts)
            own.push_back(encoded(tally_columns(part.series)));
        return own;
    }));
    const Json family = team.from_first([&] {
        const Series &series = parts[0].series;
        std::vector<Tally> tallies(series.columns.size());
        for (size_t column = 0; column < tallies.size(); ++column) {
            for (const Json &file : files)
                tallies[column].add(decoded_tally(file[column]));
            // What has been transformed is no count.
            if (series.names[column] != tables[0]->names()[series.columns[column]])
                tallies[column].are_whole = false;
        }
        const FamilyChoice choice = choose_family(tallies);
        announce(choice);
        return Json(choice.family);
    });
    return family.get<std::string>();
}

std::vector<Input> read_tables(const Team &team, const Arguments &arguments,
                               std::vector<Source> sources) {
    Tables tables;
    std::vector<const DataFile *> files;
    team.together([&] {
        for (Source &source : sources)
            files.push_back(
                tables.emplace_back(open_columns(std::move(source), arguments.reading)).get());
    });
    require_one_header(team, files);

    SeriesRequest request = common_request(team, arguments, tables);
    const bool chooses_family = request.family.empty();
    if (chooses_family)
        request.family = "gaussian";
    std::vector<Input> parts(tables.size());
    const auto read_all = [&] {
        for (size_t file = 0; file < tables.size(); ++file)
            parts[file].series = read_series(*tables[file], arguments, request);
    };
    team.together(read_all);
    if (chooses_family) {
        request.family = common_family(team, tables, parts);
        request.symbolic = request.family == "categorical";
        if (request.symbolic)
            team.together(read_all);
    }
    for (size_t file = 0; file < tables.size(); ++file) {
        parts[file].series.family = request.family;
        parts[file].source = std::move(tables[file]);
        if (arguments.series.reverse)
            parts[file].source = reversed(std::move(parts[file].source));
    }
    return parts;
}

} // namespace

void require_one_header(const Team &team, const std::vector<const DataFile *> &files) {
    const Json first = team.from_first([&] {
        return Json{{"path", files[0]->path()}, {"names", files[0]->names()}};
    });
    team.together([&] {
        const auto expected = first["names"].get<Strings>();
        for (const DataFile *file : files) {
            const Strings &names = file->names();
            if (names == expected)
                continue;
            const size_t column = std::ranges::mismatch(names, expected).in1 - names.begin();
            throw Failure(file->header_place(std::min(column, names.size() - 1)) +
                          ": the columns are " + quote_list(names) + ", but " +
                          first["path"].get<std::string>() + " has " + quote_list(expected) +
                          "; all the files must have the same header");
        }
    });
}

std::vector<Input> read_in_common(const Team &team, const Arguments &arguments,
                                  const std::vector<std::string> &paths) {
    std::vector<Source> sources;
    team.together([&] {
        for (const std::string &path : paths)
            sources.emplace_back(path);
    });
    const bool are_fasta = team.from_first([&] { return Json(is_fasta(sources[0])); }).get<bool>();
    team.together([&] {
        for (const Source &source : sources)
            if (is_fasta(source) != are_fasta)
                throw Failure(source.name() + (are_fasta ? " is not FASTA" : " is FASTA") +
                              ", unlike " + input_name(arguments.table_path));
    });
    return (are_fasta ? read_fastas : read_tables)(team, arguments, std::move(sources));
}

} // namespace markov::cli
