// The likelihood, the information criteria, and checks of the pseudo-residuals.
#include "cli/report/emission.hpp"
#include "cli/report/findings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace markov::cli::report {
namespace {

constexpr int64_t most_lags = 30;
constexpr size_t fewest_residuals = 5;
/// Residuals count as at most this in a mean or a correlation. An angle's may be infinite.
constexpr double largest_residual = 1e6;

double normal_cdf(double value) {
    return std::erfc(-value / std::numbers::sqrt2) / 2;
}

double normal_quantile(double level) {
    Range bracket{-9, 9};
    for (int round = 0; round < 30; ++round) {
        const double middle = std::midpoint(bracket.low, bracket.high);
        (normal_cdf(middle) < level ? bracket.low : bracket.high) = middle;
    }
    return bracket.low;
}

struct Residuals {
    Residuals(const Findings &findings, int64_t column) {
        for (size_t index = column; index < findings.residuals.size();
             index += findings.model.columns) {
            by_row.push_back(
                std::clamp(findings.residuals[index], -largest_residual, largest_residual));
            if (!std::isnan(by_row.back()))
                sorted.push_back(by_row.back());
        }
        std::ranges::sort(sorted);
        mean = std::reduce(sorted.begin(), sorted.end()) / count();
        for (const double value : sorted)
            squares += (value - mean) * (value - mean);
    }

    double count() const { return static_cast<double>(sorted.size()); }

    std::vector<double> by_row;
    std::vector<double> sorted;
    double mean = 0;
    double squares = 0;
};

Html quantile_plot(const Residuals &residuals, const Html &name) {
    const std::vector<double> &sorted = residuals.sorted;
    const double count = residuals.count();
    const double reach = std::max(2.0, 0.3 - normal_quantile(0.5 / count));
    const double height = std::clamp(1.05 * std::max(-sorted.front(), sorted.back()), reach, 8.0);
    Chart chart({-reach, reach}, {-height, height}, true);
    chart.add(path("fitted", pen('M', chart.x(-reach), chart.y(-reach)) +
                                 pen('L', chart.x(reach), chart.y(reach))));
    std::string dots;
    for (size_t rank = 0; rank < sorted.size();) {
        const double expected = normal_quantile((static_cast<double>(rank) + 0.5) / count);
        dots += pen('M', chart.x(expected), chart.y(sorted[rank])) + "h0";
        // Skips the ranks that would fall on the same pixel, but never the last.
        const auto next = static_cast<size_t>(normal_cdf(expected + reach / 150) * count);
        rank = std::max(rank + 1, std::min(next, sorted.size() - 1));
    }
    chart.add(path("line dots neutral", dots));
    chart.mark_across();
    Html caption = "Mean " + fixed(residuals.mean, 2) + ", sd " +
                   fixed(std::sqrt(residuals.squares / (count - 1)), 2) + ".";
    if (const int64_t far =
            std::ranges::count_if(sorted, [&](double value) { return std::abs(value) > height; }))
        caption += " At the edge: " + amount(far, "residual") + " beyond it.";
    return chart.figure(name + " against normal quantiles", caption, "A normal quantile plot");
}

/// Pairs are taken within a sequence, where both are present.
Html correlogram(const Residuals &residuals, std::span<const int64_t> lengths, const Html &name) {
    const std::vector<double> &values = residuals.by_row;
    std::vector<double> correlations(std::min(most_lags, std::ssize(residuals.sorted) / 4));
    int64_t first = 0;
    for (const int64_t length : lengths) {
        const int64_t end = std::min(first + length, std::ssize(values));
        for (int64_t row = first; row < end; ++row)
            for (int64_t lag = 1; lag <= std::min(std::ssize(correlations), row - first); ++lag) {
                const double product =
                    (values[row] - residuals.mean) * (values[row - lag] - residuals.mean);
                correlations[lag - 1] += std::isnan(product) ? 0 : product;
            }
        first = end;
    }
    const double band = 1.96 / std::sqrt(residuals.count());
    double height = 2 * band;
    for (double &correlation : correlations) {
        correlation /= residuals.squares;
        height = std::max(height, 1.1 * std::abs(correlation));
    }
    Chart chart({0, static_cast<double>(correlations.size()) + 1}, {-height, height}, true);
    chart.add(path("tint neutral", pen('M', chart.x.from, chart.y(band)) + pen('H', chart.x.to) +
                                       pen('V', chart.y(-band)) + pen('H', chart.x.from)));
    std::string stems;
    int64_t outside = 0;
    for (size_t lag = 1; lag <= correlations.size(); ++lag) {
        stems += pen('M', chart.x(static_cast<double>(lag)), chart.y(0)) +
                 pen('V', chart.y(correlations[lag - 1]));
        outside += std::abs(correlations[lag - 1]) > band ? 1 : 0;
    }
    chart.add(path("stems neutral", stems));
    chart.mark_across(1);
    return chart.figure(name + " autocorrelation, by lag",
                        "Lag 1: " + fixed(correlations[0], 3) + ". Beyond the 95% band: " +
                            whole(outside) + " of " + amount(std::ssize(correlations), "lag") + ".",
                        "The autocorrelation of the residuals");
}

void add_residuals(const Findings &findings, Section &section) {
    if (findings.residuals.empty()) {
        section.notes.push_back("Left out: the pseudo-residuals. " +
                                escaped(findings.why_no_residuals));
        return;
    }
    const bool is_regression = std::string_view(findings.model.family) == "regression";
    const int64_t all = is_regression ? 1 : findings.model.columns;
    note_omission(section, std::min(all, most_columns), all, "columns' residuals, the last");
    note_omission(section, std::ssize(findings.residuals) / findings.model.columns, findings.rows(),
                  "rows' residuals, the last");
    Html figures;
    bool has_discrete = false;
    for (int64_t column = 0; column < std::min(all, most_columns); ++column) {
        const Residuals residuals(findings, column);
        const Html name = shortened(findings.series.names[column], 24) + ":";
        if (residuals.sorted.size() < fewest_residuals ||
            residuals.sorted.back() - residuals.sorted.front() < 1e-9) {
            section.notes.push_back(name + " too few distinct residuals to draw.");
            continue;
        }
        const std::string family = column_family(findings.model, column);
        has_discrete = has_discrete || holds_counts(family) || holds_symbols(family) ||
                       family == "zero_inflated_gamma";
        figures += tag("div", {{"class", "pair"}},
                       quantile_plot(residuals, name) +
                           correlogram(residuals, findings.series.lengths, name));
    }
    if (!figures.empty())
        section.body += tag("h3", "Pseudo-residuals") +
                        tag("p", "Each value is judged against its forecast from the rows before. "
                                 "Under a right model the dots follow the line, and about 1 lag in "
                                 "20 leaves the band.") +
                        figures;
    if (has_discrete)
        section.notes.emplace_back("The residuals of discrete values form steps, and are not "
                                   "normal even under a right model. Those of symbols also depend "
                                   "on the symbols' order.");
}

/// As a fit counts them: the rows with any value or, for a regression, with every term.
int64_t sample_size(const Findings &findings) {
    if (std::string_view(findings.model.family) == "regression")
        return std::ranges::count_if(findings.regression_errors(0),
                                     [](double error) { return !std::isnan(error); });
    int64_t count = 0;
    for (int64_t row = 0, rows = findings.rows(); row < rows; ++row) {
        int64_t column = 0;
        while (column < findings.model.columns && std::isnan(findings.value(row, column)))
            ++column;
        count += column < findings.model.columns ? 1 : 0;
    }
    return count;
}

int64_t missing_values(const Findings &findings) {
    int64_t count = 0;
    for (int64_t row = 0, rows = findings.rows(); row < rows; ++row)
        for (int64_t column = 0; column < findings.model.columns; ++column)
            count += std::isnan(findings.value(row, column)) ? 1 : 0;
    return count;
}

} // namespace

Section diagnostics_section(const Findings &findings) {
    Section section{"diagnostics", "Diagnostics", "How well the model accounts for this data."};
    const int64_t size = sample_size(findings);
    const auto freedom = static_cast<double>(findings.model.free_parameters);
    const double deviance = -2 * findings.log_likelihood;
    const double penalty = size > 0 ? std::log(static_cast<double>(size)) : NAN;
    Html figures;
    const auto add = [&](const Html &name, const Html &value) {
        figures += tag("div", tag("dt", name) + tag("dd", value));
    };
    const bool is_scaled = std::string_view(findings.model.family) == "network";
    add(is_scaled ? "Scaled log-likelihood" : "Log-likelihood", fixed(findings.log_likelihood, 2));
    if (!is_scaled) {
        add("AIC", fixed(deviance + 2 * freedom, 2));
        add("BIC", fixed(deviance + penalty * freedom, 2));
    }
    add("Free parameters", whole(findings.model.free_parameters));
    add("Rows observed", whole(size));
    add("Missing values", whole(missing_values(findings)));
    section.body = tag("dl", figures);
    section.notes.emplace_back(is_scaled ? "A network gives each row's likelihood only up to an "
                                           "unknown factor, so there is no AIC or BIC."
                                         : "A model file does not record its fit: whether it "
                                           "converged, on what data, or what was "
                                           "held fixed. AIC and BIC here count every parameter, "
                                           "the initial distribution too, and "
                                           "apply only if the model was fitted to this data.");
    if (!findings.series.labels.empty())
        section.notes.emplace_back(
            "Known states were given. The likelihood is joint with them, and all else is "
            "conditional on them.");
    add_residuals(findings, section);
    return section;
}

} // namespace markov::cli::report
