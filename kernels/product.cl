// The semiring product of a vector for each lane with a matrix: output = input (x) matrix. Rows
// hold `pitch` elements, a multiple of TILE_STATES, and the lanes are padded to a multiple of
// TILE_LANES. The host defines those two, VECTOR_GROUP and TILE_GROUP, which is 64 or 256.

// A work-item takes ROWS lanes by a quad of states, over its slice of each depth that is staged.
// The slices give a compute unit enough work-items when there is only one tile for each.
#define ROWS 8
#define QUADS (TILE_STATES / 4)
#define BANDS (TILE_LANES / ROWS)
#define SLICES (TILE_GROUP / (QUADS * BANDS))
#define DEPTH ((int)(TILE_GROUP / sizeof(real)))
#define DEPTH_QUADS (DEPTH / 4)
#define STAGED_INPUTS (TILE_LANES * DEPTH_QUADS / TILE_GROUP)
#define STAGED_WEIGHTS (DEPTH * QUADS / TILE_GROUP)

real4 quad_times_plus(real a, real4 b, real4 sum) {
    return (real4)(times_plus(a, b.x, sum.x), times_plus(a, b.y, sum.y), times_plus(a, b.z, sum.z),
                   times_plus(a, b.w, sum.w));
}

kernel __attribute__((reqd_work_group_size(TILE_GROUP, 1, 1))) void
multiply_tiles(global const real4 *restrict input, global const real4 *restrict matrix,
               global real4 *restrict output, const int pitch) {
    local real4 inputs[TILE_LANES][DEPTH_QUADS + 1]; // The padding staggers the banks.
    local real4 weights[DEPTH][QUADS];
    const int item = get_local_id(0);
    const int quad = item % QUADS;
    const int band = item / QUADS % BANDS;
    const int slice = item / (QUADS * BANDS);
    const long row_quads = pitch / 4;
    input += get_group_id(1) * TILE_LANES * row_quads;
    matrix += get_group_id(0) * QUADS + quad;
    output += get_group_id(1) * TILE_LANES * row_quads + get_group_id(0) * QUADS + quad;

    real4 sums[ROWS];
    UNROLLED (row, ROWS)
        sums[row] = ZERO;
    // The next depth is fetched into registers while this one is multiplied.
    real4 next_inputs[STAGED_INPUTS];
    real4 next_weights[STAGED_WEIGHTS];
#define INPUT_LANE(n) ((n * TILE_GROUP + item) / DEPTH_QUADS)
#define WEIGHT_ROW(n) ((n * TILE_GROUP + item) / QUADS)
#define FETCH(top)                                                                                 \
    UNROLLED (n, STAGED_INPUTS)                                                                    \
        next_inputs[n] = input[INPUT_LANE(n) * row_quads + (top) / 4 + item % DEPTH_QUADS];        \
    UNROLLED (n, STAGED_WEIGHTS)                                                                   \
    next_weights[n] = matrix[((top) + WEIGHT_ROW(n)) * row_quads]
    FETCH(0);
    for (int top = 0; top < pitch; top += DEPTH) {
        UNROLLED (n, STAGED_INPUTS)
            inputs[INPUT_LANE(n)][item % DEPTH_QUADS] = next_inputs[n];
        UNROLLED (n, STAGED_WEIGHTS)
            weights[WEIGHT_ROW(n)][quad] = next_weights[n];
        barrier(CLK_LOCAL_MEM_FENCE);
        FETCH(min(top + DEPTH, pitch - DEPTH));
#ifndef LOGARITHMIC
#pragma unroll
#endif
        for (int term = 0; term < DEPTH_QUADS / SLICES * ROWS; ++term) {
            const int k = term / ROWS * SLICES + slice;
            const int row = term % ROWS;
            const real4 a = inputs[row * BANDS + band][k];
            sums[row] = quad_times_plus(a.x, weights[4 * k][quad], sums[row]);
            sums[row] = quad_times_plus(a.y, weights[4 * k + 1][quad], sums[row]);
            sums[row] = quad_times_plus(a.z, weights[4 * k + 2][quad], sums[row]);
            sums[row] = quad_times_plus(a.w, weights[4 * k + 3][quad], sums[row]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    // Each slice in turn adds its sums to those in `weights`, and the last writes the tile.
    for (int turn = 0; turn < SLICES; ++turn) {
        if (slice == turn)
            UNROLLED (row, ROWS) {
                const int lane = row * BANDS + band;
                const real4 sum =
                    turn == 0 ? sums[row] : quad_times_plus(ONE, weights[lane][quad], sums[row]);
                if (turn == SLICES - 1)
                    output[lane * row_quads] = sum;
                else
                    weights[lane][quad] = sum;
            }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// For few lanes, where reading the matrix is all the cost. A work-group takes one state of one
// lane, along a row of the transposed matrix.
kernel __attribute__((reqd_work_group_size(VECTOR_GROUP, 1, 1))) void
multiply_vectors(global const real4 *restrict input, global const real4 *restrict transposed,
                 global real *restrict output, const int pitch) {
    local real partial[VECTOR_GROUP];
    const long state = get_group_id(0);
    const long lane = get_group_id(1);
    real sum = ZERO;
#pragma unroll 4
    for (int quad = get_local_id(0); quad < pitch / 4; quad += VECTOR_GROUP)
        sum = plus(sum, quad_product(input[lane * (pitch / 4) + quad],
                                     transposed[state * (pitch / 4) + quad]));
    sum = combine(SEMIRING_SUM, sum, partial, VECTOR_GROUP);
    if (get_local_id(0) == 0)
        output[lane * pitch + state] = sum;
}
