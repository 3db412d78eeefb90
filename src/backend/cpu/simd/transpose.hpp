// Between tiles, [state][item], and the frames of one lane, [item][state].
#pragma once

#include "backend/cpu/simd/vector.hpp"

namespace markov::cpu::HWY_NAMESPACE {

/// Transposes two rows of two elements; which takes no shuffle that differs between targets.
template <class Real>
HWY_INLINE void transpose_pairs(const Real *from, Offset from_stride, Real *to, Offset to_stride) {
    constexpr hn::FixedTag<Real, 2> pair;
    const auto first = hn::LoadU(pair, from);
    const auto second = hn::LoadU(pair, from + from_stride);
    hn::StoreU(hn::InterleaveLower(first, second), pair, to);
    hn::StoreU(hn::InterleaveUpper(pair, first, second), pair, to + to_stride);
}

/// From tiles to frames, or the other way.
template <bool ToFrames, class Real>
void transpose(const Tiles &arguments, Offset frame, const Real *from, Real *to) {
    const Tiles tiles = arguments;
    const Offset from_stride = ToFrames ? width<Real> : frame;
    const Offset to_stride = ToFrames ? frame : width<Real>;
    for (Offset tile = 0; tile < tiles.count; ++tile) {
        const auto place = [&](bool in_frames, Offset state, Offset item) {
            return in_frames ? (tile * width<Real> + item) * frame + state
                             : tile * tiles.stride + state * width<Real> + item;
        };
        Offset state = 0;
        for (; state + 1 < tiles.states; state += 2)
            for (Offset item = 0; item < width<Real>; item += 2)
                transpose_pairs(from + place(!ToFrames, state, item), from_stride,
                                to + place(ToFrames, state, item), to_stride);
        for (Offset item = 0; item < width<Real> && state < tiles.states; ++item)
            to[place(ToFrames, state, item)] = from[place(!ToFrames, state, item)];
    }
}

} // namespace markov::cpu::HWY_NAMESPACE
