#include "cli/series/alphabet.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace markov::cli {
namespace {

constexpr std::string_view bases = "ACGTU";
/// What stands for a letter that is unknown or absent.
constexpr std::string_view unknown_bases = "NRYSWKMBDHVX-.?";
constexpr std::string_view unknown_residues = "XBZJ*-.?";

bool has(std::string_view letters, char letter) {
    return letters.find(letter) != std::string_view::npos;
}

char upper_case(char letter) {
    return static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
}

/// How often each letter occurs, in either case.
class Counts {
public:
    explicit Counts(const ByByte<size_t> &counts)
        : total_(std::reduce(counts.begin(), counts.end())), counts_(counts) {
        for (size_t letter = 'a'; letter <= 'z'; ++letter)
            counts_[letter - 'a' + 'A'] += counts_[letter];
    }

    size_t of(std::string_view letters) const {
        return std::accumulate(
            letters.begin(), letters.end(), size_t{0},
            [&](size_t sum, char letter) { return sum + counts_[static_cast<uint8_t>(letter)]; });
    }

    /// A stray letter among bases is a slip, and does not make a protein of them.
    bool are_nucleotides() const {
        const size_t plain = of(bases) + of("N-");
        return 10 * plain >= 9 * total_ ||
               (of(bases) + of(unknown_bases) == total_ && 2 * plain >= total_ && of("ACG") > 0);
    }

    std::vector<std::string> symbols() const {
        if (are_nucleotides())
            return {"A", "C", "G", of("U") > of("T") ? "U" : "T"};
        std::vector<std::string> found;
        for (char letter = 'A'; letter <= 'Z'; ++letter)
            if (of({&letter, 1}) > 0 && !has(unknown_residues, letter))
                found.emplace_back(1, letter);
        return found;
    }

private:
    size_t total_;
    ByByte<size_t> counts_;
};

} // namespace

bool are_bases(const std::vector<std::string> &symbols) {
    return !symbols.empty() && std::ranges::all_of(symbols, [](const std::string &symbol) {
        return symbol.size() == 1 && has("ACGTUN", upper_case(symbol[0]));
    });
}

ByByte<size_t> count_letters(const std::vector<uint8_t> &letters) {
    ByByte<size_t> counts{};
    for (const uint8_t letter : letters)
        ++counts[letter];
    return counts;
}

std::vector<std::string> alphabet_of(const ByByte<size_t> &counts) {
    return Counts(counts).symbols();
}

ByByte<uint8_t> letter_codes(const std::vector<std::string> &symbols) {
    ByByte<uint8_t> codes;
    codes.fill(no_code);
    const auto set = [&](char letter, uint8_t code) {
        codes[static_cast<uint8_t>(upper_case(letter))] = code;
        codes[std::tolower(static_cast<unsigned char>(letter))] = code;
    };
    for (const char letter : are_bases(symbols) ? unknown_bases : unknown_residues)
        set(letter, Series::missing_code);
    const size_t count = std::min<size_t>(symbols.size(), no_code);
    for (size_t index = 0; index < count; ++index)
        if (symbols[index].size() == 1)
            set(symbols[index][0], static_cast<uint8_t>(index));
    if (are_bases(symbols) && (codes['T'] == no_code || codes['U'] == no_code))
        for (const char letter : {'T', 'U'})
            set(letter, std::min(codes['T'], codes['U']));
    // A model may tell the cases apart.
    for (size_t index = 0; index < count; ++index)
        if (symbols[index].size() == 1)
            codes[static_cast<uint8_t>(symbols[index][0])] = static_cast<uint8_t>(index);
    return codes;
}

} // namespace markov::cli
