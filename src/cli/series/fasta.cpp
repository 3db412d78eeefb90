#include "cli/series/fasta.hpp"

#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/series/alphabet.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_set>

namespace markov::cli {
namespace {

/// The records' names and letters, in the case that they were written in.
struct Records {
    std::vector<std::string> names;
    std::vector<size_t> starts;
    std::vector<uint8_t> letters;
};

class Parser {
public:
    explicit Parser(const Source &text) : text_(text) {
        for (size_t byte = 0; byte < 128; ++byte)
            is_letter_[byte] = std::isalpha(static_cast<int>(byte)) != 0 || byte == '*' ||
                               byte == '-' || byte == '.' || byte == '?';
    }

    Records parse() && {
        records_.letters.reserve(text_.size());
        std::vector<char> block(read_size(1 << 18));
        uint64_t offset = 0;
        while (const size_t count = text_.read(offset, block)) {
            offset += count;
            show_progress("reading",
                          static_cast<double>(offset) / static_cast<double>(text_.size()));
            const char *const end = block.data() + count;
            for (const char *next = block.data(); next != end;) {
                const char *const stop =
                    state_ != State::letters ? next : std::find_if(next, end, [&](char byte) {
                        return !is_letter_[static_cast<uint8_t>(byte)];
                    });
                records_.letters.insert(records_.letters.end(), next, stop);
                if (stop != next)
                    after_return_ = false;
                next = stop;
                if (next != end)
                    take(*next++);
            }
        }
        return std::move(records_);
    }

private:
    enum class State { line_start, name, ignored, letters };

    void take(char byte) {
        const bool is_space = byte == ' ' || byte == '\t';
        if (byte == '\n' || byte == '\r') {
            line_ += byte == '\n' && after_return_ ? 0 : 1;
            state_ = State::line_start;
        } else if (state_ == State::name) {
            if (!is_space)
                records_.names.back() += byte;
            else if (!records_.names.back().empty())
                state_ = State::ignored;
        } else if (state_ != State::ignored && !is_space) {
            take_mark(byte);
        }
        after_return_ = byte == '\r';
    }

    void take_mark(char byte) {
        if (state_ == State::line_start && byte == '>') {
            records_.names.emplace_back();
            records_.starts.push_back(records_.letters.size());
            state_ = State::name;
        } else if (state_ == State::line_start && (byte == ';' || byte == '#')) {
            state_ = State::ignored;
        } else if (is_letter_[static_cast<uint8_t>(byte)] && !records_.names.empty()) {
            records_.letters.push_back(byte);
            state_ = State::letters;
        } else {
            const bool is_printable = std::isprint(static_cast<unsigned char>(byte)) != 0;
            throw Failure(text_.name() + ", line " + std::to_string(line_) + ": " +
                          (is_printable ? quote({&byte, 1}) : "a character") +
                          " is not a letter of a FASTA sequence");
        }
    }

    const Source &text_;
    ByByte<bool> is_letter_{};
    Records records_;
    State state_ = State::line_start;
    size_t line_ = 1;
    bool after_return_ = false;
};

/// Keeps no letters of its own. It shows each of a series' codes as its symbol, and a missing one
/// as N or X.
class FastaFile final : public DataFile {
public:
    FastaFile(std::string path, std::vector<size_t> starts, const Series &series)
        : path_(std::move(path)), names_{"record", "position", series.names[0]},
          records_(series.sequence_names), starts_(std::move(starts)), symbols_(series.symbols),
          codes_(series.codes) {
        symbols_.emplace_back(are_bases(series.symbols) ? "N" : "X");
    }

    const std::string &path() const override { return path_; }
    const std::vector<std::string> &names() const override { return names_; }
    size_t rows() const override { return codes_.size(); }
    bool is_fasta() const override { return true; }

    std::span<const std::string_view> cells(size_t row) const override {
        const size_t record = std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
        position_ = std::to_string(row - starts_[record] + 1);
        cells_ = {records_[record], position_,
                  symbols_[std::min<size_t>(codes_[row], symbols_.size() - 1)]};
        return cells_;
    }

    std::string place(size_t row) const override {
        const auto where = cells(row);
        return path_ + ", record " + quote(where[0]) + ", position " + std::string(where[1]);
    }

    std::string place(size_t row, size_t) const override { return place(row); }

private:
    std::string path_;
    std::vector<std::string> names_;
    std::vector<std::string> records_;
    std::vector<size_t> starts_;
    std::vector<std::string> symbols_;
    /// Moving the series leaves these where they are.
    std::span<const uint8_t> codes_;
    mutable std::string position_;
    mutable std::array<std::string_view, 3> cells_;
};

/// Names the records that have no name, and drops those that have no letters.
void tidy(Records &records, const std::string &path) {
    if (records.letters.empty())
        throw Failure(path + ": no FASTA record has any letters");
    std::vector<std::string> names;
    std::vector<std::string> empty;
    records.starts.push_back(records.letters.size());
    for (size_t record = 0; record < records.names.size(); ++record) {
        std::string &name = records.names[record];
        (records.starts[record] == records.starts[record + 1] ? empty : names)
            .push_back(name.empty() ? "record_" + std::to_string(record + 1) : std::move(name));
    }
    records.names = std::move(names);
    records.starts.erase(std::unique(records.starts.begin(), records.starts.end()),
                         records.starts.end());
    if (!empty.empty())
        notice(path + ": left out " + counted(std::ssize(empty), "record") +
               " without letters: " + quote_list(empty));
    std::unordered_set<std::string_view> seen;
    const auto repeat = std::ranges::find_if(
        records.names, [&](const std::string &name) { return !seen.insert(name).second; });
    if (repeat != records.names.end())
        notice(path + ": several records are named " + quote(*repeat) +
               ", so the output cannot tell them apart; a name ends at the first space");
}

} // namespace

bool is_fasta(const Source &source) {
    std::string head = source.head(1 << 16);
    // What is left of UTF-16, or of a byte-order mark, is ASCII.
    std::erase_if(head, [](char byte) { return byte == 0 || static_cast<uint8_t>(byte) > 127; });
    bool has_record = false;
    for (size_t end = 0, begin = 0;
         (begin = head.find_first_not_of(" \t\r\n", end)) < head.size();) {
        end = head.find_first_of("\r\n", begin);
        const std::string_view line = std::string_view(head).substr(begin, end - begin);
        if (line[0] == '>')
            has_record = true;
        else if (line[0] != ';' && line[0] != '#')
            return has_record && line.find_first_of(",;|") == std::string_view::npos &&
                   std::ranges::count_if(line, [](char byte) { return std::isdigit(byte) != 0; }) <=
                       std::ranges::count_if(line,
                                             [](char byte) { return std::isalpha(byte) != 0; });
    }
    return has_record;
}

ByByte<size_t> count_fasta_letters(const Source &text) {
    return count_letters(Parser(text).parse().letters);
}

Input read_fasta(const Source &text, const std::vector<std::string> &symbols) {
    Records records = Parser(text).parse();
    tidy(records, text.name());
    Series series;
    series.family = "categorical";
    series.symbols = symbols.empty() ? alphabet_of(count_letters(records.letters)) : symbols;
    series.names = {are_bases(series.symbols) ? "base" : "residue"};
    series.columns = {2};
    series.sequence_names = std::move(records.names);
    for (size_t record = 1; record < records.starts.size(); ++record)
        series.lengths.push_back(
            static_cast<int64_t>(records.starts[record] - records.starts[record - 1]));
    series.codes = std::move(records.letters);
    auto file = std::make_unique<FastaFile>(text.name(), std::move(records.starts), series);

    const ByByte<uint8_t> codes = letter_codes(series.symbols);
    for (uint8_t &letter : series.codes) {
        if (codes[letter] == no_code)
            throw Failure(file->place(&letter - series.codes.data()) + ": " +
                          quote(std::string(1, static_cast<char>(letter))) + " is not among the " +
                          (symbols.empty() ? "bases, " : "model's symbols, ") +
                          quote_list(series.symbols) + ", nor a code for an unknown one");
        letter = codes[letter];
    }
    if (symbols.empty())
        notice("read " + counted(std::ssize(series.lengths), "FASTA record") + " as " +
               (are_bases(series.symbols) ? "nucleotides" : "amino acids"));
    if (const auto missing = std::ranges::count(series.codes, Series::missing_code))
        notice(file->place(std::ranges::find(series.codes, Series::missing_code) -
                           series.codes.begin()) +
               ": read as missing (" + counted(missing, "letter") + " in all)");
    return {std::move(file), std::move(series)};
}

} // namespace markov::cli
