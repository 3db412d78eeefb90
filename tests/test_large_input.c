/* Input that threads check in blocks, and that crosses to a device in several pieces. */
#include "support/agreement.h"

enum { N = 777 };

/** Weights that depend on both indices, with some zeros. */
static double *new_weights(void) {
    double *weights = SCRATCH(double, (int64_t)N *N);
    for (int64_t entry = 0; entry < (int64_t)N * N; ++entry) {
        weights[entry] = (double)((entry / N * 7 + entry % N * (entry % 5)) % 101);
    }
    return weights;
}

static markov_status try_chain(markov_engine *engine, const markov_array *matrix,
                               markov_chain **chain) {
    const markov_chain_options options = {sizeof options, .normalise = 1};
    return markov_chain_create(engine, matrix, &options, chain);
}

static void the_first_bad_place_in_a_matrix_is_named(const target *on) {
    static const double bad_values[] = {-1e-300, NAN, INFINITY, -INFINITY};
    static const int64_t columns[] = {0, 41, 767, 776};
    markov_engine *engine = scratch_engine(new_engine(on, 5));
    for (int64_t i = 0; i < COUNT(bad_values) * COUNT(columns); ++i) {
        double *weights = new_weights();
        const int64_t column = columns[i % COUNT(columns)];
        weights[INT64_C(300) * N + column] = bad_values[i / COUNT(columns)];
        weights[INT64_C(301) * N] = weights[INT64_C(700) * N] = -1;
        char place[32];
        (void)snprintf(place, sizeof place, "transitions[300][%lld]", (long long)column);
        const markov_array matrix = markov_matrix(weights, MARKOV_FLOAT64, N, N);
        markov_chain *chain = NULL;
        assert_invalid(try_chain(engine, &matrix, &chain), place);
        memset(weights + INT64_C(100) * N, 0, N * sizeof(double));
        assert_invalid(try_chain(engine, &matrix, &chain), "row 100", "sums to 0");
    }
}

static void a_step_from_each_state_gives_its_row(const target *on) {
    static const markov_type types[] = {MARKOV_FLOAT64, MARKOV_FLOAT32, MARKOV_UINT8};
    const double *weights = new_weights();
    double *expected = SCRATCH(double, (int64_t)N *N);
    double *identity = SCRATCH(double, (int64_t)N *N);
    for (int64_t from = 0; from < N; ++from) {
        double total = 0;
        for (int64_t to = 0; to < N; ++to) {
            total += weights[from * N + to];
        }
        for (int64_t to = 0; to < N; ++to) {
            expected[from * N + to] = weights[from * N + to] / total;
        }
        identity[from * N + from] = 1;
    }
    const double tolerance = on->precision == MARKOV_PRECISION_FLOAT32 ? 1e-9 : 1e-17;
    for (int64_t i = 0; i < COUNT(types); ++i) {
        const buffer matrix = new_buffer(types[i], i == 1 ? FORTRAN_ORDER : C_ORDER, N, N);
        fill_buffer(&matrix, weights);
        markov_chain *chain = NULL;
        assert_ok(try_chain(on->engine, &matrix.array, &chain));
        for (int64_t first = 0; first < N; first += N - 1) {
            const markov_array start =
                markov_matrix(identity + first * N, MARKOV_FLOAT64, N - first, N);
            const buffer result = new_buffer(MARKOV_FLOAT64, C_ORDER, N - first, N);
            assert_ok(markov_step(chain, &start, 1, NULL, &result.array, NULL));
            assert_all_near(drain_buffer(&result), expected + first * N, (N - first) * N,
                            tolerance);
        }
        markov_chain_destroy(chain);
    }
}

static void a_large_model_agrees(const target *on) {
    const problem given =
        random_problem((recipe){.states = 600, .dynamics = WITH_ZEROS}, LENGTHS(4, 3));
    assert_agrees(on, &given);
}

static void the_rows_of_a_large_model_reload_bit_for_bit(const target *on) {
    const hmm model = random_problem((recipe){.states = N, .dynamics = DENSE}, LENGTHS(0)).model;
    for (int64_t entry = 0; entry < (int64_t)N * N; ++entry) {
        model.transitions[entry] *= 1 + 1e-7;
    }
    const hmm exact = read_model(create_model(on->engine, &model), &model);
    const hmm again = read_model(create_model(on->engine, &exact), &model);
    assert_all_near(again.transitions, exact.transitions, (int64_t)N * N, 0);
}

static void rows_cross_in_pieces(const target *on) {
    const problem given = random_problem((recipe){.states = 3}, LENGTHS(170001, 0, 130000));
    assert_agrees_as(on, &given, (array_layout){.in_data_handle = true});
}

static void a_bad_observation_is_found_in_any_block(const target *on) {
    const problem given =
        random_problem((recipe){.states = 2, .family = POISSON, .width = 1}, LENGTHS(100000));
    for (int64_t row = 99999; row > 0; row -= 33000) {
        const double good = given.values[row];
        char place[32];
        (void)snprintf(place, sizeof place, "observations[%lld]", (long long)row);
        for (int is_negative = 0; is_negative < 2; ++is_negative) {
            given.values[row] = is_negative ? -1 : .5;
            job_call call = prepare_job(SCORE, on->engine, &given, (array_layout){0});
            assert_invalid(call_job(&call), place);
        }
        given.values[row] = good;
    }
}

static void gaps_are_found_after_millions_of_rows(const target *on) {
    const hmm model = {GAUSSIAN_FULL, 1, 2, REALS(1), REALS(1), REALS(0, 0), REALS(4, 1, 1, 9)};
    const int64_t rows = 4300000;
    const problem given = {.model = model, .values = SCRATCH(double, 2 * rows), .rows = rows};
    given.values[2] = given.values[2 * rows - 4] = given.values[2 * rows - 1] = NAN;
    const double both = -log(2 * M_PI * sqrt(35));
    const double first = -log(2 * M_PI * 4) / 2;
    const double second = -log(2 * M_PI * 9) / 2;
    const double expected = (double)(rows - 3) * both + first + 2 * second;
    assert_near(run_job(SCORE, on->engine, &given).total, expected,
                score_tolerance(on, expected, rows));
}

int main(void) {
    const int fast = FAST_TARGETS | BEST_INSTRUCTION_SET;
    const target_test tests[] = {
        TEST_ON(ONCE, the_first_bad_place_in_a_matrix_is_named),
        TEST_ON(fast, a_step_from_each_state_gives_its_row),
        TEST_ON(fast, a_large_model_agrees),
        TEST_ON(ONCE, the_rows_of_a_large_model_reload_bit_for_bit),
        TEST_ON(fast | FLOAT64_ONLY, rows_cross_in_pieces),
        TEST_ON(ONCE, gaps_are_found_after_millions_of_rows),
        TEST_ON(ONCE, a_bad_observation_is_found_in_any_block),
    };
    return RUN_TESTS(tests);
}
