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

template <class Real>
void tiles_to_frames(const Tiles &arguments, const Real *tiles, Real *frames, Offset frame) {
    const Tiles shape = arguments;
    for (Offset tile = 0; tile < shape.count;
         ++tile, tiles += shape.stride, frames += width<Real> * frame) {
        Offset state = 0;
        for (; state + 1 < shape.states; state += 2)
            for (Offset item = 0; item < width<Real>; item += 2)
                transpose_pairs(tiles + state * width<Real> + item, width<Real>,
                                frames + item * frame + state, frame);
        for (Offset item = 0; item < width<Real> && state < shape.states; ++item)
            frames[item * frame + state] = tiles[state * width<Real> + item];
    }
}

template <class Real>
void frames_to_tiles(const Tiles &arguments, const Real *frames, Offset frame, Real *tiles) {
    const Tiles shape = arguments;
    for (Offset tile = 0; tile < shape.count;
         ++tile, tiles += shape.stride, frames += width<Real> * frame) {
        Offset state = 0;
        for (; state + 1 < shape.states; state += 2)
            for (Offset item = 0; item < width<Real>; item += 2)
                transpose_pairs(frames + item * frame + state, frame,
                                tiles + state * width<Real> + item, width<Real>);
        for (Offset item = 0; item < width<Real> && state < shape.states; ++item)
            tiles[state * width<Real> + item] = frames[item * frame + state];
    }
}

} // namespace markov::cpu::HWY_NAMESPACE
