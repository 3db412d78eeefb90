/* Path enumeration checks the reference, which checks everything else. */
#include "support/enumerate.h"
#include "support/generate.h"

static void check(const target *on, const problem *given, array_layout layout) {
    const answers right = enumerate_paths(given);
    assert_answers(on, given, layout, &right);
    release_scratch();
}

/** Enough short sequences that each state's covariance is regular. */
static problem short_sequences(recipe from) {
    return random_problem(from, random_lengths(from.seed, 40, 5), 40);
}

static void every_family_and_dynamics(const target *on) {
    for (emission_family family = 0; family < FAMILY_COUNT; ++family) {
        for (model_dynamics dynamics = 0; dynamics < DYNAMICS_COUNT; ++dynamics) {
            for (int64_t states = 1; states <= 3; ++states) {
                const problem given = short_sequences((recipe){
                    .family = family, .dynamics = dynamics, .states = states, .seed = dynamics});
                check(on, &given, (array_layout){0});
            }
        }
    }
}

static void missing_rows_and_entries(const target *on) {
    for (emission_family family = 0; !is_supplied(family); ++family) {
        for (int64_t width = 1; width <= 4; ++width) {
            const problem given =
                short_sequences((recipe){.family = family,
                                         .dynamics = width % 2 ? DENSE : WITH_ZEROS,
                                         .states = 3,
                                         .width = width,
                                         .missing = true});
            check(on, &given, (array_layout){0});
        }
    }
}

static void missing_codes(const target *on) {
    for (emission_family family = 0; !is_supplied(family); ++family) {
        const problem given =
            short_sequences((recipe){.family = family, .states = 2, .missing = true});
        const markov_type type = is_gaussian(family) ? MARKOV_FLOAT64 : MARKOV_INT16;
        check(on, &given, (array_layout){.input_type = type, .missing_code = -99});
    }
}

static void one_sequence_of_each_length(const target *on) {
    for (emission_family family = POISSON; family < FAMILY_COUNT; ++family) {
        for (int64_t length = 0; length <= 12; ++length) {
            const problem given = random_problem((recipe){.family = family,
                                                          .dynamics = WITH_ZEROS,
                                                          .states = length <= 5 ? 7 : 2,
                                                          .seed = (uint64_t)length},
                                                 &length, 1);
            check(on, &given, (array_layout){0});
        }
    }
}

/** Symbols drawn from one sparse model are often impossible under another. */
static void impossible_sequences(const target *on) {
    int impossible = 0;
    for (uint64_t seed = 0; seed < 20; ++seed) {
        recipe from = {.family = CATEGORICAL, .dynamics = WITH_ZEROS, .states = 2, .seed = seed};
        problem given = short_sequences(from);
        from.seed += 100;
        given.model = short_sequences(from).model;
        impossible += enumerate_paths(&given).of[SCORE].total == -INFINITY;
        check(on, &given, (array_layout){0});
    }
    assert_true(impossible >= 5);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(REFERENCE | FLOAT64_ONLY, every_family_and_dynamics),
        TEST_ON(REFERENCE | FLOAT64_ONLY, missing_rows_and_entries),
        TEST_ON(REFERENCE | FLOAT64_ONLY, missing_codes),
        TEST_ON(REFERENCE | FLOAT64_ONLY, one_sequence_of_each_length),
        TEST_ON(REFERENCE | FLOAT64_ONLY, impossible_sequences),
    };
    return RUN_TESTS(tests);
}
