// The wide shape, in which a team is a work-group and a launch is one turn of each lane. The host
// alternates these kernels with the product of all lanes' `vectors` by the matrix. It launches a
// lane for one turn more than it has steps, and defines FUSED_STATES.

// What a lane's turn leaves for its next. Turns use two in alternation.
typedef struct {
    Score score;
    real total;
} Carry;

typedef char CarryFitsItsRoom[sizeof(Carry) <= CARRY_BYTES ? 1 : -1];

// Finishes the step before from its products, and takes this turn's step as far as its weighed
// vector. Of several groups that take the same turn, one records it.
Owned take_turn(const Sweep *sweep, int turn, global const real *products, global Carry *carries,
                bool records, local real *partial) {
    const Lane lane = sweep->lane;
    const int step = turn - lane.lead;
    const Input input = fetch_input(sweep, step);
    Carry carry = {no_score(), ONE};
    Owned prior;
    if (turn == 0) {
        prior = starting_vector(sweep);
    } else {
        prior = load_owned(sweep, products);
        carry = carries[turn % 2];
        if (!predict_owned(&prior, carry.total) && records && step > 0 && step <= lane.length)
            atomic_min(&sweep->result->failed_step, (uint)(step - 1));
    }
    // A given entry is in place, and other groups are reading it.
    if (records && (step == lane.length || (step == 0 && !(lane.flags & FROM_GIVEN))))
        store_owned(sweep, &prior, boundary(sweep, step == 0 ? ENTRY : EXIT));

    const Owned densities = log_densities(sweep, &input);
    const Weighed weighed = weigh(&prior, &densities, partial);
    if (records && sweep->keeps != 0 && step >= 0 && step < sweep->end)
        keep_step(sweep, slot_of(lane, step), &prior, &weighed);
    if (records && MEMBER == 0) {
        if (turn == 0)
            sweep->result->failed_step = NOT_FAILED;
        if (step >= 0 && step < lane.length) {
            add_step(&carry.score, weighed.total, weighed.peak);
            if (!is_sound(weighed.total, weighed.peak, sweep->emission.form.reach))
                atomic_min(&sweep->result->failed_step, (uint)step);
        }
        if (step == lane.length)
            sweep->result->score = score_value(carry.score);
        carry.total = weighed.total;
        carries[1 - turn % 2] = carry;
    }
    return weighed.vector;
}

TEAM_KERNEL void forward_turn(SWEEP_PARAMETERS, global Carry *restrict carries,
                              global const real *restrict products, global real *restrict vectors,
                              const int turn) {
    local real partial[GROUP];
    const long index = get_group_id(0);
    const Sweep sweep = SWEEP(index);
    const Owned vector =
        take_turn(&sweep, turn, products + index * form.pitch, carries + 2 * index, true, partial);
    store_owned(&sweep, &vector, vectors + index * form.pitch);
}

#ifdef FUSED_STATES

#define SHARERS (GROUP / FUSED_STATES)
#define SHARED_QUADS (OWNED * GROUP / 4 / SHARERS)

// For few lanes, where a launch costs more than a step. Each group takes the whole turn, and then
// multiplies for FUSED_STATES states, along their rows of the transposed matrix. A lane has two
// vectors of products, which turns use in alternation.
TEAM_KERNEL void forward_turn_and_product(SWEEP_PARAMETERS, global Carry *restrict carries,
                                          global real *restrict products,
                                          global const real4 *restrict transposed, const int turn) {
    local real partial[GROUP];
    local real4 shared[OWNED * GROUP / 4];
    const long index = get_group_id(1);
    const Sweep sweep = SWEEP(index);
    const int state = get_global_id(0) / SHARERS;
    const int share = get_local_id(0) % SHARERS;
    const int quads = form.pitch / 4;
    real4 weights[SHARED_QUADS];
    UNROLLED (n, SHARED_QUADS)
        weights[n] = transposed[state * quads + min(n * SHARERS + share, quads - 1)];

    // States beyond the pitch are impossible, so it does not matter what weights they meet.
    const Owned vector = take_turn(&sweep, turn, products + (2 * index + turn % 2) * form.pitch,
                                   carries + 2 * index, get_group_id(0) == 0, partial);
    FOR_OWNED (k)
        ((local real *)shared)[STATE(k)] = vector.of[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    real sum = ZERO;
    UNROLLED (n, SHARED_QUADS)
        sum = plus(sum, quad_product(shared[n * SHARERS + share], weights[n]));
    sum = combine(SEMIRING_SUM, sum, partial, SHARERS);
    if (share == 0)
        products[(2 * index + 1 - turn % 2) * form.pitch + state] = sum;
}

#endif

#ifndef MAX_PLUS

// Takes the ratios in `vectors` back over a step, from their products. The first turn sets them
// out. A lane that has finished may still be launched, and idles.
TEAM_KERNEL void retrace_turn(SWEEP_PARAMETERS, global const real *restrict products,
                              global real *restrict vectors, const int turn) {
    local real partial[GROUP];
    const long index = get_group_id(0);
    const Sweep sweep = SWEEP(index);
    Owned ratios;
    if (turn == 0) {
        ratios = starting_ratios(&sweep);
    } else {
        const int step = sweep.end - turn;
        const Owned kept = load_history(&sweep, filtered, step);
        const Owned prior = load_history(&sweep, predicted, step);
        const Owned multiplied = load_owned(&sweep, products + index * form.pitch);
        ratios = load_owned(&sweep, vectors + index * form.pitch);
        retrace_over(&sweep, step, &kept, &prior, &multiplied, &ratios, partial);
    }
    store_owned(&sweep, &ratios, vectors + index * form.pitch);
}

#endif
