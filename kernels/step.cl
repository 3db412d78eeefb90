// One step of a team in each direction, all but its product with the matrix.

// What a step reads of the data.
typedef struct {
#ifdef COLUMN_PER_STATE
    Row rows[OWNED];
#else
    Row rows[1];
#endif
    // Read only if the host defines KNOWN_STATES.
    int rule;
} Input;

// Padding states read the last state's column and parameters, so that no load branches.
int last_if_padding(const Sweep *sweep, int state) {
    return min(state, sweep->emission.form.states - 1);
}

// A step after the last reads the row of that.
Input fetch_input(const Sweep *sweep, int step) {
    const long row = sweep->lane.begin + min(step, max(sweep->end - 1, 0));
    Input input;
#ifdef COLUMN_PER_STATE
    FOR_OWNED (k)
        input.rows[k] = fetch_row(&sweep->emission, row, last_if_padding(sweep, STATE(k)));
#else
    input.rows[0] = fetch_row(&sweep->emission, row, 0);
#endif
#ifdef KNOWN_STATES
    input.rule = sweep->known[sweep->emission.form.origin + row];
#endif
    return input;
}

bool is_allowed(const Sweep *sweep, const Input *input, int state) {
    if (state >= sweep->emission.form.states)
        return false;
#ifdef KNOWN_STATES
    if (input->rule >= 0)
        return state == input->rule;
    if (input->rule < -1)
        return (sweep->known[sweep->emission.form.all_rows - input->rule - 2 + state / 32] >>
                (state % 32)) &
               1;
#endif
    return true;
}

Owned log_densities(const Sweep *sweep, const Input *input) {
    Owned values;
    FOR_OWNED (k) {
        const Row *row = &input->rows[sizeof input->rows > sizeof(Row) ? k : 0];
        const real value = log_density(&sweep->emission, row, last_if_padding(sweep, STATE(k)));
        values.of[k] = is_allowed(sweep, input, STATE(k)) ? value : MINUS_INFINITY;
    }
    return values;
}

Owned starting_vector(const Sweep *sweep) {
    const Emission *emission = &sweep->emission;
    const int flags = sweep->lane.flags;
    global const double *start = flags & FROM_GUESS ? emission->guess : emission->initial;
    Owned vector;
    FOR_OWNED (k) {
        const int state = STATE(k);
        if (state >= emission->form.states)
            vector.of[k] = ZERO;
        else if (flags & FROM_GIVEN)
            vector.of[k] = boundary(sweep, ENTRY)[state];
        else
            vector.of[k] = from_exact_probability(start[state]);
    }
    return vector;
}

// The largest, made safe to subtract from -inf.
real finite_largest(const Owned *values, local real *partial) {
    return larger(team_combine(LARGEST, values, partial),
                  sizeof(real) == sizeof(float) ? (real)-FLT_MAX : (real)-DBL_MAX);
}

// A huge logarithm in a total would round the rest of it away.
real subtract_largest(Owned *values, local real *partial) {
    const real largest = finite_largest(values, partial);
    FOR_OWNED (k)
        values->of[k] -= largest;
    return largest;
}

// The predicted vector times the densities, its total, and the logarithm that was taken out.
typedef struct {
    Owned vector;
    real total;
    real peak;
} Weighed;

Weighed weigh(const Owned *prior, const Owned *densities, local real *partial) {
    Weighed weighed;
#ifdef LOGARITHMIC
    // The densest state may be out of reach, and the others' densities so far below it that adding
    // them would round the predicted values away. So the peak is that of the state that wins.
    Owned candidates;
    FOR_OWNED (k)
        candidates.of[k] = prior->of[k] + densities->of[k];
    const real best = team_combine(LARGEST, &candidates, partial);
    FOR_OWNED (k)
        candidates.of[k] = candidates.of[k] == best ? densities->of[k] : MINUS_INFINITY;
    weighed.peak = finite_largest(&candidates, partial);
#else
    weighed.peak = finite_largest(densities, partial);
#endif
    FOR_OWNED (k)
        weighed.vector.of[k] = observe(prior->of[k], densities->of[k] - weighed.peak);
#ifdef LOGARITHMIC
    weighed.peak += subtract_largest(&weighed.vector, partial);
#endif
    weighed.total = team_combine(SEMIRING_SUM, &weighed.vector, partial);
    return weighed;
}

// Takes products to the next predicted vector. Returns whether this work-item's can be trusted.
bool predict_owned(Owned *products, real total) {
    bool is_trusted = true;
    FOR_OWNED (k) {
        is_trusted &= !is_untrusted(products->of[k], total);
        products->of[k] = predict(products->of[k], inverse(total));
    }
    return is_trusted;
}

void keep_step(const Sweep *sweep, long slot, const Owned *prior, const Weighed *weighed) {
    Owned filtered;
    FOR_OWNED (k)
        filtered.of[k] = times(release(weighed->vector.of[k]), inverse(weighed->total));
    store_owned(sweep, &filtered, sweep->filtered + slot * PITCH);
    if (sweep->keeps & KEEP_PREDICTED)
        store_owned(sweep, prior, sweep->predicted + slot * PITCH);
}

Owned load_history(const Sweep *sweep, global const real *history, int step) {
    Owned values = load_owned(sweep, history + slot_of(sweep->lane, step) * PITCH);
    FOR_OWNED (k)
        values.of[k] = EARLY(values.of[k]);
    return values;
}

#ifndef MAX_PLUS

// The ratios that a retrace sets out with. A failed lane's are zero, so that it adds nothing.
Owned starting_ratios(const Sweep *sweep) {
    const int flags = sweep->lane.flags;
    Owned ratios;
    FOR_OWNED (k) {
        const int state = STATE(k);
        if (sweep->result->failed_step != NOT_FAILED || state >= sweep->emission.form.states)
            ratios.of[k] = ZERO;
        else if (flags & HAS_GIVEN_TAIL)
            ratios.of[k] = times(from_probability(boundary(sweep, TAIL)[state]),
                                 inverse(boundary(sweep, EXIT)[state]));
        else
            ratios.of[k] =
                flags & HAS_GUESSED_TAIL ? from_probability(sweep->emission.guess[state]) : ONE;
    }
    return ratios;
}

// Takes the ratios back over a step, given their products, and records it unless it is negative.
void retrace_over(const Sweep *sweep, int step, const Owned *filtered, const Owned *prior,
                  const Owned *products, Owned *ratios, local real *partial) {
    const Lane lane = sweep->lane;
    Owned gammas;
    FOR_OWNED (k)
        gammas.of[k] = times(filtered->of[k], products->of[k]);
#ifdef LOGARITHMIC
    subtract_largest(&gammas, partial);
#endif
    Owned probabilities;
    FOR_OWNED (k)
        probabilities.of[k] = to_probability(gammas.of[k]);
    // The total is 0 in a failed lane.
    const real factor = reciprocal(larger(team_combine(PLAIN_SUM, &probabilities, partial), FLOOR));
    FOR_OWNED (k)
        probabilities.of[k] *= factor;

    if (step >= 0 && step < lane.length) {
        const long slot = lane.own_slot + step;
        // No transition follows the last row of a sequence.
        FOR_OWNED (k)
            ratios->of[k] = step == lane.length - 1 && !has_future(lane) ? ZERO : ratios->of[k];
        store_owned(sweep, ratios, sweep->predicted + slot * PITCH);
        store_owned(sweep, &probabilities, sweep->posteriors + slot * PITCH);
        if (MEMBER == 0)
            sweep->rows[slot] = row_note(lane, step);
    }
    if (step == 0 || step == lane.length)
        store_owned(sweep, &probabilities, boundary(sweep, step == 0 ? HEAD : TAIL));
    FOR_OWNED (k)
        ratios->of[k] = times(times(gammas.of[k], inverse(prior->of[k])), from_probability(factor));
}

#endif
