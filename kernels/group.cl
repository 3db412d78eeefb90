// Combining a value from each work-item of a one-dimensional group, in a fixed order. The host
// defines NVIDIA where warp shuffles are to be had, which OpenCL C 1.2 has no word for.

enum { LARGEST, SEMIRING_SUM, PLAIN_SUM };

real combine_two(int how, real a, real b) {
    return how == LARGEST ? larger(a, b) : how == PLAIN_SUM ? a + b : plus(a, b);
}

#ifdef NVIDIA

#define WARP 32

uint swap_bits(uint bits, int distance) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(bits) : "r"(distance));
    return bits;
}

real swap_in_warp(real value, int distance) {
    if (sizeof(real) == sizeof(float))
        return as_float(swap_bits(as_uint((float)value), distance));
    const uint2 halves = as_uint2((double)value);
    return as_double((uint2)(swap_bits(halves.x, distance), swap_bits(halves.y, distance)));
}

#endif

// Gives every work-item the result. `size` is the group's, a multiple of 32, and that of `partial`.
real combine(int how, real value, local real *partial, const int size) {
    const int item = get_local_id(0);
#ifdef NVIDIA
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value = combine_two(how, value, swap_in_warp(value, distance));
    if (size == WARP)
        return value;
    const int parts = size / WARP;
    if (item % WARP == 0)
        partial[item / WARP] = value;
#else
    const int parts = 8;
    partial[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = item + parts; other < size && item < parts; other += parts)
        partial[item] = combine_two(how, partial[item], partial[other]);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    value = partial[0];
    for (int part = 1; part < parts; ++part)
        value = combine_two(how, value, partial[part]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

// The lowest of the states whose value is the largest, given each work-item's best.
int combine_best(real value, int state, local real *partial, const int size) {
    const real best = combine(LARGEST, value, partial, size);
    // Only a failed lane has a NaN, which counts as best so that the result is still a state.
    return -combine(LARGEST, value < best ? MINUS_INFINITY : (real)-state, partial, size);
}
