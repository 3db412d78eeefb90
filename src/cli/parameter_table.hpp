// A model's parameters, laid out for people to read.
#pragma once

#include <markov/markov.h>

#include <string>

namespace markov::cli {

/// The parameter's name above a table, with its last dimension across and the others down.
std::string parameter_table(const markov_parameter &parameter, const markov_model_info &model);

} // namespace markov::cli
