// Viterbi's way back, in every shape. The forward pass keeps only values, and each back-pointer is
// found again here. The host defines AHEAD.

void record_state(const Sweep *sweep, int step, int state) {
    const Lane lane = sweep->lane;
    if (step < lane.length && sweep->emission.form.states <= 256)
        ((global uchar *)sweep->rows)[lane.own_slot + step] = state;
    else if (step < lane.length)
        ((global int *)sweep->rows)[lane.own_slot + step] = state;
    if (step == 0 || step == lane.length)
        *boundary(sweep, step == 0 ? HEAD : TAIL) = state;
}

TEAM_KERNEL void backtrace(SWEEP_PARAMETERS, global const real *restrict transposed) {
    local real partial[GROUP];
    const Sweep whole = SWEEP(get_global_id(0) / TEAM);
    const Sweep *sweep = &whole;
    const int steps = most_in_group(sweep->end, partial);
    int state = sweep->lane.flags & HAS_GIVEN_TAIL ? (int)*boundary(sweep, TAIL) : -1;
    Owned upcoming[AHEAD];
    UNROLLED (n, AHEAD)
        upcoming[n] = load_history(sweep, filtered, sweep->end - 1 - n);
    for (int done = 0; done < steps; done += AHEAD) {
        const int first = sweep->end - 1 - done;
        Owned kept[AHEAD];
        UNROLLED (n, AHEAD) {
            kept[n] = upcoming[n];
            upcoming[n] = load_history(sweep, filtered, first - n - AHEAD);
        }
        UNROLLED (n, AHEAD) {
#ifdef COVARIATES
            Owned ways = varying_arrivals(sweep, transposed, first - n, max(state, 0));
#else
            Owned ways = load_owned(sweep, transposed + (long)max(state, 0) * PITCH);
#endif
            FOR_OWNED (k)
                ways.of[k] = kept[n].of[k] + (state >= 0 ? ways.of[k] : 0);
            state = team_best(&ways, partial);
            if (MEMBER == 0 && first >= n)
                record_state(sweep, first - n, state);
        }
    }
}
