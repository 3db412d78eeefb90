// A regression's parameters and density. Its M-step is in regression_fit.cpp.
#include "model/families/regression.hpp"

#include "model/families/gaussian.hpp"

#include <algorithm>
#include <numbers>

namespace markov {
namespace {

constexpr std::array<std::string_view, 3> line_names{"intercepts", "coefficients",
                                                     "lag_coefficients"};
/// Statistics grow with the square.
constexpr Index most_terms = 4096;

void check_terms(Index regressors, Index lags) {
    if (lags >= most_terms - regressors)
        reject("the regression has ", regressors, " regressors and ", lags,
               " lags, but the limit is ", most_terms - 1, " in all");
}

/// A part of the lines that has no entries is no parameter.
std::vector<Parameter> regression_parameters(const std::vector<double> &lines, Index regressors,
                                             const Emission &noise) {
    const Index states = noise.states();
    const Index terms = std::ssize(lines) / states;
    const std::array<Index, 4> edges{0, 1, 1 + regressors, terms};
    std::vector<Parameter> all;
    for (std::size_t part = 0; part < line_names.size(); ++part) {
        const Index count = edges[part + 1] - edges[part];
        if (count == 0)
            continue;
        Parameter parameter{std::string(line_names[part]), {states, count}, {}, states * count};
        parameter.shape.resize(part == 0 ? 1 : 2);
        for (Index state = 0; state < states; ++state)
            std::copy_n(&lines[state * terms + edges[part]], count,
                        std::back_inserter(parameter.values));
        all.push_back(read_parameter(parameter.view(), parameter.shape));
    }
    all.push_back(noise.parameters()[1]);
    return all;
}

Covariance parse_sharing(std::string_view covariance) {
    if (!covariance.empty() && covariance != "full" && covariance != "tied")
        reject("covariance is \"", covariance, "\", but a regression's must be full, for a ",
               "variance in each state, or tied");
    return parse_covariance(covariance);
}

std::shared_ptr<const Emission> make_noise(Covariance kind, Index states, const ArrayView &given) {
    const bool is_tied = kind == Covariance::tied;
    Parameter variances = read_parameter(given, {is_tied ? 1 : states});
    variances.is_shared = is_tied;
    return make_independent_gaussian(kind, {"means", {states, 1}, std::vector<double>(states)},
                                     variances);
}

std::shared_ptr<const Emission> create_regression(const EmissionForm &form, GivenParameters &given,
                                                  bool) {
    const Covariance kind = parse_sharing(form.covariance);
    const Index states = form.states;
    std::array<Parameter, 3> parts{read_parameter(given.take(line_names[0]), {states})};
    for (const std::size_t part : {1, 2})
        if (const auto view = given.take_if_given(line_names[part]); view && view->size() > 0)
            parts[part] = read_parameter(*view, {states, columns_per_state(*view, states)});
    const auto count_of = [&](const Parameter &part) { return std::ssize(part.values) / states; };
    check_terms(count_of(parts[1]), count_of(parts[2]));
    std::vector<double> lines;
    for (Index state = 0; state < states; ++state)
        for (const Parameter &part : parts)
            std::copy_n(part.values.begin() + state * count_of(part), count_of(part),
                        std::back_inserter(lines));
    return std::make_shared<Regression>(std::move(lines), count_of(parts[1]),
                                        make_noise(kind, states, given.take("variances")));
}

std::shared_ptr<const Emission> neutral_regression(const EmissionForm &form, const Data &data) {
    const Covariance kind = parse_sharing(form.covariance);
    check_terms(data.columns() - 1, form.lags);
    const auto columns = gaussian_family.neutral({1, "diag"}, data);
    const Index terms = data.columns() + form.lags;
    std::vector<double> lines(form.states * terms);
    for (Index state = 0; state < form.states; ++state)
        lines[state * terms] = columns->mean(0, 0);
    const Index count = kind == Covariance::tied ? 1 : form.states;
    const Parameter variances{
        "variances", {count}, std::vector(count, columns->parameters()[1].values[0])};
    return std::make_shared<Regression>(std::move(lines), data.columns() - 1,
                                        make_noise(kind, form.states, variances.view()));
}

} // namespace

const Family regression_family{"regression", create_regression, neutral_regression, true};

long double value_of_line(std::span<const double> line, std::span<const double> given) {
    long double value = line[0];
    for (std::size_t term = 1; term < line.size(); ++term)
        value += static_cast<long double>(line[term]) * given[term - 1];
    return value;
}

Regression::Regression(std::vector<double> lines, Index regressors,
                       std::shared_ptr<const Emission> noise, std::vector<double> spreads)
    : Emission(noise->states(), 1 + regressors, regression_parameters(lines, regressors, *noise)),
      terms_(std::ssize(lines) / states()), lines_(std::move(lines)), noise_(std::move(noise)),
      spreads_(std::move(spreads)) {
    spreads_.resize(lines_.size(), 1);
}

void Regression::check_values(const Data &data) const {
    check_finite(data);
}

std::string_view Regression::parameter_of(Index term) const {
    return line_names[term == 0 ? 0 : term < columns() ? 1 : 2];
}

double Regression::expected(Index state, std::span<const double> given) const {
    return static_cast<double>(value_of_line(line(state), given));
}

std::vector<double> Regression::terms_of(const Data &data, Index row) const {
    if (lags() > 0 && data.step_of(row) < lags())
        return {};
    std::vector<double> terms(terms_);
    for (Index term = 0; term < terms_; ++term) {
        terms[term] = data.at(row - std::max<Index>(term - regressors(), 0), column_of(term));
        if (std::isnan(terms[term]))
            return {};
    }
    return terms;
}

std::vector<double> Regression::means_of_terms(const Data &data) const {
    std::vector<double> means = data.moments().means;
    means.resize(terms_, data.moments().means[0]);
    return means;
}

Index Regression::scored_rows(const Data &data, Index sequence) const {
    return data.range().has_missing ? data.with_lags(lags()).whole_rows()[sequence]
                                    : std::max<Index>(data.length(sequence) - lags(), 0);
}

Index Regression::scored_rows(const Data &data) const {
    Index rows = 0;
    for (Index sequence = 0; sequence < data.sequences(); ++sequence)
        rows += scored_rows(data, sequence);
    return rows;
}

void Regression::log_densities(const Data &data, Index row, std::span<double> result) const {
    const auto terms = terms_of(data, row);
    std::ranges::fill(result, 0);
    for (Index state = 0; state < states() && !terms.empty(); ++state) {
        const double deviation = width(state, 0);
        const auto z = static_cast<double>(
            (terms[0] - value_of_line(line(state), std::span(terms).subspan(1))) / deviation);
        result[state] = -0.5 * z * z - std::log(std::sqrt(2 * std::numbers::pi) * deviation);
    }
}

void Regression::sample(Index, Random &, std::span<double>) const {
    fail(MARKOV_ERROR_UNSUPPORTED, "a regression needs its regressors and lags to draw a row");
}

void Regression::sample_given(Index state, Random &random, std::span<const double> given,
                              std::span<double> row) const {
    noise_->sample(state, random, row.first(1));
    row[0] += expected(state, given);
    std::ranges::copy(given.first(regressors()), row.begin() + 1);
}

/// The response, the residual, and the residual's pull on each coefficient.
std::vector<double> Regression::coordinates(const Data &data) const {
    const auto means = means_of_terms(data);
    std::vector<double> result(data.rows() * (1 + terms_), not_a_number);
    for (Index row = 0; row < data.rows(); ++row) {
        double *point = &result[row * (1 + terms_)];
        point[0] = data.at(row);
        const auto terms = terms_of(data, row);
        if (terms.empty())
            continue;
        point[1] = terms[0] - expected(0, std::span(terms).subspan(1));
        for (Index term = 1; term < terms_; ++term)
            point[1 + term] = point[1] / width(0, 0) * (terms[term] - means[term]);
    }
    return result;
}

std::vector<double> Regression::units(std::string_view parameter) const {
    std::vector<double> result = noise_->units(parameter);
    for (Index entry = 0; entry < std::ssize(lines_); ++entry)
        if (parameter == parameter_of(entry % terms_))
            result.push_back(width(entry / terms_, 0) * spreads_[entry]);
    return result;
}

std::vector<PriorForm> Regression::prior_forms() const {
    auto forms = noise_->prior_forms();
    std::erase_if(forms, [](const PriorForm &form) { return form.name.starts_with("means"); });
    return forms;
}

double Regression::float32_leverage(const Data &data) const {
    // As for any Gaussian, squares and their sums must stay well inside float32's range.
    constexpr double largest = 1e15;
    constexpr double smallest = 1e-9;
    if (std::max(-data.range().least, data.range().most) > largest)
        return infinity;
    const auto means = means_of_terms(data);
    std::vector<double> reaches(terms_);
    for (Index term = 1; term < terms_; ++term) {
        const Data::ColumnRange &range = data.column_ranges()[column_of(term)];
        reaches[term] = std::max({range.most - means[term], means[term] - range.least, 0.0});
        if (reaches[term] > 0 && reaches[term] < smallest)
            return infinity;
    }
    double most = 0;
    for (Index state = 0; state < states(); ++state) {
        const double deviation = width(state, 0);
        double size = std::abs(expected(state, std::span(means).subspan(1)) - means[0]) + deviation;
        for (Index term = 1; term < terms_; ++term)
            size += std::abs(line(state)[term]) * std::max(reaches[term], smallest);
        if (deviation < smallest || !(size < largest))
            return infinity;
        most = std::max(most, size / deviation);
    }
    return most;
}

double Regression::shared_log_normaliser() const {
    double total = 0;
    for (Index state = 0; state < states(); ++state)
        total += std::log(std::sqrt(2 * std::numbers::pi) * width(state, 0));
    return -total / static_cast<double>(states());
}

PackedEmission Regression::pack(const Data &data, const Pivots &pivots, bool for_float32) const {
    const auto means = means_of_terms(data);
    // In float64, centring would only let one outlier cost every row its digits.
    PackedEmission packed{Density::regression,
                          2 + 3 * terms_,
                          {},
                          for_float32 ? means : std::vector<double>(terms_),
                          1 + terms_};
    const std::span<const double> centres = packed.centres;
    auto &blocks = packed.blocks;
    const auto append = [&](std::span<const double> line) {
        blocks.push_back(static_cast<double>(value_of_line(line, centres.subspan(1)) - centres[0]));
        blocks.insert(blocks.end(), line.begin() + 1, line.end());
    };
    const double shared = shared_log_normaliser();
    for (Index state = 0; state < states(); ++state) {
        const double deviation = width(state, 0);
        blocks.push_back(-std::log(std::sqrt(2 * std::numbers::pi) * deviation) - shared);
        blocks.push_back(1 / (std::numbers::sqrt2 * deviation));
        const Origin origin = origin_of(state, means, pivots);
        append(line(state));
        append(origin.line);
        std::ranges::transform(origin.centres, centres, std::back_inserter(blocks), std::minus());
    }
    return packed;
}

void Regression::add_shared_log_density(const Data &data, std::span<double> scores) const {
    const double shared = shared_log_normaliser();
    for (Index sequence = 0; sequence < data.sequences(); ++sequence)
        scores[sequence] += static_cast<double>(scored_rows(data, sequence)) * shared;
}

} // namespace markov
