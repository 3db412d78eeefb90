#include "cli/report/chart.hpp"

#include <algorithm>
#include <cmath>

namespace markov::cli::report {
namespace {

constexpr double chart_width = 320;
constexpr double chart_height = 170;

} // namespace

Range Range::opened() const {
    const double size = std::max(std::abs(low), std::abs(high));
    if (width() > std::max(1e-13 * size, 1e-300))
        return *this;
    const double margin = size > 1e-290 ? size / 10 : 1;
    return {low - margin, high + margin};
}

Range bulk_range(std::vector<double> values, double reach) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty())
        return {};
    const int64_t count = std::ssize(values);
    const int64_t trimmed = count < 10 ? 0 : 1 + count / 200;
    const auto ranked = [&](int64_t rank) {
        std::nth_element(values.begin(), values.begin() + rank, values.end());
        return values[rank];
    };
    Range range{ranked(trimmed), ranked(count - 1 - trimmed)};
    const double margin = range.width() > 0 ? reach * range.width() : HUGE_VAL;
    const Range fence{range.low - margin, range.high + margin};
    for (const double value : values)
        if (fence.holds(value))
            range = {std::min(range.low, value), std::max(range.high, value)};
    // So that widths and margins stay finite.
    return {std::clamp(range.low, -1e300, 1e300), std::clamp(range.high, -1e300, 1e300)};
}

double Scale::operator()(double value) const {
    return from + (to - from) * std::clamp((value - range.low) / range.width(), 0.0, 1.0);
}

double round_step(double least) {
    const double power = std::pow(10.0, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5})
        if (factor * power >= least)
            return factor * power;
    return 10 * power;
}

std::vector<Tick> round_ticks(Range range, double most, double least_step) {
    const double step = round_step(std::max(range.width() / most, least_step));
    const double size = std::max({std::abs(range.low), std::abs(range.high), step});
    const int last_place = static_cast<int>(std::floor(std::log10(step) + 1e-9));
    const int digits = static_cast<int>(std::floor(std::log10(size))) - last_place + 1;
    const bool is_plain = (last_place >= -5 && size < 1e8) || digits > 6;
    std::vector<Tick> ticks;
    for (int64_t index = std::llround(std::ceil(range.low / step - 1e-9));; ++index) {
        const double value = static_cast<double>(index) * step;
        if (value > range.high + 1e-9 * step)
            return ticks;
        ticks.push_back({value, is_plain ? fixed(value, std::max(0, -last_place))
                                         : significant(value, std::max(digits, 1))});
    }
}

Html value_axis(const Scale &y, double left, double right, double least_step) {
    Html labels;
    std::string lines;
    for (const auto &[value, text] : round_ticks(y.range, 5.5, least_step)) {
        lines += pen('M', left, y(value)) + pen('H', right);
        // A value too long for the margin stands on its line.
        labels += 6 * static_cast<double>(characters(text)) < left - 6
                      ? label("end", left - 6, y(value) + 4, text)
                      : label("halo", 0, y(value) + 4, text);
    }
    return path("rule", lines) + labels;
}

Chart::Chart(Range across, Range up, bool has_values)
    : x{across, has_values ? 44.0 : 12.0, chart_width - 12}, y{up, chart_height - 22, 8} {
    if (has_values)
        marks_ = value_axis(y, x.from, x.to);
    marks_ += path("axis", pen('M', x.from, y.from) + pen('H', x.to));
}

void Chart::mark_across(double least_step) {
    std::vector<Tick> ticks;
    for (int most = 7; most > 0; --most) {
        ticks = round_ticks(x.range, most, least_step);
        size_t longest = 0;
        for (const Tick &tick : ticks)
            longest = std::max(longest, characters(tick.text));
        if (ticks.size() < 2 ||
            x(ticks[1].value) - x(ticks[0].value) > 7 * static_cast<double>(longest + 2))
            break;
    }
    std::erase_if(ticks, [&](const Tick &tick) {
        const double half = 3.1 * static_cast<double>(characters(tick.text));
        return x(tick.value) < half || x(tick.value) + half > chart_width;
    });
    mark_across(ticks);
}

void Chart::mark_across(const std::vector<Tick> &ticks) {
    std::string lines;
    for (const auto &[value, text] : ticks) {
        lines += pen('M', x(value), y.from) + "v4";
        marks_ += label("middle", x(value), y.from + 17, text);
    }
    marks_ += path("axis", lines);
}

double Chart::middle(size_t index, size_t count) const {
    return std::lerp(x.from, x.to, (static_cast<double>(index) + 0.5) / static_cast<double>(count));
}

void Chart::bars(const std::string &classes, std::span<const double> heights) {
    const double pitch = (x.to - x.from) / static_cast<double>(heights.size());
    const double width = std::min(pitch - std::max(1.0, pitch / 12), 56.0);
    std::string steps;
    for (size_t index = 0; index < heights.size(); ++index)
        if (y.from - y(heights[index]) >= 0.05)
            steps += pen('M', middle(index, heights.size()) - width / 2, y.from) +
                     pen('V', y(heights[index])) + pen('h', width) + pen('V', y.from);
    marks_ += path(classes, steps);
}

void Chart::dots(std::span<const double> heights) {
    std::string steps;
    for (size_t index = 0; index < heights.size(); ++index)
        steps += pen('M', middle(index, heights.size()), y(heights[index])) + "h0";
    marks_ += path("fitted dots", steps);
}

void Chart::curve(std::span<const double> heights) {
    std::string steps;
    for (size_t index = 0; index < heights.size(); ++index)
        steps += pen(index == 0 ? 'M' : 'L', middle(index, heights.size()), y(heights[index]));
    marks_ += path("fitted", steps);
}

Html Chart::figure(const Html &title, const Html &caption, std::string_view description) const {
    return tag("figure", tag("h4", title) +
                             drawing(chart_width, chart_height, description, marks_) +
                             tag("figcaption", caption));
}

Html grid(const Html &figures) {
    return tag("div", {{"class", "grid"}}, figures);
}

} // namespace markov::cli::report
