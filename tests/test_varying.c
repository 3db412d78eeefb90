/* Inference under transitions that vary in time. */
#include "support/varying.h"

/** The joint probability of the path numbered `code` over some rows. Fills in its states. */
static double joint(const varying *given, int64_t first, int64_t steps, int64_t code,
                    int64_t *states) {
    double logarithm = 0;
    for (int64_t step = 0; step < steps; ++step, code /= given->states) {
        states[step] = code % given->states;
        logarithm += varying_gain(given, first + step, step ? states[step - 1] : -1, states[step]);
    }
    return exp(logarithm);
}

/** Adds one sequence, and its expected transitions into each row to `moves`. */
static void enumerate_sequence(const varying *given, int64_t first, int64_t length,
                               varying_answers *right, double *moves) {
    const int64_t n = given->states;
    int64_t *states = SCRATCH(int64_t, length);
    double total = 1;
    int64_t paths = 1;
    for (int64_t steps = 1; steps <= length; ++steps) {
        paths *= n;
        total = 0;
        for (int64_t code = 0; code < paths; ++code) {
            total += joint(given, first, steps, code, states);
        }
        for (int64_t code = 0; code < paths; ++code) {
            const double share = joint(given, first, steps, code, states) / total;
            right->filtered[(first + steps - 1) * n + states[steps - 1]] += share;
        }
    }
    double best = 0;
    for (int64_t code = 0; code < paths; ++code) {
        const double share = joint(given, first, length, code, states) / total;
        for (int64_t step = 0; step < length; ++step) {
            right->smoothed[(first + step) * n + states[step]] += share;
            if (step > 0) {
                moves[((first + step) * n + states[step - 1]) * n + states[step]] += share;
            }
            right->path[first + step] = share > best ? states[step] : right->path[first + step];
        }
        best = fmax(best, share);
    }
    right->score += log(total);
    right->best += log(best * total);
}

/** The part of EM's objective that depends on the transitions. */
static double objective(const varying *given, const double *moves) {
    const int64_t n = given->states;
    double total = 0;
    for (int64_t entry = 0; entry < given->rows * n * n; ++entry) {
        if (moves[entry] > 0) {
            total += moves[entry] *
                     log(varying_transition(given, entry / (n * n), entry / n % n, entry % n));
        }
    }
    return total;
}

static void assert_proportions(const varying *given, const double *moves, const double *fitted) {
    const int64_t n = given->states;
    double *counts = SCRATCH(double, (given->matrices * n * n));
    double *totals = SCRATCH(double, (given->matrices * n));
    for (int64_t entry = 0; entry < given->rows * n * n; ++entry) {
        if (moves[entry] > 0) {
            const int64_t place = (int64_t)given->inputs[entry / (n * n)] * n * n + entry % (n * n);
            counts[place] += moves[entry];
            totals[place / n] += moves[entry];
        }
    }
    for (int64_t place = 0; place < given->matrices * n * n; ++place) {
        const double total = totals[place / n];
        assert_near(fitted[place], total > 0 ? counts[place] / total : given->transitions[place],
                    1e-9);
    }
}

static void enumeration_agrees(const target *on) {
    for (uint64_t seed = 0; seed < 24; ++seed) {
        const bool chooses = seed % 2;
        const varying_recipe from = {.states = 1 + (int64_t)seed / 4 % 3,
                                     .matrices = chooses ? 3 : 0,
                                     .covariates = chooses ? 0 : 2,
                                     .zeros = seed / 2 % 2,
                                     .seed = seed};
        describe_case("seed %d", (int)seed);
        const varying given = random_varying(from, LENGTHS(5, 0, 1, 4, 2, 5, 3, 4, 5, 0));
        const int64_t cells = given.rows * given.states;
        varying_answers right = {.filtered = SCRATCH(double, cells),
                                 .smoothed = SCRATCH(double, cells),
                                 .path = SCRATCH(int64_t, given.rows)};
        double *moves = SCRATCH(double, (cells * given.states));
        for (int64_t each = 0, first = 0; each < given.sequences; first += given.lengths[each++]) {
            enumerate_sequence(&given, first, given.lengths[each], &right, moves);
        }
        const varying_answers actual = answer_varying(on->engine, &given, false);
        assert_varying_answers(&given, &actual, &right);
        if (chooses) {
            assert_proportions(&given, moves, actual.fitted.transitions);
        } else {
            assert_true(objective(&actual.fitted, moves) >= objective(&given, moves));
        }
        for (int64_t entry = 0; entry < given.states * given.states; ++entry) {
            assert_true(given.transitions[entry] > 0 || actual.fitted.transitions[entry] == 0);
        }
        release_scratch();
    }
}

static varying two_states(double *transitions, double *inputs, double *values,
                          const int64_t *lengths, int64_t sequences) {
    varying given =
        random_varying((varying_recipe){.states = 2, .covariates = 1}, lengths, sequences);
    given.initial[0] = 1;
    given.initial[1] = given.centres[0] = 0;
    given.transitions = transitions;
    given.inputs = inputs;
    given.values = values;
    return given;
}

static void a_row_governs_the_transition_into_it(const target *on) {
    varying given =
        two_states(REALS(0, 1, 1, 0, 1, 0, 0, 1), REALS(1, 0, 1), REALS(.5, .5, .5), LENGTHS(3));
    given.matrices = 2;
    const varying_answers actual = answer_varying(on->engine, &given, false);
    assert_memory_equal(actual.path, ((int64_t[]){0, 1, 1}), 3 * sizeof(int64_t));
    assert_all_near(actual.smoothed, REALS(1, 0, 0, 1, 0, 1), 6, 0);
}

/** The move costs e^-2000, and the last observation e^-5000 without it. */
static void an_underflowing_transition_can_win(const target *on) {
    varying given =
        two_states(REALS(.5, .5, 0, 1), REALS(NAN, -3, -2), REALS(0, 0, 100), LENGTHS(3));
    given.means = REALS(0, 100);
    given.slopes = REALS(0, 1000, 0, 0);
    const varying_answers actual = assert_varying_agrees(on, &given, false);
    assert_near(actual.score, -2000 - 1.5 * log(2 * M_PI), 1e-9);
    assert_all_near(actual.smoothed, REALS(1, 0, 1, 0, 0, 1), 6, 1e-12);
    assert_true(on->backend == REFERENCE || actual.reports[SMOOTH].wide_range_lanes == 1);
    assert_true(varying_score(on->engine, &actual.fitted) > actual.score);
}

static void a_zero_stays_impossible_under_any_slope(const target *on) {
    varying given = two_states(REALS(1, 0, 0, 1), REALS(NAN, 5), REALS(0, 100), LENGTHS(2));
    given.means = REALS(0, 100);
    given.slopes = REALS(0, 1e6, 0, 0);
    assert_near(varying_score(on->engine, &given), -5000 - log(2 * M_PI), 1e-9);
}

static void each_size_agrees(const target *on) {
    static const int64_t sizes[] = {2, 7, 19, 45, 128};
    for (int64_t i = 0; i < 2 * COUNT(sizes); ++i) {
        const int64_t states = sizes[i / 2];
        const bool chooses = i % 2;
        if (on->compiles_slowly && states != 2 && states != (chooses ? 45 : 7)) {
            continue;
        }
        describe_case("%d states, %s", (int)states, chooses ? "choice" : "logit");
        const int64_t scale = states > 20 ? 1 : 8;
        const varying given = random_varying((varying_recipe){.states = states,
                                                              .matrices = chooses ? 4 : 0,
                                                              .covariates = chooses ? 0 : 2,
                                                              .zeros = states == 19,
                                                              .spacing = 4 / (double)states},
                                             LENGTHS(23 * scale, 1, 0, 9 * scale, 2, 14 * scale));
        assert_varying_agrees(on, &given, chooses);
        release_scratch();
    }
}

static varying long_problem(bool chooses, int64_t states, double spacing) {
    static const int64_t lengths[] = {1500, 3, 700};
    return random_varying((varying_recipe){.states = states,
                                           .matrices = chooses ? 2 : 0,
                                           .covariates = chooses ? 0 : 2,
                                           .spacing = spacing},
                          lengths, COUNT(lengths));
}

static void chunks_stand_or_run_again(const target *on) {
    force_number(on, "chunk_length", 50);
    for (int i = 0; i < 4; ++i) {
        const bool is_short = i / 2;
        force_number(on, "warm_up", is_short ? 1 : 80);
        const varying given = long_problem(i % 2, 3, 1);
        const markov_report report = assert_varying_agrees(on, &given, false).reports[SMOOTH];
        assert_true(report.chunks > 40 && (report.reruns > 0) == is_short);
    }
}

/** The mean of these matrices forgets at once, and no product of them ever does. */
static void permutations_never_forget(const target *on) {
    varying given = long_problem(true, 2, 0.01);
    given.transitions = REALS(0, 1, 1, 0, 1, 0, 0, 1);
    assert_varying_agrees(on, &given, false);
    force_number(on, "chunk_length", 100);
    assert_true(assert_varying_agrees(on, &given, false).reports[SCORE].reruns > 0);
}

static void the_wide_range_path_agrees(const target *on) {
    force_number(on, "chunk_length", 200);
    for (int chooses = 0; chooses < 2; ++chooses) {
        varying given = long_problem(chooses, 3, 1);
        given.transitions = REALS(.99, .01, 0, 0, .99, .01, 0, 0, 1, .9, 0, .1, 0, .5, .5, 0, 0, 1);
        assert_true(assert_varying_agrees(on, &given, false).reports[SMOOTH].wide_range_lanes > 0);
    }
}

static void covariates_stream_with_the_data(const target *on) {
    force_number(on, "device_memory", 40000);
    const varying given = long_problem(false, 3, 1);
    assert_varying_agrees(on, &given, false);
}

static void the_wide_shape_is_refused(const target *on) {
    force(on, "shape", "wide");
    const varying given = long_problem(false, 3, 1);
    const markov_observations input = varying_observations(&given);
    assert_fails(markov_score(varying_model(on->engine, &given), &input, NULL, NULL, NULL, NULL),
                 MARKOV_ERROR_UNSUPPORTED, "wide", "time-varying");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, enumeration_agrees),
        TEST_ON(EVERY_TARGET, a_row_governs_the_transition_into_it),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, an_underflowing_transition_can_win),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY, a_zero_stays_impossible_under_any_slope),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY, each_size_agrees),
        TEST_ON(FAST_TARGETS, chunks_stand_or_run_again),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY, permutations_never_forget),
        TEST_ON(FAST_TARGETS | FLOAT64_ONLY, the_wide_range_path_agrees),
        TEST_ON(OPENCL | FLOAT64_ONLY, covariates_stream_with_the_data),
        TEST_ON(OPENCL | FLOAT64_ONLY, the_wide_shape_is_refused),
    };
    return RUN_TESTS(tests);
}
