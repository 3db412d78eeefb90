// Each state's fitted distribution over its histogram.
#include "cli/report/emission.hpp"
#include "cli/report/findings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace markov::cli::report {
namespace {

constexpr size_t most_bars = 20;
constexpr int64_t most_bins = 40;
constexpr int64_t curve_points = 160;
/// With fewer values than this, a state's range comes from the model too.
constexpr size_t few_values = 10;

double top_of(std::span<const double> heights) {
    return *std::ranges::max_element(heights);
}

/// The heights that a chart shows. A pole in the density must not flatten the bars.
Range height_range(std::span<const double> observed, std::span<const double> fitted) {
    const double bars = top_of(observed);
    const double top =
        std::max(bars, bars > 0 ? std::min(top_of(fitted), 2 * bars) : top_of(fitted));
    return {0, top > 1e-9 ? 1.05 * top : 1};
}

Range joined(Range a, Range b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// Equal bins. Those of counts hold equally many whole numbers, and begin at a half.
struct Bins {
    Range range;
    int64_t count = 0;

    Bins(Range values, const std::string &family, double weight)
        : range(values),
          count(std::clamp<int64_t>(std::llround(3 * std::cbrt(weight)), 8, most_bins)) {
        if (holds_counts(family)) {
            const double numbers = std::max(values.width() + 1, 4.0);
            const double size = std::ceil(numbers / most_bins);
            count = std::llround(std::ceil(numbers / size));
            range = {values.low - 0.5, values.low - 0.5 + size * static_cast<double>(count)};
        } else if (family == "von_mises") {
            range = {-std::numbers::pi, std::numbers::pi};
        } else {
            const double margin = range.opened().width() / 12;
            range = {range.opened().low - margin, range.opened().high + margin};
            if (family.ends_with("gamma") || family == "exponential" || family == "log_normal")
                range.low = std::max(range.low, 0.0);
        }
        range = range.opened();
    }
};

/// The fitted probability of each of `cells` equal parts of the range, per bin's width.
std::vector<double> fitted_shares(const Emission &emission, const Bins &bins, int64_t cells,
                                  const std::string &family) {
    std::vector<double> edges(cells + 1);
    for (int64_t cell = 0; cell <= cells; ++cell) {
        const double edge = std::lerp(bins.range.low, bins.range.high,
                                      static_cast<double>(cell) / static_cast<double>(cells));
        // An angle's distribution function starts again at pi.
        edges[cell] = holds_counts(family)    ? std::floor(edge)
                      : family == "von_mises" ? edge * (1 - 1e-12)
                                              : edge;
    }
    const std::vector<double> levels = emission.cdf(edges);
    std::vector<double> shares(cells);
    for (int64_t cell = 0; cell < cells; ++cell)
        shares[cell] = (levels[cell + 1] - levels[cell]) * static_cast<double>(cells) /
                       static_cast<double>(bins.count);
    return shares;
}

/// A state whose values fill a fair part of the column's range shares its axis with the others.
Range state_range(const Findings &findings, const std::vector<double> &values, int64_t state,
                  const Emission &emission, Range shared) {
    std::vector<double> own;
    for (size_t row = 0; row < values.size(); ++row)
        if (findings.path[row] == state && std::isfinite(values[row]))
            own.push_back(values[row]);
    const size_t count = own.size();
    Range range = bulk_range(std::move(own), 0.5);
    if (count < few_values || range.width() == 0)
        range = count == 0 ? emission.bulk() : joined(range, emission.bulk());
    const Range both = joined(range, shared);
    return range.width() > both.width() / 4 ? both : range;
}

Html histogram(const Findings &findings, const std::vector<double> &values, Range shared,
               int64_t state, int64_t column) {
    const std::string family = column_family(findings.model, column);
    const Emission emission(findings.engine, findings.model, state, column);
    const Bins bins(state_range(findings, values, state, emission, shared), family,
                    findings.states[state].weight);
    const bool has_atom = family == "zero_inflated_gamma";
    const Scale position{bins.range, 0, static_cast<double>(bins.count)};
    std::vector<double> observed(bins.count);
    double total = 0;
    double zeros = 0;
    double outside = 0;
    for (int64_t row = 0; row < std::ssize(values); ++row) {
        const double value = values[row];
        const double weight = std::isnan(value) ? 0 : findings.weight(row, state);
        if (weight == 0)
            continue;
        total += weight;
        if (has_atom && value == 0)
            zeros += weight;
        else if (!bins.range.holds(value))
            outside += weight;
        else
            observed[std::min(static_cast<int64_t>(position(value)), bins.count - 1)] += weight;
    }
    const bool is_empty = total < 0.5;
    for (double &share : observed)
        share = is_empty ? 0 : share / total;
    const bool is_count = holds_counts(family);
    const auto fitted = fitted_shares(emission, bins, is_count ? bins.count : curve_points, family);

    Chart chart(bins.range, height_range(observed, fitted), false);
    chart.bars("bars " + colour(state), observed);
    if (is_count)
        chart.dots(fitted);
    else
        chart.curve(fitted);
    chart.mark_across(is_count ? 1 : 0);
    Html caption = emission.description() + ".";
    if (is_empty)
        caption += " No values belong to it.";
    if (!is_empty && has_atom)
        caption += " Not drawn: the zeros, " + percent(zeros / total) + " of its values.";
    if (!is_empty && outside >= 0.5)
        caption += " Beyond the axis: " + percent(outside / total) + " of its values.";
    return chart.figure(state_badge(state), caption, "A histogram with the fitted distribution");
}

Html histograms(const Findings &findings, const std::vector<int64_t> &states, int64_t column) {
    const std::string family = column_family(findings.model, column);
    std::vector<double> values = findings.column_values(column);
    if (family == "von_mises")
        for (double &value : values)
            value = std::remainder(value, 2 * std::numbers::pi);
    const bool is_regression = family == "regression";
    const Range shared = is_regression ? Range{} : bulk_range(values, 0.5);
    Html figures;
    for (const int64_t state : states) {
        if (is_regression)
            values = findings.regression_errors(state);
        figures += histogram(findings, values, shared, state, column);
    }
    return figures;
}

/// The state's weighted count of each symbol of a column, or of each outcome of a multinomial.
std::vector<double> symbol_counts(const Findings &findings, int64_t state, int64_t column) {
    std::vector<double> counts(symbol_probabilities(findings.model, state, column).size());
    const bool is_multinomial = column_family(findings.model, column) == "multinomial";
    for (int64_t row = 0, rows = findings.rows(); row < rows; ++row) {
        const double weight = findings.weight(row, state);
        if (!is_multinomial) {
            if (const double value = findings.value(row, column); !std::isnan(value))
                counts[static_cast<size_t>(value)] += weight;
            continue;
        }
        bool is_complete = weight > 0;
        for (int64_t outcome = 0; is_complete && outcome < findings.model.columns; ++outcome)
            is_complete = !std::isnan(findings.value(row, outcome));
        for (int64_t outcome = 0; is_complete && outcome < findings.model.columns; ++outcome)
            counts[outcome] += weight * findings.value(row, outcome);
    }
    return counts;
}

Html symbol_bars(const Findings &findings, int64_t state, int64_t column) {
    const std::vector<double> probabilities = symbol_probabilities(findings.model, state, column);
    const std::vector<double> counts = symbol_counts(findings, state, column);
    const double total = std::reduce(counts.begin(), counts.end());
    // Long names need wide bars.
    std::vector<int64_t> symbols = largest(probabilities, most_bars);
    size_t longest = 0;
    for (const int64_t symbol : symbols)
        longest = std::max(longest, characters(findings.symbol_name(column, symbol)));
    constexpr size_t room = 40;
    symbols = largest(probabilities, std::min(most_bars, room / std::min<size_t>(longest + 1, 6)));

    std::vector<double> observed;
    std::vector<double> fitted;
    std::vector<Tick> ticks;
    Html caption;
    for (const int64_t symbol : symbols) {
        const std::string name = findings.symbol_name(column, symbol);
        ticks.push_back({static_cast<double>(ticks.size()) + 0.5,
                         shortened(name, std::max<size_t>(room / symbols.size() - 1, 1))});
        observed.push_back(total < 0.5 ? 0 : counts[symbol] / total);
        fitted.push_back(probabilities[symbol]);
        if (symbols.size() <= 6)
            caption.append(caption.empty() ? "" : ", ") +=
                shortened(name, 24) + ": " + significant(probabilities[symbol], 3);
    }
    caption += caption.empty() ? "" : ". ";
    if (symbols.size() < probabilities.size())
        caption += "Left out: the least probable " +
                   whole(std::ssize(probabilities) - std::ssize(symbols)) + " of " +
                   whole(std::ssize(probabilities)) + ". ";
    if (total < 0.5)
        caption += "No values belong to it.";
    Chart chart({0, static_cast<double>(symbols.size())},
                {0, 1.1 * std::max(top_of(observed), top_of(fitted))}, true);
    chart.bars("bars " + colour(state), observed);
    chart.dots(fitted);
    chart.mark_across(ticks);
    return chart.figure(state_badge(state), caption, "Observed shares with fitted probabilities");
}

} // namespace

Section distributions_section(const Findings &findings) {
    Section section{"distributions", "Distributions",
                    "Bars are the data, each row weighted by its probability of being in the "
                    "state. Black lines and dots are the model."};
    const std::string_view family = findings.model.family;
    if (family.ends_with("likelihood") || family == "network") {
        section.introduction =
            family == "network"
                ? "A network scores the states, and has no distributions."
                : "A model of supplied likelihoods has no distributions of its own.";
        return section;
    }
    const bool is_joint = family == "regression" || family == "multinomial";
    const int64_t all = is_joint ? 1 : findings.model.columns;
    const int64_t columns = std::min(all, most_columns);
    const std::vector<int64_t> states =
        findings.leading_states(columns > 2 ? most_charted_states / 2 : most_charted_states);
    note_omission(section, columns, all, "columns, the last");
    note_omission(section, std::ssize(states), findings.model.states, "states, those least used");
    for (int64_t column = 0; column < columns; ++column) {
        Html title = shortened(findings.series.names[column], 100);
        Html figures;
        if (family == "multinomial" || holds_symbols(column_family(findings.model, column)))
            for (const int64_t state : states)
                figures += symbol_bars(findings, state, column);
        else
            figures = histograms(findings, states, column);
        if (family == "multinomial")
            title = "Each outcome's share, in the rows that lack nothing";
        else if (family == "regression")
            title += ", less the state's prediction";
        section.body += tag("h3", title) + grid(figures);
    }
    if (all > 1 && (family == "gaussian" || family == "gaussian_mixture"))
        section.notes.emplace_back("Each column is shown alone, without its correlations.");
    return section;
}

} // namespace markov::cli::report
