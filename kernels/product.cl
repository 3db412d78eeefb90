// The semiring product of a vector for each lane with a matrix: output = input (x) matrix. Rows
// hold `pitch` elements, a multiple of TILE_STATES, and the lanes are padded to a multiple of
// TILE_LANES. The host defines those two, and the group sizes.

#define TILE_DEPTH 16

// A work-group takes a tile of the output, and each work-item 4 x 4 of that.
kernel __attribute__((reqd_work_group_size(TILE_STATES / 4, TILE_LANES / 4, 1))) void
multiply_tiles(global const real *restrict input, global const real *restrict matrix,
               global real *restrict output, const int pitch) {
    local real inputs[TILE_DEPTH][TILE_LANES + 4] __attribute__((aligned(32)));
    local real4 weights[TILE_DEPTH][TILE_STATES / 4];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int item = y * (TILE_STATES / 4) + x;
    const int items = TILE_STATES / 4 * TILE_LANES / 4;
    const long first_lane = get_group_id(1) * TILE_LANES;
    const int first_state = get_group_id(0) * TILE_STATES;

    real sums[4][4];
#pragma unroll
    for (int n = 0; n < 16; ++n)
        sums[n / 4][n % 4] = ZERO;
    for (long top = 0; top < pitch; top += TILE_DEPTH) {
#pragma unroll
        for (int round = 0; round < TILE_DEPTH * TILE_LANES / items; ++round) {
            const int n = round * items + item;
            inputs[n % TILE_DEPTH][n / TILE_DEPTH] =
                input[(first_lane + n / TILE_DEPTH) * pitch + top + n % TILE_DEPTH];
        }
#pragma unroll
        for (int round = 0; round < TILE_DEPTH / (TILE_LANES / 4); ++round) {
            const int k = round * (TILE_LANES / 4) + y;
            weights[k][x] = ((global const real4 *)(matrix + (top + k) * pitch + first_state))[x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#ifndef LOGARITHMIC
#pragma unroll
#endif
        for (int k = 0; k < TILE_DEPTH; ++k) {
            real left[4];
            real right[4];
            vstore4(((local const real4 *)inputs[k])[y], 0, left);
            vstore4(weights[k][x], 0, right);
#pragma unroll
            for (int n = 0; n < 16; ++n)
                sums[n / 4][n % 4] = times_plus(left[n / 4], right[n % 4], sums[n / 4][n % 4]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int row = 0; row < 4; ++row)
        ((global real4 *)(output + (first_lane + 4 * y + row) * pitch + first_state))[x] =
            vload4(0, sums[row]);
}

// For few lanes, where reading the matrix is all the cost. A work-group takes four states of one
// lane, along rows of the transposed matrix.
kernel __attribute__((reqd_work_group_size(VECTOR_GROUP, 1, 1))) void
multiply_vectors(global const real *restrict input, global const real *restrict transposed,
                 global real *restrict output, const int pitch) {
    local real partial[4][VECTOR_GROUP];
    const int item = get_local_id(0);
    const long first_state = 4 * get_group_id(0);
    const long lane = get_group_id(1);
    real sums[4] = {ZERO, ZERO, ZERO, ZERO};
    for (int quad = item; quad < pitch / 4; quad += VECTOR_GROUP) {
        const real4 a = ((global const real4 *)(input + lane * pitch))[quad];
#pragma unroll
        for (int n = 0; n < 4; ++n) {
            const real4 b = ((global const real4 *)(transposed + (first_state + n) * pitch))[quad];
            sums[n] = times_plus(a.x, b.x, times_plus(a.y, b.y, sums[n]));
            sums[n] = times_plus(a.z, b.z, times_plus(a.w, b.w, sums[n]));
        }
    }
    for (int n = 0; n < 4; ++n)
        partial[n][item] = sums[n];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = VECTOR_GROUP / 2; reach > 0; reach /= 2) {
        if (item < reach)
            for (int n = 0; n < 4; ++n)
                partial[n][item] = plus(partial[n][item], partial[n][item + reach]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item < 4)
        output[lane * pitch + first_state + item] = partial[item][0];
}
