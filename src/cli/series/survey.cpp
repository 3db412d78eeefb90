#include "cli/series/survey.hpp"

#include "cli/series/dates.hpp"
#include "cli/series/words.hpp"

#include <cmath>
#include <map>
#include <set>

namespace markov::cli {
namespace {

using Kind = ColumnSurvey::Kind;
using Order = ColumnSurvey::Order;

struct Cell {
    /// Cells of one stretch are from neighbouring rows of one sequence.
    size_t stretch;
    std::string text;
    std::optional<double> number;
};
using Sample = std::vector<Cell>;

/// The cells that are not missing, in blocks of rows from the file's start to its end.
std::vector<Sample> take_samples(const Columns &file, std::optional<size_t> sequence) {
    constexpr size_t block_rows = 128;
    std::vector<Sample> samples(file.names().size());
    const size_t blocks = std::clamp<size_t>(2048 / samples.size(), 2, 32);
    const size_t skipped = file.rows() - std::min(file.rows(), blocks * block_rows);
    size_t stretch = 0;
    std::string label;
    for (size_t taken = 0; taken + skipped < file.rows(); ++taken) {
        const size_t row = taken + skipped * (taken / block_rows) / (blocks - 1);
        const std::string_view own = sequence ? file.text(row, *sequence).value_or("") : "";
        if (own != label || (skipped > 0 && taken % block_rows == 0))
            ++stretch;
        label = own;
        for (size_t column = 0; column < samples.size(); ++column)
            if (const auto text = file.text(row, column))
                samples[column].push_back(
                    {stretch, std::string(*text), file.try_number(row, column)});
    }
    return samples;
}

/// How a column's values change from row to row.
struct Steps {
    std::vector<double> sizes;
    size_t rises = 0;
    size_t falls = 0;

    /// `value(index)` is NaN for a cell to pass over.
    template <class Value>
    Steps(const Sample &sample, Value value) {
        for (size_t index = 1; index < sample.size(); ++index) {
            const double size = value(index) - value(index - 1);
            if (std::isnan(size) || sample[index].stretch != sample[index - 1].stretch)
                continue;
            sizes.push_back(size);
            rises += size > 0 ? 1 : 0;
            falls += size < 0 ? 1 : 0;
        }
        std::sort(sizes.begin(), sizes.end());
    }

    /// A few steps may go the other way, as where a new sequence or a new day begins.
    Order order() const {
        return rises > 3 * falls   ? Order::ascending
               : falls > 3 * rises ? Order::descending
                                   : Order::unknown;
    }

    /// Whether 70% are of one size. A very short column must step by 1.
    bool are_regular() const {
        const double usual = sizes.size() < 3 ? 0 : sizes[sizes.size() / 2];
        const size_t alike = std::ranges::count_if(
            sizes, [&](double size) { return std::abs(size - usual) <= 1e-4 * std::abs(usual); });
        if (sizes.size() < 10)
            return alike == sizes.size() && usual != 0 && (std::abs(usual) == 1 || alike >= 5);
        return usual != 0 && 10 * alike >= 7 * sizes.size();
    }
};

/// Seconds since 1970, or their thousandths and so on. A population can be as large and rise as
/// steadily, but neither by whole minutes nor within so narrow a range.
bool are_unix_times(double least, double most, const Steps &steps) {
    if (steps.sizes.size() < 3 || steps.order() == Order::unknown)
        return false;
    for (const double unit : {1e0, 1e3, 1e6, 1e9})
        if (least >= 1e8 * unit && most < 4e9 * unit)
            return std::ranges::all_of(
                       steps.sizes, [&](double size) { return std::fmod(size, 60 * unit) == 0; }) ||
                   (steps.sizes.size() >= 20 && most - least < 0.01 * least &&
                    std::min(steps.rises, steps.falls) == 0);
    return false;
}

void judge_numbers(const Sample &sample, const std::string &name, ColumnSurvey &survey) {
    const Steps steps(sample,
                      [&](size_t index) { return sample[index].number.value_or(std::nan("")); });
    std::vector<double> values;
    for (const Cell &cell : sample)
        if (cell.number)
            values.push_back(*cell.number);
    const auto [least, most] = std::ranges::minmax(values);
    const bool are_whole =
        std::ranges::all_of(values, [](double value) { return value == std::rint(value); });
    const bool is_ordered = steps.order() != Order::unknown;
    const bool is_regular = steps.are_regular();

    // A "time" may be a duration, so only one that runs one way is a clock.
    const bool named_date =
        is_among(name, {"date", "datum", "fecha", "datetime", "date time", "timestamp"}) ||
        ((are_whole || is_ordered) &&
         is_among(name, {"year", "yr", "jahr", "quarter", "month", "week", "weekday", "day", "hour",
                         "minute"})) ||
        (is_ordered &&
         (is_among(name, {"t", "ts", "period", "created", "created at"}) ||
          has_word(name, {"date", "time", "datetime", "timestamp", "epoch", "unix"})));
    const bool named_index =
        are_whole && is_ordered && is_among(name, {"idx", "row", "rownames", "#", "obs"});
    const bool named_identifier =
        are_whole && (has_word(name, {"id"}) ||
                      (survey.has_runs && is_among(name, {"sequence", "seq", "subject", "group",
                                                          "trial", "run", "session", "patient"})));
    survey.is_named_so = named_date || named_index || named_identifier;
    const bool are_years = is_regular && least >= 1500 && most < 2200;
    const bool are_compact = (least >= 1e7 || is_ordered) && values.size() >= 3 &&
                             std::ranges::all_of(values, is_compact_date);
    const bool numbers_groups = survey.has_runs && steps.sizes.size() >= 20 &&
                                steps.sizes.front() == 0 && steps.sizes.back() == 1;
    if (named_date || are_years || are_compact || are_unix_times(least, most, steps)) {
        survey.kind = Kind::dates;
        survey.order = steps.order();
    } else if (named_index || is_regular) {
        survey.kind = Kind::index;
    } else if (named_identifier || numbers_groups) {
        survey.kind = Kind::identifiers;
    } else {
        const bool is_constant = least == most && values.size() == sample.size();
        survey.kind = is_constant ? Kind::constant : Kind::numbers;
    }
}

void judge_words(const Sample &sample, ColumnSurvey &survey) {
    std::vector<std::optional<Moment>> moments;
    for (const Cell &cell : sample)
        moments.push_back(parse_moment(cell.text));
    const size_t others = std::count(moments.begin(), moments.end(), std::nullopt);
    survey.kind = 2 * others < sample.size() ? Kind::dates : Kind::text;
    if (survey.kind != Kind::dates)
        return;
    std::set<Order> orders;
    for (size_t reading = 0; reading < Moment().size(); ++reading) {
        const auto value = [&](size_t index) {
            const auto &moment = moments[index];
            return moment ? (*moment)[reading] : std::nan("");
        };
        size_t unread = 0;
        for (size_t index = 0; index < sample.size(); ++index)
            unread += std::isnan(value(index)) ? 1 : 0;
        if (unread == others)
            orders.insert(Steps(sample, value).order());
    }
    if (orders.size() == 1)
        survey.order = *orders.begin();
}

ColumnSurvey judge(const Sample &sample, const std::string &name) {
    ColumnSurvey survey;
    if (sample.empty())
        return survey;
    survey.example = sample[0].text;
    std::map<std::string_view, bool> is_number;
    size_t numbers = 0;
    size_t runs = 0;
    for (size_t index = 0; index < sample.size(); ++index) {
        is_number.emplace(sample[index].text, sample[index].number.has_value());
        numbers += sample[index].number ? 1 : 0;
        runs += index == 0 || sample[index].text != sample[index - 1].text ? 1 : 0;
    }
    const size_t distinct = is_number.size();
    const size_t distinct_numbers =
        std::ranges::count_if(is_number, [](const auto &entry) { return entry.second; });
    survey.varies = distinct > 1;
    survey.repeats = 2 * distinct <= sample.size();
    survey.has_runs = runs == distinct && survey.varies && survey.repeats;
    // Many uses of one word, such as a dash for "none", do not make text of a column of numbers.
    if (2 * numbers < sample.size() && 2 * distinct_numbers <= distinct)
        judge_words(sample, survey);
    else
        judge_numbers(sample, plain_name(name), survey);
    return survey;
}

/// A rare event leaves its column constant or empty in a sample. Adds the cells that differ.
void look_for_exceptions(const Columns &file, std::vector<Sample> &samples,
                         std::vector<ColumnSurvey> &surveys) {
    std::vector<size_t> doubtful;
    for (size_t column = 0; column < surveys.size(); ++column)
        if (surveys[column].kind == Kind::constant || surveys[column].kind == Kind::empty)
            doubtful.push_back(column);
    for (size_t row = 0; row < file.rows() && !doubtful.empty(); ++row)
        std::erase_if(doubtful, [&](size_t column) {
            const auto text = file.text(row, column);
            Sample &sample = samples[column];
            if (!text || (!sample.empty() && *text == sample[0].text))
                return false;
            const auto number = file.try_number(row, column);
            if (!sample.empty() && number == sample[0].number)
                return false;
            sample.push_back({file.rows() + row, std::string(*text), number});
            surveys[column] = judge(sample, file.names()[column]);
            return surveys[column].kind != Kind::constant;
        });
}

} // namespace

std::vector<ColumnSurvey> survey_columns(const Columns &file, std::optional<size_t> sequence,
                                         bool is_thorough) {
    std::vector<Sample> samples = take_samples(file, sequence);
    std::vector<ColumnSurvey> surveys;
    surveys.reserve(samples.size());
    for (size_t column = 0; column < samples.size(); ++column)
        surveys.push_back(judge(samples[column], file.names()[column]));
    if (is_thorough)
        look_for_exceptions(file, samples, surveys);
    // pandas and R write the names of the rows in a first column that has no name itself.
    const bool names_rows =
        surveys.size() > 1 && is_among(plain_name(file.names()[0]), {"", "unnamed 0"});
    if (names_rows && surveys[0].kind != Kind::dates && surveys[0].kind != Kind::empty) {
        surveys[0].kind = Kind::index;
        surveys[0].is_named_so = true;
    }
    return surveys;
}

} // namespace markov::cli
