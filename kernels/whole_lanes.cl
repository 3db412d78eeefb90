// The narrow and medium shapes, in which a team takes its lane through all the steps in one launch.
//
// A team of one reads the matrix from constant memory. In any other, each work-item holds the
// columns of its own states in registers.
//
// A step is shorter than a trip to memory, so each loop fetches AHEAD steps, which the host
// defines, while it works on those before.

#ifdef COVARIATES

// varying.cl supplies the weights and their products.

#elif TEAM == 1

#define MATRIX constant real *

typedef MATRIX Weights;

Weights load_weights(MATRIX matrix) {
    return matrix;
}

Owned team_multiply(const Owned *values, const Weights *weights, local real4 *shared) {
    Owned products;
    FOR_OWNED (k) {
        products.of[k] = times(values->of[0], (*weights)[k]);
        FOR_OWNED (i)
            if (i > 0) {
                products.of[k] =
                    times_plus(values->of[i], (*weights)[i * PITCH + k], products.of[k]);
            }
    }
    return products;
}

#define TEAM_QUADS 1

#else

#define MATRIX global const real *restrict

// The room in which a team shares its vector. The extra quad staggers the teams' banks.
#define TEAM_QUADS (OWNED * TEAM / 4 + 1)

typedef struct {
    Owned from[PITCH];
} Weights;

Weights load_weights(MATRIX matrix) {
    Weights weights;
    UNROLLED (i, PITCH)
        weights.from[i] = load_owned(0, matrix + i * PITCH);
    return weights;
}

Owned team_multiply(const Owned *values, const Weights *weights, local real4 *shared) {
    shared += (uint)get_local_id(0) / TEAM * TEAM_QUADS;
    FOR_OWNED (k)
        ((local real *)shared)[STATE(k)] = values->of[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    Owned chains[2]; // Side by side, they hide each other's latency.
    UNROLLED (quad, PITCH / 4) {
        const real4 a = shared[quad];
        const Owned *b = weights->from + 4 * quad;
        FOR_OWNED (k) {
            real *sum = &chains[quad % 2].of[k];
            *sum = quad < 2 ? times(a.x, b[0].of[k]) : times_plus(a.x, b[0].of[k], *sum);
            *sum = times_plus(a.y, b[1].of[k], *sum);
            *sum = times_plus(a.z, b[2].of[k], *sum);
            *sum = times_plus(a.w, b[3].of[k], *sum);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_OWNED (k)
        chains[0].of[k] = plus(chains[0].of[k], chains[1].of[k]);
    return chains[0];
}

#endif

#ifndef COVARIATES
#define FORWARD_PRODUCT(values, weights, step) team_multiply(values, weights, shared)
#define BACKWARD_PRODUCT FORWARD_PRODUCT
#endif

#define BEGIN_TEAM()                                                                               \
    local real4 shared[TEAMS * TEAM_QUADS];                                                        \
    local real partial[GROUP];                                                                     \
    const Sweep whole = SWEEP(get_global_id(0) / TEAM);                                            \
    const Sweep *sweep = &whole;                                                                   \
    const Weights weights = load_weights(matrix)

// Takes the predicted vector over `count` steps from `first`, and keeps them from `slot` on unless
// that is negative.
Result advance(const Sweep *sweep, const Weights *weights, int first, int count, long slot,
               Owned *vector, local real4 *shared, local real *partial) {
    const int steps = most_in_group(count, partial);
    Score score = no_score();
    uint failed_step = NOT_FAILED;
    Input inputs[AHEAD];
    UNROLLED (n, AHEAD)
        inputs[n] = fetch_input(sweep, first + n);
    for (int done = 0; done < steps; done += AHEAD) {
        Owned densities[AHEAD];
        UNROLLED (n, AHEAD) {
            densities[n] = log_densities(sweep, &inputs[n]);
            inputs[n] = fetch_input(sweep, first + done + n + AHEAD);
        }
        UNROLLED (n, AHEAD) {
            const bool is_running = done + n < count;
            const Weighed weighed = weigh(vector, &densities[n], partial);
            Owned next = FORWARD_PRODUCT(&weighed.vector, weights, first + done + n);
            const bool stands = predict_owned(&next, weighed.total) &
                                is_sound(weighed.total, weighed.peak, sweep->emission.form.reach);
            if (is_running && slot >= 0)
                keep_step(sweep, slot + done + n, vector, &weighed);
            failed_step = min(failed_step, is_running && !stands ? (uint)(done + n) : NOT_FAILED);
            add_step(&score, is_running ? weighed.total : ONE, is_running ? weighed.peak : 0);
            FOR_OWNED (k)
                vector->of[k] = is_running ? next.of[k] : vector->of[k];
        }
    }
    const Result result = {score_value(score), team_least(failed_step, partial)};
    return result;
}

TEAM_KERNEL void forward(SWEEP_PARAMETERS, MATRIX matrix) {
    BEGIN_TEAM();
    const Lane lane = sweep->lane;
    Owned vector = starting_vector(sweep);
    // As a loop, the three parts share one copy of the code.
    enum { LEAD, OWN, TRAIL };
#pragma unroll 1
    for (int part = LEAD; part <= TRAIL; ++part) {
        const int first = part == LEAD ? -lane.lead : part == OWN ? 0 : lane.length;
        const int end = part == LEAD ? 0 : part == OWN ? lane.length : sweep->end;
        const long slot = part == LEAD || keeps == 0 ? -1 : slot_of(lane, first);
        if (part != LEAD)
            store_owned(sweep, &vector, boundary(sweep, part == OWN ? ENTRY : EXIT));
        const Result result =
            advance(sweep, &weights, first, end - first, slot, &vector, shared, partial);
        if (part == OWN && MEMBER == 0)
            *sweep->result = result;
    }
}

#ifndef MAX_PLUS

// The filtered and the predicted vectors of AHEAD steps, from `first` back.
void fetch_histories(const Sweep *sweep, int first, Owned vectors[2][AHEAD]) {
    UNROLLED (n, AHEAD) {
        vectors[0][n] = load_history(sweep, sweep->filtered, first - n);
        vectors[1][n] = load_history(sweep, sweep->predicted, first - n);
    }
    // Teams of one are too few, and their steps too short, to hide a trip to main memory.
    if (TEAM == 1) {
        const long later = slot_of(sweep->lane, first - 6 * AHEAD) * PITCH;
        prefetch_line(sweep->filtered + later);
        prefetch_line(sweep->predicted + later);
    }
}

TEAM_KERNEL void retrace(SWEEP_PARAMETERS, MATRIX matrix) {
    BEGIN_TEAM();
    const int steps = most_in_group(sweep->end, partial);
    Owned ratios = starting_ratios(sweep);
    Owned upcoming[2][AHEAD];
    fetch_histories(sweep, sweep->end - 1, upcoming);
    for (int done = 0; done < steps; done += AHEAD) {
        const int first = sweep->end - 1 - done;
        Owned kept[2][AHEAD];
        UNROLLED (n, 2 * AHEAD)
            kept[n % 2][n / 2] = upcoming[n % 2][n / 2];
        fetch_histories(sweep, first - AHEAD, upcoming);
        UNROLLED (n, AHEAD) {
            const Owned products = BACKWARD_PRODUCT(&ratios, &weights, first - n);
            retrace_over(sweep, first - n, &kept[0][n], &kept[1][n], &products, &ratios, partial);
        }
    }
}

#endif
