#include "cli/report/trace.hpp"

#include <array>
#include <cmath>

namespace markov::cli::report {
namespace {

constexpr size_t most_tinted_stays = 150;
constexpr int64_t most_dotted_rows = 250;

/// Path steps for each colour.
using Strokes = std::array<std::string, colours>;

Html paths(const std::string &kind, const Strokes &strokes) {
    Html marks;
    for (int64_t index = 0; index < colours; ++index)
        marks += path(kind + " " + colour(index), strokes[index]);
    return marks;
}

/// Whether the line goes on from a row to its neighbour.
bool joins(const Findings &findings, const TimeAxis &axis, int64_t row, int64_t other,
           int64_t column) {
    return !axis.breaks_before(std::max(row, other)) && !std::isnan(findings.value(other, column));
}

/// The value at which a row's stretch of the line ends, on the way to its neighbour.
double halfway(const Findings &findings, const TimeAxis &axis, int64_t row, int64_t other,
               int64_t column) {
    return findings.value(row, column) / 2 +
           findings.value(joins(findings, axis, row, other, column) ? other : row, column) / 2;
}

Html line(const Findings &findings, const TimeAxis &axis, int64_t column, const Scale &y) {
    Strokes lines;
    Strokes dots;
    for (int64_t row = 0; row < findings.rows(); ++row) {
        const double value = findings.value(row, column);
        if (std::isnan(value))
            continue;
        const auto here = [&](char command) { return pen(command, axis.middle(row), y(value)); };
        const auto toward = [&](char command, int64_t other) {
            return pen(command, axis.edge(std::max(row, other)),
                       (y(value) + y(findings.value(other, column))) / 2);
        };
        const int32_t state = findings.path[row];
        std::string &steps = lines[state % colours];
        if (!joins(findings, axis, row, row - 1, column))
            steps += here('M') + "h0";
        else if (findings.path[row - 1] != state)
            steps += toward('M', row - 1) + here('L');
        else
            steps += here('L');
        if (joins(findings, axis, row, row + 1, column) && findings.path[row + 1] != state)
            steps += toward('L', row + 1);
        if (findings.rows() <= most_dotted_rows)
            dots[state % colours] += here('M') + "h0";
    }
    return paths("line", lines) + paths("line dots", dots);
}

/// In each pixel, a stroke from the least to the greatest value of each colour. Shorter strokes lie
/// on top of longer ones, so that none is hidden.
Html extremes(const Findings &findings, const TimeAxis &axis, int64_t column, const Scale &y) {
    std::array<Strokes, colours> layers;
    for (int64_t bin = 0; bin < axis.bins(); ++bin) {
        std::array<Range, colours> ranges;
        ranges.fill({HUGE_VAL, -HUGE_VAL});
        const int64_t first = axis.first_row(bin);
        const int64_t last = axis.first_row(bin + 1) - 1;
        for (int64_t row = first; row <= last; ++row) {
            const double value = findings.value(row, column);
            if (std::isnan(value))
                continue;
            const int32_t state = findings.path[row];
            // Between rows of one state and pixel, the line stays within their range.
            const double before = row == first || findings.path[row - 1] != state
                                      ? halfway(findings, axis, row, row - 1, column)
                                      : value;
            const double after = row == last || findings.path[row + 1] != state
                                     ? halfway(findings, axis, row, row + 1, column)
                                     : value;
            Range &range = ranges[state % colours];
            range = {std::min({range.low, value, before, after}),
                     std::max({range.high, value, before, after})};
        }
        for (Strokes &layer : layers) {
            const auto widest = std::ranges::max_element(ranges, {}, &Range::width);
            if (widest->width() < 0)
                break;
            const double top = std::round(y(widest->high));
            layer[widest - ranges.begin()] +=
                pen('M', TimeAxis::left + static_cast<double>(bin) + 0.5, top) +
                pen('v', std::round(y(widest->low)) - top);
            *widest = {HUGE_VAL, -HUGE_VAL};
        }
    }
    Html marks;
    for (const Strokes &layer : layers)
        marks += paths("extremes", layer);
    return marks;
}

} // namespace

Html tints(const Findings &findings, const TimeAxis &axis, double top, double height) {
    Strokes areas;
    size_t stays = 0;
    for (int64_t first = 0, row = 1; row <= findings.rows(); ++row) {
        if (row < findings.rows() && findings.path[row] == findings.path[first])
            continue;
        if (++stays > most_tinted_stays)
            return "";
        areas[findings.path[first] % colours] += pen('M', axis.edge(first), top) +
                                                 pen('H', axis.edge(row)) + pen('v', height) +
                                                 pen('H', axis.edge(first));
        first = row;
    }
    return paths("tint", areas);
}

Html trace(const Findings &findings, const TimeAxis &axis, int64_t column, const Scale &y) {
    return (findings.rows() <= most_joined_rows ? line : extremes)(findings, axis, column, y);
}

Html outliers(const Findings &findings, const TimeAxis &axis, int64_t column, const Scale &y,
              Section &section) {
    Strokes arrows;
    std::array<double, 2> taken{};
    int64_t count = 0;
    double furthest = y.range.low;
    for (int64_t row = 0; row < findings.rows(); ++row) {
        const double value = findings.value(row, column);
        if (std::isnan(value) || y.range.holds(value))
            continue;
        if (count++ == 0 || std::abs(value - y.range.low) > std::abs(furthest - y.range.low))
            furthest = value;
        const bool is_high = value > y.range.high;
        if (const double x = axis.middle(row); x >= taken[is_high ? 1 : 0]) {
            arrows[findings.path[row] % colours] +=
                pen('M', x, y(value)) + (is_high ? "m0-3l5 8h-10z" : "m0 3l5-8h-10z");
            taken[is_high ? 1 : 0] = x + 4;
        }
    }
    if (count > 0)
        section.notes.push_back("Triangles mark " + amount(count, "value") + " of " +
                                shortened(findings.series.names[column], 60) +
                                " beyond the axis, as far as " + significant(furthest) + ".");
    return paths("outlier", arrows);
}

} // namespace markov::cli::report
