// result = left right + addend, for any sizes, offsets and transposes. A group takes a square tile
// of the result, whose side is SMALL_TILE or LARGE_TILE, which the host defines.

// What a work-item fetches of each factor, for each depth that is staged.
#define FETCHED ((int)(32 / sizeof(real)))
#define STAGED_DEPTH(side) (FETCHED * SUM_GROUP / (side))
// The padding staggers the banks.
#define STAGED_PITCH(side) ((side) / 4 + 1)

// A work-item's part in staging a factor: every few terms of one row of the left, or of one column
// of the right. Neighbours read neighbouring elements, whichever way the factor lies.
typedef struct {
    global const real *line;
    long stride;
    int place;
    int first_term;
    real next[FETCHED];
} Fetcher;

// Beyond the last line it fetches that one again, for results that are not written.
INLINE void aim(Fetcher *fetcher, global const real *factor, bool terms_adjoin, long first_line,
                long lines, long depth, int side) {
    const int item = get_local_id(0);
    fetcher->place = terms_adjoin ? item / (SUM_GROUP / side) : item % side;
    fetcher->first_term = terms_adjoin ? item % (SUM_GROUP / side) : item / side;
    fetcher->stride = terms_adjoin ? 1 : lines;
    fetcher->line =
        factor + min(first_line + fetcher->place, lines - 1) * (terms_adjoin ? depth : 1);
}

INLINE void fetch(Fetcher *fetcher, long top, long depth, int side) {
    UNROLLED (n, FETCHED) {
        const long term = top + fetcher->first_term + n * (SUM_GROUP / side);
        fetcher->next[n] = term < depth ? fetcher->line[term * fetcher->stride] : 0;
    }
}

INLINE void stage(const Fetcher *fetcher, local real4 *staged, int side) {
    UNROLLED (n, FETCHED) {
        const int term = fetcher->first_term + n * (SUM_GROUP / side);
        ((local real *)(staged + term * STAGED_PITCH(side)))[fetcher->place] = fetcher->next[n];
    }
}

#define PRODUCT_PARAMETERS                                                                         \
    const long rows, const long columns, const long depth, TENSOR(left),                           \
        const int left_is_transposed, TENSOR(right), const int right_is_transposed,                \
        TENSOR(addend), const long addend_pitch, TENSOR(result)

// A work-item takes `height` rows, 1 or 4, by a quad of columns. Where that leaves some over, they
// take slices of the depth.
INLINE void multiply_tile(PRODUCT_PARAMETERS, int side, int height, local real4 *lefts,
                          local real4 *rights) {
    const int item = get_local_id(0);
    const int per_slice = side / 4 * (side / height);
    const int slices = SUM_GROUP / per_slice;
    const int slice = item / per_slice;
    const int quad = item % (side / 4);
    const int band = item % per_slice / (side / 4);
    const uint tiles_across = (columns + side - 1) / side;
    const long first_row = (long)((uint)get_group_id(0) / tiles_across) * side;
    const long first_column = (long)((uint)get_group_id(0) % tiles_across) * side;

    Fetcher of_left, of_right;
    aim(&of_left, START(left), !left_is_transposed, first_row, rows, depth, side);
    aim(&of_right, START(right), right_is_transposed, first_column, columns, depth, side);
    fetch(&of_left, 0, depth, side);
    fetch(&of_right, 0, depth, side);
    real4 sums[4] = {(real4)0, (real4)0, (real4)0, (real4)0};
    long top = 0;
    do {
        stage(&of_left, lefts, side);
        stage(&of_right, rights, side);
        barrier(CLK_LOCAL_MEM_FENCE);
        const int terms = min(depth - top, (long)STAGED_DEPTH(side));
        top += STAGED_DEPTH(side);
        fetch(&of_left, top, depth, side);
        fetch(&of_right, top, depth, side);
        // Beyond the depth, zeros were staged.
        for (int first = 0; first < terms; first += 8 * slices)
            UNROLLED (n, 8) {
                const int term = first + n * slices + slice;
                local const real4 *const a = lefts + term * STAGED_PITCH(side);
                const real4 b = rights[term * STAGED_PITCH(side) + quad];
                if (height == 1) {
                    sums[0] += ((local const real *)a)[band] * b;
                } else {
                    const real4 own = a[band];
                    sums[0] += own.x * b;
                    sums[1] += own.y * b;
                    sums[2] += own.z * b;
                    sums[3] += own.w * b;
                }
            }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (top < depth);

    lefts[item] = sums[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice > 0)
        return;
    for (int other = 1; other < slices; ++other)
        sums[0] += lefts[other * per_slice + item];
    UNROLLED (n, 4) {
        const long row = first_row + band * height + n;
        const long column = first_column + 4 * quad;
        real totals[] = {sums[n].x, sums[n].y, sums[n].z, sums[n].w};
        const int count = n < height && row < rows ? min(columns - column, 4L) : 0;
        UNROLLED (lane, 4)
            if (lane < count && addend_storage)
                totals[lane] += START(addend)[row * addend_pitch + column + lane];
        UNROLLED (lane, 4)
            if (lane < count)
                START(result)[row * columns + column + lane] = totals[lane];
    }
}

#define PRODUCT(name, side, height)                                                                \
    KERNEL name(PRODUCT_PARAMETERS) {                                                              \
        local real4 lefts[STAGED_DEPTH(side) * STAGED_PITCH(side)];                                \
        local real4 rights[STAGED_DEPTH(side) * STAGED_PITCH(side)];                               \
        multiply_tile(rows, columns, depth, left_storage, left_offset, left_is_transposed,         \
                      right_storage, right_offset, right_is_transposed, addend_storage,            \
                      addend_offset, addend_pitch, result_storage, result_offset, side, height,    \
                      lefts, rights);                                                              \
    }

PRODUCT(multiply_small_tiles, SMALL_TILE, 1)
PRODUCT(multiply_large_tiles, LARGE_TILE, 4)
