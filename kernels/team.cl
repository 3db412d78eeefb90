// A team of work-items holds a lane's vector in registers. The host defines the work-items of a
// TEAM and of a GROUP, the states that each of them has OWNED, the MOST_UNROLLED of those, and
// PITCH unless the shape is wide.

#ifndef PITCH
#define PITCH (sweep->emission.form.pitch)
#endif

#if OWNED <= MOST_UNROLLED
#define FOR_OWNED(k) UNROLLED (k, OWNED)
#else
#define FOR_OWNED(k) _Pragma("unroll 4") for (int k = 0; k < OWNED; ++k)
#endif

#define TEAMS (GROUP / TEAM)
#define MEMBER ((int)((uint)get_local_id(0) % TEAM))
#define STATE(k) (MEMBER + (k)*TEAM)
#define TEAM_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

typedef struct {
    real of[OWNED];
} Owned;

// A team may own states beyond the pitch, which are impossible and have no place in memory.
Owned load_owned(const Sweep *sweep, global const real *vector) {
    Owned values;
    FOR_OWNED (k) {
#if TEAM == 1
        if (k % 4 == 0)
            vstore4(*(global const real4 *)(vector + k), 0, values.of + k);
#else
        values.of[k] = STATE(k) < PITCH ? vector[STATE(k)] : ZERO;
#endif
    }
    return values;
}

void store_owned(const Sweep *sweep, const Owned *values, global real *vector) {
    FOR_OWNED (k) {
#if TEAM == 1
        if (k % 4 == 0)
            *(global real4 *)(vector + k) = vload4(0, values->of + k);
#else
        if (STATE(k) < PITCH)
            vector[STATE(k)] = values->of[k];
#endif
    }
}

real across_team(int how, real value, local real *partial) {
#if TEAM == 1
    return value;
#else
    return combine(how, value, partial, TEAM);
#endif
}

real team_combine(int how, const Owned *values, local real *partial) {
    real chains[2]; // Side by side, they hide each other's latency.
    FOR_OWNED (k)
        chains[k % 2] = k < 2 ? values->of[k] : combine_two(how, chains[k % 2], values->of[k]);
    return across_team(how, OWNED > 1 ? combine_two(how, chains[0], chains[1]) : chains[0],
                       partial);
}

// A lane's steps and a model's states are few enough for a float to hold exactly.
uint team_least(uint count, local real *partial) {
    if (TEAM == 1)
        return count;
    const real least = -across_team(LARGEST, -(real)count, partial);
    return least < INT_MAX ? (uint)least : UINT_MAX;
}

// The lowest of the states whose value is the largest.
int team_best(const Owned *values, local real *partial) {
    real best = values->of[0];
    int state = MEMBER;
    FOR_OWNED (k) {
        state = values->of[k] > best ? STATE(k) : state;
        best = larger(values->of[k], best);
    }
    // Only a failed lane has a NaN, which counts as best so that the result is still a state.
    return team_least(best < across_team(LARGEST, best, partial) ? UINT_MAX : state, partial);
}

// The most that `steps` of a lane comes to in this group. Teams that share barriers all take as
// many steps, and idle through those that are not theirs.
int most_in_group(int steps, local real *partial) {
#if TEAM == 1 || TEAMS == 1
    return steps;
#else
    return combine(LARGEST, steps, partial, GROUP);
#endif
}
