// Columns that are independent given the state, each with a scalar family.
#pragma once

#include "model/scalar/scalar.hpp"

namespace markov {

/// Serves each scalar family that has no Emission of its own, and every list of them such as
/// "gamma,von_mises". It reads which from EmissionForm::family.
extern const Family scalar_columns_family;

/// Whether `name` is such a family or list. Refuses a list with an unknown entry.
bool names_scalar_columns(std::string_view name);

/// Requires an emission of that family.
std::vector<ColumnKind> column_kinds(const Emission &emission);

} // namespace markov
