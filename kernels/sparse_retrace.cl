// The wide shape's backtrace and expected transitions, for a sparse matrix.

#ifdef MAX_PLUS

TEAM_KERNEL void backtrace_sparse(SWEEP_PARAMETERS, global const long *restrict transposed) {
    local real partial[GROUP];
    const Sweep sweep = SWEEP(get_group_id(0));
    const SparseRows arrivals = SPARSE_ROWS(transposed, form.pitch);
    int state = sweep.lane.flags & HAS_GIVEN_TAIL ? (int)*boundary(&sweep, TAIL) : -1;
    for (int step = sweep.end - 1; step >= 0; --step) {
        global const real *kept = filtered + slot_of(sweep.lane, step) * form.pitch;
        // Where no step follows, every state is a candidate.
        const bool is_last = state < 0;
        const long first = is_last ? 0 : arrivals.starts[state];
        const long end = is_last ? form.states : arrivals.starts[state + 1];
        real best = ZERO;
        int choice = 0;
        for (long entry = first + MEMBER; entry < end; entry += TEAM) {
            const int from = is_last ? (int)entry : arrivals.columns[entry];
            const real value = kept[from] + (is_last ? ONE : arrivals.weights[entry]);
            choice = value > best ? from : choice;
            best = value > best ? value : best;
        }
        state = team_least(best < across_team(LARGEST, best, partial) ? UINT_MAX : choice, partial);
        if (MEMBER == 0)
            record_state(&sweep, step, state);
    }
}

#else

// As count_transitions, but a work-item takes one entry.
kernel void count_sparse_transitions(const Form form, global const real *restrict filtered,
                                     global const real *restrict ratios,
                                     global const long *restrict matrix, const long slots,
                                     const int slices, global double *restrict partial) {
    const SparseRows rows = SPARSE_ROWS(matrix, form.pitch);
    const long entries = rows.starts[form.pitch];
    const long slice = get_global_id(0) / entries;
    if (slice >= slices)
        return;
    const long entry = get_global_id(0) % entries;
    int from = 0;
    for (int after = form.states; after - from > 1;) {
        const int middle = (from + after) / 2;
        if (rows.starts[middle] <= entry)
            from = middle;
        else
            after = middle;
    }
    const int to = rows.columns[entry];
    double total = 0;
    for (long slot = slice; slot < slots; slot += slices) {
        const real pair = times(filtered[slot * form.pitch + from], ratios[slot * form.pitch + to]);
#ifdef SCALED
        total += pair;
#else
        if (rows.weights[entry] > ZERO)
            total += exp(fmin(pair + rows.weights[entry], 0));
#endif
    }
    partial[(form.states + entry) * slices + slice] = total;
}

#endif
