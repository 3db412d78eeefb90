#include "cli/matrix.hpp"

#include "cli/messages.hpp"
#include "cli/npy.hpp"
#include "cli/output.hpp"
#include "cli/reading/footer.hpp"
#include "cli/reading/header.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace markov::cli {
namespace {

template <class Place>
double probability(double value, const Place &place) {
    if (std::isnan(value))
        throw Failure(place() + ": the probability is missing; write 0 if there is no transition");
    if (value < 0 || std::isinf(value))
        throw Failure(place() + ": the probability " + exact(value) +
                      (value < 0 ? " is negative" : " is not finite"));
    return value;
}

/// Finds the names and the entries in a table.
class MatrixReader {
public:
    explicit MatrixReader(const Table &table)
        : table_(table), end_row_(table.rows()), columns_(table.columns()) {
        std::iota(columns_.begin(), columns_.end(), 0);
        refuse_edges();
        refuse_notation();
        find_heading();
        leave_out_notes();
        leave_out_margins();
        find_labels();
        if (rows() != columns_.size())
            throw Failure(
                table.place(std::min(end_row_ - 1, first_row_ + columns_.size())) +
                ": the matrix has " + counted(std::ssize(columns_), "column") + " but " +
                counted(static_cast<int64_t>(rows()), "row") +
                "; it needs one of each for every state" +
                (table.columns() <= 3 ? " (--edges reads rows of from,to[,weight])" : ""));
    }

    Matrix read(MatrixRules rules) {
        Matrix matrix{state_names(), {}};
        matrix.entries.reserve(rows() * rows());
        for (size_t row = first_row_; row < end_row_; ++row)
            for (const size_t column : columns_)
                matrix.entries.push_back(probability(table_.number(row, column),
                                                     [&] { return table_.place(row, column); }));
        return checked(std::move(matrix), rules, table_.path(), [&](size_t state) {
            return rules.transpose ? table_.header_place(columns_[state])
                                   : table_.place(first_row_ + state);
        });
    }

private:
    size_t rows() const { return end_row_ - first_row_; }

    bool is_word(size_t row, size_t column) const {
        return table_.text(row, column) && !table_.try_number(row, column);
    }

    std::string label(size_t row, size_t column) const {
        return std::string(reading::trim(table_.cells(row)[column]));
    }

    /// Three edges make a square table too. A chain may have states of those names, though.
    void refuse_edges() const {
        const std::vector<std::string> &names = table_.names();
        const auto source = std::ranges::find_if(names, reading::names_sources);
        const auto target = std::ranges::find_if(names, reading::names_targets);
        if (source == names.end() || target == names.end() || names.size() > 3 ||
            names[0].empty() || table_.find_column(label(0, 0)) || is_distribution(0))
            return;
        throw Failure(table_.header_place(source - names.begin()) +
                      ": these columns are those of a list of edges; give --edges");
    }

    /// Entries such as 1/3 or 0.5] would pass for names, and be reported as a wrong shape.
    void refuse_notation() const {
        const size_t row = end_row_ - 1;
        for (size_t column = 1; column < columns_.size(); ++column) {
            const std::string entry = label(row, column);
            const auto slashes = std::ranges::count(entry, '/');
            if ((slashes == 1 || entry.ends_with(']')) &&
                entry.find_first_not_of("0123456789./] ") == std::string::npos)
                throw Failure(table_.place(row, column) + ": " + quote(entry) +
                              " is not a plain number; write entries as 0.25 or 25%, without "
                              "fractions or brackets");
        }
    }

    /// Names that are numbers show only by the row that is one too many.
    void find_heading() {
        if (table_.has_header()) {
            heading_ = table_.names();
            return;
        }
        const bool has_corner = is_word(0, 0) && rows() == columns_.size() && rows() > 1;
        if (!has_corner && (rows() != columns_.size() + 1 || is_distribution(0)))
            return;
        for (const size_t column : columns_)
            heading_.push_back(label(0, column));
        first_row_ = 1;
    }

    /// Whether a row is fractions that sum to 1.
    bool is_distribution(size_t row) const {
        double sum = 0;
        bool has_fraction = false;
        for (const size_t column : columns_) {
            const double value = table_.try_number(row, column).value_or(std::nan(""));
            sum += value;
            has_fraction = has_fraction || value != std::rint(value);
        }
        return has_fraction && std::abs(sum - 1) <= largest_miss;
    }

    /// Last columns of words that name no state.
    void leave_out_notes() {
        while (!heading_.empty() && columns_.size() > rows()) {
            for (size_t row = first_row_; row < end_row_; ++row)
                if (table_.try_number(row, columns_.back()) ||
                    (is_word(row, columns_.back()) &&
                     table_.find_column(label(row, columns_.back()))))
                    return;
            notice(table_.header_place(columns_.back()) + ": left out, since it holds no numbers");
            columns_.pop_back();
            heading_.pop_back();
        }
    }

    /// A last column of each row's total, and then a last row with the same label.
    void leave_out_margins() {
        if (heading_.size() < 3 ||
            !(reading::is_summary_label(heading_.back()) || heading_.back() == "All"))
            return;
        const size_t last = columns_.back();
        for (size_t row = first_row_; row < end_row_; ++row) {
            double sum = 0;
            for (size_t column = 1; column < last; ++column)
                sum += table_.try_number(row, column).value_or(0);
            const double total = table_.try_number(row, last).value_or(-1);
            const auto is_total = [=](double value) {
                return std::abs(value - total) <= largest_miss * total;
            };
            if (!is_total(sum) && !is_total(sum + table_.try_number(row, 0).value_or(0)))
                return;
        }
        notice(table_.header_place(last) + ": the totals are left out");
        columns_.pop_back();
        if (rows() > 1 && label(end_row_ - 1, 0) == heading_.back())
            --end_row_;
    }

    void find_labels() {
        const bool is_one_more = rows() + 1 == columns_.size();
        const auto is_named = [&] {
            return std::count(heading_.begin() + 1, heading_.end(), label(first_row_, 0)) > 0;
        };
        const bool has_corner = !heading_.empty() && heading_[0].empty();
        if (has_corner || (is_word(first_row_, 0) && (is_one_more || is_word(end_row_ - 1, 0))) ||
            (is_one_more && !heading_.empty() && is_named()))
            labels_ = 0;
        else if (is_one_more && is_word(first_row_, columns_.back()))
            labels_ = columns_.back();
        if (labels_)
            std::erase(columns_, *labels_);
    }

    /// Each name's position. `place(position)` is where it stands.
    template <class Place>
    static auto positions(const std::vector<std::string> &names, const Place &place) {
        std::unordered_map<std::string, size_t> found;
        for (size_t index = 0; index < names.size(); ++index)
            if (names[index].empty() || !found.emplace(names[index], index).second)
                throw Failure(place(index) + ": each state needs a name of its own");
        return found;
    }

    /// It also puts the columns in the order of the rows.
    std::vector<std::string> state_names() {
        if (heading_.empty() && !labels_) {
            notice(table_.path() + ": the first line is read as a row, so the states count from 0");
            return numbered("", static_cast<int64_t>(rows()));
        }
        std::vector<std::string> of_rows;
        for (size_t row = first_row_; labels_ && row < end_row_; ++row)
            of_rows.push_back(label(row, *labels_));
        positions(of_rows, [&](size_t state) { return table_.place(first_row_ + state); });
        if (heading_.empty())
            return of_rows;
        std::vector<std::string> of_columns;
        of_columns.reserve(columns_.size());
        for (const size_t column : columns_)
            of_columns.push_back(heading_[column]);
        const auto exact = positions(
            of_columns, [&](size_t state) { return table_.header_place(columns_[state]); });
        if (!labels_)
            return of_columns;

        std::vector<size_t> order;
        size_t stray = rows();
        for (size_t state = 0; state < rows(); ++state) {
            const auto found = exact.find(of_rows[state]);
            const auto column =
                found != exact.end() ? columns_[found->second] : table_.find_column(of_rows[state]);
            if (column && column != labels_ && std::ranges::count(order, *column) == 0)
                order.push_back(*column);
            else
                stray = std::min(stray, state);
        }
        if (order.empty()) {
            notice(table_.place(first_row_) + ": no row is named as a column is, so the rows are "
                                              "taken in the order of the columns");
            return of_columns;
        }
        if (stray < rows())
            throw Failure(table_.place(first_row_ + stray) + ": the row " + quote(of_rows[stray]) +
                          " has no column of its own among " + quote_list(of_columns));
        columns_ = std::move(order);
        return of_rows;
    }

    const Table &table_;
    /// A name for each column of the table, or none.
    std::vector<std::string> heading_;
    /// The column of the rows' names.
    std::optional<size_t> labels_;
    /// Where the entries are.
    size_t first_row_ = 0;
    size_t end_row_;
    std::vector<size_t> columns_;
};

} // namespace

Matrix read_matrix(const Table &table, MatrixRules rules) {
    return MatrixReader(table).read(rules);
}

Matrix read_npy_matrix(const Source &source, const ReadOptions &options, MatrixRules rules) {
    const std::string &path = source.name();
    NpyArray array = read_npy(source, options);
    const size_t states = array.rows;
    if (array.columns != states)
        throw Failure(path + ": the array is " + std::to_string(states) + " by " +
                      std::to_string(array.columns) + ", but a transition matrix is square");
    for (size_t index = 0; index < array.values.size(); ++index)
        probability(array.values[index], [&] {
            return path + ", entry [" + std::to_string(index / states) + ", " +
                   std::to_string(index % states) + "]";
        });
    return checked({numbered("", static_cast<int64_t>(states)), std::move(array.values)}, rules,
                   path, [&](size_t state) { return path + ", state " + std::to_string(state); });
}

} // namespace markov::cli
