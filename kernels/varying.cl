// Transitions that vary in time, in float64: what whole_lanes.cl and backtrace.cl use in place of
// one matrix, and the E-step's counts. model/variation.hpp defines them and their statistics.
//
// The host defines COVARIATES, and LOGIT unless they choose a matrix. Each row of the data ends
// with the covariates of the transitions out of it. The matrix buffer holds the logarithms of
// "transitions", and for a logit then its slopes and centres.

#define MATRIX global const real *restrict
// The room in which a team shares, for each state, a value and the offsets of its transitions.
#define TEAM_QUADS (OWNED * TEAM)

typedef global const real *Weights;

Weights load_weights(MATRIX matrix) {
    return matrix;
}

// The transitions out of one row of the data.
typedef struct {
    global const real *logarithms;
    int states;
    real inputs[COVARIATES];
} Leaving;

global const DATUM *covariates_of(const Emission *emission, long row) {
    return emission->data + (row + 1) * emission->form.row_stride - COVARIATES;
}

void read_leaving(const Emission *emission, Weights weights, long row, Leaving *leaving) {
    const int pairs = emission->form.states * emission->form.states;
    leaving->states = emission->form.states;
#ifdef LOGIT
    leaving->logarithms = weights;
    UNROLLED (c, COVARIATES)
        leaving->inputs[c] =
            covariates_of(emission, row)[c] - weights[(1 + COVARIATES) * pairs + c];
#else
    leaving->logarithms = weights + (long)*covariates_of(emission, row) * pairs;
#endif
}

// A step outside the lane reads the nearest row within.
void read_step(const Sweep *sweep, Weights weights, int step, Leaving *leaving) {
    const int nearest = clamp(step, -sweep->lane.lead, max(sweep->end - 1, 0));
    read_leaving(&sweep->emission, weights, sweep->lane.begin + nearest, leaving);
}

// It is worked out more than once, and fma() makes that give the same bits.
real logit_of(const Leaving *leaving, int from, int to) {
    global const real *entry = leaving->logarithms + from * leaving->states + to;
    real logit = *entry;
#ifdef LOGIT
    UNROLLED (c, COVARIATES)
        logit = fma(entry[(1 + c) * leaving->states * leaving->states], leaving->inputs[c], logit);
#endif
    return logit;
}

// What the logits out of a state must lose, in turn: their largest, then the rest of their total.
real2 offsets_of(const Leaving *leaving, int from) {
#ifdef LOGIT
    real largest = MINUS_INFINITY;
    for (int to = 0; to < leaving->states; ++to)
        largest = larger(logit_of(leaving, from, to), largest);
    real total = 0;
    for (int to = 0; to < leaving->states; ++to)
        total += exp(logit_of(leaving, from, to) - largest);
    return (real2)(largest, log(total));
#else
    return 0;
#endif
}

// In the semiring. A scaled one that is possible is held at about TINY or above, so its product
// with a held value and the gain does not underflow.
real transition(const Leaving *leaving, int from, int to, real2 offsets) {
    const real logarithm = (logit_of(leaving, from, to) - offsets.x) - offsets.y;
#ifdef SCALED
    return logarithm > MINUS_INFINITY ? exp(larger(logarithm, LEAST_EXPONENT)) : 0;
#else
    return logarithm;
#endif
}

void share_team(void) {
#if TEAM > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// The product with the transitions out of `step`, or going back with their transpose.
Owned varying_product(const Sweep *sweep, Weights weights, int step, bool goes_back,
                      const Owned *values, local real4 *shared) {
    Leaving leaving;
    read_step(sweep, weights, step, &leaving);
#ifdef SCALED
    const real gain = goes_back ? ONE : GAIN;
#else
    const real gain = ONE;
#endif
    shared += (uint)get_local_id(0) / TEAM * TEAM_QUADS;
    FOR_OWNED (k)
        shared[STATE(k)] = (real4)(offsets_of(&leaving, last_if_padding(sweep, STATE(k))),
                                   times(values->of[k], gain), 0);
    share_team();
    Owned products;
    FOR_OWNED (k) {
        products.of[k] = ZERO;
        for (int other = 0; other < leaving.states && STATE(k) < leaving.states; ++other) {
            const int from = goes_back ? STATE(k) : other;
            const int to = goes_back ? other : STATE(k);
            products.of[k] = times_plus(
                shared[other].z, transition(&leaving, from, to, shared[from].xy), products.of[k]);
        }
    }
    share_team();
    return products;
}

#define FORWARD_PRODUCT(values, weights, step)                                                     \
    varying_product(sweep, *(weights), step, false, values, shared)
#define BACKWARD_PRODUCT(values, weights, step)                                                    \
    varying_product(sweep, *(weights), step, true, values, shared)

#ifdef MAX_PLUS

// The transitions out of `step` into one state.
Owned varying_arrivals(const Sweep *sweep, Weights weights, int step, int to) {
    Leaving leaving;
    read_step(sweep, weights, step, &leaving);
    Owned ways;
    FOR_OWNED (k) {
        const int from = last_if_padding(sweep, STATE(k));
        ways.of[k] =
            transition(&leaving, from, last_if_padding(sweep, to), offsets_of(&leaving, from));
    }
    return ways;
}

#else

real expected_move(real filtered, real weight, real ratio) {
#ifdef SCALED
    return ratio * weight * filtered;
#else
    // Only the rounding of huge logarithms can take a probability's above zero.
    return exp(fmin(ratio + weight + filtered, 0));
#endif
}

// As count_transitions in results.cl, but the counts are whole in either semiring. A work-item
// takes the pairs that leave one state. The variation's statistics begin at `first`, and
// `standards` holds each covariate's mean and scale.
kernel void count_varying(EMISSION_PARAMETERS, global const real *restrict filtered,
                          global const real *restrict ratios, global const long *restrict rows,
                          MATRIX matrix, global const double *restrict standards, const long first,
                          const int per_pair, const long slots, const int slices,
                          global double *restrict partial) {
    const int states = form.states;
    const long from = get_global_id(0) / slices;
    if (from >= states)
        return;
    const long slice = get_global_id(0) % slices;
    const Emission emission = EMISSION;
    global double *totals = partial + (1 + from) * states * slices + slice;
#ifdef LOGIT
#define STATISTIC(to, index)                                                                       \
    partial[(first + (from * states + (to)) * per_pair + (index)) * slices + slice]
#else
#define STATISTIC(to, index)                                                                       \
    partial[(first + ((long)(index)*states + from) * states + (to)) * slices + slice]
#endif
    for (int to = 0; to < states; ++to) {
        totals[(long)to * slices] = 0;
        for (int index = 0; index < per_pair; ++index)
            STATISTIC(to, index) = 0;
    }
    for (long slot = slice; slot < slots; slot += slices) {
        Leaving leaving;
        read_leaving(&emission, matrix, rows[slot] >> 1, &leaving);
        global const DATUM *inputs = covariates_of(&emission, rows[slot] >> 1);
        const real2 offsets = offsets_of(&leaving, from);
#ifdef LOGIT
        double terms[1 + COVARIATES] = {1};
        UNROLLED (c, COVARIATES)
            terms[1 + c] = (inputs[c] - standards[2 * c]) * standards[2 * c + 1];
        double weight = 0;
#endif
        for (int to = 0; to < states; ++to) {
            const double move = expected_move(filtered[slot * form.pitch + from],
                                              transition(&leaving, from, to, offsets),
                                              ratios[slot * form.pitch + to]);
            totals[(long)to * slices] += move;
#ifdef LOGIT
            weight += move;
            for (int c = 0; c < COVARIATES; ++c)
                STATISTIC(to, c) += move * terms[1 + c];
#else
            STATISTIC(to, inputs[0]) += move;
#endif
        }
#ifdef LOGIT
        for (int to = 0; to < states; ++to) {
            const double expected =
                weight * to_probability(transition(&leaving, from, to, offsets));
            for (int a = 0, index = COVARIATES; a <= COVARIATES; ++a)
                for (int b = 0; b <= a; ++b, ++index)
                    STATISTIC(to, index) += expected * terms[a] * terms[b];
        }
#endif
    }
#undef STATISTIC
}

#endif
