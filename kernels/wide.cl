// The wide shape. The host alternates these kernels, in which a work-group takes one lane through
// the rest of a step, with the product of all lanes' `vectors` by the matrix. The host defines
// WIDE_GROUP.

#define WIDE_KERNEL kernel __attribute__((reqd_work_group_size(WIDE_GROUP, 1, 1)))
#define FOR_STATES(state, count)                                                                   \
    for (int state = get_local_id(0); state < (count); state += WIDE_GROUP)

// A huge logarithm in a total would round the rest of it away. An idle lane passes no states.
real subtract_largest(global real *values, int states, local real *partial) {
    real largest = MINUS_INFINITY;
    FOR_STATES (state, states)
        largest = larger(largest, values[state]);
    largest = finite_peak(combine(LARGEST, largest, partial, WIDE_GROUP));
    FOR_STATES (state, states)
        values[state] -= largest;
    return largest;
}

// Takes a step's log-densities to its weighted vector, and returns the logarithm that it took out.
real weigh(global const real *prior, global real *values, int states, local real *partial) {
    real peak = MINUS_INFINITY;
#ifdef LOGARITHMIC
    real best = MINUS_INFINITY;
    FOR_STATES (state, states)
        best = larger(best, prior[state] + values[state]);
    best = combine(LARGEST, best, partial, WIDE_GROUP);
    FOR_STATES (state, states)
        peak = larger(peak, pivot_candidate(prior[state], values[state], best));
#else
    FOR_STATES (state, states)
        peak = larger(peak, values[state]);
#endif
    peak = finite_peak(combine(LARGEST, peak, partial, WIDE_GROUP));
    FOR_STATES (state, states)
        values[state] = observe(prior[state], values[state] - peak);
#ifdef LOGARITHMIC
    peak += subtract_largest(values, states, partial);
#endif
    return peak;
}

// Finishes step - 1 from its products, and takes `step` as far as its weighted vector. A lane
// outside its steps idles through the barriers.
WIDE_KERNEL void forward_step(SWEEP_PARAMETERS, global real *restrict vectors,
                              global real *restrict products, global real *restrict totals,
                              const int step) {
    local real partial[WIDE_GROUP];
    const int index = get_group_id(0);
    const Emission emission = EMISSION;
    const Lane lane = lanes[index];
    const bool begins = step == -lane.lead;
    const bool continues = step > -lane.lead && step <= lane.length + lane.trail;
    const bool observes = step >= -lane.lead && step < lane.length + lane.trail;
    global real *vector = vectors + (long)index * form.pitch;
    global real *prior = products + (long)index * form.pitch;

    const real last_total = continues ? totals[index] : ONE;
    FOR_STATES (state, form.pitch) {
        if (begins)
            prior[state] = starting_value(&emission, lane, BOUNDARY(ENTRY, index), state);
        if (continues) {
            if (step > 0 && step <= lane.length && is_untrusted(prior[state], last_total))
                atomic_min(&results[index].failed_step, (uint)(step - 1));
            prior[state] = predict(prior[state], inverse(last_total));
        }
        if (step == 0 || step == lane.length)
            BOUNDARY(step == 0 ? ENTRY : EXIT, index)[state] = prior[state];
        if (observes)
            vector[state] = padded_log_density(&emission, lane.begin + step, state);
    }
    barrier(CLK_GLOBAL_MEM_FENCE); // All have now read the last total.

    const int observed = observes ? form.pitch : 0;
    const real peak = weigh(prior, vector, observed, partial);
    real total = ZERO;
    FOR_STATES (state, observed)
        total = plus(total, vector[state]);
    total = combine(SEMIRING_SUM, total, partial, WIDE_GROUP);

    FOR_STATES (state, step >= 0 && keeps != 0 ? observed : 0) {
        const long at = slot_of(lane, step) * form.pitch + state;
        filtered[at] = times(release(vector[state]), inverse(total));
        if (keeps & KEEP_PREDICTED)
            predicted[at] = prior[state];
    }
    if (get_local_id(0) == 0 && observes) {
        totals[index] = total;
        if (begins) {
            results[index].score = 0;
            results[index].failed_step = NOT_FAILED;
        }
        if (step >= 0 && step < lane.length) {
            Score score = {results[index].score, 1};
            add_step(&score, total, peak);
            results[index].score = score_value(score);
            if (!is_sound(total, peak, form.reach))
                atomic_min(&results[index].failed_step, (uint)step);
        }
    }
}

#ifdef MAX_PLUS

// The whole backtrace, which needs no product.
WIDE_KERNEL void backtrace(SWEEP_PARAMETERS, global const real *restrict transposed) {
    local real partial[WIDE_GROUP];
    const int index = get_group_id(0);
    const Lane lane = lanes[index];
    long next = lane.flags & HAS_GIVEN_TAIL ? (long)BOUNDARY(TAIL, index)[0] : -1;
    for (int step = lane.length + lane.trail - 1; step >= 0; --step) {
        real best = MINUS_INFINITY;
        int choice = 0;
        FOR_STATES (state, form.pitch) {
            const real way = filtered[slot_of(lane, step) * form.pitch + state] +
                             (next >= 0 ? transposed[next * form.pitch + state] : 0);
            choice = way > best ? state : choice;
            best = larger(way, best);
        }
        next = combine_best(best, choice, partial, WIDE_GROUP);
        if (get_local_id(0) == 0)
            record_state(form, lane, step, next, BOUNDARY(HEAD, index), BOUNDARY(TAIL, index),
                         rows);
    }
}

#else

// Takes the ratios in `vectors` back over `step`, from their products. A lane begins one step after
// its last, by setting out its ratios.
WIDE_KERNEL void retrace_step(SWEEP_PARAMETERS, global real *restrict vectors,
                              global real *restrict products, const int step) {
    local real partial[WIDE_GROUP];
    const int index = get_group_id(0);
    const Lane lane = lanes[index];
    const Emission emission = EMISSION;
    const int end = lane.length + lane.trail;
    const int running = step < end ? form.pitch : 0;
    const long first = slot_of(lane, step) * form.pitch;
    global real *ratios = vectors + (long)index * form.pitch;
    global real *gammas = products + (long)index * form.pitch;

    FOR_STATES (state, step == end ? form.pitch : 0) {
        ratios[state] = starting_ratio(&emission, lane, results[index], BOUNDARY(TAIL, index),
                                       BOUNDARY(EXIT, index), state);
    }
    FOR_STATES (state, running)
        gammas[state] = times(filtered[first + state], gammas[state]);
#ifdef LOGARITHMIC
    subtract_largest(gammas, running, partial);
#endif
    real total = 0;
    FOR_STATES (state, running)
        total += to_probability(gammas[state]);
    const real factor = renormaliser(combine(PLAIN_SUM, total, partial, WIDE_GROUP));

    FOR_STATES (state, running) {
        const real probability = to_probability(gammas[state]) * factor;
        const real ratio = times(gammas[state], inverse(predicted[first + state]));
        if (step < lane.length) {
            predicted[first + state] = counted_ratio(lane, step, ratios[state]);
            posteriors[first + state] = probability;
        }
        if (step == 0 || step == lane.length)
            BOUNDARY(step == 0 ? HEAD : TAIL, index)[state] = probability;
        ratios[state] = times(ratio, from_probability(factor));
    }
    if (get_local_id(0) == 0 && step < lane.length)
        rows[lane.own_slot + step] = row_note(lane, step);
}

#endif
