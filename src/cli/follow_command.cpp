// filter --follow.
#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "cli/messages.hpp"
#include "cli/reading/cell.hpp"
#include "cli/row_stream.hpp"
#include "cli/series/observed.hpp"
#include "cli/transform.hpp"

#include <map>
#include <unordered_map>

namespace markov::cli {
namespace {

using Stream = std::unique_ptr<markov_stream, decltype(&markov_stream_destroy)>;

Stream create_stream(const Model &model) {
    markov_stream *stream = nullptr;
    check(markov_stream_create(model.get(), nullptr, &stream));
    return {stream, markov_stream_destroy};
}

/// A stream's header as a file without rows, so that columns are found as they are in any other.
struct StreamHeader final : Columns {
    explicit StreamHeader(const RowStream &stream) : stream(stream) {}

    const std::string &path() const override { return stream.path(); }
    const std::vector<std::string> &names() const override { return stream.names(); }
    bool has_header() const override { return stream.has_header(); }
    size_t column(const std::string &name) const override { return stream.column(name); }
    std::optional<size_t> find_column(const std::string &name) const override {
        return stream.find_column(name);
    }

    size_t rows() const override { return 0; }
    std::span<const std::string_view> cells(size_t) const override { return {}; }
    std::optional<std::string_view> text(size_t, size_t) const override { return {}; }
    std::optional<double> try_number(size_t, size_t) const override { return {}; }
    std::vector<double> numbers(std::span<const size_t>) const override { return {}; }
    std::string place(size_t) const override { return path(); }
    std::string place(size_t, size_t) const override { return path(); }

    const RowStream &stream;
};

StreamClues clues_of(const Arguments &arguments, const markov_model_info &model) {
    const auto names = arguments.columns.empty() ? column_names(model) : arguments.columns;
    if (names.empty())
        return {{}, symbol_names(model)};
    return {{names[0], ColumnName::parse(names[0]).column}, symbol_names(model)};
}

/// All but the sequence column. If those are too many, the first row shows its dates and labels.
std::vector<std::string> likely_names(const Arguments &arguments, const markov_model_info &model,
                                      const RowStream &rows) {
    std::vector<std::string> names = rows.names();
    if (arguments.sequence)
        std::erase(names, rows.names()[rows.column(*arguments.sequence)]);
    if (rows.has_header() || std::ssize(names) <= model.columns)
        return names;
    const std::vector<std::string> symbols = symbol_names(model);
    std::erase_if(names, [&](const std::string &name) {
        const auto text = rows.text(rows.column(name));
        return text && !reading::spelling_of(*text, arguments.reading) &&
               std::ranges::count(symbols, *text) == 0;
    });
    if (std::ssize(names) == model.columns)
        notice("using " + quote_list(names) + "; choose others with --columns");
    return names;
}

std::vector<ObservedColumn> observed_columns(const Arguments &arguments,
                                             const markov_model_info &model,
                                             const StreamHeader &header) {
    const SeriesRequest request{model.family, false, {}, true, column_names(model)};
    std::vector<std::string> names = observed_names(header, arguments, request);
    if (names.empty())
        names = likely_names(arguments, model, header.stream);
    if (std::ssize(names) != model.columns)
        throw Failure(arguments.model_path + " takes " + counted(model.columns, "column") +
                      ", but was given " + quote_list(names) + "; choose with --columns");
    std::vector<ObservedColumn> columns = find_observed(header, names);
    for (size_t position = 0; position < columns.size(); ++position)
        columns[position].transform =
            settle_transform(header, columns[position], position, arguments, request);
    return columns;
}

/// The filter of each sequence. Their rows may come in any mixture.
class Follower {
public:
    Follower(const Arguments &arguments, const Model &model, const RowStream &rows)
        : model_(model), info_(describe(model)), rows_(rows),
          columns_(observed_columns(arguments, info_, StreamHeader(rows))),
          symbol_column_(named_symbol_column(info_)), values_(columns_.size()),
          probabilities_(info_.states) {
        if (arguments.sequence)
            sequence_column_ = rows.column(*arguments.sequence);
        for (int64_t symbol = 0; symbol < info_.symbol_name_count; ++symbol)
            symbols_[info_.symbol_names[symbol]] = static_cast<double>(symbol);
    }

    /// Adds the current row to its sequence, and returns that sequence's log-likelihood.
    double push() {
        Sequence &sequence = current_sequence();
        for (size_t position = 0; position < columns_.size(); ++position) {
            const size_t column = columns_[position].index;
            values_[position] = position == symbol_column_
                                    ? symbol(column)
                                    : transformed(column, sequence.transformers[position]);
        }
        markov_stream *const stream = sequence.stream.get();
        if (markov_stream_push(stream, values_.data(), std::ssize(values_)) != MARKOV_OK)
            throw Failure(rows_.place() + ": " + markov_last_error());
        const markov_array array = array_of(probabilities_);
        check(markov_stream_filtered(stream, &array));
        auto so_far = sized<markov_stream_info>();
        check(markov_stream_describe(stream, &so_far));
        return so_far.log_likelihood;
    }

    const std::vector<double> &probabilities() const { return probabilities_; }

private:
    struct Sequence {
        Stream stream;
        std::vector<Transformer> transformers;
    };

    Sequence &current_sequence() {
        const auto label = sequence_column_ ? rows_.text(*sequence_column_) : "";
        if (!label)
            throw Failure(rows_.place(sequence_column_.value_or(0)) +
                          ": the sequence label is missing");
        if (const auto found = sequences_.find(*label); found != sequences_.end())
            return found->second;
        Sequence sequence{create_stream(model_), {}};
        for (const ObservedColumn &column : columns_)
            sequence.transformers.emplace_back(column.transform);
        return sequences_.emplace(*label, std::move(sequence)).first->second;
    }

    double symbol(size_t column) const {
        const auto text = rows_.text(column);
        if (!text)
            return std::numeric_limits<double>::quiet_NaN();
        if (const auto found = symbols_.find(*text); found != symbols_.end())
            return found->second;
        throw Failure(rows_.place(column) + ": " + quote(*text) +
                      " is not among the model's symbols, " + quote_list(symbol_names(info_)));
    }

    double transformed(size_t column, Transformer &transformer) const {
        const double value = rows_.number(column);
        if (const char *objection = transformer.objection(value))
            throw Failure(rows_.place(column) + ": " + exact(value) + " " + objection);
        return transformer.next(value);
    }

    const Model &model_;
    markov_model_info info_;
    const RowStream &rows_;
    std::vector<ObservedColumn> columns_;
    std::optional<size_t> symbol_column_;
    std::optional<size_t> sequence_column_;
    std::unordered_map<std::string_view, double> symbols_;
    std::map<std::string, Sequence, std::less<>> sequences_;
    std::vector<double> values_;
    std::vector<double> probabilities_;
};

} // namespace

std::string follow(const Arguments &arguments) {
    if (arguments.series.reverse)
        throw UsageError("--follow takes rows as they come, and so excludes --reverse");
    const Model model = load_model(arguments);
    create_stream(model); // A model that cannot be followed is refused before any wait.
    RowStream rows(arguments.table_path.empty() ? "-" : arguments.table_path, arguments.reading,
                   clues_of(arguments, describe(model)));
    Follower follower(arguments, model, rows);
    Output output;
    CsvWriter csv(output);
    if (!arguments.json) {
        csv.cells(rows.names());
        csv.cells(distinct_names(numbered("state_", describe(model).states), rows.names()));
        csv.end_row();
    }
    for (output.flush(); rows.next(); output.flush()) {
        const double log_likelihood = follower.push();
        if (arguments.json) {
            output.write(json_line({{"probabilities", follower.probabilities()},
                                    {"log_likelihood", json_number(log_likelihood)},
                                    {"backend", "cpu"}}));
        } else {
            csv.cells(rows.cells());
            csv.numbers(follower.probabilities());
            csv.end_row();
        }
    }
    return {};
}

} // namespace markov::cli
