// Keeps text in a CSV file from running as a formula when a spreadsheet opens it.
#pragma once

#include <string_view>

namespace markov::cli {

/// Whether a cell must be written with an apostrophe before it: it begins with = + - @, a tab or a
/// carriage return, and is no number. So must one that looks guarded already, to read back whole.
bool needs_formula_guard(std::string_view cell);

/// The cell that was guarded to give this one.
inline std::string_view without_formula_guard(std::string_view cell) {
    return cell.starts_with('\'') && needs_formula_guard(cell.substr(1)) ? cell.substr(1) : cell;
}

} // namespace markov::cli
