// product.cl's multiply_tiles on the float64 tensor cores of NVIDIA's compute capability 9. They
// are as fast as its float32 units and need no local memory to feed them, so floats use them too.
//
// Each warp takes the whole tile over its own slices of the depth. An instruction multiplies
// 16 x 4 by 4 x 8, and the work-item at (row, place) of an 8 x 4 grid gives it the inputs at
// (row, place) and (row + 8, place), and the weight at (place, row). Which terms and states those
// stand for is ours to choose, and is chosen so that each load is of two neighbours.

#define WARPS (TILE_GROUP / WARP)
#define SLICE 8
#define LANE_PARTS (TILE_LANES / 8)
#define STATE_PARTS (TILE_STATES / 16)

// Adds to the sums of two lanes, 8 apart, for two states, 2 apart.
#define MULTIPLY_ADD(upper0, upper1, lower0, lower1, upper_input, lower_input, weight)             \
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "                                        \
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"                                      \
        : "+d"(upper0), "+d"(upper1), "+d"(lower0), "+d"(lower1)                                   \
        : "d"(upper_input), "d"(lower_input), "d"(weight))

real2 early_pair(real2 pair) {
    return (real2)((real)EARLY(pair.x), (real)EARLY(pair.y));
}

kernel __attribute__((reqd_work_group_size(TILE_GROUP, 1, 1))) void
multiply_on_tensor_cores(global const real2 *restrict input, global const real2 *restrict matrix,
                         global real4 *restrict output, const int pitch) {
    local double4 partial[WARPS][STATE_PARTS][WARP];
    const int warp = get_local_id(0) / WARP;
    const int member = get_local_id(0) % WARP;
    const int row = member / 4;
    const int place = member % 4;
    const long pairs = pitch / 2;
    const long lane = get_group_id(1) * TILE_LANES + row;
    input += lane * pairs + place;
    matrix += 2 * place * pairs + get_group_id(0) * (TILE_STATES / 2) + row;

    double sums[LANE_PARTS][STATE_PARTS][4] = {{{0}}};
    real2 next_inputs[LANE_PARTS];
    real2 next_weights[2][STATE_PARTS];
#define FETCH_SLICE(top)                                                                           \
    UNROLLED (i, LANE_PARTS)                                                                       \
        next_inputs[i] = early_pair(input[8 * i * pairs + (top) / 2]);                             \
    UNROLLED (n, 2 * STATE_PARTS)                                                                  \
    next_weights[n / STATE_PARTS][n % STATE_PARTS] =                                               \
        early_pair(matrix[((top) + n / STATE_PARTS) * pairs + n % STATE_PARTS * 8])
    FETCH_SLICE(warp * SLICE);
    for (int top = warp * SLICE; top < pitch; top += WARPS * SLICE) {
        double2 inputs[LANE_PARTS];
        double2 weights[2][STATE_PARTS];
        UNROLLED (i, LANE_PARTS)
            inputs[i] = convert_double2(next_inputs[i]);
        UNROLLED (j, STATE_PARTS) {
            weights[0][j] = convert_double2(next_weights[0][j]);
            weights[1][j] = convert_double2(next_weights[1][j]);
        }
        FETCH_SLICE(min(top + WARPS * SLICE, pitch - SLICE));
        UNROLLED (term, 2)
            UNROLLED (i, LANE_PARTS / 2)
                UNROLLED (j, STATE_PARTS) {
                    double *upper = sums[2 * i][j];
                    double *lower = sums[2 * i + 1][j];
                    const double a = term == 0 ? inputs[2 * i].x : inputs[2 * i].y;
                    const double b = term == 0 ? inputs[2 * i + 1].x : inputs[2 * i + 1].y;
                    MULTIPLY_ADD(upper[0], upper[2], lower[0], lower[2], a, b, weights[term][j].x);
                    MULTIPLY_ADD(upper[1], upper[3], lower[1], lower[3], a, b, weights[term][j].y);
                }
    }

    // The warps add up their sums, 8 lanes at a time.
    UNROLLED (i, LANE_PARTS) {
        UNROLLED (j, STATE_PARTS)
            partial[warp][j][member] = vload4(0, sums[i][j]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (warp < STATE_PARTS) {
            double4 sum = 0;
            UNROLLED (other, WARPS)
                sum += partial[other][warp][member];
            output[(lane + 8 * i) * (pitch / 4) + get_group_id(0) * (TILE_STATES / 4) + 4 * warp +
                   place] = (real4)((real)sum.x, (real)sum.y, (real)sum.z, (real)sum.w);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
