#include "cli/series/choice.hpp"

#include "cli/messages.hpp"
#include "cli/series/words.hpp"

#include <iterator>

namespace markov::cli {
namespace {

using Kind = ColumnSurvey::Kind;

std::string title(const Columns &file, size_t column) {
    const std::string &name = file.names()[column];
    return name.empty() ? "column " + std::to_string(column + 1) : quote(name);
}

std::string description(const ColumnSurvey &survey) {
    switch (survey.kind) {
    case Kind::numbers:
        return "numbers";
    case Kind::text:
        return "text, such as " + quote(survey.example);
    case Kind::dates:
        return "dates or times";
    case Kind::index:
        return "an index";
    case Kind::identifiers:
        return "labels";
    case Kind::constant:
        return "constant";
    case Kind::empty:
        break;
    }
    return "empty";
}

/// The columns, separated by commas; given their surveys, each with what it holds.
std::string listed(const Columns &file, const std::vector<size_t> &columns,
                   const std::vector<ColumnSurvey> *surveys = nullptr) {
    constexpr size_t most = 20;
    std::string text;
    for (size_t index = 0; index < std::min(columns.size(), most); ++index)
        text += (index == 0 ? "" : ", ") + title(file, columns[index]) +
                (surveys ? " (" + description((*surveys)[columns[index]]) + ")" : "");
    return columns.size() > most ? text + ", ..." : text;
}

/// A day's open, high, low and close are nearly one series, for which the close stands.
std::optional<size_t> closing_price(const Columns &file, const std::vector<size_t> &columns) {
    const auto find = [&](std::string_view name) -> std::optional<size_t> {
        for (const size_t column : columns)
            if (plain_name(file.names()[column]) == name)
                return column;
        return std::nullopt;
    };
    if (find("open") && find("high") && find("low"))
        for (const char *name : {"adj close", "adjusted close", "close", "close last", "price"})
            if (const auto column = find(name))
                return column;
    return std::nullopt;
}

/// The columns that pass the first test that any passes.
template <class... Tests>
std::vector<size_t> best_of(const std::vector<size_t> &columns,
                            const std::vector<ColumnSurvey> &surveys, Tests... tests) {
    std::vector<size_t> passed;
    const auto any_pass = [&](auto test) {
        std::ranges::copy_if(columns, std::back_inserter(passed),
                             [&](size_t column) { return test(surveys[column]); });
        return !passed.empty();
    };
    static_cast<void>((any_pass(tests) || ...));
    return passed;
}

std::vector<size_t> likely_columns(const Columns &file, const std::vector<ColumnSurvey> &surveys,
                                   const std::vector<size_t> &free, const SeriesRequest &request) {
    using Survey = const ColumnSurvey &;
    // A model needs its columns, however few the rows that they have to vary in.
    const auto numbers = [&](Survey survey) {
        return survey.kind == Kind::numbers || (request.has_model && survey.kind == Kind::constant);
    };
    const auto text = [](Survey survey) { return survey.kind == Kind::text; };
    const auto symbols = [&](Survey survey) { return holds_symbols(file, survey); };
    const auto mixed_symbols = [&](Survey survey) {
        return symbols(survey) && survey.varies && !survey.has_runs;
    };
    // Where there is nothing better, values that only look like an index are taken after all.
    const auto unnamed = [](Survey survey) {
        return !survey.is_named_so && survey.kind != Kind::empty && survey.kind != Kind::dates &&
               survey.kind != Kind::text;
    };
    const size_t needed =
        request.family == "multinomial" ? 2 : family_entries(request.family).size();
    if (needed > 1) {
        const auto likely = [&](Survey survey) {
            return numbers(survey) || (request.symbolic && symbols(survey));
        };
        const auto chosen = best_of(free, surveys, likely);
        return chosen.size() >= needed ? chosen : best_of(free, surveys, [&](Survey survey) {
            return likely(survey) || unnamed(survey) || (request.symbolic && text(survey));
        });
    }
    if (request.symbolic)
        return best_of(free, surveys, mixed_symbols, numbers, symbols, text, unnamed);
    if (request.family.empty())
        return best_of(
            free, surveys, numbers, mixed_symbols,
            [&](Survey survey) { return symbols(survey) && survey.varies; }, unnamed, text);
    return best_of(free, surveys, numbers, unnamed, text);
}

} // namespace

bool holds_symbols(const Columns &file, const ColumnSurvey &survey) {
    // "12 kg" and "$12" are numbers that could not be read.
    const std::string example = lower_case(survey.example);
    const bool is_amount =
        example.find_first_of("0123456789") < example.find_first_of("abcdefghijklmnopqrstuvwxyz");
    return survey.kind == ColumnSurvey::Kind::text && (survey.repeats || file.rows() <= 10) &&
           !is_amount;
}

std::vector<size_t> choose_columns(const Columns &file, const std::vector<ColumnSurvey> &surveys,
                                   const std::vector<size_t> &free, const SeriesRequest &request) {
    if (free.empty())
        throw Failure(file.path() + ": no column is left to observe, beside those that "
                                    "--sequence, --labels and --covariates name");
    if (free.size() == 1 && surveys[free[0]].kind == Kind::empty && !request.has_model)
        throw Failure(file.path() + ": every value in " + title(file, free[0]) + " is missing");
    if (file.rows() == 1 && free.size() > 2 && !file.has_header() && !request.has_model)
        throw Failure(file.place(0) + ": this is the only row, but a series runs down the file; "
                                      "put each value on a line of its own, or give --columns");
    std::vector<size_t> chosen =
        free.size() == 1 ? free : likely_columns(file, surveys, free, request);
    if (chosen.empty())
        throw Failure(file.path() + ": no column looks like observations, among " +
                      listed(file, free, &surveys) + "; choose with --columns");
    const bool wants_one = request.family.empty()
                               ? holds_symbols(file, surveys[chosen[0]])
                               : request.symbolic && !listed_symbol_column(request.family);
    if (wants_one && chosen.size() > 1)
        throw Failure(file.path() + ": the symbols must be in one column; choose one of " +
                      listed(file, chosen) + " with --columns");
    const bool takes_any_number = !request.has_model &&
                                  family_entries(request.family).size() == 1 &&
                                  request.family != "regression";
    if (const auto close = closing_price(file, chosen); close && takes_any_number)
        chosen = {*close};

    std::vector<size_t> left_out;
    std::ranges::set_difference(free, chosen, std::back_inserter(left_out));
    if (free.size() > 1)
        notice("using the column" + std::string(chosen.size() > 1 ? "s " : " ") +
               listed(file, chosen) +
               (left_out.empty() ? "" : "; leaving out " + listed(file, left_out, &surveys)) +
               "; choose others with --columns");
    return chosen;
}

std::optional<size_t> choose_label_column(const std::vector<ColumnSurvey> &surveys,
                                          const std::vector<size_t> &free) {
    using Survey = const ColumnSurvey &;
    const auto best = best_of(
        free, surveys, [](Survey survey) { return survey.kind == Kind::dates && survey.varies; },
        [](Survey survey) { return survey.kind == Kind::dates; },
        [](Survey survey) { return survey.kind == Kind::text && !survey.repeats; },
        [](Survey survey) { return survey.kind == Kind::index; });
    return best.empty() ? std::nullopt : std::optional(best[0]);
}

} // namespace markov::cli
