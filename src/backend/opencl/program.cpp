#include "backend/opencl/program.hpp"

#include "backend/opencl/sources.hpp"

#include <array>
#include <bit>

namespace markov::opencl {
namespace {

constexpr Index most_unrolled_columns = 8;
constexpr Index most_register_statistics = 48;

constexpr std::array<std::string_view, 3> semiring_macros{"SCALED", "LOGARITHMIC", "MAX_PLUS"};
constexpr std::array<std::string_view, 6> density_files{
    "likelihood", "log_likelihood", "categorical", "poisson", "diagonal_gaussian", "full_gaussian"};

template <class Value>
std::string define(std::string_view name, const Value &value) {
    return text("#define ", name, " ", value, "\n");
}

template <class Real>
std::string define_limits(std::string_view type) {
    using Limits = ScaledLimits<Real>;
    const auto constant = [](double value) { return text("((real)", value, ")"); };
    return define("REAL", type) + define("FLOOR", constant(Limits::floor)) +
           define("TINY", constant(Limits::tiny)) + define("GAIN", constant(Limits::gain)) +
           define("LEAST_EXPONENT", constant(Limits::least_exponent));
}

} // namespace

Index pitch_for(Index states, KernelShape shape) {
    if (shape == KernelShape::wide)
        return round_up(states, tile_states);
    const auto power = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(states)));
    return std::max<Index>(power, shape == KernelShape::narrow ? 4 : 32);
}

ProgramKey sweep_program(KernelShape shape, Precision precision, Semiring semiring,
                         const Emission &emission, Density density, bool data_is_float) {
    ProgramKey key{ProgramKey::Kind::wide, precision, semiring, density, data_is_float};
    if (shape == KernelShape::wide)
        return key;
    key.kind = shape == KernelShape::narrow ? ProgramKey::Kind::narrow : ProgramKey::Kind::medium;
    key.pitch = pitch_for(emission.states(), shape);
    // Symbols index their statistics, which registers do not allow; supplied columns are not
    // looped.
    const Index statistics = emission.statistics_per_state();
    if (density != Density::categorical && statistics > 0 &&
        emission.columns() <= most_unrolled_columns) {
        key.columns = emission.columns();
        key.statistics = statistics <= most_register_statistics ? statistics : 0;
    }
    return key;
}

std::string program_source(const ProgramKey &key, bool for_nvidia) {
    using Kind = ProgramKey::Kind;
    std::string source = key.precision == Precision::float32 ? define_limits<float>("float")
                                                             : define_limits<double>("double");
    source += define(semiring_macros[static_cast<int>(key.semiring)], 1);
    source += for_nvidia ? define("NVIDIA", 1) : "";
    source += text(kernel_source("semiring"), kernel_source("group"));
    if (key.kind == Kind::product)
        return text(source, define("TILE_LANES", tile_lanes), define("TILE_STATES", tile_states),
                    define("TILE_GROUP", tile_group), define("VECTOR_GROUP", vector_group),
                    kernel_source("product"));

    source += define("DATUM", key.data_is_float ? "float" : "double");
    source += key.columns > 0 ? define("FIXED_COLUMNS", key.columns) : "";
    source += key.statistics > 0 ? define("FIXED_STATISTICS", key.statistics) : "";
    source += text(kernel_source("emission"),
                   kernel_source(text("densities/", density_files[static_cast<int>(key.density)])),
                   kernel_source("lanes"));
    if (key.kind == Kind::wide)
        source += text(define("WIDE_GROUP", wide_group), kernel_source("wide"));
    else
        source +=
            text(define("PITCH", key.pitch),
                 define("TEAM", key.kind == Kind::narrow ? 1 : key.pitch), kernel_source("team"));
    return text(source, define("SUM_GROUP", sum_group), kernel_source("results"));
}

} // namespace markov::opencl
