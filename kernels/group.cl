// Combining a value from each of some neighbouring work-items, in a fixed order. The host defines
// SUM_GROUP, and NVIDIA where warp shuffles are to be had, which OpenCL C 1.2 has no word for.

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

// Gives each run of `size` work-items its result. That is a power of two from 4 to 32, or else the
// whole group and a multiple of 32. The whole group takes part, and `partial` has room for it.
real combine(int how, real value, local real *partial, const int size) {
    const uint item = get_local_id(0);
#ifdef NVIDIA
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        if (distance < size)
            value = combine_two(how, value, swap_in_warp(value, distance));
    if (size <= WARP)
        return value;
    const int parts = size / WARP;
    if (item % WARP == 0)
        partial[item / WARP] = value;
#else
    const int parts = min(size, 8);
    const int member = item % size;
    partial += item - member;
    partial[member] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = member + parts; other < size && member < parts; other += parts)
        partial[member] = combine_two(how, partial[member], partial[other]);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    value = partial[0];
    for (int part = 1; part < parts; ++part)
        value = combine_two(how, value, partial[part]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

// Gives the first of each run of `sharers`, a power of two, their total. The group has SUM_GROUP
// work-items, and `sums` as many elements.
double add_among(int sharers, double term, local double *sums) {
    const int item = get_local_id(0);
    sums[item] = term;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = SUM_GROUP / 2; reach > 0; reach /= 2) {
        if (reach < sharers && item % sharers < reach)
            sums[item] += sums[item + reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return sums[item];
}
