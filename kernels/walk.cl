// The steps of a sparse chain, laid out as src/backend/lanes/arrival_plan.hpp describes. The host
// defines SLICE_HEIGHT. Each row of a launch takes one vector, of `size` places.

#define WALK_KERNEL kernel __attribute__((reqd_work_group_size(SUM_GROUP, 1, 1))) void

// What a pass touches only once is marked so, and leaves the cache to the vector that it reads.
int stream_int(global const int *address) {
#ifdef NVIDIA
    int value;
    asm("ld.global.cs.s32 %0, [%1];" : "=r"(value) : "l"(address));
    return value;
#else
    return *address;
#endif
}

real stream_real(global const real *address) {
#ifdef NVIDIA
    if (sizeof(real) == sizeof(float))
        return as_float(stream_int((global const int *)address));
    double value;
    asm("ld.global.cs.f64 %0, [%1];" : "=d"(value) : "l"(address));
    return value;
#else
    return *address;
#endif
}

void stream_out(global real *address, real value) {
#ifdef NVIDIA
    if (sizeof(real) == sizeof(float))
        asm volatile("st.global.cs.f32 [%0], %1;" : : "l"(address), "f"((float)value) : "memory");
    else
        asm volatile("st.global.cs.f64 [%0], %1;" : : "l"(address), "d"((double)value) : "memory");
#else
    *address = value;
#endif
}

/// Puts `count` values, from the `first` of the caller's on, in their places.
WALK_KERNEL place_states(global const real *restrict values, long first, int count, int states,
                         global const int *restrict places, long size, global real *restrict now) {
    const long item = first + get_global_id(0);
    if (get_global_id(0) < count)
        now[item / states * size + places[item % states]] = values[get_global_id(0)];
}

WALK_KERNEL pick_states(global const real *restrict now, long size, int states,
                        global const int *restrict places, global real *restrict values) {
    const long state = get_global_id(0);
    if (state < states)
        values[get_global_id(1) * states + state] = now[get_global_id(1) * size + places[state]];
}

/// Adds what comes from one band to what came from those before it.
WALK_KERNEL add_slices(global const real *restrict now, long size, int sums, int band,
                       global const long *restrict slice_starts, global const int *restrict sources,
                       global const real *restrict weights, global real *restrict next) {
    enum { TOGETHER = 4 };
    const uint sum = get_global_id(0);
    if (sum >= sums)
        return;
    now += get_global_id(1) * size;
    next += get_global_id(1) * size + sum;
    slice_starts += (long)band * (sums / SLICE_HEIGHT);
    const long first = slice_starts[sum / SLICE_HEIGHT];
    const int terms = slice_starts[sum / SLICE_HEIGHT + 1] - first;
    if (terms == 0 && band > 0)
        return;
    sources += first * SLICE_HEIGHT + sum % SLICE_HEIGHT;
    weights += first * SLICE_HEIGHT + sum % SLICE_HEIGHT;
    real total = band > 0 ? stream_real(next) : 0;
    for (int term = 0; term < terms; term += TOGETHER) {
        int source[TOGETHER];
        real weight[TOGETHER];
        UNROLLED (n, TOGETHER) {
            const int slot = min(term + n, terms - 1) * SLICE_HEIGHT;
            source[n] = stream_int(sources + slot);
            weight[n] = stream_real(weights + slot);
        }
        UNROLLED (n, TOGETHER) {
            total += (term + n < terms ? now[source[n]] : 0) * weight[n];
        }
    }
    stream_out(next, total);
}

/// A group for each crowded state or jump.
WALK_KERNEL add_crowds(global const int *restrict crowd_starts, long size, int sums,
                       global real *next) {
    local double shared[SUM_GROUP];
    const int crowd = get_group_id(0);
    next += get_global_id(1) * size;
    const int end = crowd_starts[crowd + 1];
    double total = 0;
#pragma unroll 8
    for (int sum = crowd_starts[crowd] + get_local_id(0); sum < end; sum += SUM_GROUP)
        total += next[sum];
    total = add_among(SUM_GROUP, total, shared);
    if (get_local_id(0) == 0)
        next[sums + crowd] = total;
}

WALK_KERNEL land_jumps(global const real *restrict landings, long size, int first_state,
                       int first_jump, global real *next) {
    const long place = first_state + get_global_id(0);
    if (place >= first_jump)
        return;
    next += get_global_id(1) * size;
    real total = next[place];
    for (int kind = 0; first_jump + kind < size; ++kind)
        total += next[first_jump + kind] * landings[kind * size + place];
    next[place] = total;
}

/// Gives each group's share of the L1 distance between the first vectors of two buffers.
WALK_KERNEL measure_change(global const real *restrict now, global const real *restrict before,
                           int first_state, int first_jump, global double *restrict shares) {
    local double shared[SUM_GROUP];
    double total = 0;
    for (long place = first_state + get_global_id(0); place < first_jump;
         place += get_global_size(0))
        total += fabs((double)now[place] - before[place]);
    total = add_among(SUM_GROUP, total, shared);
    if (get_local_id(0) == 0)
        shares[get_group_id(0)] = total;
}
