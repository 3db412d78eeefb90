#include "backend/opencl/program.hpp"

#include "backend/opencl/sources.hpp"
#include "model/families/scalar_columns.hpp"

#include <array>

namespace markov::opencl {
namespace {

constexpr Index most_unrolled_columns = 8;
constexpr Index most_register_statistics = 48;

constexpr std::array<std::string_view, 3> semiring_macros{"SCALED", "LOGARITHMIC", "MAX_PLUS"};
constexpr std::array<std::string_view, 11> density_files{
    "likelihood",        "log_likelihood", "categorical",    "poisson",
    "diagonal_gaussian", "full_gaussian",  "scalar_columns", "mixture",
    "mixture",           "multinomial",    "regression"};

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

bool has_column_per_state(Density density) {
    return density == Density::likelihood || density == Density::log_likelihood;
}

/// A density's snippet, after those that it builds on.
std::string density_source(Density density) {
    const auto snippet = [](std::string_view name) {
        return std::string(kernel_source(text("densities/", name)));
    };
    std::string own = snippet(density_files[static_cast<int>(density)]);
    switch (density) {
    case Density::poisson:
    case Density::scalar_columns:
    case Density::multinomial:
        return snippet("deviance") + own;
    case Density::diagonal_mixture:
        return snippet("component") + snippet("diagonal_gaussian") + own;
    case Density::full_mixture:
        return snippet("component") + snippet("full_gaussian") + own;
    default:
        return own;
    }
}

/// Scalar columns take much code each, so fewer are unrolled.
void specialise_on_kinds(const std::vector<ColumnKind> &kinds, ProgramKey &key) {
    constexpr Index most_unrolled_kinds = 4;
    if (key.columns > most_unrolled_kinds)
        key.columns = key.statistics = 0;
    for (Index column = 0; column < std::ssize(kinds); ++column) {
        const auto kind = static_cast<Index>(kinds[column]);
        key.kinds |= key.columns > 0 ? kind << 8 * column : Index{1} << kind;
        if (kinds[column] == ColumnKind::categorical)
            key.statistics = 0;
    }
}

/// Fetching ahead hides the wait for memory, and costs registers and code.
Index steps_ahead(const ProgramKey &key, const Dialect &dialect) {
    if (dialect.is_processor || key.semiring == Semiring::logarithmic || key.team.owned > 8 ||
        key.covariates > 0)
        return 1;
    return key.team.members == 1 ? 4 : 2;
}

/// The kernels that need no family.
std::string plain_source(const ProgramKey &key, const Dialect &dialect) {
    const bool has_tensors = dialect.has_float64_tensor_cores && key.semiring == Semiring::scaled;
    return text(define("TILE_LANES", tile_lanes), define("TILE_STATES", tile_states),
                define("TILE_GROUP", dialect.group), define("VECTOR_GROUP", vector_group),
                kernel_source("pieces"), kernel_source("product"), kernel_source("sparse_rows"),
                kernel_source("sparse_product"),
                has_tensors ? kernel_source("tensor_product") : "");
}

std::string sweep_source(const ProgramKey &key, const Dialect &dialect) {
    const bool is_wide = key.is_wide();
    std::string source = define("DATUM", key.data_is_float ? "float" : "double");
    for (const auto &[name, count] : std::initializer_list<std::pair<std::string_view, Index>>{
             {"FIXED_COLUMNS", key.columns},
             {"FIXED_STATISTICS", key.statistics},
             {"COLUMN_PER_STATE", has_column_per_state(key.density)},
             {"COVARIATES", key.covariates},
             {"LOGIT", key.is_logit},
             {"KNOWN_STATES", key.has_known_states},
             {"PITCH", key.pitch},
             {"TEAM", key.team.members},
             {"GROUP", key.team.group()},
             {"OWNED", key.team.owned},
             // PoCL takes over ten minutes to build a wide kernel with 16 unrolled.
             {"MOST_UNROLLED", dialect.is_processor ? 4 : 16},
             {"AHEAD", steps_ahead(key, dialect)},
             {"FUSED_STATES", key.may_fuse() ? fused_states : 0}})
        source += count > 0 ? define(name, count) : "";
    source += key.density == Density::scalar_columns ? define("KINDS", key.kinds) : "";
    return text(source, kernel_source("emission"), density_source(key.density),
                kernel_source("sweep"), kernel_source("team"), kernel_source("step"),
                key.covariates > 0 ? kernel_source("varying") : "",
                kernel_source(is_wide ? "wide" : "whole_lanes"),
                kernel_source(key.semiring == Semiring::max_plus ? "backtrace" : "results"),
                is_wide ? text(kernel_source("sparse_rows"), kernel_source("sparse_retrace")) : "");
}

std::string calculator_source(Index width, const Dialect &dialect) {
    std::string norms =
        text(define("WIDTH", width), define("TURN", packs_per_turn), kernel_source("teams"),
             kernel_source("norm"), kernel_source("norm_derivatives"));
    if (width > 1)
        return norms;
    return text(norms, define("SMALL_TILE", small_tile), define("LARGE_TILE", dialect.large_tile()),
                kernel_source("general_product"), kernel_source("network"));
}

std::string own_source(const ProgramKey &key, const Dialect &dialect) {
    if (key.pack_width > 0)
        return calculator_source(key.pack_width, dialect);
    if (key.swarm_dimensions > 0)
        return text(define("DIMENSIONS", key.swarm_dimensions), kernel_source("swarm"));
    if (key.is_walk)
        return text(define("SLICE_HEIGHT", slice_height), kernel_source("walk"));
    return key.team.members == 0 ? plain_source(key, dialect) : sweep_source(key, dialect);
}

} // namespace

ProgramKey sweep_program(const Job &job, KernelShape shape, Precision precision, Semiring semiring,
                         Density density, bool data_is_float, const Dialect &dialect) {
    const Hmm &model = job.model.value;
    const Emission &emission = *model.emission;
    const Index pitch = pitch_for(emission.states(), shape);
    const bool is_wide = shape == KernelShape::wide;
    ProgramKey key{precision,           semiring, team_for(pitch, shape, precision, dialect.group),
                   is_wide ? 0 : pitch, density,  data_is_float};
    if (density == Density::categorical || has_column_per_state(density)) {
        // Symbols index their statistics, which registers do not allow.
        key.columns = 1;
    } else if (!is_wide && emission.columns() + emission.lags() <= most_unrolled_columns) {
        key.columns = emission.columns() + emission.lags();
        const Index statistics = emission.statistics_per_state();
        key.statistics = statistics <= most_register_statistics ? statistics : 0;
    }
    if (density == Density::scalar_columns)
        specialise_on_kinds(column_kinds(emission), key);
    if (model.variation) {
        key.covariates = model.variation->covariates();
        key.is_logit = model.variation->is_logit();
    }
    key.has_known_states = !job.data.value.known().empty();
    return key;
}

std::string program_source(const ProgramKey &key, const Dialect &dialect) {
    return text(key.precision == Precision::float32 ? define_limits<float>("float")
                                                    : define_limits<double>("double"),
                define(semiring_macros[static_cast<int>(key.semiring)], 1),
                dialect.takes_ptx ? define("NVIDIA", 1) : "", define("SUM_GROUP", dialect.group),
                define("Long", "long"), kernel_source("semiring"), kernel_source("records"),
                kernel_source("group"), own_source(key, dialect));
}

} // namespace markov::opencl
