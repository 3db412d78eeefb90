#include "cli/series/dates.hpp"

#include "cli/series/words.hpp"

#include <cmath>
#include <limits>
#include <vector>

namespace markov::cli {
namespace {

constexpr double no_date = std::numeric_limits<double>::quiet_NaN();
constexpr std::string_view digits = "0123456789";
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";

std::string_view take(std::string_view &text, std::string_view set) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(set));
    text.remove_prefix(taken.size());
    return taken;
}

struct Field {
    explicit Field(std::string_view text) : width(text.size()) {
        for (const char digit : text)
            value = 10 * value + (digit - '0');
    }

    double year() const {
        return width == 4 ? value : width == 2 ? value + (value < 69 ? 2000 : 1900) : no_date;
    }

    size_t width;
    double value = 0;
};

/// Every month counts as 31 days, which keeps the order.
double day_number(double year, double month, double day) {
    const bool is_date = month >= 1 && month <= 12 && day >= 1 && day <= 31;
    return is_date ? (year * 12 + month) * 31 + day : no_date;
}

/// The position from 1 of the name that begins with a word of three letters or more; else 0.
int position_among(std::string_view word, std::initializer_list<std::string_view> names) {
    const auto *const found = std::find_if(names.begin(), names.end(), [&](std::string_view name) {
        return word.size() >= 3 && name.starts_with(word);
    });
    return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

/// The pieces of a date, in the order written.
struct Pieces {
    std::vector<Field> fields;
    int named_month = 0;
    /// The Q of 2024Q1, or the W of 2024-W05, as that many parts of a year.
    int periods = 12;
    std::optional<double> seconds;

    bool add_word(std::string_view word) {
        if (const int month = position_among(word, {"january", "february", "march", "april", "may",
                                                    "june", "july", "august", "september",
                                                    "october", "november", "december"}))
            named_month = month;
        else if (word == "q" || word == "w")
            periods = word == "q" ? 4 : 53;
        else
            return is_among(word, {"t", "m", "st", "nd", "rd", "th", "of", "at"}) ||
                   position_among(word, {"monday", "tuesday", "wednesday", "thursday", "friday",
                                         "saturday", "sunday"}) > 0;
        return true;
    }

    /// Takes the ":30:15.5 pm" that follows an hour.
    void add_time(double hour, std::string_view &rest) {
        double within_hour = 0;
        for (const double unit : {60, 1})
            if (!take(rest, ":").empty())
                within_hour += unit * Field(take(rest, digits)).value;
        if (!take(rest, ".,").empty()) {
            const Field fraction(take(rest, digits).substr(0, 9));
            within_hour += fraction.value / std::pow(10.0, static_cast<double>(fraction.width));
        }
        take(rest, " ");
        if (rest.starts_with("am") || rest.starts_with("pm"))
            hour = std::fmod(hour, 12) + (rest.starts_with("pm") ? 12 : 0);
        seconds = 3600 * hour + within_hour;
    }

    Moment days() const {
        const auto always = [](double day) { return Moment{day, day, day}; };
        if (fields.empty())
            return always(seconds && named_month == 0 ? 0 : no_date);
        const Field &first = fields.front();
        const Field &last = fields.back();
        if (named_month > 0 && fields.size() == 1)
            return {day_number(0, named_month, first.value),
                    day_number(0, named_month, first.value),
                    day_number(first.year(), named_month, 1)};
        if (fields.size() == 1)
            return always(first.width == 8 && is_compact_date(first.value) ? first.value : no_date);
        if (fields.size() == 2) {
            const bool year_leads = first.width == 4;
            const Field &year = year_leads ? first : last;
            const double part = (year_leads ? last : first).value;
            if (named_month > 0)
                return always(day_number(year.year(), named_month, part));
            const bool is_period =
                (year.width == 4 || periods == 4) && part >= 1 && part <= periods;
            return always(is_period ? year.year() * periods + part : no_date);
        }
        if (fields.size() > 3 || named_month > 0)
            return always(no_date);
        return {day_number(last.year(), fields[1].value, first.value),
                day_number(last.year(), first.value, fields[1].value),
                day_number(first.year(), fields[1].value, last.value)};
    }
};

} // namespace

std::optional<Moment> parse_moment(std::string_view text) {
    const std::string lower = lower_case(text);
    std::string_view rest = lower;
    Pieces pieces;
    // What follows a time is its zone, which is ignored.
    while (!rest.empty() && !pieces.seconds) {
        if (const std::string_view number = take(rest, digits); !number.empty()) {
            if (rest.starts_with(':') && number.size() <= 2)
                pieces.add_time(Field(number).value, rest);
            else
                pieces.fields.emplace_back(number);
        } else if (const std::string_view word = take(rest, letters);
                   word.empty() ? take(rest, " -/.,:'").empty() : !pieces.add_word(word)) {
            return std::nullopt;
        }
    }
    Moment moment = pieces.days();
    for (double &reading : moment)
        reading = 86400 * reading + pieces.seconds.value_or(0);
    if (std::ranges::all_of(moment, [](double reading) { return std::isnan(reading); }))
        return std::nullopt;
    return moment;
}

bool is_compact_date(double value) {
    if (value != std::rint(value) || value < 1e5 || value >= 1e14)
        return false;
    auto day = static_cast<int64_t>(value);
    if (day < 1'000'000)
        day = 100 * day + 1;
    for (; day >= 100'000'000; day /= 100)
        if (day % 100 >= 60)
            return false;
    const int64_t year = day / 10'000;
    return year >= 1700 && year < 2200 &&
           !std::isnan(
               day_number(0, static_cast<double>(day / 100 % 100), static_cast<double>(day % 100)));
}

} // namespace markov::cli
