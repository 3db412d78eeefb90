#include "cli/report/time_axis.hpp"

#include "cli/report/chart.hpp"

#include <cmath>

namespace markov::cli::report {
namespace {

constexpr double character_width = 6.6;
constexpr size_t longest_date = 26;
/// More lines across the drawing would hide it.
constexpr size_t most_full_boundaries = 60;

/// The year of "1871" or "1871-03-01", or else -1.
int year_of(const std::string &date) {
    const size_t digits = std::min(date.find_first_not_of("0123456789"), date.size());
    return digits == 4 && (date.size() == 4 || date[4] == '-' || date[4] == '/') ? std::stoi(date)
                                                                                 : -1;
}

/// The bins in which round years begin. None unless the dates ascend through a few years.
std::vector<Tick> year_ticks(const std::vector<std::string> &dates) {
    std::vector<int> years(dates.size());
    std::ranges::transform(dates, years.begin(), year_of);
    if (years.front() < 0 || !std::ranges::is_sorted(years) || years.back() - years.front() < 3)
        return {};
    const int step = static_cast<int>(
        std::lround(round_step(std::max(1.0, (years.back() - years.front()) / 12.0))));
    std::vector<Tick> ticks;
    for (size_t bin = 1; bin < years.size(); ++bin)
        if (years[bin] / step != years[bin - 1] / step)
            ticks.push_back({static_cast<double>(bin), std::to_string(years[bin])});
    return ticks;
}

} // namespace

TimeAxis::TimeAxis(const Findings &findings)
    : findings_(findings), rows_(findings.rows()), bins_(std::min(rows_, pixels)),
      breaks_(rows_ + 1) {
    int64_t row = 0;
    breaks_[0] = true;
    for (const int64_t length : findings.series.lengths)
        breaks_[row += length] = true;
}

std::string TimeAxis::profile(std::span<const double> shares, double base, double height) const {
    std::string steps;
    double x = left;
    double level = 0;
    for (int64_t bin = 0; bin <= bins_; ++bin) {
        const double next = bin < bins_ ? std::round(shares[bin] * height) : 0;
        if (next == level)
            continue;
        const double start =
            std::round(left + static_cast<double>(bin * pixels) / static_cast<double>(bins_));
        steps += pen('h', start - x) + pen('v', level - next);
        x = start;
        level = next;
    }
    return steps.empty() ? steps : pen('M', left, base) + steps;
}

Html TimeAxis::ticks(double y) const {
    Html labels;
    std::string lines = pen('M', left, y) + pen('H', right);
    double taken = 0;
    const auto mark = [&](int64_t row, const std::string &text) {
        const double half =
            character_width * static_cast<double>(std::min(characters(text), longest_date)) / 2;
        const double x = middle(row);
        if (x - half < taken || x + half > drawing_width)
            return;
        taken = x + half + 8;
        lines += pen('M', x, y) + "v5";
        labels += label("middle time", x, y + 18, shortened(text, longest_date));
    };
    if (!findings_.date) {
        labels = label("", 0, y + 18, "row");
        for (const Tick &tick : round_ticks({0, static_cast<double>(rows_) - 0.5}, 10, 1))
            mark(std::llround(tick.value), tick.text);
        return path("axis", lines) + labels;
    }
    std::vector<std::string> dates;
    size_t longest = 0;
    for (int64_t bin = 0; bin < bins_; ++bin) {
        dates.push_back(findings_.date(first_row(bin)));
        longest = std::clamp(characters(dates.back()), longest, longest_date);
    }
    const std::vector<Tick> years = year_ticks(dates);
    for (const Tick &tick : years)
        mark(first_row(std::llround(tick.value)), tick.text);
    const double room = character_width * static_cast<double>(longest) + 40;
    const int64_t stride = std::llround(std::ceil(room * static_cast<double>(bins_) / pixels));
    for (int64_t bin = 0; years.empty() && bin < bins_; bin += stride)
        mark(first_row(bin), dates[bin]);
    return path("axis", lines) + labels;
}

Html TimeAxis::boundaries(double top, double bottom) const {
    const std::span lengths = findings_.series.lengths;
    const bool is_full = lengths.size() <= most_full_boundaries;
    Html names;
    std::string lines;
    double last = left;
    int64_t row = 0;
    for (size_t sequence = 0; sequence < lengths.size(); row += lengths[sequence++]) {
        const double x = std::round(edge(row));
        if (row > 0 && (x > last || lines.empty())) {
            lines += pen('M', x, top - 14) + pen('V', is_full ? bottom : top - 6);
            last = x;
        }
        const double room = (edge(row + lengths[sequence]) - x - 6) / (character_width + 1);
        if (sequence >= findings_.series.sequence_names.size())
            continue;
        const std::string &name = findings_.series.sequence_names[sequence];
        if (room >= static_cast<double>(std::min<size_t>(characters(name), 5)))
            names += label("sequence", x + 4, top - 4, shortened(name, static_cast<size_t>(room)));
    }
    return path(is_full ? "boundary" : "axis", lines) + names;
}

} // namespace markov::cli::report
