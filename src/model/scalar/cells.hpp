// The parameters of scalar families by state and column, and their named form in a model.
#pragma once

#include "model/scalar/scalar.hpp"

namespace markov {

/// As "gamma,von_mises".
bool is_family_list(std::string_view name);
/// Takes one name too. Refuses an unknown entry.
std::vector<const ScalarFamily *> parse_family_list(std::string_view name);

/// Refuses the first value of a column that lies outside the domain.
void check_column(const Data &data, Index column, const Domain &domain);
/// With no parameter fixed.
ColumnRules column_rules(const Data &data, Index column, double variance_floor);

struct ScalarCells {
    static ScalarCells read(const EmissionForm &form, GivenParameters &given, bool normalise);
    /// Every state has a rough fit to all the data.
    static ScalarCells rough_fit(const EmissionForm &form, const Data &data);

    Index columns() const { return std::ssize(families); }
    Index states() const { return std::ssize(values) / columns(); }
    /// In a list each column has parameters of its own, named with its number.
    std::string name_of(const ScalarParameter &parameter, Index column) const;
    std::vector<Parameter> parameters() const;
    /// Brings the values within their bounds.
    void set(Index state, Index column, std::vector<double> cell);

    /// Of the one family, or the list.
    std::string name;
    /// For each column.
    std::vector<const ScalarFamily *> families;
    /// For each state and column, in that order, the values of its family's parameters.
    std::vector<std::vector<double>> values;
};

} // namespace markov
