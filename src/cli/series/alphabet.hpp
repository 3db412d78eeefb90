// The letters of nucleotides and of amino acids.
#pragma once

#include "cli/series.hpp"

#include <array>

namespace markov::cli {

/// Something for each value of a byte.
template <class T>
using ByByte = std::array<T, 256>;

ByByte<size_t> count_letters(const std::vector<uint8_t> &letters);

/// The four bases if the letters are nucleotides; else the amino acids among them.
std::vector<std::string> alphabet_of(const ByByte<size_t> &counts);

bool are_bases(const std::vector<std::string> &symbols);

constexpr uint8_t no_code = Series::missing_code - 1;

/// Each letter's index among the symbols, in either case. One that stands for an unknown base or
/// residue, as the symbols suggest, is missing, and any other has `no_code`.
ByByte<uint8_t> letter_codes(const std::vector<std::string> &symbols);

} // namespace markov::cli
