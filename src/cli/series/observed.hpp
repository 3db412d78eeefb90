// Finds the columns that the user or a model names, and transforms them as those names say.
#pragma once

#include "cli/series/request.hpp"

namespace markov::cli {

struct ObservedColumn {
    size_t index = 0;
    Transform transform = Transform::none;
};

/// Those of --columns, else the model's. Empty if they are yet to be chosen.
std::vector<std::string> observed_names(const Columns &file, const Arguments &arguments,
                                        const SeriesRequest &request);

/// "log(x)" is the column of that name or, if there is none, the logarithm of "x".
std::vector<ObservedColumn> find_observed(const Columns &file,
                                          const std::vector<std::string> &names);

std::vector<ObservedColumn> as_they_are(const std::vector<size_t> &columns);

/// What --transform, the column's name and the model's column at `position` ask for between them.
Transform settle_transform(const Columns &file, const ObservedColumn &column, size_t position,
                           const Arguments &arguments, const SeriesRequest &request);

/// One for each column of the series, within each of its sequences.
void apply_transforms(const Columns &file, const std::vector<Transform> &transforms,
                      bool is_reversed, Series &series);

} // namespace markov::cli
