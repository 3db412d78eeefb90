// Backward stages of norm.cl that sum the derivatives by the scale and the shift while they apply
// the Terms, and so save a pass over the arrays. `partial` is here 2 x slabs x channels of doubles.

// Writes the derivatives by a pack of the input, and adds (g, g standard) to each lane's sums.
INLINE void retrace_and_sum(const Norm *norm, const Turn *turn, int n, const Terms *terms,
                            pack scale, double4 *sums) {
    const pack standard = standardise(terms, turn->x[n]);
    UNROLLED (lane, WIDTH) {
        sums[lane].z += lane_of(turn->g[n], lane);
        sums[lane].w += lane_of(turn->g[n] * standard, lane);
    }
    ((global pack *)norm->output)[turn->at[n]] = retrace(terms, standard, turn->g[n] * scale);
}

INLINE void hand_in_sums(const Norm *norm, double4 sums, long channel, long channels,
                         const Seat *seat) {
    global double *const by_scale = (global double *)norm->partial;
    global double *const by_shift = by_scale ? by_scale + norm->recipe.slabs * channels : 0;
    hand_in(sums.w, channel, channels, seat, by_scale, norm->first_result);
    hand_in(sums.z, channel, channels, seat, by_shift, norm->second_result);
}

// The strips are the channels, and the Terms are settled: each row's, or else each channel's.
INLINE void apply_and_sum(const Norm *norm, local double4 *room, const bool is_row) {
    Seat seat;
    take_seat(&norm->teams, get_group_id(0), &seat);
    const pack scale =
        is_row ? load(norm->scale, seat.strip) : of_strip(norm, norm->scale, seat.strip);
    Terms terms[TURN];
    if (!is_row)
        RECALL(terms[0], OF_STRIP);
    double4 sums[WIDTH] = {(double4)0};
    Turn turn;
    while (has_more(&seat)) {
        take_turn(norm, &seat, &turn);
        UNROLLED (n, is_row ? TURN : 0) {
            const long row = position_in(norm, &turn, n < turn.count ? n : 0);
#define OF_THIS_ROW(member) norm->settled[member * norm->recipe.sets + row]
            RECALL(terms[n], OF_THIS_ROW);
        }
        UNROLLED (n, TURN)
            if (n < turn.count)
                retrace_and_sum(norm, &turn, n, &terms[is_row ? n : 0], scale, sums);
    }
    const long channels = is_row ? norm->recipe.size : norm->recipe.sets;
    const bool is_one_channel = norm->teams.strips == channels;
    const long first_slab = seat.slab * (is_one_channel ? WIDTH : 1);
#pragma unroll 1
    for (int lane = 0; lane < WIDTH; ++lane) {
        seat.slab = first_slab + (is_one_channel ? lane : 0);
        hand_in_sums(norm, pool_next_lane(norm, &seat, sums, room),
                     is_one_channel ? seat.strip : seat.strip * WIDTH + lane, channels, &seat);
    }
}

// For a layer norm. Keeping these sums while the rows' are taken would save another pass, but it
// needs so many registers that an H100 takes a third longer.
INLINE void apply_and_sum_columns(const Norm *norm, local double4 *room) {
    apply_and_sum(norm, room, true);
}

INLINE void apply_and_sum_channels(const Norm *norm, local double4 *room) {
    apply_and_sum(norm, room, false);
}

STAGE(apply_and_sum_columns_backward, apply_and_sum_columns, true)
STAGE(apply_and_sum_channels_backward, apply_and_sum_channels, true)
