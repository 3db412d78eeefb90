// Which kernel files make up a program, and what the host defines for them.
#pragma once

#include "backend/lanes/semiring.hpp"
#include "backend/opencl/layout.hpp"

namespace markov::opencl {

inline constexpr Index vector_group = 64;
/// In a sparse chain's ArrivalSlices: a warp.
inline constexpr Index slice_height = 32;
/// The states whose products one group takes in forward_turn_and_product.
inline constexpr Index fused_states = 8;
/// The side of the smaller tiles in kernels/general_product.cl.
inline constexpr Index small_tile = 16;
/// TURN in kernels/teams.cl: enough loads in flight to hide the wait for memory.
inline constexpr Index packs_per_turn = 4;

/// What a device's compiler and hardware allow.
struct Dialect {
    /// A processor gains nothing from fetching ahead, and builds unrolled loops slowly.
    bool is_processor = false;
    bool takes_ptx = false;
    bool has_float64_tensor_cores = false;
    /// The largest work-group: SUM_GROUP and TILE_GROUP in the kernels.
    Index group = large_group;

    /// The side of the larger tiles in kernels/general_product.cl: 4 x 4 for each work-item.
    Index large_tile() const { return group == large_group ? 64 : 32; }
};

struct ProgramKey {
    Precision precision = Precision::float64;
    Semiring semiring = Semiring::scaled;
    /// The rest are left alone for the kernels that need no family, and each count is 0 where it is
    /// not a constant.
    Team team = {};
    Index pitch = 0;
    Density density = Density::log_likelihood;
    bool data_is_float = false;
    Index columns = 0;
    Index statistics = 0;
    /// These two are for transitions that vary in time.
    Index covariates = 0;
    bool is_logit = false;
    bool has_known_states = false;
    /// KINDS in densities/scalar_columns.cl.
    Index kinds = 0;
    /// The steps of a sparse chain, for which only the precision counts.
    bool is_walk = false;
    /// If not 0, the program is that of particles, in float64.
    Index swarm_dimensions = 0;
    /// If not 0, the program is a Calculator's, and this is WIDTH in kernels/teams.cl. Beyond 1, it
    /// holds only the normalisations.
    Index pack_width = 0;

    bool is_wide() const { return pitch == 0; }
    /// Whether it has forward_turn_and_product. With more states, a product takes longer than a
    /// launch, and the vector much local memory.
    bool may_fuse() const { return is_wide() && team.owned <= 8; }
    // NOLINTNEXTLINE(modernize-use-nullptr): orderings compare with a literal 0
    std::strong_ordering operator<=>(const ProgramKey &) const = default;
};

/// The program of a job's sweep.
ProgramKey sweep_program(const Job &job, KernelShape shape, Precision precision, Semiring semiring,
                         Density density, bool data_is_float, const Dialect &dialect);

std::string program_source(const ProgramKey &key, const Dialect &dialect);

} // namespace markov::opencl
