/* The k best paths, sampled paths, transition counts and the gradient, against every path. */
#include "support/agreement.h"
#include "support/density.h"
#include "support/sparse.h"
#include "support/varying.h"

enum { STATES = 3, LONGEST = 4, MOST_PATHS = 81 };

/** A model on a target, its observations, and one of two ways to score a path. */
typedef struct subject {
    const markov_model *model;
    markov_observations input;
    int64_t rows;
    int64_t sequences;
    const problem *plain;
    const varying *steered;
    bool is_sparse;
} subject;

static subject subject_of(markov_engine *engine, const problem *given) {
    return (subject){create_model(engine, &given->model),
                     observations_of(given),
                     given->rows,
                     sequence_count(given),
                     given,
                     NULL,
                     false};
}

/** A sequence's paths are numbered with the first step as the lowest digit. */
typedef struct path_list {
    int64_t first;
    int64_t length;
    int64_t count;
    double joints[MOST_PATHS];
    double total;
} path_list;

static int64_t state_at(int64_t number, int64_t step) {
    return step < 0 ? -1 : number / (int64_t)pow(STATES, (double)step) % STATES;
}

static path_list list_paths(const subject *given, int64_t sequence) {
    path_list list = {.length =
                          given->input.lengths ? given->input.lengths[sequence] : given->rows};
    for (int64_t before = 0; given->input.lengths && before < sequence; ++before) {
        list.first += given->input.lengths[before];
    }
    list.count = (int64_t)pow(STATES, (double)list.length);
    for (int64_t number = 0; number < list.count; ++number) {
        for (int64_t step = 0; step < list.length; ++step) {
            const int64_t from = state_at(number, step - 1);
            const int64_t to = state_at(number, step);
            list.joints[number] += given->plain
                                       ? log_step(given->plain, list.first + step, from, to)
                                       : varying_gain(given->steered, list.first + step, from, to);
        }
        list.total += exp(list.joints[number]);
    }
    return list;
}

static int64_t number_of(const path_list *list, const int32_t *path) {
    int64_t number = 0;
    for (int64_t step = list->length - 1; step >= 0; --step) {
        assert_in_range(path[list->first + step], 0, STATES - 1);
        number = number * STATES + path[list->first + step];
    }
    return number;
}

static void for_small_problems(const target *on, void (*check)(const target *, const subject *)) {
    static const int64_t lengths[] = {LONGEST, 0, 1, 3};
    for (emission_family family = 0; family < FAMILY_COUNT; ++family) {
        for (model_dynamics dynamics = 0; dynamics < DYNAMICS_COUNT; ++dynamics) {
            if (on->compiles_slowly && family != LOG_LIKELIHOOD) {
                continue;
            }
            const recipe from = {.family = family,
                                 .dynamics = dynamics,
                                 .states = STATES,
                                 .seed = dynamics,
                                 .missing = dynamics == DENSE};
            const problem given = random_problem(from, lengths, COUNT(lengths));
            const subject plain = subject_of(on->engine, &given);
            check(on, &plain);
            release_scratch();
        }
    }
    if (!on->compiles_slowly) {
        problem labelled =
            random_problem((recipe){.family = POISSON, .dynamics = DENSE, .states = STATES},
                           lengths, COUNT(lengths));
        labelled.labels = REALS(-1, 2, -1, -1, 1, 0, -1, -1);
        const subject known = subject_of(on->engine, &labelled);
        check(on, &known);

        const problem holey =
            random_problem((recipe){.family = POISSON, .dynamics = WITH_ZEROS, .states = STATES},
                           lengths, COUNT(lengths));
        subject sparse = subject_of(on->engine, &holey);
        sparse.model = create_sparse_model(on->engine, &holey.model);
        sparse.is_sparse = true;
        check(on, &sparse);
    }
    const varying_recipe recipes[] = {{.states = STATES, .matrices = 2, .zeros = true},
                                      {.states = STATES, .covariates = 2}};
    for (int64_t index = 0; index < COUNT(recipes) && !on->compiles_slowly; ++index) {
        describe_case("varying transitions, recipe %d", (int)index);
        const varying given = random_varying(recipes[index], lengths, COUNT(lengths));
        check(on, &(subject){varying_model(on->engine, &given), varying_observations(&given),
                             given.rows, given.sequences, NULL, &given, false});
    }
}

typedef struct ranking {
    int32_t *paths;
    double *scores;
} ranking;

static ranking best_paths(const target *on, const subject *given, int64_t count) {
    const int64_t sequences = given->sequences;
    const ranking best = {SCRATCH(int32_t, (count * given->rows)),
                          SCRATCH(double, (count * sequences))};
    const markov_array paths = markov_matrix(best.paths, MARKOV_INT32, count, given->rows);
    const markov_array scores = markov_matrix(best.scores, MARKOV_FLOAT64, count, sequences);
    SIZED(markov_report, report);
    assert_ok(markov_best_paths(given->model, &given->input, count, NULL, &paths, &scores, NULL,
                                NULL, &report));
    assert_ran_on(on, &report);
    assert_int_equal(report.precision, MARKOV_PRECISION_FLOAT64);
    return best;
}

static int32_t *sample_paths(const subject *given, int64_t count, uint64_t seed) {
    int32_t *drawn = SCRATCH(int32_t, (count * given->rows));
    const markov_array paths = markov_matrix(drawn, MARKOV_INT32, count, given->rows);
    assert_ok(markov_sample_paths(given->model, &given->input, count, seed, NULL, &paths, NULL,
                                  NULL, NULL));
    return drawn;
}

static void check_ranking(const target *on, const subject *given, int64_t count) {
    const ranking best = best_paths(on, given, count);
    for (int64_t sequence = 0; sequence < given->sequences; ++sequence) {
        path_list left = list_paths(given, sequence);
        for (int64_t rank = 0; rank < count; ++rank) {
            const int32_t *path = best.paths + rank * given->rows;
            double highest = -INFINITY;
            for (int64_t number = 0; number < left.count; ++number) {
                highest = fmax(highest, left.joints[number]);
            }
            assert_near(best.scores[rank * given->sequences + sequence], highest, 1e-10);
            if (highest > -INFINITY) {
                assert_near(left.joints[number_of(&left, path)], highest, 1e-10);
                left.joints[number_of(&left, path)] = -INFINITY;
            }
            for (int64_t step = 0; step < left.length && highest == -INFINITY; ++step) {
                assert_int_equal(path[left.first + step], -1);
            }
        }
    }
    if (on->precision == MARKOV_PRECISION_FLOAT64 && given->plain && !given->is_sparse) {
        const outcome viterbi = run_job(VITERBI, on->engine, given->plain);
        assert_all_near(best.scores, viterbi.scores, given->sequences, 0);
        for (int64_t row = 0; row < given->rows; ++row) {
            assert_near(best.paths[row], viterbi.output[row], 0);
        }
    }
}

static void check_rankings(const target *on, const subject *given) {
    check_ranking(on, given, 1);
    check_ranking(on, given, 7);
    check_ranking(on, given, MOST_PATHS + 1);
}

static void best_paths_are_those_of_enumeration(const target *on) {
    for_small_problems(on, check_rankings);
}

/** Supplied log-likelihoods of 0, under which every path is as likely as any other. */
static problem featureless(int64_t rows) {
    const problem given = {.model = blank_hmm(LOG_LIKELIHOOD, STATES, STATES),
                           .values = SCRATCH(double, (rows * STATES)),
                           .rows = rows};
    for (int64_t entry = 0; entry < STATES * STATES; ++entry) {
        given.model.initial[entry % STATES] = given.model.transitions[entry] = 1.0 / STATES;
    }
    return given;
}

static void ties_go_by_the_latest_states(const target *on) {
    const problem flat = featureless(LONGEST);
    const subject given = subject_of(on->engine, &flat);
    const path_list list = list_paths(&given, 0);
    for (int64_t count = 1; count <= MOST_PATHS; count += 10) {
        const ranking best = best_paths(on, &given, count);
        for (int64_t rank = 0; rank < count; ++rank) {
            assert_int_equal(number_of(&list, best.paths + rank * LONGEST), rank);
        }
    }
}

/** With independent steps, losses of 1, 2 and 4 add up to each whole number in one way. */
static void best_paths_of_a_long_sequence(const target *on) {
    const int64_t rows = 3000;
    const int64_t doubtful[] = {1500, 2999, 0};
    const problem given = featureless(rows);
    for (int64_t entry = 0; entry < rows * STATES; ++entry) {
        given.values[entry] = entry % STATES == 1 ? 0 : -1000;
    }
    for (int64_t bit = 0; bit < 3; ++bit) {
        given.values[doubtful[bit] * STATES] = -(double)(1 << bit);
    }
    force_number(on, "chunk_length", 100);
    const subject chunked = subject_of(on->engine, &given);
    const ranking best = best_paths(on, &chunked, 9);
    for (int64_t rank = 0; rank < 9; ++rank) {
        assert_near(best.scores[rank], -rows * log(STATES) - (rank < 8 ? rank : 1000), 1e-8);
        for (int64_t bit = 0; bit < 3 && rank < 8; ++bit) {
            assert_int_equal(best.paths[rank * rows + doubtful[bit]], 1 - (rank >> bit & 1));
        }
    }
}

static void assert_frequency(int64_t seen, int64_t draws, double probability) {
    const double expected = (double)draws * probability;
    assert_near((double)seen, expected, probability > 0 ? 5 * sqrt(expected) + 3 : 0);
}

static void check_draws(const target *on, const subject *given) {
    (void)on;
    const int64_t draws = 4000;
    const int32_t *paths = sample_paths(given, draws, 5);
    for (int64_t sequence = 0; sequence < given->sequences; ++sequence) {
        const path_list list = list_paths(given, sequence);
        int64_t seen[MOST_PATHS] = {0};
        for (int64_t draw = 0; draw < draws; ++draw) {
            ++seen[number_of(&list, paths + draw * given->rows)];
        }
        for (int64_t number = 0; number < list.count; ++number) {
            assert_frequency(seen[number], draws, exp(list.joints[number]) / list.total);
        }
    }
}

static void draws_follow_the_posterior(const target *on) {
    for_small_problems(on, check_draws);
}

/** States 0 and 1 fall far behind, at odds of 1 to 3. Only they lead to the state that must end. */
static void draws_where_a_state_falls_behind_and_wins(const target *on) {
    const int64_t draws = 4000;
    const double gaps[] = {200, 330, 400, 700, 740, 921, 1e6};
    for (int64_t index = 0; index < COUNT(gaps); ++index) {
        problem given = featureless(4);
        const double gap = gaps[index];
        given.model.transitions = REALS(1, 0, 0, 0.5, 0.5, 0, 0, 0, 1);
        given.values = REALS(-gap, log(6) - gap, 0, 0, -INFINITY, 0, 0, 0, 0, 0, 0, -3 * gap);
        const subject trap = subject_of(on->engine, &given);
        const int32_t *paths = sample_paths(&trap, draws, 1);
        int64_t from_second = 0;
        for (int64_t entry = 0; entry < draws * 4; ++entry) {
            assert_in_range(paths[entry], 0, entry % 4 == 0);
            from_second += paths[entry];
        }
        assert_frequency(draws - from_second, draws, 0.25);
    }
}

static void draws_depend_on_the_seed_alone(const target *on) {
    const int64_t rows = 500;
    const problem given =
        random_problem((recipe){.family = POISSON, .dynamics = DENSE, .states = 4}, &rows, 1);
    const size_t bytes = 70 * rows * sizeof(int32_t);
    const subject alone = subject_of(scratch_engine(new_engine(on, 1)), &given);
    const subject threaded = subject_of(scratch_engine(new_engine(on, 3)), &given);
    const int32_t *paths = sample_paths(&alone, 70, 3);
    assert_memory_equal(paths, sample_paths(&threaded, 200, 3), bytes);
    assert_memory_not_equal(paths, sample_paths(&alone, 70, 4), bytes);
}

static void check_counts(const target *on, const subject *given) {
    const bool is_choice = given->steered && given->steered->matrices > 0;
    const int64_t matrices = is_choice ? given->steered->matrices : 1;
    int64_t entries = matrices * STATES * STATES;
    double *expected = SCRATCH(double, entries);
    for (int64_t sequence = 0; sequence < given->sequences; ++sequence) {
        const path_list list = list_paths(given, sequence);
        for (int64_t number = 0; number < list.count; ++number) {
            for (int64_t step = 1; step < list.length; ++step) {
                const int64_t matrix =
                    is_choice ? (int64_t)given->steered->inputs[list.first + step] : 0;
                const int64_t from = matrix * STATES + state_at(number, step - 1);
                expected[from * STATES + state_at(number, step)] +=
                    exp(list.joints[number]) / list.total;
            }
        }
    }
    double *counts = SCRATCH(double, entries);
    markov_array array = {counts, MARKOV_FLOAT64, 3, {matrices, STATES, STATES}, {0}};
    if (given->is_sparse) {
        entries = 0;
        for (int64_t pair = 0; pair < STATES * STATES; ++pair) {
            if (given->plain->model.transitions[pair] > 0) {
                expected[entries++] = expected[pair];
            }
        }
        array = markov_vector(counts, MARKOV_FLOAT64, entries);
    }
    assert_ok(
        markov_transition_counts(given->model, &given->input, NULL, &array, NULL, NULL, NULL));
    assert_all_near(counts, expected, entries, probability_tolerance(on));
}

static void counts_are_those_of_enumeration(const target *on) {
    for_small_problems(on, check_counts);
}

static void the_gradient_is_that_of_differences(const target *on) {
    const recipe from = {.family = LOG_LIKELIHOOD, .dynamics = LEFT_TO_RIGHT, .states = STATES};
    const problem given = random_problem(from, LENGTHS(LONGEST));
    given.values[2 * STATES + 2] = -INFINITY;
    const buffer output = new_buffer(MARKOV_FLOAT64, SLICED, LONGEST, STATES);
    const subject shifted = subject_of(on->engine, &given);
    assert_ok(markov_emission_gradient(shifted.model, &shifted.input, NULL, &output.array, NULL,
                                       NULL, NULL));
    const double *gradient = drain_buffer(&output);
    for (int64_t entry = 0; entry < LONGEST * STATES; ++entry) {
        const double value = given.values[entry];
        given.values[entry] = value + 1e-4;
        const double above = list_paths(&shifted, 0).total;
        given.values[entry] = value - 1e-4;
        const double slope = log(above / list_paths(&shifted, 0).total) / 2e-4;
        given.values[entry] = value;
        assert_near(gradient[entry], slope, value == -INFINITY ? 0 : probability_tolerance(on));
    }
}

static void an_impossible_sequence_spoils_only_itself(const target *on) {
    problem given = featureless(3);
    given.values = REALS(0, 0, 0, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, 0);
    given.lengths = (const int64_t[]){2, 1};
    given.sequences = 2;
    const markov_model *model = create_model(on->engine, &given.model);
    const markov_observations input = observations_of(&given);
    int64_t steps[2];
    const markov_sequence_results each = {sizeof each, 2, NULL, steps};
    const buffer table = new_buffer(MARKOV_FLOAT64, C_ORDER, 3, STATES);
    const buffer paths = new_buffer(MARKOV_INT8, FORTRAN_ORDER, 2, 3);
    const buffer scores = new_buffer(MARKOV_FLOAT64, REVERSED, 2, 2);
    double total = 0;

    assert_ok(markov_emission_gradient(model, &input, NULL, &table.array, &total, NULL, NULL));
    assert_near(total, -INFINITY, 0);
    assert_all_near(drain_buffer(&table), REALS(0, 0, 0, 0, 0, 0, 0, 0, 1), 9, 1e-15);
    assert_fails(markov_transition_counts(model, &input, NULL, &table.array, NULL, &each, NULL),
                 MARKOV_ERROR_IMPOSSIBLE, "sequence 0", "step 1");
    assert_untouched(&table);

    assert_ok(markov_sample_paths(model, &input, 2, 0, NULL, &paths.array, NULL, &each, NULL));
    assert_all_near(drain_buffer(&paths), REALS(-1, -1, 2, -1, -1, 2), 6, 0);
    assert_true(steps[0] == 1 && steps[1] == -1);
    assert_fails(markov_sample_paths(model, &input, 2, 0, NULL, &paths.array, NULL, NULL, NULL),
                 MARKOV_ERROR_IMPOSSIBLE, "sequence 0");
    assert_fails(
        markov_best_paths(model, &input, 2, NULL, &paths.array, &scores.array, NULL, NULL, NULL),
        MARKOV_ERROR_IMPOSSIBLE, "sequence 0");
    assert_all_near(drain_buffer(&paths), REALS(-1, -1, 2, -1, -1, -1), 6, 0);
    assert_all_near(drain_buffer(&scores), REALS(-INFINITY, -log(3), -INFINITY, -INFINITY), 4,
                    1e-15);
}

static void bad_outputs_are_refused(const target *on) {
    const problem given = featureless(4);
    const markov_model *model = create_model(on->engine, &given.model);
    const markov_observations input = observations_of(&given);
    const buffer paths = new_buffer(MARKOV_INT32, C_ORDER, 2, 4);
    const buffer reals = new_buffer(MARKOV_FLOAT64, C_ORDER, 2, 4);
    assert_invalid(markov_sample_paths(model, &input, 0, 0, NULL, &paths.array, NULL, NULL, NULL),
                   "count is 0");
    assert_invalid(markov_sample_paths(model, &input, 3, 0, NULL, &paths.array, NULL, NULL, NULL),
                   "paths", "3 x 4");
    assert_invalid(
        markov_best_paths(model, &input, 2, NULL, &paths.array, &reals.array, NULL, NULL, NULL),
        "log_probabilities", "2 x 1");
    assert_invalid(markov_transition_counts(model, &input, NULL, &reals.array, NULL, NULL, NULL),
                   "counts", "3 x 3");
    assert_invalid(markov_emission_gradient(model, &input, NULL, &input.values, NULL, NULL, NULL),
                   "gradient overlaps");
    assert_untouched(&paths);
    assert_untouched(&reals);
}

int main(void) {
    const int every_back_end = EVERY_TARGET | BEST_INSTRUCTION_SET;
    const target_test tests[] = {
        TEST_ON(every_back_end, best_paths_are_those_of_enumeration),
        TEST_ON(every_back_end | FLOAT64_ONLY, ties_go_by_the_latest_states),
        TEST_ON(every_back_end, best_paths_of_a_long_sequence),
        TEST_ON(every_back_end | FLOAT64_ONLY, draws_follow_the_posterior),
        TEST_ON(EVERY_TARGET, draws_where_a_state_falls_behind_and_wins),
        TEST_ON(ONCE, draws_depend_on_the_seed_alone),
        TEST_ON(every_back_end, counts_are_those_of_enumeration),
        TEST_ON(every_back_end, the_gradient_is_that_of_differences),
        TEST_ON(every_back_end, an_impossible_sequence_spoils_only_itself),
        TEST_ON(ONCE, bad_outputs_are_refused),
    };
    return RUN_TESTS(tests);
}
