// The narrow and medium shapes, in which a team of work-items takes a lane through all its steps
// with the vectors in registers. The host defines PITCH and TEAM.
//
// Narrow: the team is one work-item, which owns every state.
// Medium: the team is a work-group. Each work-item owns a state and holds its column of the matrix.
//
// Each loop fetches a step's input one step early, so that the wait overlaps the arithmetic.

#define PREFETCH_STEPS 12
#define OWNED (PITCH / TEAM)
#define FOR_OWNED(k) _Pragma("unroll") for (int k = 0; k < OWNED; ++k)

// A value for each state that a work-item owns.
typedef struct {
    real of[OWNED];
} Owned;

#if TEAM == 1

#define TEAM_KERNEL kernel
#define FIRST_OWNED 0
#define MATRIX constant real *

typedef MATRIX Weights;

Weights load_weights(MATRIX matrix) {
    return matrix;
}

Owned load_owned(global const real *vector) {
    Owned values;
    FOR_OWNED (k)
        if (k % 4 == 0)
            vstore4(*(global const real4 *)(vector + k), 0, values.of + k);
    return values;
}

void store_owned(const Owned values, global real *vector) {
    FOR_OWNED (k)
        if (k % 4 == 0)
            *(global real4 *)(vector + k) = vload4(0, values.of + k);
}

real team_combine(int how, const Owned values, local real *shared) {
    real even = values.of[0];
    real odd = values.of[1];
    FOR_OWNED (k)
        if (k >= 2 && k % 2 == 0) {
            even = combine_two(how, even, values.of[k]);
            odd = combine_two(how, odd, values.of[k + 1]);
        }
    return combine_two(how, even, odd);
}

int team_best(const Owned values, local real *shared) {
    real best = values.of[0];
    int state = 0;
    FOR_OWNED (k) {
        state = values.of[k] > best ? k : state;
        best = larger(values.of[k], best);
    }
    return state;
}

Owned team_multiply(const Owned values, const Weights *weights, local real *shared) {
    Owned products;
    FOR_OWNED (k) {
        products.of[k] = times(values.of[0], (*weights)[k]);
        FOR_OWNED (i)
            if (i > 0) {
                products.of[k] =
                    times_plus(values.of[i], (*weights)[i * PITCH + k], products.of[k]);
            }
    }
    return products;
}

uint team_least(uint step, local real *shared) {
    return step;
}

#else

#define TEAM_KERNEL kernel __attribute__((reqd_work_group_size(TEAM, 1, 1)))
#define FIRST_OWNED ((int)get_local_id(0))
#define MATRIX global const real *restrict

typedef struct {
    real from[PITCH];
} Weights;

Weights load_weights(MATRIX matrix) {
    Weights weights;
#pragma unroll
    for (int i = 0; i < PITCH; ++i)
        weights.from[i] = matrix[i * PITCH + FIRST_OWNED];
    return weights;
}

Owned load_owned(global const real *vector) {
    const Owned values = {{vector[FIRST_OWNED]}};
    return values;
}

void store_owned(const Owned values, global real *vector) {
    vector[FIRST_OWNED] = values.of[0];
}

real team_combine(int how, const Owned values, local real *shared) {
    return combine(how, values.of[0], shared, TEAM);
}

int team_best(const Owned values, local real *shared) {
    return combine_best(values.of[0], FIRST_OWNED, shared, TEAM);
}

Owned team_multiply(const Owned values, const Weights *weights, local real *shared) {
    shared[FIRST_OWNED] = values.of[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    real chains[4]; // Side by side, they hide each other's latency.
#pragma unroll
    for (int i = 0; i < PITCH; ++i)
        chains[i % 4] = i < 4 ? times(shared[i], weights->from[i])
                              : times_plus(shared[i], weights->from[i], chains[i % 4]);
    barrier(CLK_LOCAL_MEM_FENCE);
    const Owned products = {{plus(plus(chains[0], chains[1]), plus(chains[2], chains[3]))}};
    return products;
}

// A lane's steps are few enough for a float to hold exactly.
uint team_least(uint step, local real *shared) {
    const real least = -combine(LARGEST, -(real)step, shared, TEAM);
    return least < INT_MAX ? (uint)least : NOT_FAILED;
}

#endif

#define BEGIN_TEAM()                                                                               \
    local real shared[TEAM] __attribute__((aligned(32)));                                          \
    const int index = get_global_id(0) / TEAM;                                                     \
    if (TEAM == 1 && index >= lane_count)                                                          \
        return;                                                                                    \
    const Lane lane = lanes[index];                                                                \
    const int end = lane.length + lane.trail

Owned log_densities(const Emission *emission, long row) {
    Owned values;
    FOR_OWNED (k)
        values.of[k] = padded_log_density(emission, row, FIRST_OWNED + k);
    return values;
}

// A huge logarithm in a total would round the rest of it away.
real subtract_largest(Owned *values, local real *shared) {
    const real largest = finite_peak(team_combine(LARGEST, *values, shared));
    FOR_OWNED (k)
        values->of[k] -= largest;
    return largest;
}

// The histories are too large for the caches, and a step is shorter than a trip to memory.
void prefetch_history(global const real *history, const Lane lane, int step) {
    prefetch_line(history + slot_of(lane, max(step - PREFETCH_STEPS, 0)) * PITCH + FIRST_OWNED);
}

// Takes a step's log-densities to its weighted vector, and returns the logarithm that it took out.
real weigh(const Owned prior, Owned *values, local real *shared) {
    Owned candidates = *values;
#ifdef LOGARITHMIC
    Owned joint;
    FOR_OWNED (k)
        joint.of[k] = prior.of[k] + values->of[k];
    const real best = team_combine(LARGEST, joint, shared);
    FOR_OWNED (k)
        candidates.of[k] = pivot_candidate(prior.of[k], values->of[k], best);
#endif
    real peak = finite_peak(team_combine(LARGEST, candidates, shared));
    FOR_OWNED (k)
        values->of[k] = observe(prior.of[k], values->of[k] - peak);
#ifdef LOGARITHMIC
    peak += subtract_largest(values, shared);
#endif
    return peak;
}

TEAM_KERNEL void forward(SWEEP_PARAMETERS, MATRIX matrix) {
    BEGIN_TEAM();
    const Emission emission = EMISSION;
    const Weights weights = load_weights(matrix);
    Owned vector;
    FOR_OWNED (k)
        vector.of[k] = starting_value(&emission, lane, BOUNDARY(ENTRY, index), FIRST_OWNED + k);
    Score score = {0, 1};
    uint failed_step = NOT_FAILED;

    Owned upcoming = log_densities(&emission, lane.begin - lane.lead);
    for (int step = -lane.lead; step < end; ++step) {
        const Owned prior = vector;
        Owned values = upcoming;
        upcoming = log_densities(&emission, lane.begin + min(step + 1, end - 1));
        prefetch_line(data + (lane.begin + min(step + PREFETCH_STEPS, end - 1)) * form.row_stride);
        const real peak = weigh(prior, &values, shared);
        const real total = team_combine(SEMIRING_SUM, values, shared);
        const Owned products = team_multiply(values, &weights, shared);
        const real inverse_total = inverse(total);
        FOR_OWNED (k)
            vector.of[k] = predict(products.of[k], inverse_total);

        if (step >= 0 && keeps != 0) {
            FOR_OWNED (k)
                values.of[k] = times(release(values.of[k]), inverse_total);
            store_owned(values, filtered + slot_of(lane, step) * PITCH);
            if (keeps & KEEP_PREDICTED)
                store_owned(prior, predicted + slot_of(lane, step) * PITCH);
        }
        if (step >= 0 && step < lane.length) {
            bool has_failed = !is_sound(total, peak, form.reach);
            FOR_OWNED (k)
                has_failed |= is_untrusted(products.of[k], total);
            failed_step = min(failed_step, has_failed ? (uint)step : NOT_FAILED);
            add_step(&score, total, peak);
            if (step == 0)
                store_owned(prior, BOUNDARY(ENTRY, index));
            if (step == lane.length - 1)
                store_owned(vector, BOUNDARY(EXIT, index));
        }
    }

    const Result result = {score_value(score), team_least(failed_step, shared)};
    if (FIRST_OWNED == 0)
        results[index] = result;
}

#ifdef MAX_PLUS

// The forward pass keeps only values, and each back-pointer is found again here.
TEAM_KERNEL void backtrace(SWEEP_PARAMETERS, global const real *restrict transposed) {
    BEGIN_TEAM();
    int state = lane.flags & HAS_GIVEN_TAIL ? (int)BOUNDARY(TAIL, index)[0] : -1;
    Owned upcoming = load_owned(filtered + slot_of(lane, end - 1) * PITCH);
    for (int step = end - 1; step >= 0; --step) {
        prefetch_history(filtered, lane, step);
        Owned ways = upcoming;
        upcoming = load_owned(filtered + slot_of(lane, max(step - 1, 0)) * PITCH);
        const Owned arrivals = load_owned(transposed + max(state, 0) * PITCH);
        FOR_OWNED (k)
            ways.of[k] += state >= 0 ? arrivals.of[k] : 0;
        state = team_best(ways, shared);
        if (FIRST_OWNED == 0)
            record_state(form, lane, step, state, BOUNDARY(HEAD, index), BOUNDARY(TAIL, index),
                         rows);
    }
}

#else

TEAM_KERNEL void retrace(SWEEP_PARAMETERS, MATRIX matrix) {
    BEGIN_TEAM();
    const Weights weights = load_weights(matrix);
    const Emission emission = EMISSION;
    Owned ratios;
    FOR_OWNED (k) {
        ratios.of[k] = starting_ratio(&emission, lane, results[index], BOUNDARY(TAIL, index),
                                      BOUNDARY(EXIT, index), FIRST_OWNED + k);
    }

    Owned upcoming_filtered = load_owned(filtered + slot_of(lane, end - 1) * PITCH);
    Owned upcoming_prior = load_owned(predicted + slot_of(lane, end - 1) * PITCH);
    for (int step = end - 1; step >= 0; --step) {
        prefetch_history(filtered, lane, step);
        prefetch_history(predicted, lane, step);
        Owned gammas = upcoming_filtered;
        const Owned prior = upcoming_prior;
        upcoming_filtered = load_owned(filtered + slot_of(lane, max(step - 1, 0)) * PITCH);
        upcoming_prior = load_owned(predicted + slot_of(lane, max(step - 1, 0)) * PITCH);
        const Owned products = team_multiply(ratios, &weights, shared);
        FOR_OWNED (k)
            gammas.of[k] = times(gammas.of[k], products.of[k]);
#ifdef LOGARITHMIC
        subtract_largest(&gammas, shared);
#endif
        Owned probabilities;
        FOR_OWNED (k)
            probabilities.of[k] = to_probability(gammas.of[k]);
        const real factor = renormaliser(team_combine(PLAIN_SUM, probabilities, shared));
        FOR_OWNED (k)
            probabilities.of[k] *= factor;

        if (step < lane.length) {
            const long slot = lane.own_slot + step;
            FOR_OWNED (k)
                ratios.of[k] = counted_ratio(lane, step, ratios.of[k]);
            store_owned(ratios, predicted + slot * PITCH);
            store_owned(probabilities, posteriors + slot * PITCH);
            if (FIRST_OWNED == 0)
                rows[slot] = row_note(lane, step);
        }
        if (step == 0 || step == lane.length)
            store_owned(probabilities, BOUNDARY(step == 0 ? HEAD : TAIL, index));
        FOR_OWNED (k) {
            ratios.of[k] =
                times(times(gammas.of[k], inverse(prior.of[k])), from_probability(factor));
        }
    }
}

#endif
