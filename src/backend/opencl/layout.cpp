#include "backend/opencl/layout.hpp"

#include <bit>

namespace markov::opencl {

Index pitch_for(Index states, KernelShape shape) {
    if (shape == KernelShape::wide)
        return round_up(states, tile_states);
    if (shape == KernelShape::medium)
        states = std::max(states, most_narrow_states + 1);
    return round_up(states, states <= 40 ? 4 : 16);
}

Team team_for(Index pitch, KernelShape shape, Precision precision, Index largest_group) {
    if (shape == KernelShape::wide) {
        const auto rounded = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(pitch)));
        const Index members = std::clamp(rounded / 4, 2 * warp, largest_group);
        const Index owned = std::max<Index>(divide_up(pitch, members), 4);
        return {members, round_up(owned, owned <= 8 ? 2 : 8)};
    }
    if (pitch == 4)
        return {1, pitch};
    // A small team shares a step's sums and loads among more states, as far as registers allow.
    constexpr Index most_owned = 3;
    const Index most_weights = precision == Precision::float32 ? 128 : 72;
    for (const Index members : {4, 8, 16, 32})
        if (const Index owned = divide_up(pitch, members);
            owned <= most_owned && owned * pitch <= most_weights)
            return {members, owned};
    const Index members = std::min(round_up(pitch, warp), largest_group);
    return {members, divide_up(pitch, members)};
}

} // namespace markov::opencl
