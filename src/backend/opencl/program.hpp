// Which kernel files make up a program, and what the host defines for them.
#pragma once

#include "backend/backend.hpp"
#include "backend/lanes/semiring.hpp"

#include <tuple>

namespace markov::opencl {

inline constexpr Index narrow_group = 32;
inline constexpr Index wide_group = 256;
inline constexpr Index vector_group = 64;
inline constexpr Index tile_group = 256;
inline constexpr Index sum_group = 256;
inline constexpr Index tile_lanes = 32;
inline constexpr Index tile_states = 64;

/// The padded state count. Programs are specialised on few, since each takes time to build.
Index pitch_for(Index states, KernelShape shape);

struct ProgramKey {
    enum class Kind { product, narrow, medium, wide };

    Kind kind = Kind::product;
    Precision precision = Precision::float64;
    Semiring semiring = Semiring::scaled;
    /// The rest are left alone for a product, and each count is 0 where it is not a constant.
    Density density = Density::log_likelihood;
    bool data_is_float = false;
    Index pitch = 0;
    Index columns = 0;
    Index statistics = 0;

    auto fields() const {
        return std::tie(kind, precision, semiring, density, data_is_float, pitch, columns,
                        statistics);
    }
    bool operator<(const ProgramKey &other) const { return fields() < other.fields(); }
};

/// The program of a sweep.
ProgramKey sweep_program(KernelShape shape, Precision precision, Semiring semiring,
                         const Emission &emission, Density density, bool data_is_float);

/// With `for_nvidia` it uses inline PTX in place of some portable code.
std::string program_source(const ProgramKey &key, bool for_nvidia);

} // namespace markov::opencl
