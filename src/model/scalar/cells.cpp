#include "model/scalar/cells.hpp"

#include <algorithm>

namespace markov {
namespace {

/// Adds a parameter's values, which have a row for each state, to the cells `step` apart.
void deal(const Parameter &parameter, Index entries, Index first, Index step, ScalarCells &cells) {
    for (Index position = 0; position < std::ssize(parameter.values); ++position)
        cells.values[first + position / entries * step].push_back(parameter.values[position]);
}

} // namespace

bool is_family_list(std::string_view name) {
    return name.find(',') != std::string_view::npos;
}

std::vector<const ScalarFamily *> parse_family_list(std::string_view name) {
    std::vector<const ScalarFamily *> families;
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

ColumnRules column_rules(const Data &data, Index column, double variance_floor) {
    return {{},
            variance_floor,
            data.column_ranges()[column],
            data.moments().means[column],
            data.moments().variances[column]};
}

ScalarCells ScalarCells::read(const EmissionForm &form, GivenParameters &given, bool normalise) {
    ScalarCells cells{std::string(form.family), parse_family_list(form.family), {}};
    const Index listed = cells.columns();
    cells.values.resize(form.states * listed);
    for (Index column = 0; column < listed; ++column)
        for (const ScalarParameter &parameter : cells.families[column]->parameters) {
            const ArrayView array = given.take(cells.name_of(parameter, column));
            if (parameter.role == Role::distribution) {
                const Index symbols = columns_per_state(array, form.states);
                deal(read_distributions(array, {form.states, symbols}, normalise), symbols, column,
                     listed, cells);
                continue;
            }
            if (listed == 1 && cells.values[0].empty())
                cells.values.resize(form.states * columns_per_state(array, form.states));
            const Shape shape = listed > 1
                                    ? Shape{form.states}
                                    : Shape{form.states, std::ssize(cells.values) / form.states};
            deal(read_bounded(array, shape, parameter.role), 1, column, listed, cells);
        }
    cells.families.resize(cells.values.size() / form.states, cells.families.front());
    return cells;
}

ScalarCells ScalarCells::rough_fit(const EmissionForm &form, const Data &data) {
    ScalarCells cells{std::string(form.family), parse_family_list(form.family), {}};
    if (cells.columns() > 1 && cells.columns() != data.columns())
        reject("family is \"", form.family, "\", which lists ", cells.columns(),
               " columns, but observations has ", data.columns());
    cells.families.resize(data.columns(), cells.families.front());
    cells.values.resize(form.states * data.columns());
    for (Index column = 0; column < data.columns(); ++column) {
        const ScalarFamily &family = *cells.families[column];
        check_column(data, column, family.domain);
        ColumnRules rules = column_rules(data, column, 0);
        if (const double size = std::max(-rules.range.least, rules.range.most);
            size > largest_scale)
            reject("column ", column, " of the observations reaches ", size,
                   ", but a fit takes at most ", largest_scale);
        if (family.kind == ColumnKind::categorical && form.symbols > 0) {
            rules.range.most = static_cast<double>(form.symbols - 1);
            if (rules.range.most > family.domain.bounds.most)
                reject("the alphabet has ", form.symbols, " symbols, but ", family.domain.rule);
        }
        const std::vector<double> cell = family.rough_fit(rules);
        for (Index state = 0; state < form.states; ++state)
            cells.set(state, column, cell);
    }
    return cells;
}

std::string ScalarCells::name_of(const ScalarParameter &parameter, Index column) const {
    return is_family_list(name) ? text(parameter.name, "_", column) : std::string(parameter.name);
}

std::vector<Parameter> ScalarCells::parameters() const {
    const bool is_listed = is_family_list(name);
    std::vector<Parameter> result;
    for (Index column = 0; column < (is_listed ? columns() : 1); ++column)
        for (Index index = 0; index < std::ssize(families[column]->parameters); ++index) {
            const ScalarParameter &form = families[column]->parameters[index];
            const bool is_table = form.role == Role::distribution;
            const Index entries = is_table ? std::ssize(values[column]) : 1;
            Parameter parameter{name_of(form, column), {states()}, {}};
            if (is_table || !is_listed)
                parameter.shape.push_back(is_table ? entries : columns());
            for (Index cell = column; cell < std::ssize(values); cell += is_listed ? columns() : 1)
                std::copy_n(&values[cell][index], entries, std::back_inserter(parameter.values));
            parameter.degrees_of_freedom = std::ssize(parameter.values) - (is_table ? states() : 0);
            result.push_back(std::move(parameter));
        }
    return result;
}

void ScalarCells::set(Index state, Index column, std::vector<double> cell) {
    const ScalarFamily &family = *families[column];
    for (std::size_t index = 0; index < family.parameters.size(); ++index) {
        const Bounds bounds = bounds_of(family.parameters[index].role);
        cell[index] = std::clamp(cell[index], bounds.least, bounds.most);
    }
    values[state * columns() + column] = std::move(cell);
}

} // namespace markov
