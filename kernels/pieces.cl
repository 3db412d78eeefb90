// Time chunks that never reach the host, which would take longer over each than the kernels do. A
// whole sequence is cut into pieces here, and they are checked and added up here, by the rules of
// backend/lanes/chunks.cpp.

// The places after the last piece get empty lanes, which read `spare_slot`.
kernel void cut_pieces(global const Sequence *restrict sequences, const int count, const int lead,
                       const int trail, const int places, const int spare_slot,
                       global Lane *restrict lanes) {
    const int place = get_global_id(0);
    if (place >= places)
        return;
    int found = 0;
    for (int end = count; end - found > 1;) {
        const int middle = (found + end) / 2;
        if (sequences[middle].first_piece <= place)
            found = middle;
        else
            end = middle;
    }
    const Sequence sequence = sequences[found];
    const Lane whole = sequence.whole;
    const int piece = place - sequence.first_piece;
    Lane lane = {0, 0, 0, 0, 0, spare_slot, spare_slot};
    if (piece < sequence.pieces) {
        const int shorter = whole.length / sequence.pieces;
        const int longer_pieces = whole.length % sequence.pieces;
        const int before = piece * shorter + min(piece, longer_pieces);
        lane.begin = whole.begin + before;
        lane.length = shorter + (piece < longer_pieces ? 1 : 0);
        const int after = whole.length - before - lane.length;
        lane.lead = min(before, lead);
        lane.trail = min(after, trail);
        lane.flags = (before == 0 ? OPENS_SEQUENCE : 0) | (lane.lead < before ? FROM_GUESS : 0) |
                     (lane.trail < after ? HAS_GUESSED_TAIL : 0);
        lane.own_slot = whole.own_slot + before;
        lane.trail_slot = whole.trail_slot + piece * trail;
    }
    lanes[place] = lane;
}

// A work-item takes one state of one piece. A piece that has failed gets a score of NaN, and one
// that does not agree with the one before gets infinity.
kernel void check_pieces(global const Lane *restrict lanes, const int places, const int states,
                         const int pitch, global const real *restrict boundaries,
                         const int retraces, const double allowed, const double rounding,
                         global Result *restrict results) {
    const int place = get_global_id(0) / states;
    const int state = get_global_id(0) % states;
    if (place >= places || lanes[place].length == 0)
        return;
    bool stands = true;
    if (!(lanes[place].flags & OPENS_SEQUENCE)) {
        global const real *here = boundaries + (long)place * pitch + state;
        const long part = (long)places * pitch;
        const double entry = here[ENTRY * part];
        const double exit = here[EXIT * part - pitch];
#ifdef SCALED
        stands &= fabs(entry - exit) <= allowed * fmin(entry, exit);
        if (retraces)
            stands &= fabs((double)here[HEAD * part] - here[TAIL * part - pitch]) <= allowed;
#else
        stands &= entry == exit ||
                  fabs(entry - exit) <= allowed + rounding * fmin(fabs(entry), fabs(exit));
        if (state == 0)
            stands &= here[HEAD * part] == here[TAIL * part - pitch];
#endif
    }
    const bool has_failed = results[place].failed_step != NOT_FAILED;
    if (has_failed || !stands)
        results[place].score = has_failed ? NAN : INFINITY;
}

// A work-group takes one sequence.
kernel __attribute__((reqd_work_group_size(SUM_GROUP, 1, 1))) void
add_pieces(global const Sequence *restrict sequences, global const Result *restrict results,
           global double *restrict scores) {
    local double sums[SUM_GROUP];
    const Sequence sequence = sequences[get_group_id(0)];
    double sum = 0;
#pragma unroll 8
    for (int piece = get_local_id(0); piece < sequence.pieces; piece += SUM_GROUP)
        sum += results[sequence.first_piece + piece].score;
    sum = add_among(SUM_GROUP, sum, sums);
    if (get_local_id(0) == 0)
        scores[get_group_id(0)] = sum;
}
