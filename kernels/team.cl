// The narrow and medium shapes, in which a team of work-items takes a lane through all its steps
// with the vectors in registers. The host defines PITCH and TEAM.
//
// Narrow: the team is one work-item, which owns every state.
// Medium: the team is a work-group. Each work-item owns a state and holds its column of the matrix.

#define OWNED (PITCH / TEAM)
#define UNROLLED _Pragma("unroll")
#define FOR_OWNED(k) UNROLLED for (int k = 0; k < OWNED; ++k)
#define FOR_ALL(i) UNROLLED for (int i = 0; i < PITCH; ++i)

#if TEAM == 1

#define TEAM_KERNEL kernel
#define MATRIX constant real *
#define DECLARE_WEIGHTS(matrix)
#define WEIGHT(i, k) matrix[(i)*PITCH + (k)]
#define DECLARE_SHARED(type, name) type name[PITCH]
#define SHARE(name, owned) FOR_OWNED(k) name[k] = owned[k]
#define FINISH_SHARE()
#define FIRST_OWNED 0
#define CHAINS 1

#else

#define TEAM_KERNEL kernel __attribute__((reqd_work_group_size(TEAM, 1, 1)))
#define MATRIX global const real *restrict
#define DECLARE_WEIGHTS(matrix)                                                                    \
    real weights[PITCH];                                                                           \
    FOR_ALL(i) weights[i] = matrix[i * PITCH + FIRST_OWNED]
#define WEIGHT(i, k) weights[i]
#define DECLARE_SHARED(type, name) local type name[PITCH] __attribute__((aligned(16)))
// Sharing the same array twice running needs a FINISH_SHARE between.
#define SHARE(name, owned)                                                                         \
    name[FIRST_OWNED] = owned[0];                                                                  \
    barrier(CLK_LOCAL_MEM_FENCE)
#define FINISH_SHARE() barrier(CLK_LOCAL_MEM_FENCE)
#define FIRST_OWNED ((int)get_local_id(0))
#define CHAINS 4

#endif

// These two run several chains of operations side by side, to hide the latency of each.
#define REDUCE(result, combine, all)                                                               \
    do {                                                                                           \
        real chains[4];                                                                            \
        FOR_ALL(i) chains[i % 4] = i < 4 ? all[i] : combine(chains[i % 4], all[i]);                \
        result = combine(combine(chains[0], chains[1]), combine(chains[2], chains[3]));            \
    } while (0)

#define MULTIPLY(result, all, k)                                                                   \
    do {                                                                                           \
        real chains[CHAINS];                                                                       \
        FOR_ALL(i)                                                                                 \
        chains[i % CHAINS] = i < CHAINS ? times(all[i], WEIGHT(i, k))                              \
                                        : times_plus(all[i], WEIGHT(i, k), chains[i % CHAINS]);    \
        result = chains[0];                                                                        \
        UNROLLED for (int i = 1; i < CHAINS; ++i) result = plus(result, chains[i]);                \
    } while (0)

real add(real a, real b) {
    return a + b;
}

void load_owned(real *owned, global const real *vector) {
#if OWNED == 1
    owned[0] = vector[FIRST_OWNED];
#else
    UNROLLED for (int k = 0; k < OWNED / 4; ++k)
        vstore4(((global const real4 *)vector)[k], k, owned);
#endif
}

void store_owned(const real *owned, global real *vector) {
#if OWNED == 1
    vector[FIRST_OWNED] = owned[0];
#else
    UNROLLED for (int k = 0; k < OWNED / 4; ++k)((global real4 *)vector)[k] = vload4(k, owned);
#endif
}

TEAM_KERNEL void forward(SWEEP_PARAMETERS, MATRIX matrix) {
    DECLARE_SHARED(real, all_densities);
    DECLARE_SHARED(real, all_weighted);
    DECLARE_SHARED(uint, all_failures);
    const int index = get_global_id(0) / TEAM;
    if (TEAM == 1 && index >= lane_count)
        return;
    const Emission emission = EMISSION;
    const Lane lane = lanes[index];
    DECLARE_WEIGHTS(matrix);
    real vector[OWNED];
    uint failures[OWNED];
    FOR_OWNED(k) {
        vector[k] = starting_value(&emission, lane, BOUNDARY(ENTRY, index), FIRST_OWNED + k);
        failures[k] = NOT_FAILED;
    }
    double score = 0;

    for (int step = -lane.lead; step < lane.length + lane.trail; ++step) {
        if (step == 0)
            store_owned(vector, BOUNDARY(ENTRY, index));
        if (step >= 0 && (keeps & KEEP_PREDICTED))
            store_owned(vector, predicted + slot_of(lane, step) * PITCH);

        real values[OWNED];
        FOR_OWNED(k) values[k] = padded_log_density(&emission, lane.begin + step, FIRST_OWNED + k);
        SHARE(all_densities, values);
        real peak;
        REDUCE(peak, larger, all_densities);
        peak = finite_peak(peak);
        FOR_OWNED(k) values[k] = observe(vector[k], values[k] - peak);
        SHARE(all_weighted, values);
        real total;
        REDUCE(total, plus, all_weighted);
        const real inverse_total = inverse(total);

        bool has_failed = false;
        FOR_OWNED(k) {
            real product;
            MULTIPLY(product, all_weighted, k);
            has_failed |= is_untrusted(product, total);
            vector[k] = predict(product, inverse_total);
            values[k] = times(release(values[k]), inverse_total);
        }
        if (step >= 0 && (keeps & KEEP_FILTERED))
            store_owned(values, filtered + slot_of(lane, step) * PITCH);
        if (step >= 0 && step < lane.length) {
            const real gain = step_score(total, peak, form.reach);
            score += gain;
            if (has_failed || gain == MINUS_INFINITY)
                failures[0] = min(failures[0], (uint)step);
        }
        if (step == lane.length - 1)
            store_owned(vector, BOUNDARY(EXIT, index));
    }

    SHARE(all_failures, failures);
    if (FIRST_OWNED == 0) {
        Result result = {score, NOT_FAILED};
        FOR_ALL(i) result.failed_step = min(result.failed_step, all_failures[i]);
        results[index] = result;
    }
}

#ifdef MAX_PLUS

// The forward pass keeps only values, and each back-pointer is found again here.
TEAM_KERNEL void backtrace(SWEEP_PARAMETERS, global const real *restrict transposed) {
    DECLARE_SHARED(real, all_ways);
    const int index = get_global_id(0) / TEAM;
    if (TEAM == 1 && index >= lane_count)
        return;
    const Lane lane = lanes[index];
    int state = lane.flags & HAS_GIVEN_TAIL ? (int)BOUNDARY(TAIL, index)[0] : -1;
    for (int step = lane.length + lane.trail - 1; step >= 0; --step) {
        real ways[OWNED];
        real arrivals[OWNED];
        load_owned(ways, filtered + slot_of(lane, step) * PITCH);
        load_owned(arrivals, transposed + max(state, 0) * PITCH);
        FOR_OWNED(k) ways[k] += state >= 0 ? arrivals[k] : 0;
        SHARE(all_ways, ways);
        real best = all_ways[0];
        state = 0;
        FOR_ALL(i) {
            state = all_ways[i] > best ? i : state;
            best = larger(all_ways[i], best);
        }
        FINISH_SHARE();
        if (FIRST_OWNED == 0)
            record_state(lane, step, state, BOUNDARY(HEAD, index), BOUNDARY(TAIL, index), rows);
    }
}

#else

TEAM_KERNEL void retrace(SWEEP_PARAMETERS, MATRIX matrix) {
    DECLARE_SHARED(real, all_ratios);
    DECLARE_SHARED(real, all_probabilities);
    const int index = get_global_id(0) / TEAM;
    if (TEAM == 1 && index >= lane_count)
        return;
    const Lane lane = lanes[index];
    DECLARE_WEIGHTS(matrix);
    real ratios[OWNED];
    FOR_OWNED(k) {
        ratios[k] = starting_ratio(lane, results[index], BOUNDARY(TAIL, index) + FIRST_OWNED + k,
                                   BOUNDARY(EXIT, index)[FIRST_OWNED + k]);
    }

    for (int step = lane.length + lane.trail - 1; step >= 0; --step) {
        const long slot = slot_of(lane, step);
        real gammas[OWNED];
        real priors[OWNED];
        real probabilities[OWNED];
        load_owned(gammas, filtered + slot * PITCH);
        load_owned(priors, predicted + slot * PITCH);
        SHARE(all_ratios, ratios);
        FOR_OWNED(k) {
            real product;
            MULTIPLY(product, all_ratios, k);
            gammas[k] = times(gammas[k], product);
            probabilities[k] = to_probability(gammas[k]);
            ratios[k] = counted_ratio(lane, step, ratios[k]);
        }
        SHARE(all_probabilities, probabilities);
        real total;
        REDUCE(total, add, all_probabilities);
        const real factor = renormaliser(total);
        FOR_OWNED(k) probabilities[k] *= factor;

        if (step < lane.length) {
            store_owned(ratios, predicted + slot * PITCH);
            store_owned(probabilities, posteriors + slot * PITCH);
            if (FIRST_OWNED == 0)
                rows[slot] = row_note(lane, step);
        }
        if (step == 0 || step == lane.length)
            store_owned(probabilities, BOUNDARY(step == 0 ? HEAD : TAIL, index));
        FOR_OWNED(k)
        ratios[k] = times(times(gammas[k], inverse(priors[k])), from_probability(factor));
    }
}

#endif
