// FASTA files, in which each record is a sequence of letters.
#pragma once

#include "cli/input.hpp"
#include "cli/reading/source.hpp"
#include "cli/series/alphabet.hpp"

namespace markov::cli {

/// Whether the first line that is not blank or a comment opens a record, and no table follows.
bool is_fasta(const Source &source);

ByByte<size_t> count_fasta_letters(const Source &text);

/// `text` is in UTF-8. Without a model's `symbols`, the letters decide between nucleotides and
/// amino acids.
Input read_fasta(const Source &text, const std::vector<std::string> &symbols);

} // namespace markov::cli
