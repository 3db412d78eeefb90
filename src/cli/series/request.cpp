#include "cli/series/request.hpp"

#include "cli/messages.hpp"
#include "cli/series/advice.hpp"
#include "cli/series/choice.hpp"
#include "cli/series/observed.hpp"
#include "cli/series/symbols.hpp"
#include "cli/transform.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>

namespace markov::cli {
namespace {

void read_sequences(const Columns &file, size_t column, Series &series) {
    std::unordered_set<std::string> seen;
    for (size_t row = 0; row < file.rows(); ++row) {
        const auto label = file.text(row, column);
        if (!label)
            throw Failure(file.place(row, column) + ": the sequence label is missing");
        if (row > 0 && *label == series.sequence_names.back()) {
            ++series.lengths.back();
            continue;
        }
        const std::string &name = series.sequence_names.emplace_back(*label);
        if (!seen.insert(name).second)
            throw Failure(file.place(row, column) + ": sequence " + quote(name) +
                          " resumes after another; put the rows of each sequence together");
        series.lengths.push_back(1);
    }
}

std::vector<double> known_states(const Columns &file, size_t column) {
    std::vector<double> labels = file.numbers({&column, 1});
    for (size_t row = 0; row < labels.size(); ++row)
        if (!std::isnan(labels[row]) && (labels[row] < 0 || labels[row] != std::rint(labels[row])))
            throw Failure(file.place(row, column) +
                          ": a label must be a state's number, counting from 0, or be left empty");
    return labels;
}

void reverse_rows(std::vector<double> &values, size_t width) {
    std::ranges::reverse(values);
    for (size_t at = 0; at < values.size(); at += width)
        std::ranges::reverse(std::span(values).subspan(at, width));
}

class SeriesReader {
public:
    SeriesReader(const Columns &file, const Arguments &arguments, const SeriesRequest &request)
        : file_(file), arguments_(arguments), request_(request), unused_(file.names().size()) {
        std::iota(unused_.begin(), unused_.end(), size_t{0});
    }

    Series read() && {
        const auto sequence = claim(arguments_.sequence);
        const auto labels = claim(arguments_.labels);
        for (const std::string &name : request_.covariates)
            series_.covariate_columns.push_back(claim(file_.column(name)));
        const std::vector<std::string> names = observed_names(file_, arguments_, request_);
        surveys_ = survey_columns(file_, sequence, names.empty() && request_.chosen.empty());
        take_columns(names);
        series_.label_column = choose_label_column(surveys_, unused_);

        if (sequence)
            read_sequences(file_, *sequence, series_);
        else
            series_.lengths = {static_cast<int64_t>(file_.rows())};
        read_values();
        if (labels)
            series_.labels = known_states(file_, *labels);
        if (!request_.covariates.empty())
            series_.covariates = file_.numbers(series_.covariate_columns);
        point_out_missing_values();
        if (arguments_.series.reverse)
            reverse();
        apply_transforms(file_, transforms_, arguments_.series.reverse, series_);
        advise();
        return std::move(series_);
    }

private:
    size_t claim(size_t column) {
        std::erase(unused_, column);
        return column;
    }

    std::optional<size_t> claim(const std::optional<std::string> &name) {
        return name ? std::optional(claim(file_.column(*name))) : std::nullopt;
    }

    void take_columns(const std::vector<std::string> &names) {
        const auto observed = !request_.chosen.empty() ? as_they_are(request_.chosen)
                              : names.empty()
                                  ? as_they_are(choose_columns(file_, surveys_, unused_, request_))
                                  : find_observed(file_, names);
        if (request_.symbolic)
            symbol_position_ = listed_symbol_column(request_.family).value_or(0);
        else if (request_.family.empty() && observed.size() == 1 &&
                 holds_symbols(file_, surveys_[observed[0].index]))
            symbol_position_ = 0;
        for (size_t position = 0; position < observed.size(); ++position) {
            const size_t column = claim(observed[position].index);
            const std::string &name = file_.names()[column];
            const bool is_spared = position == symbol_position_ && observed.size() > 1;
            const Transform transform =
                is_spared
                    ? Transform::none
                    : settle_transform(file_, observed[position], position, arguments_, request_);
            if (position == symbol_position_ && transform != Transform::none)
                throw Failure(file_.path() + ": " + quote(name) +
                              " holds symbols, which cannot be transformed");
            series_.columns.push_back(column);
            series_.names.push_back(ColumnName{name, transform}.text());
            transforms_.push_back(transform);
        }
    }

    bool has_transform() const {
        return std::ranges::count(transforms_, Transform::none) < std::ssize(transforms_);
    }

    void read_values() {
        const size_t width = series_.columns.size();
        const bool is_listed = listed_symbol_column(request_.family).has_value();
        if (symbol_position_ && !is_listed && width > 1)
            throw Failure(file_.path() + ": the symbols must be in one column; choose one of " +
                          quote_list(series_.names) + " with --columns");
        if (symbol_position_ && *symbol_position_ >= width)
            throw Failure(file_.path() + ": the family lists at least " +
                          counted(static_cast<int64_t>(*symbol_position_) + 1, "column") +
                          ", but was given " + quote_list(series_.names) +
                          "; choose with --columns");
        std::vector<size_t> numeric = series_.columns;
        if (symbol_position_)
            numeric.erase(numeric.begin() + static_cast<ptrdiff_t>(*symbol_position_));
        if (!numeric.empty())
            series_.values = file_.numbers(numeric);
        settle_family();
        if (symbol_position_)
            add_symbols(*symbol_position_);
    }

    void settle_family() {
        series_.family = request_.family;
        if (!series_.family.empty())
            return;
        FamilyChoice choice{"gaussian", "measurements"};
        if (symbol_position_)
            choice = {"categorical", "symbols"};
        else if (!has_transform())
            choice = choose_family(tally_columns(series_));
        series_.family = choice.family;
        if (series_.family == "categorical")
            symbol_position_ = 0;
        announce(choice);
    }

    /// Sets the symbols' indices among the numbers of the other columns.
    void add_symbols(size_t position) {
        const bool trusts_header =
            !arguments_.columns.empty() || arguments_.reading.header == ReadOptions::Header::yes;
        series_.symbols = request_.symbols;
        std::vector<double> indices =
            read_symbol_column(file_, series_.columns[position], trusts_header, series_.symbols);
        const size_t width = series_.columns.size();
        const std::vector<double> numbers = std::exchange(series_.values, {});
        if (width == 1) {
            series_.values = std::move(indices);
            return;
        }
        series_.values.reserve(indices.size() * width);
        auto number = numbers.begin();
        for (const double index : indices)
            for (size_t column = 0; column < width; ++column)
                series_.values.push_back(column == position ? index : *number++);
    }

    void point_out_missing_values() const {
        const auto is_missing = [](double value) { return std::isnan(value); };
        const std::vector<double> &values = series_.values;
        const size_t first = std::ranges::find_if(values, is_missing) - values.begin();
        const size_t width = series_.columns.size();
        if (first < values.size())
            notice(file_.place(first / width, series_.columns[first % width]) +
                   ": read as missing (" +
                   counted(std::ranges::count_if(values, is_missing), "cell") + " in all)");
    }

    void reverse() {
        reverse_rows(series_.values, series_.columns.size());
        reverse_rows(series_.covariates, series_.covariate_columns.size());
        std::ranges::reverse(series_.labels);
        std::ranges::reverse(series_.lengths);
        std::ranges::reverse(series_.sequence_names);
    }

    void advise() const {
        point_out_date_order(file_, surveys_, unused_, arguments_.series.reverse);
        if (!arguments_.sequence && (!request_.has_model || has_transform()))
            point_out_sequences(file_, surveys_, unused_);
        if (!request_.has_model && !has_transform() && !arguments_.series.transform &&
            series_.family == "gaussian")
            point_out_prices(series_);
    }

    const Columns &file_;
    const Arguments &arguments_;
    const SeriesRequest &request_;
    /// The columns that have no role so far, in order.
    std::vector<size_t> unused_;
    std::vector<ColumnSurvey> surveys_;
    std::vector<Transform> transforms_;
    std::optional<size_t> symbol_position_;
    Series series_;
};

} // namespace

void describe_arrays(Series &series) {
    if (!series.labels.empty())
        series.label_array = std::make_unique<markov_array>(
            markov_vector(series.labels.data(), MARKOV_FLOAT64, series.rows()));
    if (!series.covariates.empty())
        series.covariate_array = std::make_unique<markov_array>(
            markov_matrix(series.covariates.data(), MARKOV_FLOAT64, series.rows(),
                          std::ssize(series.covariate_columns)));
}

Series read_series(const Columns &file, const Arguments &arguments, const SeriesRequest &request) {
    Series series = SeriesReader(file, arguments, request).read();
    describe_arrays(series);
    return series;
}

} // namespace markov::cli
