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
    // The mean is high + low.
    pack high;
    pack low;
    pack inverse_spread;
    // What reaches the input through the mean and through the variance.
    pack by_mean;
    pack by_variance;
} Terms;

// The packs that a work-item loads together. Those from `count` on are beyond its share.
typedef struct {
    pack x[TURN];
    pack g[TURN];
    long at[TURN];
    long first_position;
    int count;
} Turn;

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

INLINE void take_turn(const Norm *norm, Seat *seat, Turn *turn) {
    turn->first_position = seat->position;
    turn->count = over_power_of_two(seat->left + norm->teams.members - 1, norm->teams.members);
    UNROLLED (n, TURN) {
        turn->at[n] = seat->at;
        turn->x[n] = n < turn->count ? load(norm->input, seat->at) : 0;
        turn->g[n] = n < turn->count && norm->is_backward ? load(norm->output, seat->at) : 0;
        move_on(&norm->teams, seat);
    }
}

INLINE long position_in(const Norm *norm, const Turn *turn, int n) {
    return turn->first_position + n * norm->teams.members;
}

// Adds (d, d^2, g, g d) to the sums of each lane or, if there is only one, to that.
INLINE void add_turn(const Norm *norm, const Turn *turn, pack pivot, double4 *sums, int lanes) {
    UNROLLED (n, TURN) {
        const pack x = n < turn->count ? turn->x[n] : pivot;
        pack g = turn->g[n];
        if (norm->is_backward && norm->recipe.moments == OF_ROW && n < turn->count)
            g *= load(norm->scale, position_in(norm, turn, n));
        UNROLLED (lane, WIDTH) {
            double4 *const own = &sums[lane % lanes];
            const double deviation = (double)lane_of(x, lane) - lane_of(pivot, lane);
            *own = (double4)((*own).x + deviation, (*own).y + deviation * deviation, (*own).zw);
            if (norm->is_backward) {
                const double gradient = lane_of(g, lane);
                *own = (double4)((*own).xy, (*own).z + gradient, (*own).w + gradient * deviation);
            }
        }
    }
}

INLINE void take_sums(const Norm *norm, const Seat *start, pack pivot, double4 *sums, int lanes) {
    Seat seat = *start;
    seat.left = norm->recipe.needs_sums ? seat.left : 0;
    Turn turn;
    // A turn is loaded at the foot of the loop and used at its head. Otherwise NVIDIA's compiler
    // saves registers by waiting for each load before it starts the next.
    for (take_turn(norm, &seat, &turn); turn.count > 0; take_turn(norm, &seat, &turn))
        add_turn(norm, &turn, pivot, sums, lanes);
}

// The team's totals for the first lane. The others move up, since registers cannot be indexed.
INLINE double4 pool_next_lane(const Norm *norm, const Seat *seat, double4 *sums,
                              local double4 *room) {
    const double4 first = sums[0];
    UNROLLED (lane, WIDTH - 1)
        sums[lane] = sums[lane + 1];
    return pool(PLAIN_SUM, first, &norm->teams, seat, room);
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
    const double share = norm->recipe.share;
    const double offset = totals.x * share;
    double variance =
        moments == RUNNING ? norm->running_variance[set] : totals.y * share - offset * offset;
    // Dividing by an infinite spread would hide the overflow.
    variance = isinf(totals.y) && moments != RUNNING ? NAN : variance < 0 ? 0 : variance;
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

INLINE void apply(const Norm *norm, const Seat *start, const Terms *terms) {
    const bool is_row = norm->recipe.moments == OF_ROW;
    pack scale = is_row ? 0 : of_strip(norm, norm->scale, start->strip);
    pack shift = is_row || norm->is_backward ? 0 : of_strip(norm, norm->shift, start->strip);
    Seat seat = *start;
    Turn turn;
    while (has_more(&seat)) {
        take_turn(norm, &seat, &turn);
        UNROLLED (n, TURN)
            if (n < turn.count) {
                if (is_row) {
                    scale = load(norm->scale, position_in(norm, &turn, n));
                    shift = norm->is_backward ? 0 : load(norm->shift, position_in(norm, &turn, n));
                }
                const pack standard = standardise(terms, turn.x[n]);
                ((global pack *)norm->output)[turn.at[n]] =
                    norm->is_backward ? retrace(terms, standard, turn.g[n] * scale)
                                      : standard * scale + shift;
            }
    }
}

// Each strip is one set and one slab. Terms that are kept are left for another kernel to apply.
INLINE void whole_norm(const Norm *norm, local double4 *room) {
    Seat seat;
    take_seat(&norm->teams, get_group_id(0), &seat);
    const real pivot = pivot_of(norm, seat.strip);
    double4 own = 0;
    take_sums(norm, &seat, pivot, &own, 1);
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
    double4 sums[WIDTH] = {(double4)0};
    take_sums(norm, &seat, is_one_set ? (pack)pivot_of(norm, seat.strip) : load(pivots, seat.strip),
              sums, WIDTH);
#pragma unroll 1
    for (int lane = 0; lane < WIDTH; ++lane) {
        const double4 totals = pool_next_lane(norm, &seat, sums, room);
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
    for (Seat ahead = seat; has_more(&ahead);) {
        double4 sums[TURN];
        UNROLLED (n, TURN) {
            const bool counts = has_more(&ahead);
            sums[n].xy = counts ? norm->partial[ahead.at] : 0;
            sums[n].zw = counts && norm->is_backward ? norm->partial[plane + ahead.at] : 0;
            move_on(&norm->teams, &ahead);
        }
        UNROLLED (n, TURN)
            own += sums[n];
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
#if WIDTH == 1
STAGE(settle_norm_forward, settle_norm, false)
STAGE(settle_norm_backward, settle_norm, true)
#endif
