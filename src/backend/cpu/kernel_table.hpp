#pragma once

#include "backend/cpu/cpu.hpp"

namespace markov::cpu {

/// Chooses among the static members that a table of kernels has for the instruction sets. An empty
/// name means the best.
template <class Table>
const Table &kernels_for([[maybe_unused]] std::string_view wanted) {
#ifdef MARKOV_HAS_X86_KERNELS
    const std::string_view name = chosen_instruction_set(wanted);
    if (name == "avx2")
        return Table::avx2;
#ifndef MARKOV_WITHOUT_AVX512
    if (name == "avx512")
        return Table::avx512;
#endif
#endif
    return Table::baseline;
}

} // namespace markov::cpu
