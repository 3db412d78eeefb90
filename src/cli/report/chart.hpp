// Axes, and the small charts that the report lays out in grids.
#pragma once

#include "cli/report/markup.hpp"

#include <span>

namespace markov::cli::report {

struct Range {
    double low = 0;
    double high = 0;

    double width() const { return high - low; }
    bool holds(double value) const { return value >= low && value <= high; }
    /// The same, unless it is too narrow to divide.
    Range opened() const;
};

/// The range of the finite `values`, less outliers: those further from the middle 99% than `reach`
/// times its width.
Range bulk_range(std::vector<double> values, double reach);

/// Takes an open range to pixels. Values beyond it go to its ends.
struct Scale {
    Range range;
    double from = 0;
    double to = 0;

    double operator()(double value) const;
};

struct Tick {
    double value = 0;
    Html text;
};

/// The least of 1, 2 and 5 times a power of ten that is `least` or more.
double round_step(double least);

/// At most `most` + 1 round values of an open range, `least_step` or more apart.
std::vector<Tick> round_ticks(Range range, double most, double least_step = 0);

/// Grid lines from `left` to `right`, with their values before them.
Html value_axis(const Scale &y, double left, double right, double least_step = 0);

class Chart {
public:
    /// The left axis is drawn only if `has_values`.
    Chart(Range across, Range up, bool has_values);

    /// Round values, as many as have room.
    void mark_across(double least_step = 0);
    void mark_across(const std::vector<Tick> &ticks);

    void add(const Html &marks) { marks_ += marks; }
    /// Bars that divide the width equally, and a dot above the middle of each.
    void bars(const std::string &classes, std::span<const double> heights);
    void dots(std::span<const double> heights);
    /// Through the middles of equal divisions of the width.
    void curve(std::span<const double> heights);

    Html figure(const Html &title, const Html &caption, std::string_view description) const;

    Scale x;
    Scale y;

private:
    double middle(size_t index, size_t count) const;

    Html marks_;
};

/// Figures side by side, as many as fit.
Html grid(const Html &figures);

} // namespace markov::cli::report
