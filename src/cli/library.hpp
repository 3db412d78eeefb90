// Ownership and errors for the C interface.
#pragma once

#include "cli/arguments.hpp"
#include "cli/table.hpp"

#include <markov/markov.h>

#include <memory>

namespace markov::cli {

struct Destroy {
    void operator()(markov_engine *engine) const { markov_engine_destroy(engine); }
    void operator()(markov_chain *chain) const { markov_chain_destroy(chain); }
    void operator()(markov_model *model) const { markov_model_destroy(model); }
    void operator()(markov_executor *executor) const { markov_executor_destroy(executor); }
    void operator()(markov_items *items) const { markov_items_destroy(items); }
};
using Engine = std::unique_ptr<markov_engine, Destroy>;
using Chain = std::unique_ptr<markov_chain, Destroy>;
using Model = std::unique_ptr<markov_model, Destroy>;

/// A zeroed option or report struct that knows its size.
template <class Struct>
Struct sized() {
    Struct result{};
    result.struct_size = sizeof result;
    return result;
}

/// A view of all the values.
inline markov_array array_of(const std::vector<double> &values) {
    return markov_vector(values.data(), MARKOV_FLOAT64, std::ssize(values));
}

inline markov_array array_of(const std::vector<int64_t> &values) {
    return markov_vector(values.data(), MARKOV_INT64, std::ssize(values));
}

/// Throws the library's message as a Failure unless the call succeeded.
void check(markov_status status);

Engine create_engine(const Arguments &arguments, const markov_executor *executor = nullptr);

/// Views that are valid as long as the strings are.
std::vector<const char *> c_strings(const std::vector<std::string> &strings);

markov_model_info describe(const Model &model);

inline std::vector<std::string> column_names(const markov_model_info &model) {
    return {model.column_names, model.column_names + model.column_name_count};
}

inline std::vector<std::string> symbol_names(const markov_model_info &model) {
    return {model.symbol_names, model.symbol_names + model.symbol_name_count};
}

inline std::vector<std::string> covariate_names(const markov_model_info &model) {
    return {model.covariate_names, model.covariate_names + model.covariate_name_count};
}

/// NULL, which asks for the library's default, in place of an empty string.
inline const char *or_default(const std::string &text) {
    return text.empty() ? nullptr : text.c_str();
}

} // namespace markov::cli
