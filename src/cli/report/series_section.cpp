// The series coloured by regime, above the probability of each state.
#include "cli/report/emission.hpp"
#include "cli/report/trace.hpp"

#include <array>
#include <cmath>

namespace markov::cli::report {
namespace {

constexpr size_t most_symbol_lanes = 8;

/// Draws panels from the top down.
class Timeline {
public:
    Timeline(const Findings &findings, Section &section)
        : findings_(findings), section_(section), axis_(findings) {}

    void add_numbers(int64_t column, double height);
    void add_symbols(int64_t column);
    void add_states();

    Html finish() const {
        return drawing(TimeAxis::drawing_width, y_, "The series and its states over time", marks_);
    }

private:
    /// Returns the top of the panel's plot.
    double begin_panel(const Html &title) {
        marks_ += label("title", 0, y_ + 14, title);
        return y_ += has_sequences() ? 38 : 26;
    }

    void end_panel(double top, double bottom) {
        if (has_sequences())
            marks_ += axis_.boundaries(top, bottom);
        marks_ += axis_.ticks(bottom);
        y_ = bottom + 32;
    }

    bool has_sequences() const { return findings_.series.lengths.size() > 1; }

    const Findings &findings_;
    Section &section_;
    TimeAxis axis_;
    Html marks_;
    double y_ = 0;
};

void Timeline::add_numbers(int64_t column, double height) {
    const Range range = bulk_range(findings_.column_values(column), 3).opened();
    const double margin = range.width() / 20;
    const double top = begin_panel(shortened(findings_.series.names[column], 100));
    const Scale y{{range.low - margin, range.high + margin}, top + height, top};
    marks_ += tints(findings_, axis_, top, height);
    marks_ += value_axis(y, TimeAxis::left, TimeAxis::right,
                         holds_counts(column_family(findings_.model, column)) ? 1 : 0);
    marks_ += trace(findings_, axis_, column, y) + outliers(findings_, axis_, column, y, section_);
    end_panel(top, top + height);
}

/// A lane for each symbol, with its share of each bin in the colour of the bin's commonest state.
void Timeline::add_symbols(int64_t column) {
    std::vector<double> totals(symbol_probabilities(findings_.model, 0, column).size());
    for (int64_t row = 0; row < findings_.rows(); ++row)
        if (const double value = findings_.value(row, column); !std::isnan(value))
            ++totals[static_cast<size_t>(value)];
    const std::vector<int64_t> symbols = largest(totals, most_symbol_lanes);
    const std::string &name = findings_.series.names[column];
    note_omission(section_, std::ssize(symbols), std::ssize(totals),
                  "symbols of " + shortened(name, 60) + ", the rarest");
    const bool is_binned = axis_.bins() < findings_.rows();
    const double top =
        begin_panel(shortened(name, 80) + (is_binned ? ": each symbol's share of the rows" : ""));
    constexpr double pitch = 36;
    marks_ += tints(findings_, axis_, top, pitch * static_cast<double>(symbols.size()));
    for (const int64_t symbol : symbols) {
        std::vector shares(colours, std::vector<double>(axis_.bins()));
        for (int64_t bin = 0; bin < axis_.bins(); ++bin) {
            std::array<double, colours> counts{};
            double present = 0;
            for (int64_t row = axis_.first_row(bin), end = axis_.first_row(bin + 1); row < end;
                 ++row) {
                const double value = findings_.value(row, column);
                present += std::isnan(value) ? 0 : 1;
                counts[findings_.path[row] % colours] +=
                    value == static_cast<double>(symbol) ? 1 : 0;
            }
            double count = 0;
            for (const double part : counts)
                count += part;
            if (count > 0)
                shares[std::ranges::max_element(counts) - counts.begin()][bin] =
                    std::max(count / present, 1 / pitch);
        }
        y_ += pitch;
        marks_ += label("end", TimeAxis::left - 6, y_ - 12,
                        shortened(findings_.symbol_name(column, symbol), 9));
        marks_ += path("rule", pen('M', TimeAxis::left, y_) + pen('H', TimeAxis::right));
        for (int64_t index = 0; index < colours; ++index)
            marks_ += path("solid " + colour(index), axis_.profile(shares[index], y_, pitch - 4));
    }
    end_panel(top, y_);
}

void Timeline::add_states() {
    const std::vector<int64_t> states = findings_.leading_states(most_listed_states);
    note_omission(section_, std::ssize(states), findings_.model.states,
                  "states' lanes, those least used");
    std::vector means(states.size(), std::vector<double>(axis_.bins()));
    auto peaks = means;
    auto decoded = means;
    for (int64_t bin = 0; bin < axis_.bins(); ++bin) {
        const int64_t first = axis_.first_row(bin);
        const int64_t end = axis_.first_row(bin + 1);
        for (int64_t row = first; row < end; ++row)
            for (size_t lane = 0; lane < states.size(); ++lane) {
                const double weight = findings_.weight(row, states[lane]);
                means[lane][bin] += weight / static_cast<double>(end - first);
                peaks[lane][bin] = std::max(peaks[lane][bin], weight);
                if (findings_.path[row] == states[lane])
                    decoded[lane][bin] = 1;
            }
    }
    const double top =
        begin_panel(findings_.probabilities.empty() ? "Share of the rows decoded to each state"
                                                    : "Probability of each state, from 0 to 1");
    const double height = states.size() <= 4 ? 36 : states.size() <= 12 ? 22 : 10;
    const double bar = states.size() <= 12 ? 4 : 2;
    for (size_t lane = 0; lane < states.size(); ++lane) {
        Html marks = label("end state", TimeAxis::left - 6, y_ + height / 2 + 4,
                           "State " + std::to_string(states[lane]));
        marks += path("track", axis_.profile(std::vector(axis_.bins(), 1.0), y_ + height, height));
        y_ += height;
        if (axis_.bins() < findings_.rows())
            marks += path("peak", axis_.profile(peaks[lane], y_, height));
        marks += path("probability", axis_.profile(means[lane], y_, height));
        marks += path("solid decoded", axis_.profile(decoded[lane], y_ + bar + 1, bar));
        marks_ += tag("g", {{"class", "lane " + colour(states[lane])}}, marks);
        y_ += 2 * bar + 2;
    }
    end_panel(top, y_);
}

} // namespace

Section series_section(const Findings &findings) {
    Section section{"series", "Regimes",
                    "Colour shows the most probable path of states. So does the bar under each "
                    "state's probability."};
    const int64_t columns = std::min(findings.model.columns, most_columns);
    note_omission(section, columns, findings.model.columns, "columns, the last");
    Timeline timeline(findings, section);
    for (int64_t column = 0; column < columns; ++column) {
        if (holds_symbols(column_family(findings.model, column)))
            timeline.add_symbols(column);
        else
            timeline.add_numbers(column, columns == 1 ? 220 : 130);
    }
    timeline.add_states();
    section.body = tag("div", {{"class", "scroll wide"}}, timeline.finish());
    if (findings.rows() > most_joined_rows)
        section.notes.push_back(
            "A pixel holds about " + amount(findings.rows() / TimeAxis::pixels, "row") +
            ". Numbers show as their range in each state, and a probability as its mean, with its "
            "peak in a paler shade. The bar shows even one row of a state.");
    if (findings.series.lengths.size() > 1)
        section.notes.emplace_back("Grey vertical marks divide the sequences.");
    if (findings.model.states > colours)
        section.notes.emplace_back("Colours repeat after eight states; the lanes tell them apart.");
    if (findings.probabilities.empty())
        section.notes.emplace_back("Left out: the probabilities, which are too many to hold. The "
                                   "most probable path stands in for them throughout.");
    return section;
}

} // namespace markov::cli::report
