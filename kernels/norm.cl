// Batch and layer normalisation, forward and backward, in the teams of teams.cl. A *set* is the
// values that share a mean and a variance. It is one strip, except that a pack of columns holds a
// set in each lane.
//
// There are three stages: sum, settle each set's Terms, and apply them. Short strips take all three
// in one kernel, and are read again from the cache. Longer ones take a kernel for each, and then:
// - `partial` is slabs x sets of the sums (d, d^2), where d = x - pivot, and going backward as many
//   of (g, g d). Each lane of a slab counts as a slab, unless it is a set.
// - `settled` is 5 x sets, with a row for each member of Terms.

enum { OF_ROW, OF_BATCH, RUNNING };

// As in backend/opencl/norm.cpp.
typedef struct {
    double epsilon;
    double running_rate;
    long sets;
    // The values in a set, and the distance between the first ones of successive sets.
    long size;
    long extent;
    // The rows of `partial`.
    long slabs;
    int moments;
    int needs_sums;
} Recipe;

typedef struct {
    Teams teams;
    Recipe recipe;
    bool is_backward;
    global const real *input;
    // Going backward, the gradient.
    global real *output;
    global const real *scale;
    global const real *shift;
    global real *running_mean;
    global real *running_variance;
    // For each channel: its mean and variance, or the derivatives by its scale and shift.
    global real *first_result;
    global real *second_result;
    global double2 *partial;
    global real *settled;
} Norm;

typedef struct {
    sum_pack deviations;
    sum_pack squares;
    sum_pack gradients;
    sum_pack products;
} Sums;

typedef struct {
    // The mean is high + low.
    pack high;
    pack low;
    pack inverse_spread;
    // What reaches the input through the mean and through the variance.
    pack by_mean;
    pack by_variance;
} Terms;

INLINE pack load(global const real *values, long at) {
    return ((global const pack *)values)[at];
}

// From a value for each set, those of a strip's lanes.
INLINE pack of_strip(const Norm *norm, global const real *values, long strip) {
    return norm->teams.strips == norm->recipe.sets ? (pack)values[strip] : load(values, strip);
}

INLINE real pivot_of(const Norm *norm, long set) {
    return norm->recipe.moments == RUNNING ? norm->running_mean[set]
                                           : norm->input[set * norm->recipe.extent];
}

// Beyond its end, a work-item loads its strip's first pack and ignores it. No load then waits on a
// branch.
INLINE void take_sums(const Norm *norm, const Seat *start, pack pivot, Sums *sums) {
    sums->deviations = sums->squares = sums->gradients = sums->products = 0;
    for (Seat seat = *start; has_more(&seat) && norm->recipe.needs_sums;) {
        pack x[TURN], g[TURN];
        bool counts[TURN];
        UNROLLED (n, TURN) {
            counts[n] = has_more(&seat);
            const long at = counts[n] ? seat.at : seat.strip * norm->teams.run;
            x[n] = load(norm->input, at);
            g[n] = norm->is_backward ? load(norm->output, at) : 0;
            move_on(&norm->teams, &seat);
        }
        UNROLLED (n, TURN) {
            const long position = seat.position - (TURN - n) * norm->teams.members;
            if (norm->is_backward && norm->recipe.moments == OF_ROW)
                g[n] *= load(norm->scale, counts[n] ? position : 0);
            const sum_pack deviation = WIDEN(counts[n] ? x[n] : pivot) - WIDEN(pivot);
            sums->deviations += deviation;
            sums->squares += deviation * deviation;
            if (norm->is_backward) {
                const sum_pack gradient = WIDEN(counts[n] ? g[n] : 0);
                sums->gradients += gradient;
                sums->products += gradient * deviation;
            }
        }
    }
}

INLINE double4 sums_of_lane(const Sums *sums, int lane) {
    return (double4)(lane_of(sums->deviations, lane), lane_of(sums->squares, lane),
                     lane_of(sums->gradients, lane), lane_of(sums->products, lane));
}

INLINE void write_results(const Norm *norm, long set, double first, double second) {
    if (norm->first_result) {
        norm->first_result[set] = first;
        norm->second_result[set] = second;
    }
}

INLINE void record_moments(const Norm *norm, long set, double mean, double variance) {
    write_results(norm, set, mean, variance);
    if (!norm->running_mean)
        return;
    const double rate = norm->recipe.running_rate;
    const double unbiased = variance * norm->recipe.size / (norm->recipe.size - 1);
    norm->running_mean[set] = (1 - rate) * norm->running_mean[set] + rate * mean;
    norm->running_variance[set] = (1 - rate) * norm->running_variance[set] + rate * unbiased;
}

// Finds the Terms of the seat's set from its totals. The leader writes the set's results, and
// keeps the Terms if there is a place for them.
INLINE void settle(const Norm *norm, const Seat *seat, double pivot, double4 totals, Terms *terms) {
    const long set = seat->strip;
    const int moments = norm->recipe.moments;
    const double share = moments == RUNNING ? 0 : 1.0 / norm->recipe.size;
    const double offset = totals.x * share;
    double variance =
        moments == RUNNING ? norm->running_variance[set] : totals.y * share - offset * offset;
    variance = variance < 0 ? 0 : variance;
    // A tiny epsilon must not turn a deviation of 0 into NaN.
    const double most = sizeof(real) == sizeof(float) ? FLT_MAX : DBL_MAX;
    double inverse_spread = rsqrt(variance + norm->recipe.epsilon);
    inverse_spread = inverse_spread > most ? most : inverse_spread;
    const real high = pivot + offset;
    const real low = pivot - high + offset;
    const double by_scale = (totals.w - offset * totals.z) * inverse_spread;
    const double weight =
        norm->is_backward && moments == OF_BATCH ? norm->scale[set] * share : share;
    const real by_mean = totals.z * weight;
    const real by_variance = by_scale * weight;
    terms->high = high;
    terms->low = low;
    terms->inverse_spread = (real)inverse_spread;
    terms->by_mean = by_mean;
    terms->by_variance = by_variance;
    if (!seat->leads)
        return;
    if (norm->is_backward && moments != OF_ROW)
        write_results(norm, set, by_scale, totals.z);
    else if (moments == OF_BATCH)
        record_moments(norm, set, pivot + offset, variance);
    if (norm->settled) {
        const real all[] = {high, low, inverse_spread, by_mean, by_variance};
        UNROLLED (n, 5)
            norm->settled[n * norm->recipe.sets + set] = all[n];
    }
}

#define RECALL(terms, read)                                                                        \
    (terms).high = read(0), (terms).low = read(1), (terms).inverse_spread = read(2),               \
    (terms).by_mean = read(3), (terms).by_variance = read(4)

INLINE pack standardise(const Terms *terms, pack x) {
    return (x - terms->high - terms->low) * terms->inverse_spread;
}

INLINE pack retrace(const Terms *terms, pack standard, pack scaled_gradient) {
    return (scaled_gradient - terms->by_mean - standard * terms->by_variance) *
           terms->inverse_spread;
}

// The output may be the input, so a turn's loads all come before its stores.
INLINE void apply(const Norm *norm, const Seat *start, const Terms *terms) {
    const bool is_row = norm->recipe.moments == OF_ROW;
    pack scale = is_row ? 0 : of_strip(norm, norm->scale, start->strip);
    pack shift = is_row || norm->is_backward ? 0 : of_strip(norm, norm->shift, start->strip);
    for (Seat seat = *start; has_more(&seat);) {
        pack x[TURN], g[TURN];
        Seat ahead = seat;
        UNROLLED (n, TURN) {
            x[n] = has_more(&ahead) ? load(norm->input, ahead.at) : 0;
            g[n] = has_more(&ahead) && norm->is_backward ? load(norm->output, ahead.at) : 0;
            move_on(&norm->teams, &ahead);
        }
        UNROLLED (n, TURN) {
            if (has_more(&seat)) {
                if (is_row) {
                    scale = load(norm->scale, seat.position);
                    shift = norm->is_backward ? 0 : load(norm->shift, seat.position);
                }
                const pack standard = standardise(terms, x[n]);
                ((global pack *)norm->output)[seat.at] =
                    norm->is_backward ? retrace(terms, standard, g[n] * scale)
                                      : standard * scale + shift;
            }
            move_on(&norm->teams, &seat);
        }
    }
}

// Each strip is one set and one slab. Terms that are kept are left for another kernel to apply.
INLINE void whole_norm(const Norm *norm, local double4 *room) {
    Seat seat;
    take_seat(&norm->teams, get_group_id(0), &seat);
    const real pivot = pivot_of(norm, seat.strip);
    Sums sums;
    take_sums(norm, &seat, pivot, &sums);
    double4 own = 0;
    UNROLLED (lane, WIDTH)
        own += sums_of_lane(&sums, lane);
    Terms terms;
    settle(norm, &seat, pivot, pool(PLAIN_SUM, own, &norm->teams, &seat, room), &terms);
    if (!norm->settled)
        apply(norm, &seat, &terms);
}

INLINE void sum_norm(const Norm *norm, local double4 *room) {
    Seat seat;
    take_seat(&norm->teams, get_group_id(0), &seat);
    const long sets = norm->recipe.sets;
    const bool is_one_set = norm->teams.strips == sets;
    global const real *pivots = norm->recipe.moments == RUNNING ? norm->running_mean : norm->input;
    Sums sums;
    take_sums(norm, &seat, is_one_set ? (pack)pivot_of(norm, seat.strip) : load(pivots, seat.strip),
              &sums);
#pragma unroll 1
    for (int lane = 0; lane < WIDTH; ++lane) {
        const double4 totals =
            pool(PLAIN_SUM, sums_of_lane(&sums, lane), &norm->teams, &seat, room);
        const long at = is_one_set ? (seat.slab * WIDTH + lane) * sets + seat.strip
                                   : seat.slab * sets + seat.strip * WIDTH + lane;
        if (seat.leads)
            norm->partial[at] = totals.xy;
        if (seat.leads && norm->is_backward)
            norm->partial[norm->recipe.slabs * sets + at] = totals.zw;
    }
}

// The strips are the columns of `partial`.
INLINE void settle_norm(const Norm *norm, local double4 *room) {
    Seat seat;
    take_seat(&norm->teams, get_group_id(0), &seat);
    const real pivot = pivot_of(norm, seat.strip);
    const long plane = norm->recipe.slabs * norm->recipe.sets;
    double4 own = 0;
#pragma unroll 8
    for (long slab = seat.member; slab < seat.end; slab += norm->teams.members) {
        const long at = slab * norm->recipe.sets + seat.strip;
        own += (double4)(norm->partial[at], norm->is_backward ? norm->partial[plane + at] : 0);
    }
    Terms terms;
    settle(norm, &seat, pivot, pool(PLAIN_SUM, own, &norm->teams, &seat, room), &terms);
}

// It starts from the end, which the sums have left in the cache.
INLINE void apply_norm(const Norm *norm, local double4 *room) {
    Seat seat;
    take_seat(&norm->teams, get_num_groups(0) - 1 - get_group_id(0), &seat);
    Terms terms;
#define OF_STRIP(n) of_strip(norm, norm->settled + n * norm->recipe.sets, seat.strip)
    RECALL(terms, OF_STRIP);
    apply(norm, &seat, &terms);
}

// The last stage of a layer norm whose parameters have derivatives. The strips are the columns, so
// that one pass serves for those sums too. `partial` is here 2 x slabs x columns of doubles.
INLINE void apply_and_sum_columns(const Norm *norm, local double4 *room) {
    Seat seat;
    take_seat(&norm->teams, get_group_id(0), &seat);
    const pack scale = load(norm->scale, seat.strip);
    Sums sums = {0, 0, 0, 0};
    while (has_more(&seat)) {
        pack x[TURN], g[TURN];
        Terms terms[TURN];
        Seat ahead = seat;
#define OF_ROW_AHEAD(n) norm->settled[n * norm->recipe.sets + min(ahead.position, ahead.end - 1)]
        UNROLLED (n, TURN) {
            x[n] = has_more(&ahead) ? load(norm->input, ahead.at) : 0;
            g[n] = has_more(&ahead) ? load(norm->output, ahead.at) : 0;
            RECALL(terms[n], OF_ROW_AHEAD);
            move_on(&norm->teams, &ahead);
        }
        UNROLLED (n, TURN) {
            if (has_more(&seat)) {
                const pack standard = standardise(&terms[n], x[n]);
                sums.gradients += WIDEN(g[n]);
                sums.products += WIDEN(g[n] * standard);
                ((global pack *)norm->output)[seat.at] = retrace(&terms[n], standard, g[n] * scale);
            }
            move_on(&norm->teams, &seat);
        }
    }
    const long columns = norm->recipe.size;
    global double *const by_scale = (global double *)norm->partial;
    global double *const by_shift = by_scale ? by_scale + norm->recipe.slabs * columns : 0;
#pragma unroll 1
    for (int lane = 0; lane < WIDTH; ++lane) {
        const double4 totals =
            pool(PLAIN_SUM, sums_of_lane(&sums, lane), &norm->teams, &seat, room);
        hand_in(totals.w, seat.strip * WIDTH + lane, columns, &seat, by_scale, norm->first_result);
        hand_in(totals.z, seat.strip * WIDTH + lane, columns, &seat, by_shift, norm->second_result);
    }
}

#define STAGE(name, stage, is_backward)                                                            \
    KERNEL name(const Teams teams, const Recipe recipe, TENSOR(input), TENSOR(output),             \
                TENSOR(scale), TENSOR(shift), TENSOR(mean), TENSOR(variance), TENSOR(first),       \
                TENSOR(second), global double2 *partial, global real *settled) {                   \
        local double4 room[SUM_GROUP];                                                             \
        const Norm norm = {                                                                        \
            teams,         recipe,       is_backward, START(input),    START(output),              \
            START(scale),  START(shift), START(mean), START(variance), START(first),               \
            START(second), partial,      settled};                                                 \
        stage(&norm, room);                                                                        \
    }

STAGE(whole_norm_forward, whole_norm, false)
STAGE(whole_norm_backward, whole_norm, true)
STAGE(sum_norm_forward, sum_norm, false)
STAGE(sum_norm_backward, sum_norm, true)
STAGE(apply_norm_forward, apply_norm, false)
STAGE(apply_norm_backward, apply_norm, true)
STAGE(apply_and_sum_columns_backward, apply_and_sum_columns, true)
#if WIDTH == 1
STAGE(settle_norm_forward, settle_norm, false)
STAGE(settle_norm_backward, settle_norm, true)
#endif
