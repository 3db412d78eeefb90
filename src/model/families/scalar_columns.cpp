#include "model/families/scalar_columns.hpp"

#include <algorithm>

namespace markov {
namespace {

using Families = std::vector<const ScalarFamily *>;
/// For each state and column, in that order, the values of its family's parameters.
using Cells = std::vector<std::vector<double>>;

/// The squares of values and deviations must stay well inside float32's range.
constexpr double largest_float32_value = 1e12;

bool is_list(std::string_view name) {
    return name.find(',') != std::string_view::npos;
}

Families parse_families(std::string_view name) {
    Families families;
    for (std::size_t begin = 0; begin <= name.size();) {
        const std::size_t end = std::min(name.find(',', begin), name.size());
        const std::string_view entry = name.substr(begin, end - begin);
        if (families.emplace_back(find_scalar_family(entry)) == nullptr) {
            std::string known;
            for (const ScalarFamily *family : scalar_families())
                known += text(known.empty() ? "" : ", ", family->name);
            reject("family is \"", name, "\", but its entry ", families.size() - 1, ", \"", entry,
                   "\", must be one of ", known);
        }
        begin = end + 1;
    }
    return families;
}

/// In a list each column has parameters of its own, named with its number.
std::string name_of(const ScalarParameter &parameter, Index column, bool is_listed) {
    return is_listed ? text(parameter.name, "_", column) : std::string(parameter.name);
}

void check_column(const Data &data, Index column, const Domain &domain) {
    const Data::ColumnRange &range = data.column_ranges()[column];
    const bool is_discrete = domain.support == Support::discrete;
    const Bounds bounds = domain.bounds;
    if (range.least < bounds.least || range.most > bounds.most ||
        (is_discrete && !range.is_integral))
        data.reject_first(
            [&](double value) {
                return value < bounds.least || value > bounds.most ||
                       (is_discrete && value > std::floor(value));
            },
            domain.rule, column);
}

ColumnRules rules_of(const Data &data, Index column, double variance_floor) {
    return {{},
            variance_floor,
            data.column_ranges()[column],
            data.moments().means[column],
            data.moments().variances[column]};
}

void clamp_to_bounds(const ScalarFamily &family, std::vector<double> &values) {
    for (std::size_t index = 0; index < family.parameters.size(); ++index) {
        const Bounds bounds = bounds_of(family.parameters[index].role);
        values[index] = std::clamp(values[index], bounds.least, bounds.most);
    }
}

std::vector<Parameter> parameters_of(const Families &families, bool is_listed, const Cells &cells) {
    const Index columns = std::ssize(families);
    const Index states = std::ssize(cells) / columns;
    std::vector<Parameter> parameters;
    for (Index column = 0; column < (is_listed ? columns : 1); ++column)
        for (Index index = 0; index < std::ssize(families[column]->parameters); ++index) {
            const ScalarParameter &form = families[column]->parameters[index];
            const bool is_table = form.role == Role::distribution;
            const Index entries = is_table ? std::ssize(cells[column]) : 1;
            Parameter parameter{name_of(form, column, is_listed), {states}, {}};
            if (is_table || !is_listed)
                parameter.shape.push_back(is_table ? entries : columns);
            for (Index cell = column; cell < std::ssize(cells); cell += is_listed ? columns : 1)
                std::copy_n(&cells[cell][index], entries, std::back_inserter(parameter.values));
            parameter.degrees_of_freedom = std::ssize(parameter.values) - (is_table ? states : 0);
            parameters.push_back(std::move(parameter));
        }
    return parameters;
}

class ScalarColumns final : public Emission {
public:
    ScalarColumns(std::string_view name, const Families &families, Cells cells)
        : Emission(std::ssize(cells) / std::ssize(families), std::ssize(families),
                   parameters_of(families, is_list(name), cells)),
          name_(name), families_(families), cells_(std::move(cells)), first_statistics_{0} {
        for (std::size_t cell = 0; cell < cells_.size(); ++cell)
            scalars_.push_back(families[cell % families.size()]->make(cells_[cell]));
        for (Index column = 0; column < columns(); ++column)
            first_statistics_.push_back(first_statistics_.back() + symbols_in(column) +
                                        column_statistics[static_cast<int>(kind(column))]);
    }

    ColumnKind kind(Index column) const { return families_[column]->kind; }

    std::string_view family() const override { return name_; }

    /// Those of the categorical column, if there is just one.
    Index symbols() const override {
        if (std::ranges::count(families_, &categorical_scalar) != 1)
            return 0;
        return symbols_in(std::ranges::find(families_, &categorical_scalar) - families_.begin());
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

    Support support(Index column) const override { return families_[column]->domain.support; }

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
            if (const auto axes_of = families_[column]->axes)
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
        for (Index cell = 0; cell < std::ssize(cells_); ++cell) {
            const auto &forms = families_[cell % columns()]->parameters;
            for (std::size_t index = 0; index < forms.size(); ++index)
                if (name_of(forms[index], cell % columns(), is_list(name_)) == parameter)
                    if (const auto size = unit(forms[index].role, cell, cells_[cell][index]))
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
        Cells next = cells_;
        std::vector<bool> is_used(states());
        std::vector<bool> is_floored(states());
        for (Index column = 0; column < columns(); ++column) {
            const ScalarFamily &family = *families_[column];
            ColumnRules limits = rules_of(data, column, rules.variance_floor);
            for (std::size_t index = 0; index < family.parameters.size(); ++index)
                limits.is_fixed[index] =
                    rules.fixed.contains(name_of(family.parameters[index], column, is_list(name_)));
            for (Index state = 0; state < states(); ++state) {
                const double *sums = &statistics[first_sum(state, column)];
                if (at(state, column).weight_in(sums) < least_usable_weight)
                    continue;
                Scalar::Step step = at(state, column).maximise(sums, limits);
                clamp_to_bounds(family, step.values);
                next[state * columns() + column] = std::move(step.values);
                is_used[state] = true;
                is_floored[state] = is_floored[state] || step.is_floored;
            }
        }
        return {std::make_shared<ScalarColumns>(name_, families_, std::move(next)),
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
                check_column(data, column, families_[column]->domain);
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
        return kind(column) == ColumnKind::categorical ? std::ssize(cells_[column]) : 0;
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

    std::string name_;
    Families families_;
    Cells cells_;
    std::vector<std::unique_ptr<ColumnScalar>> scalars_;
    /// For each column, and then their total.
    std::vector<Index> first_statistics_;
};

/// Adds a parameter's values, which have a row for each state, to the cells `step` apart.
void deal(const Parameter &parameter, Index entries, Index first, Index step, Cells &cells) {
    for (Index position = 0; position < std::ssize(parameter.values); ++position)
        cells[first + position / entries * step].push_back(parameter.values[position]);
}

std::shared_ptr<const Emission> create(const EmissionForm &form, GivenParameters &given,
                                       bool normalise) {
    Families families = parse_families(form.family);
    const Index listed = std::ssize(families);
    Cells cells(form.states * listed);
    for (Index column = 0; column < listed; ++column)
        for (const ScalarParameter &parameter : families[column]->parameters) {
            const ArrayView values = given.take(name_of(parameter, column, listed > 1));
            if (parameter.role == Role::distribution) {
                const Index symbols = columns_per_state(values, form.states);
                deal(read_distributions(values, {form.states, symbols}, normalise), symbols, column,
                     listed, cells);
                continue;
            }
            if (listed == 1 && cells[0].empty())
                cells.resize(form.states * columns_per_state(values, form.states));
            const Shape shape = listed > 1 ? Shape{form.states}
                                           : Shape{form.states, std::ssize(cells) / form.states};
            deal(read_bounded(values, shape, parameter.role), 1, column, listed, cells);
        }
    families.resize(cells.size() / form.states, families.front());
    return std::make_shared<ScalarColumns>(form.family, families, std::move(cells));
}

std::shared_ptr<const Emission> neutral(const EmissionForm &form, const Data &data) {
    Families families = parse_families(form.family);
    if (families.size() > 1 && std::ssize(families) != data.columns())
        reject("family is \"", form.family, "\", which lists ", families.size(),
               " columns, but observations has ", data.columns());
    families.resize(data.columns(), families.front());
    Cells cells(form.states * data.columns());
    for (Index column = 0; column < data.columns(); ++column) {
        const ScalarFamily &family = *families[column];
        check_column(data, column, family.domain);
        ColumnRules rules = rules_of(data, column, 0);
        if (const double size = std::max(-rules.range.least, rules.range.most);
            size > largest_scale)
            reject("column ", column, " of the observations reaches ", size,
                   ", but a fit takes at most ", largest_scale);
        if (family.kind == ColumnKind::categorical && form.symbols > 0) {
            rules.range.most = static_cast<double>(form.symbols - 1);
            if (rules.range.most > family.domain.bounds.most)
                reject("the alphabet has ", form.symbols, " symbols, but ", family.domain.rule);
        }
        std::vector<double> values = family.rough_fit(rules);
        clamp_to_bounds(family, values);
        for (Index state = 0; state < form.states; ++state)
            cells[state * data.columns() + column] = values;
    }
    auto emission = std::make_shared<ScalarColumns>(form.family, families, std::move(cells));
    emission->check(data);
    return emission;
}

} // namespace

const Family scalar_columns_family{"scalar", create, neutral};

bool names_scalar_columns(std::string_view name) {
    return is_list(name) ? !parse_families(name).empty() : find_scalar_family(name) != nullptr;
}

std::vector<ColumnKind> column_kinds(const Emission &emission) {
    std::vector<ColumnKind> kinds(emission.columns());
    for (Index column = 0; column < emission.columns(); ++column)
        kinds[column] = dynamic_cast<const ScalarColumns &>(emission).kind(column);
    return kinds;
}

} // namespace markov
