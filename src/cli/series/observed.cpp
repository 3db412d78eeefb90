#include "cli/series/observed.hpp"

#include "cli/messages.hpp"
#include "cli/transform.hpp"

namespace markov::cli {

std::vector<std::string> observed_names(const Columns &file, const Arguments &arguments,
                                        const SeriesRequest &request) {
    if (!arguments.columns.empty())
        return arguments.columns;
    // A model's names say nothing about a file that has none of its own.
    if (!file.has_header() && !request.model_columns.empty() &&
        !file.find_column(ColumnName::parse(request.model_columns[0]).column))
        return {};
    return request.model_columns;
}

std::vector<ObservedColumn> find_observed(const Columns &file,
                                          const std::vector<std::string> &names) {
    std::vector<ObservedColumn> observed;
    for (const std::string &name : names) {
        const ColumnName parts =
            file.find_column(name) ? ColumnName{name} : ColumnName::parse(name);
        observed.push_back({file.column(parts.column), parts.transform});
    }
    return observed;
}

std::vector<ObservedColumn> as_they_are(const std::vector<size_t> &columns) {
    std::vector<ObservedColumn> observed;
    observed.reserve(columns.size());
    for (const size_t column : columns)
        observed.push_back({column});
    return observed;
}

Transform settle_transform(const Columns &file, const ObservedColumn &column, size_t position,
                           const Arguments &arguments, const SeriesRequest &request) {
    constexpr Transform none = Transform::none;
    const std::string &name = file.names()[column.index];
    const std::string fitted =
        position < request.model_columns.size() ? request.model_columns[position] : "";
    const Transform of_model = ColumnName::parse(fitted).transform;
    const Transform asked = arguments.series.transform.value_or(column.transform);
    if (asked != none && column.transform != none && asked != column.transform)
        throw Failure(
            (request.has_model ? arguments.model_path + " takes " : "--columns asks for ") +
            quote(ColumnName{name, column.transform}.text()) + "; leave out --transform");
    if (asked != none && of_model != none && asked != of_model)
        throw Failure(arguments.model_path + " takes " + quote(fitted) + ", not " +
                      quote(ColumnName{name, asked}.text()));
    // The model would find that column in place of this one.
    if (const std::string result = ColumnName{name, asked}.text();
        !request.has_model && asked != none && file.find_column(result))
        throw Failure(file.path() + ": there is a column " + quote(result) +
                      " already; give it to --columns without --transform, or rename it");
    if (of_model == none)
        return asked;
    if (column.transform == none &&
        (file.find_column(fitted) == column.index || ColumnName::parse(name).transform == of_model))
        return none;
    if (asked != none || arguments.series.transform)
        return asked;
    notice("taking " + quote(ColumnName{name, of_model}.text()) + " for the model's " +
           quote(fitted) + "; --transform none takes the values as they are");
    return of_model;
}

void apply_transforms(const Columns &file, const std::vector<Transform> &transforms,
                      bool is_reversed, Series &series) {
    const auto refuse = [&](size_t step, size_t column, const char *objection) {
        const size_t row = is_reversed ? file.rows() - 1 - step : step;
        const std::string cell(file.text(row, column).value_or(""));
        throw Failure(file.place(row, column) + ": " + quote(cell) + " " + objection);
    };
    for (size_t position = 0; position < transforms.size(); ++position) {
        if (transforms[position] == Transform::none)
            continue;
        size_t step = 0;
        for (const int64_t length : series.lengths) {
            Transformer transformer(transforms[position]);
            for (const size_t end = step + length; step < end; ++step) {
                double &value = series.values[step * transforms.size() + position];
                if (const char *objection = transformer.objection(value))
                    refuse(step, series.columns[position], objection);
                value = transformer.next(value);
            }
        }
    }
}

} // namespace markov::cli
