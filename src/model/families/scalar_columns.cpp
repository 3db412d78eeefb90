#include "model/families/scalar_columns.hpp"

#include "model/scalar/cells.hpp"

#include <algorithm>

namespace markov {
namespace {

/// The squares of values and deviations must stay well inside float32's range.
constexpr double largest_float32_value = 1e12;

class ScalarColumns final : public Emission {
public:
    explicit ScalarColumns(ScalarCells cells)
        : Emission(cells.states(), cells.columns(), cells.parameters()),
          cells_(std::move(cells)), first_statistics_{0} {
        for (Index cell = 0; cell < std::ssize(cells_.values); ++cell)
            scalars_.push_back(cells_.families[cell % columns()]->make(cells_.values[cell]));
        for (Index column = 0; column < columns(); ++column)
            first_statistics_.push_back(first_statistics_.back() + symbols_in(column) +
                                        column_statistics[static_cast<int>(kind(column))]);
    }

    ColumnKind kind(Index column) const { return cells_.families[column]->kind; }

    std::string_view family() const override { return cells_.name; }

    /// Those of the categorical column, if there is just one.
    Index symbols() const override {
        if (std::ranges::count(cells_.families, &categorical_scalar) != 1)
            return 0;
        return symbols_in(std::ranges::find(cells_.families, &categorical_scalar) -
                          cells_.families.begin());
    }

    void log_densities(const Data &data, Index row, std::span<double> result) const override {
        std::ranges::fill(result, 0);
        for (Index column = 0; column < columns(); ++column) {
            const double value = data.at(row, column);
            for (Index state = 0; state < states() && !std::isnan(value); ++state)
                result[state] += at(state, column).log_density(value);
        }
    }

    std::optional<Index> largest_draw() const override {
        double largest = 0;
        for (const auto &scalar : scalars_)
            largest = std::max(largest, scalar->largest_draw());
        return largest < 0x1p62 ? std::optional(static_cast<Index>(largest)) : std::nullopt;
    }

    void sample(Index state, Random &random, std::span<double> row) const override {
        for (Index column = 0; column < columns(); ++column)
            row[column] = at(state, column).sample(random);
    }

    Support support(Index column) const override { return cells_.families[column]->domain.support; }

    double cdf(Index state, Index column, double value) const override {
        return at(state, column).tails_anywhere(value).lower;
    }

    double survival(Index state, Index column, double value) const override {
        return at(state, column).tails_anywhere(value).upper;
    }

    double mean(Index state, Index column) const override { return at(state, column).mean(); }

    std::vector<double> coordinates(const Data &data) const override {
        Axes axes;
        for (Index column = 0; column < columns(); ++column) {
            std::vector<double> values(data.rows());
            for (Index row = 0; row < data.rows(); ++row)
                values[row] = data.at(row, column);
            if (const auto axes_of = cells_.families[column]->axes)
                std::ranges::move(axes_of(std::move(values), data.column_ranges()[column]),
                                  std::back_inserter(axes));
            else
                axes.push_back(std::move(values));
        }
        std::vector<double> rows;
        for (Index row = 0; row < data.rows(); ++row)
            for (const auto &axis : axes)
                rows.push_back(axis[row]);
        return rows;
    }

    double location(Index state) const override { return at(state, 0).location(); }
    double width(Index state, Index column) const override { return at(state, column).width(); }

    std::vector<double> units(std::string_view parameter) const override {
        std::vector<double> result;
        for (Index cell = 0; cell < std::ssize(cells_.values); ++cell) {
            const auto &forms = cells_.families[cell % columns()]->parameters;
            for (std::size_t index = 0; index < forms.size(); ++index)
                if (cells_.name_of(forms[index], cell % columns()) == parameter)
                    if (const auto size = unit(forms[index].role, cell, cells_.values[cell][index]))
                        result.push_back(*size);
        }
        return result;
    }

    Index statistics_per_state() const override { return first_statistics_.back(); }

    void accumulate(const Data &data, Index row, std::span<const double> weights, const Pivots &,
                    std::span<double> statistics) const override {
        for (Index column = 0; column < columns(); ++column) {
            const double value = data.at(row, column);
            for (Index state = 0; state < states() && !std::isnan(value); ++state)
                if (weights[state] != 0)
                    at(state, column)
                        .accumulate(value, weights[state], &statistics[first_sum(state, column)]);
        }
    }

    EmissionUpdate maximise(const Data &data, std::span<const double> statistics, const Pivots &,
                            const UpdateRules &rules) const override {
        ScalarCells next = cells_;
        std::vector<bool> is_used(states());
        std::vector<bool> is_floored(states());
        for (Index column = 0; column < columns(); ++column) {
            const ScalarFamily &family = *cells_.families[column];
            ColumnRules limits = column_rules(data, column, rules.variance_floor);
            for (std::size_t index = 0; index < family.parameters.size(); ++index)
                limits.is_fixed[index] =
                    rules.fixed.contains(cells_.name_of(family.parameters[index], column));
            for (Index state = 0; state < states(); ++state) {
                const double *sums = &statistics[first_sum(state, column)];
                if (at(state, column).weight_in(sums) < least_usable_weight)
                    continue;
                Scalar::Step step = at(state, column).maximise(sums, limits);
                next.set(state, column, std::move(step.values));
                is_used[state] = true;
                is_floored[state] = is_floored[state] || step.is_floored;
            }
        }
        return {std::make_shared<ScalarColumns>(std::move(next)),
                std::ranges::count(is_used, false), std::ranges::count(is_floored, true)};
    }

    double float32_leverage(const Data &data) const override {
        // The places of tables pass through the kernels as real numbers.
        if (std::max(-data.range().least, data.range().most) > largest_float32_value ||
            stride() > Index{1} << 24)
            return infinity;
        const auto centre = centres(true);
        if (std::ranges::any_of(
                centre, [](double value) { return std::abs(value) > largest_float32_value; }))
            return infinity;
        double most = 0;
        for (Index state = 0; state < states(); ++state) {
            double leverage = 0;
            for (Index column = 0; column < columns(); ++column)
                leverage = std::hypot(
                    leverage, at(state, column)
                                  .float32_leverage(data.column_ranges()[column], centre[column]));
            most = std::max(most, leverage);
        }
        return most;
    }

    PackedEmission pack(const Data &, const Pivots &, bool for_float32) const override {
        PackedEmission packed{Density::scalar_columns, stride(),
                              std::vector<double>(states() * stride()), centres(for_float32)};
        for (Index state = 0; state < states(); ++state) {
            double *block = &packed.blocks[state * packed.stride];
            Index table = column_fields * columns();
            for (Index column = 0; column < columns(); ++column) {
                const ColumnScalar &scalar = at(state, column);
                ColumnScalar::Fields fields = scalar.fields(packed.centres[column]);
                if (kind(column) == ColumnKind::categorical)
                    fields = {static_cast<double>(table), static_cast<double>(symbols_in(column))};
                for (Index symbol = 0; symbol < symbols_in(column); ++symbol)
                    block[table++] = scalar.log_density(static_cast<double>(symbol));
                block[column * column_fields] = static_cast<double>(kind(column));
                std::ranges::copy(fields, block + column * column_fields + 1);
            }
        }
        return packed;
    }

private:
    void check_values(const Data &data) const override {
        for (Index column = 0; column < columns(); ++column) {
            const Index symbols = symbols_in(column);
            if (symbols == 0)
                check_column(data, column, cells_.families[column]->domain);
            else
                check_column(
                    data, column,
                    {Support::discrete,
                     {0, static_cast<double>(symbols - 1)},
                     text("the alphabet has ", symbols, " symbols, numbered 0 to ", symbols - 1)});
        }
    }

    const ColumnScalar &at(Index state, Index column) const {
        return *scalars_[state * columns() + column];
    }

    Index symbols_in(Index column) const {
        return kind(column) == ColumnKind::categorical ? std::ssize(cells_.values[column]) : 0;
    }

    Index first_sum(Index state, Index column) const {
        return state * statistics_per_state() + first_statistics_[column];
    }

    Index stride() const {
        Index total = 0;
        for (Index column = 0; column < columns(); ++column)
            total += column_fields + symbols_in(column);
        return total;
    }

    /// Zeros for float64, and for the columns whose values a shift would change in kind.
    std::vector<double> centres(bool for_float32) const {
        std::vector<double> result(columns());
        for (Index column = 0; column < columns() && for_float32; ++column)
            if (kind(column) == ColumnKind::gaussian || kind(column) == ColumnKind::student_t)
                for (Index state = 0; state < states(); ++state)
                    result[column] += at(state, column).location() / static_cast<double>(states());
        return result;
    }

    /// An entry of units(), or nothing for a parameter that has none.
    std::optional<double> unit(Role role, Index cell, double value) const {
        switch (role) {
        case Role::location:
        case Role::angle:
            return scalars_[cell]->width();
        case Role::concentration:
            return 1 + value;
        case Role::probability:
            return std::sqrt(value * (1 - value)) + 1e-9;
        case Role::mean_count:
        case Role::distribution:
            return std::nullopt;
        default:
            return value;
        }
    }

    ScalarCells cells_;
    std::vector<std::unique_ptr<ColumnScalar>> scalars_;
    /// For each column, and then their total.
    std::vector<Index> first_statistics_;
};

std::shared_ptr<const Emission> create_columns(const EmissionForm &form, GivenParameters &given,
                                               bool normalise) {
    return std::make_shared<ScalarColumns>(ScalarCells::read(form, given, normalise));
}

std::shared_ptr<const Emission> neutral_columns(const EmissionForm &form, const Data &data) {
    auto emission = std::make_shared<ScalarColumns>(ScalarCells::rough_fit(form, data));
    emission->check(data);
    return emission;
}

} // namespace

const Family scalar_columns_family{"scalar", create_columns, neutral_columns};

bool names_scalar_columns(std::string_view name) {
    return is_family_list(name) ? !parse_family_list(name).empty()
                                : find_scalar_family(name) != nullptr;
}

std::vector<ColumnKind> column_kinds(const Emission &emission) {
    std::vector<ColumnKind> kinds(emission.columns());
    for (Index column = 0; column < emission.columns(); ++column)
        kinds[column] = dynamic_cast<const ScalarColumns &>(emission).kind(column);
    return kinds;
}

} // namespace markov
