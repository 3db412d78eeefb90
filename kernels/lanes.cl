// Lanes and their buffers, and the parts of a step that every shape shares. backend/lanes/sweep.hpp
// defines the sweep. A lane's steps count from its first own row, so the lead's are negative.

// These mirror DeviceLane and its flags on the host.
enum {
    FROM_GUESS = 1,
    FROM_GIVEN = 2,
    OPENS_SEQUENCE = 4,
    HAS_GIVEN_TAIL = 8,
    HAS_GUESSED_TAIL = 16
};

typedef struct {
    long begin;
    int length;
    int lead;
    int trail;
    int flags;
    // Where its own rows and its trail lie in the histories. All own rows come first, without gaps.
    int own_slot;
    int trail_slot;
} Lane;

#define NOT_FAILED UINT_MAX

typedef struct {
    double score;
    uint failed_step;
} Result;

enum { ENTRY, EXIT, HEAD, TAIL };

enum { KEEP_FILTERED = 1, KEEP_PREDICTED = 2 };

// The boundaries are [part][lane][state], and the histories [slot][state]. A retrace replaces each
// own row's predicted vector by the ratios of the step after, and notes the row in `rows`: doubled,
// plus 1 if it opens a sequence. Decoding writes its path there: as bytes if they hold the states,
// else as ints.
#define SWEEP_PARAMETERS                                                                           \
    EMISSION_PARAMETERS, global const Lane *restrict lanes, const int lane_count,                  \
        global Result *restrict results, global real *restrict boundaries, const int keeps,        \
        global real *restrict filtered, global real *restrict predicted,                           \
        global real *restrict posteriors, global long *restrict rows

#define BOUNDARY(part, index) (boundaries + ((long)(part)*lane_count + (index)) * form.pitch)

long slot_of(const Lane lane, int step) {
    return step < lane.length ? lane.own_slot + step : lane.trail_slot + (step - lane.length);
}

bool has_future(const Lane lane) {
    return lane.trail > 0 || (lane.flags & HAS_GIVEN_TAIL);
}

long row_note(const Lane lane, int step) {
    return 2 * (lane.begin + step) + (step == 0 && (lane.flags & OPENS_SEQUENCE) ? 1 : 0);
}

real starting_value(const Emission *emission, const Lane lane, global const real *entry,
                    int state) {
    if (state >= emission->form.states)
        return ZERO;
    if (lane.flags & FROM_GIVEN)
        return entry[state];
    const double probability =
        lane.flags & FROM_GUESS ? emission->guess[state] : emission->initial[state];
#ifdef SCALED
    return probability;
#else
    return log(probability);
#endif
}

// Padding states are impossible. They read the last state's parameters, so that no load branches.
real padded_log_density(const Emission *emission, long row, int state) {
    const real value = log_density(emission, row, min(state, emission->form.states - 1));
    return state < emission->form.states ? value : MINUS_INFINITY;
}

// Makes -inf safe to subtract from -inf.
real finite_peak(real peak) {
    return larger(peak, sizeof(real) == sizeof(float) ? (real)-FLT_MAX : (real)-DBL_MAX);
}

// In log space the densest state may be out of reach, and the others' densities so far below it
// that adding them would round the predicted values away. There the peak is the density of the
// state that wins the step, whose predicted value plus density is `best`.
real pivot_candidate(real predicted, real density, real best) {
    return predicted + density == best ? density : MINUS_INFINITY;
}

// The ratio that a retrace sets out with. A failed lane's is zero, so that it adds nothing.
real starting_ratio(const Emission *emission, const Lane lane, const Result result,
                    global const real *tail, global const real *exit, int state) {
    if (result.failed_step != NOT_FAILED || state >= emission->form.states)
        return ZERO;
    if (lane.flags & HAS_GIVEN_TAIL)
        return times(from_probability(tail[state]), inverse(exit[state]));
    return lane.flags & HAS_GUESSED_TAIL ? from_probability(emission->guess[state]) : ONE;
}

// The inverse of a total of probabilities, which is 0 in a failed lane.
real renormaliser(real total) {
    return reciprocal(larger(total, FLOOR));
}

// No transition follows the last row of a sequence.
real counted_ratio(const Lane lane, int step, real ratio) {
    return step == lane.length - 1 && !has_future(lane) ? ZERO : ratio;
}

void record_state(const Form form, const Lane lane, int step, int state, global real *head,
                  global real *tail, global long *rows) {
    if (step < lane.length && form.states <= 256)
        ((global uchar *)rows)[lane.own_slot + step] = state;
    else if (step < lane.length)
        ((global int *)rows)[lane.own_slot + step] = state;
    if (step == 0 || step == lane.length)
        *(step == 0 ? head : tail) = state;
}
