// Random numbers for a vector of particles at a time.
#pragma once

#include "backend/cpu/simd/vector.hpp"
#include "backend/cpu/swarm_kernels.hpp"

namespace markov::cpu::HWY_NAMESPACE {

using Words = Vector<std::uint64_t>;

/// The vectors that go through each operation together, to hide its latency.
constexpr int together = 4;
constexpr Offset bundle = together * lanes<double>;
static_assert(swarm_padding % bundle == 0);

using Bundle = Vector<double>[together];

constexpr Offset place(Offset at, int vector) {
    return at + vector * lanes<double>;
}

/// The products of the lanes' low halves.
HWY_INLINE Words low_product(Words left, Words right) {
    return hn::MulEven(hn::BitCast(tag<std::uint32_t>, left),
                       hn::BitCast(tag<std::uint32_t>, right));
}

/// Philox4x32-10. Each word is the low half of a lane, whose high half means nothing.
HWY_INLINE void philox(Words (&counters)[together][4], std::uint64_t seed) {
    std::uint64_t keys[] = {seed, seed >> 32};
#pragma GCC unroll 10
    for (int round = 0; round < 10; ++round) {
#pragma GCC unroll 4
        for (auto &words : counters) {
            const Words first = low_product(words[0], splat<std::uint64_t>(0xD2511F53));
            const Words second = low_product(words[2], splat<std::uint64_t>(0xCD9E8D57));
            words[0] = hn::ShiftRight<32>(second) ^ words[1] ^ splat(keys[0]);
            words[1] = second;
            words[2] = hn::ShiftRight<32>(first) ^ words[3] ^ splat(keys[1]);
            words[3] = first;
        }
        keys[0] += 0x9E3779B9;
        keys[1] += 0xBB67AE85;
    }
}

/// The 52 bits become the fraction of a number between 1 and 2. The subtraction is exact.
HWY_INLINE Vector<double> uniform_of(Words first, Words second) {
    const Words both = hn::ShiftLeft<32>(first) | (second & splat<std::uint64_t>(0xFFFFFFFF));
    return hn::BitCast(tag<double>, hn::ShiftRight<12>(both) | bits_of<double>(splat(1.0))) -
           splat(1 - 0x1p-53);
}

/// The Taylor series of sin(2 pi x) / x in x^2. At a quarter turn the next term is 1e-18.
struct SineSeries {
    static constexpr int terms = 11;
    double coefficients[terms] = {};

    constexpr SineSeries() {
        constexpr long double turn = 6.283185307179586476925286766559005768L;
        long double term = turn;
        for (int n = 0; n < terms; ++n) {
            coefficients[n] = static_cast<double>(term);
            term *= -turn * turn / ((2 * n + 2) * (2 * n + 3));
        }
    }
};

/// Multiplies each factor by sin(2 pi x), for |x| <= 1 / 4, and stores the products.
HWY_INLINE void store_sines(const Bundle &turns, const double *factors, double *products) {
    constexpr SineSeries series;
    Bundle squares;
    Bundle sums;
    for (int n = 0; n < together; ++n) {
        squares[n] = turns[n] * turns[n];
        sums[n] = splat(series.coefficients[SineSeries::terms - 1]);
    }
#pragma GCC unroll 12
    for (int term = SineSeries::terms - 2; term >= 0; --term)
        for (int n = 0; n < together; ++n)
            sums[n] = hn::MulAdd(sums[n], squares[n], splat(series.coefficients[term]));
    for (int n = 0; n < together; ++n)
        store(sums[n] * (turns[n] * load(factors + place(0, n))), products + place(0, n));
}

/// Stores -2 log(u). Unlike log_from_one(), it is accurate relatively when u is just below 1.
HWY_INLINE void store_squared_radii(const double *u, double *squared_radii) {
    // log(f) = 2 atanh(s) with s = (f - 1) / (f + 1). For |s| < 0.172 the next term is 2e-17.
    constexpr int terms = 10;
    const auto base = splat(0x1p52);
    Bundle doublings;
    Bundle ratios;
    Bundle squares;
    Bundle sums;
    for (int n = 0; n < together; ++n) {
        // Doubling leaves a fraction between 1 / sqrt(2) and sqrt(2).
        const Words bits = bits_of<double>(load(u + place(0, n)));
        const Words count = hn::ShiftRight<52>(bits_of<double>(splat(1.4142135623730951)) - bits);
        const auto fraction = hn::BitCast(tag<double>, bits + hn::ShiftLeft<52>(count));
        doublings[n] = hn::Or(hn::BitCast(tag<double>, count), base) - base;
        ratios[n] = (fraction - splat(1.0)) / (fraction + splat(1.0));
        squares[n] = ratios[n] * ratios[n];
        sums[n] = splat(-4.0 / (2 * terms - 1));
    }
#pragma GCC unroll 12
    for (int term = terms - 2; term >= 0; --term)
        for (int n = 0; n < together; ++n)
            sums[n] = hn::MulAdd(sums[n], squares[n], splat(-4.0 / (2 * term + 1)));
    for (int n = 0; n < together; ++n)
        store(hn::MulAdd(sums[n], ratios[n], doublings[n] * splat(static_cast<double>(2 * ln2))),
              squared_radii + place(0, n));
}

/// Box and Muller's transform. `second` may be null. Folding v into a quarter turn is exact.
inline void make_normal(const double *u, const double *v, Offset count, double *first,
                        double *second) {
    HWY_ALIGN double squared_radii[swarm_tile];
    for (Offset at = 0; at < count; at += bundle)
        store_squared_radii(u + at, squared_radii + at);
    for (Offset at = 0; at < count; at += bundle) {
        HWY_ALIGN double radii[bundle];
        Bundle turns;
        for (int n = 0; n < together; ++n) {
            store(hn::Sqrt(load(squared_radii + place(at, n))), radii + place(0, n));
            turns[n] = hn::Abs(splat(0.5) - load(v + place(at, n))) - splat(0.25);
        }
        store_sines(turns, radii, first + at);
        if (second == nullptr)
            continue;
        for (int n = 0; n < together; ++n)
            turns[n] =
                hn::CopySign(splat(0.25) - hn::Abs(turns[n]), splat(0.5) - load(v + place(at, n)));
        store_sines(turns, radii, second + at);
    }
}

inline void draw_tile(const TileDraws &draws, Offset count, double *rows) {
    const auto word = [](auto value) { return splat(static_cast<std::uint64_t>(value)); };
    const Words lane_numbers = hn::Iota(tag<std::uint64_t>, 0);
    HWY_ALIGN double unused[swarm_tile];
    for (Offset draw = 0; draw < draws.each; draw += 2) {
        const bool is_pair = draw + 1 < draws.each;
        double *u = rows + draw * swarm_tile;
        double *v = is_pair ? u + swarm_tile : unused;
        for (Offset at = 0; at < count; at += bundle) {
            Words counters[together][4];
#pragma GCC unroll 4
            for (int n = 0; n < together; ++n) {
                counters[n][0] = word(draws.first + place(at, n)) + lane_numbers;
                counters[n][1] = word(draws.step);
                counters[n][2] = word(draw / 2);
                counters[n][3] = word(draws.purpose);
            }
            philox(counters, draws.seed);
#pragma GCC unroll 4
            for (int n = 0; n < together; ++n) {
                store(uniform_of(counters[n][0], counters[n][1]), u + place(at, n));
                store(uniform_of(counters[n][2], counters[n][3]), v + place(at, n));
            }
        }
        if (draws.are_normal)
            make_normal(u, v, count, u, is_pair ? v : nullptr);
    }
}

} // namespace markov::cpu::HWY_NAMESPACE
