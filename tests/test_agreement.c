/* The fast back ends against the reference, left to make their own choices. */
#include "support/agreement.h"

static const int64_t awkward_sizes[] = {1, 2, 3, 7, 13, 16, 17, 33, 93, 128, 130, 257};

static void check(const target *on, recipe from, const int64_t *lengths, int64_t sequences) {
    if (is_affordable(on, from.family, from.states, "auto")) {
        const problem given = random_problem(from, lengths, sequences);
        assert_agrees(on, &given);
    }
    release_scratch();
}

/** For each size a different family, but always one that a slow compiler can afford. */
static emission_family family_for(int64_t states) {
    const target slow = {.compiles_slowly = true};
    emission_family family = (emission_family)(states % FAMILY_COUNT);
    while (!is_affordable(&slow, family, states, "auto")) {
        family = (family + 1) % FAMILY_COUNT;
    }
    return family;
}

static void every_family_at_every_size(const target *on) {
    for (int64_t i = 0; i < COUNT(awkward_sizes); ++i) {
        for (emission_family family = 0; family < FAMILY_COUNT; ++family) {
            recipe from = {.family = family, .states = awkward_sizes[i], .seed = family};
            const int64_t scale = from.states > 33 ? 1 : 8;
            check(on, from, LENGTHS(11 * scale, 0, 1, 5 * scale));
            from.dynamics = WITH_ZEROS;
            from.missing = true;
            check(on, from, LENGTHS(2, 13 * scale, 3 * scale));
        }
    }
}

/** A device shares out each of these in its own way, and so builds a program for each. */
static void sizes_between_and_beyond(const target *on) {
    static const int64_t sizes[] = {3, 11, 22, 26, 30, 38, 45, 50, 70, 100, 600, 1100, 2100};
    for (int64_t i = 0; i < (on->compiles_slowly ? 1 : COUNT(sizes)); ++i) {
        const recipe from = {.family = LOG_LIKELIHOOD, .states = sizes[i]};
        check(on, from, LENGTHS(3, 1));
        check(on, from, LENGTHS(1, 2, 1, 0, 1, 2));
    }
}

static void one_sequence_from_no_steps_up(const target *on) {
    static const int64_t lengths[] = {0, 1, 2, 3, 7, 16, 17, 65, 257, 1031, 5003};
    for (int64_t i = 0; i < COUNT(awkward_sizes); ++i) {
        const int64_t states = awkward_sizes[i];
        for (int64_t j = 0; j < COUNT(lengths) && lengths[j] * states * states < 2000000; ++j) {
            const recipe from = {.family = family_for(states),
                                 .dynamics = j % 2 ? WITH_ZEROS : DENSE,
                                 .states = states,
                                 .seed = (uint64_t)j};
            check(on, from, &lengths[j], 1);
        }
    }
}

static void batches_of_unequal_sequences(const target *on) {
    static const int64_t batch_sizes[] = {2, 5, 37, 70};
    for (int64_t i = 0; i < COUNT(awkward_sizes); ++i) {
        const int64_t states = awkward_sizes[i];
        for (int64_t j = 0; j < COUNT(batch_sizes); ++j) {
            const recipe from = {.family = family_for(states),
                                 .dynamics = j % 2 ? STICKY : WITH_ZEROS,
                                 .states = states,
                                 .seed = (uint64_t)j};
            const int64_t longest = states > 128 ? 3 : states > 33 ? 6 : 40;
            check(on, from, random_lengths(from.seed, batch_sizes[j], longest), batch_sizes[j]);
        }
    }
}

static void empty_sequences(const target *on) {
    for (int64_t i = 0; i < COUNT(awkward_sizes); ++i) {
        const recipe from = {.family = family_for(awkward_sizes[i]), .states = awkward_sizes[i]};
        check(on, from, LENGTHS(0, 0, 0));
        check(on, from, LENGTHS(0, 0, 9, 0, 1, 0));
    }
}

static void models_that_forget_fast_slowly_and_never(const target *on) {
    static const int64_t sizes[][2] = {{2, 20011}, {3, 9001}, {7, 5003},
                                       {17, 1201}, {33, 401}, {130, 41}};
    for (int64_t i = 0; i < COUNT(sizes); ++i) {
        for (model_dynamics dynamics = 0; dynamics < DYNAMICS_COUNT; ++dynamics) {
            const recipe from = {.family = family_for(sizes[i][0]),
                                 .dynamics = dynamics,
                                 .states = sizes[i][0],
                                 .signal = dynamics == SLOW ? 0.15 : 1};
            check(on, from, LENGTHS(sizes[i][1], 3, sizes[i][1] / 3));
        }
    }
}

static void few_and_many_columns(const target *on) {
    static const int64_t widths[] = {1, 4, 5, 9, 17};
    for (emission_family family = 0; !is_supplied(family); ++family) {
        for (int64_t i = 0; i < COUNT(widths); ++i) {
            recipe from = {.family = family, .states = 3, .width = widths[i], .signal = 0.4};
            check(on, from, LENGTHS(500, 200));
            from.missing = true;
            check(on, from, LENGTHS(500, 200));
            from.states = 17;
            check(on, from, LENGTHS(300, 100));
        }
    }
    check(on, (recipe){.family = CATEGORICAL, .states = 3, .width = 1000}, LENGTHS(3000));
}

/** Narrowing such data to float32 before centring it would leave nothing of the signal. */
static void data_far_from_zero(const target *on) {
    for (emission_family family = 0; is_gaussian(family); ++family) {
        const problem given =
            random_problem((recipe){.family = family, .states = 3}, LENGTHS(700, 300));
        for (int64_t i = 0; i < given.rows * given.model.width; ++i) {
            given.values[i] += 1e9;
        }
        for (int64_t i = 0; i < given.model.states * given.model.width; ++i) {
            given.model.emissions[i] += 1e9;
        }
        assert_agrees(on, &given);
    }
}

static void log_likelihoods_far_from_zero(const target *on) {
    const problem given =
        random_problem((recipe){.family = LOG_LIKELIHOOD, .states = 3}, LENGTHS(700, 300));
    for (int64_t i = 0; i < given.rows * 3; ++i) {
        given.values[i] += i / 3 % 2 ? -1e5 : 1e3;
    }
    assert_agrees(on, &given);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(FAST_TARGETS, every_family_at_every_size),
        TEST_ON(FAST_TARGETS, sizes_between_and_beyond),
        TEST_ON(FAST_TARGETS, one_sequence_from_no_steps_up),
        TEST_ON(FAST_TARGETS, batches_of_unequal_sequences),
        TEST_ON(FAST_TARGETS, empty_sequences),
        TEST_ON(FAST_TARGETS, models_that_forget_fast_slowly_and_never),
        TEST_ON(FAST_TARGETS, few_and_many_columns),
        TEST_ON(FAST_TARGETS, data_far_from_zero),
        TEST_ON(FAST_TARGETS, log_likelihoods_far_from_zero),
    };
    return RUN_TESTS(tests);
}
