#include "cli/matrix_market.hpp"

#include "cli/messages.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace markov::cli {
namespace {

using namespace reading;

/// Every state takes memory, whether or not the file has an entry for it.
constexpr int64_t most_unused_states = 10'000'000;

class MarketReader {
public:
    MarketReader(const Source &text, MatrixRules rules) : text_(text), rules_(rules) {}

    std::variant<Matrix, Edges> read() {
        read_banner();
        read_sizes();
        if (is_array_)
            return read_array();
        return read_coordinates();
    }

private:
    [[noreturn]] void fail(const std::string &problem) const {
        throw Failure(line_place(text_.name(), line_) + ": " + problem);
    }

    /// Moves to the next line that is not blank, nor a comment unless one is wanted.
    bool advance(bool to_comment = false) {
        for (;;) {
            if (next_ == block_.records.size()) {
                offset_ += block_.bytes;
                if (offset_ == text_.size())
                    return false;
                block_.load(text_, offset_, read_size(1 << 15),
                            std::max<size_t>(block_.next_line, 1), {runs_of_spaces});
                next_ = 0;
            }
            const Record &record = block_.records[next_++];
            line_ = record.line;
            cells_ = block_.cells(record);
            if (record.kind != Record::Kind::blank &&
                (to_comment || record.kind != Record::Kind::comment))
                return true;
        }
    }

    void expect(size_t count, const char *form) {
        if (!advance())
            fail(std::string("the file ends, but a line of ") + form + " should follow");
        if (cells_.size() != count)
            fail("the line has " + counted(std::ssize(cells_), "cell") + ", but should be " + form);
    }

    void expect_end() {
        if (advance())
            fail("there are more entries than the line of sizes gives");
    }

    int64_t whole(size_t cell, int64_t least, int64_t most) const {
        const double value = parse_number(cells_[cell]).value_or(-1);
        if (value != std::rint(value) || value < static_cast<double>(least) ||
            value > static_cast<double>(most))
            fail(quote(cells_[cell]) + " is not a whole number from " + std::to_string(least) +
                 " to " + std::to_string(most));
        return static_cast<int64_t>(value);
    }

    double entry(size_t cell) const {
        const double value = parse_number(cells_[cell]).value_or(-1);
        if (value < 0)
            fail(quote(cells_[cell]) + " is not a finite number from 0 up");
        return value;
    }

    bool read_choice(size_t cell, const std::vector<std::string> &choices) const {
        const std::string word = cell < cells_.size() ? lower_case(cells_[cell]) : "";
        if (std::ranges::count(choices, word) == 0)
            fail("the banner has " + quote(word) + ", where a chain needs one of " +
                 quote_list(choices));
        return word == choices.back();
    }

    void read_banner() {
        advance(true);
        read_choice(1, {"matrix"});
        is_array_ = read_choice(2, {"coordinate", "array"});
        if (is_array_)
            read_choice(3, {"real", "double", "integer"});
        is_pattern_ = read_choice(3, {"real", "double", "integer", "pattern"});
        is_symmetric_ = read_choice(4, {"general", "symmetric"});
    }

    void read_sizes() {
        expect(is_array_ ? 2 : 3, is_array_ ? "'rows columns'" : "'rows columns entries'");
        states_ = whole(0, 1, INT32_MAX);
        if (whole(1, 1, INT32_MAX) != states_)
            fail("a transition matrix has as many rows as columns");
        entries_ = is_array_ ? states_ * (is_symmetric_ ? states_ + 1 : 2 * states_) / 2
                             : whole(2, 1, int64_t{1} << 53);
        // Each cell takes a digit and a separator.
        if (std::cmp_greater(entries_, text_.size() / (is_array_ ? 2 : 4)))
            fail("the file is too short for " + std::to_string(entries_) + " entries");
        if (states_ > 2 * entries_ + most_unused_states)
            fail("there are far more states than the entries could join; the limit is " +
                 std::to_string(most_unused_states) + " more");
    }

    std::vector<std::string> names() const {
        std::vector<std::string> result;
        for (int64_t state = 1; state <= states_; ++state)
            result.push_back(std::to_string(state));
        return result;
    }

    StatePlace state_place() const {
        return
            [this](size_t state) { return text_.name() + ", state " + std::to_string(state + 1); };
    }

    /// Column after column; a symmetric one from the diagonal down.
    Matrix read_array() {
        Matrix matrix{names(), std::vector<double>(states_ * states_)};
        for (int64_t column = 0; column < states_; ++column)
            for (int64_t row = is_symmetric_ ? column : 0; row < states_; ++row) {
                expect(1, "one value");
                matrix.entries[row * states_ + column] = entry(0);
                if (is_symmetric_)
                    matrix.entries[column * states_ + row] = matrix.entries[row * states_ + column];
            }
        expect_end();
        return checked(std::move(matrix), rules_, text_.name(), state_place());
    }

    Edges read_coordinates() {
        Edges edges;
        std::vector<double> out_of(states_);
        std::vector<double> into(states_);
        const auto add = [&](int64_t source, int64_t target, double weight) {
            edges.sources.push_back(source);
            edges.targets.push_back(target);
            if (!is_pattern_)
                edges.weights.push_back(weight);
            out_of[source] += weight;
            into[target] += weight;
        };
        bool has_lower = false;
        bool has_upper = false;
        for (int64_t count = 0; count < entries_; ++count) {
            expect(is_pattern_ ? 2 : 3, is_pattern_ ? "'row column'" : "'row column value'");
            const int64_t source = whole(rules_.transpose ? 1 : 0, 1, states_) - 1;
            const int64_t target = whole(rules_.transpose ? 0 : 1, 1, states_) - 1;
            const double weight = is_pattern_ ? 1 : entry(2);
            add(source, target, weight);
            if (!is_symmetric_ || source == target)
                continue;
            add(target, source, weight);
            (source > target ? has_lower : has_upper) = true;
            if (has_lower && has_upper)
                fail("a symmetric matrix has entries on one side of the diagonal only");
        }
        expect_end();
        edges.names = names();
        if (!is_pattern_)
            point_out_misses(out_of, check_sums(out_of, into, rules_, text_.name(), state_place()));
        return edges;
    }

    /// The library says this of a dense matrix, but expects any sums of edges.
    void point_out_misses(const std::vector<double> &sums, double total) const {
        const int64_t misses = std::ranges::count_if(
            sums, [=](double sum) { return sum != 0 && std::abs(sum / total - 1) > 1e-6; });
        if (misses > 0 && !rules_.any_sum)
            notice(text_.name() + ": renormalised " + counted(misses, "row") +
                   " that missed a sum of 1 by no more than 0.01");
    }

    const Source &text_;
    MatrixRules rules_;
    Block block_;
    uint64_t offset_ = 0;
    size_t next_ = 0;
    size_t line_ = 0;
    Cells cells_;

    bool is_array_ = false;
    bool is_pattern_ = false;
    bool is_symmetric_ = false;
    int64_t states_ = 0;
    int64_t entries_ = 0;
};

} // namespace

bool is_matrix_market(const Source &text) {
    return lower_case(text.head(14)) == "%%matrixmarket";
}

std::variant<Matrix, Edges> read_matrix_market(const Source &text, MatrixRules rules) {
    return MarketReader(text, rules).read();
}

} // namespace markov::cli
