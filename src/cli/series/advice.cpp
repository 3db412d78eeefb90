#include "cli/series/advice.hpp"

#include "cli/messages.hpp"
#include "cli/series/words.hpp"

#include <cmath>

namespace markov::cli {
namespace {

/// Fewer values say too little about their distribution.
constexpr size_t fewest_values = 20;

/// A column's first values that are not missing, up to `most`.
std::vector<double> present(const Series &series, size_t column, size_t most) {
    std::vector<double> values;
    for (size_t at = column; at < series.values.size() && values.size() < most;
         at += series.columns.size())
        if (!std::isnan(series.values[at]))
            values.push_back(series.values[at]);
    return values;
}

double median_change(const std::vector<double> &values, size_t lag) {
    std::vector<double> changes;
    for (size_t index = lag; index < values.size(); ++index)
        changes.push_back(std::abs(values[index] - values[index - lag]));
    const auto middle = changes.begin() + std::ssize(changes) / 2;
    std::nth_element(changes.begin(), middle, changes.end());
    return *middle;
}

/// Over 9 steps a random walk moves 3 times as far as over one, and noise about a level no further.
bool wanders(const std::vector<double> &values) {
    if (values.size() < 2 * fewest_values)
        return false;
    const double step = median_change(values, 1);
    return step > 0 && median_change(values, 9) > 2.2 * step;
}

} // namespace

FamilyChoice choose_family(const std::vector<Tally> &tallies) {
    constexpr FamilyChoice measurements{"gaussian", "measurements"};
    if (!std::ranges::all_of(tallies, &Tally::are_whole))
        return measurements;
    bool are_binary = true;
    bool are_counts = true;
    bool are_overdispersed = false;
    for (const Tally &tally : tallies) {
        if (tally.count < fewest_values || tally.most == 0)
            return measurements;
        // Counts thin out towards their largest value, and the faces of a die do not.
        if (tallies.size() == 1 && tally.most <= 12 &&
            (tally.most == 1 || (tally.at_most >= 10 && 10 * tally.at_most >= tally.count)))
            return {"categorical", "a few codes"};
        are_binary = are_binary && tally.most == 1;
        are_counts = are_counts && tally.sum <= 50 * tally.count && tally.dispersion() >= 0.5;
        are_overdispersed = are_overdispersed || tally.dispersion() > 3;
    }
    if (are_binary)
        return {"bernoulli", "zeros and ones"};
    if (!are_counts)
        return measurements;
    return are_overdispersed ? FamilyChoice{"negative_binomial", "widely spread counts"}
                             : FamilyChoice{"poisson", "counts"};
}

void announce(const FamilyChoice &choice) {
    notice(std::string("the values look like ") + choice.reason + ", so the family is " +
           choice.family + "; choose another with --family");
}

void point_out_prices(const Series &series) {
    for (size_t column = 0; column < series.columns.size(); ++column) {
        const std::vector<double> values = present(series, column, 10'000);
        const std::string &name = series.names[column];
        const bool is_positive =
            std::ranges::all_of(values, [](double value) { return value > 0; });
        if (wanders(values) || (is_positive && has_word(plain_name(name), {"close", "price"}))) {
            notice(quote(name) + (is_positive ? " looks like prices" : " wanders") +
                   ", so the states will be bands of its level; for regimes in its changes, add "
                   "--transform " +
                   (is_positive ? "log-return" : "diff"));
            return;
        }
    }
}

void point_out_sequences(const Columns &file, const std::vector<ColumnSurvey> &surveys,
                         const std::vector<size_t> &unused) {
    using Kind = ColumnSurvey::Kind;
    for (const size_t column : unused) {
        const ColumnSurvey &survey = surveys[column];
        if (survey.kind != Kind::text && survey.kind != Kind::identifiers)
            continue;
        const std::string &name = file.names()[column];
        if (survey.has_runs) {
            notice("the rows are read as one sequence; if " + quote(name) +
                   " names several, add --sequence " + quote(name));
            return;
        }
        if (survey.varies && survey.repeats &&
            has_word(plain_name(name), {"id", "ticker", "symbol", "subject", "sequence"})) {
            notice("the rows are read as one sequence; if " + quote(name) +
                   " names several, put the rows of each together and add --sequence " +
                   quote(name));
            return;
        }
    }
}

void point_out_date_order(const Columns &file, const std::vector<ColumnSurvey> &surveys,
                          const std::vector<size_t> &unused, bool is_reversed) {
    using Order = ColumnSurvey::Order;
    // Of several such columns the first that varies is the coarsest, as a date is before its time.
    const auto column = std::ranges::find_if(unused, [&](size_t index) {
        return surveys[index].kind == ColumnSurvey::Kind::dates && surveys[index].varies;
    });
    if (column == unused.end() ||
        surveys[*column].order != (is_reversed ? Order::ascending : Order::descending))
        return;
    notice(file.path() + ": the dates in " + quote(file.names()[*column]) +
           (is_reversed ? " are ascending, so with --reverse time runs backwards"
                        : " are descending, so time runs backwards; add --reverse to begin with "
                          "the oldest row"));
}

} // namespace markov::cli
