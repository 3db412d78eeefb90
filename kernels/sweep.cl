// The buffers of a sweep.

// The boundaries are [part][lane][state], and the histories [slot][state]. A retrace replaces each
// own row's predicted vector by the ratios of the step after, and notes the row in `rows`: doubled,
// plus 1 if it opens a sequence. Decoding writes its path there: as bytes if they hold the states,
// else as ints. `known` is packed as model/known_states.hpp says, for all the rows.
#define SWEEP_PARAMETERS                                                                           \
    EMISSION_PARAMETERS, global const Lane *restrict lanes, const int lane_count,                  \
        global Result *restrict results, global real *restrict boundaries, const int keeps,        \
        global real *restrict filtered, global real *restrict predicted,                           \
        global real *restrict posteriors, global long *restrict rows,                              \
        global const int *restrict known

// Those parameters, as one lane sees them.
typedef struct {
    Emission emission;
    Lane lane;
    // The step after its last.
    int end;
    global Result *result;
    global real *entry;
    long boundary_stride;
    int keeps;
    global real *filtered;
    global real *predicted;
    global real *posteriors;
    global long *rows;
    global const int *known;
} Sweep;

#define SWEEP(index)                                                                               \
    {                                                                                              \
        EMISSION, lanes[index], lanes[index].length + lanes[index].trail, results + (index),       \
            boundaries + (long)(index)*form.pitch, (long)lane_count *form.pitch, keeps, filtered,  \
            predicted, posteriors, rows, known                                                     \
    }

global real *boundary(const Sweep *sweep, int part) {
    return sweep->entry + part * sweep->boundary_stride;
}

// A step before the first own one has the slot of that.
long slot_of(const Lane lane, int step) {
    return step < lane.length ? lane.own_slot + max(step, 0)
                              : lane.trail_slot + (step - lane.length);
}

bool has_future(const Lane lane) {
    return lane.trail > 0 || (lane.flags & HAS_GIVEN_TAIL);
}

long row_note(const Lane lane, int step) {
    return 2 * (lane.begin + step) + (step == 0 && (lane.flags & OPENS_SEQUENCE) ? 1 : 0);
}
