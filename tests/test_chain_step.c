/* markov_chain_create() and markov_step(). */
#include "support/random.h"
#include "support/targets.h"

static const double flip[] = {.9, .1, .1, .9};

static markov_chain *new_chain(markov_engine *engine, const double *matrix, int64_t n) {
    const markov_array array = markov_matrix(matrix, MARKOV_FLOAT64, n, n);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(engine, &array, NULL, &chain));
    return chain;
}

static markov_report step_in_place(const markov_chain *chain, double *vectors, int64_t count,
                                   int64_t steps) {
    SIZED(markov_chain_info, info);
    assert_ok(markov_chain_describe(chain, &info));
    const markov_array array = markov_matrix(vectors, MARKOV_FLOAT64, count, info.states);
    SIZED(markov_report, report);
    assert_ok(markov_step(chain, &array, steps, NULL, &array, &report));
    return report;
}

static double *random_rows(rng *random, int64_t rows, int64_t n) {
    double *values = ALLOCATE(double, rows *n);
    for (int64_t row = 0; row < rows; ++row) {
        random_distribution(random, true, &values[row * n], n);
    }
    return values;
}

static void step_in_long_double(const double *matrix, int64_t n, double *vector, int64_t steps) {
    long double *now = ALLOCATE(long double, 2 * n);
    long double *next = now + n;
    for (int64_t i = 0; i < n; ++i) {
        now[i] = vector[i];
    }
    for (int64_t step = 0; step < steps; ++step) {
        for (int64_t to = 0; to < n; ++to) {
            long double sum = 0;
            for (int64_t from = 0; from < n; ++from) {
                sum += now[from] * matrix[from * n + to];
            }
            next[to] = sum;
        }
        memcpy(now, next, n * sizeof *now);
    }
    for (int64_t i = 0; i < n; ++i) {
        vector[i] = (double)now[i];
    }
    free(now);
}

/** `stay` is added to the diagonal, so that the result still depends on the number of steps. */
static markov_report check_product(const target *on, int64_t n, int64_t count, int64_t steps,
                                   double stay) {
    describe_case("%d states, %d vectors, %d steps", (int)n, (int)count, (int)steps);
    rng random = {n * 1000 + count};
    double *matrix = random_rows(&random, n, n);
    for (int64_t i = 0; i < n * n; ++i) {
        matrix[i] = (1 - stay) * matrix[i] + (i % (n + 1) == 0 ? stay : 0);
    }
    double *expected = random_rows(&random, count, n);
    double *actual = ALLOCATE(double, count *n + 1);
    memcpy(actual, expected, count * n * sizeof *actual);
    actual[count * n] = -7;
    markov_chain *chain = new_chain(on->engine, matrix, n);
    const markov_report report = step_in_place(chain, actual, count, steps);
    for (int64_t row = 0; row < count; ++row) {
        step_in_long_double(matrix, n, &expected[row * n], steps);
    }
    assert_ran_on(on, &report);
    assert_all_near(actual, expected, count * n,
                    report.precision == MARKOV_PRECISION_FLOAT32 ? 1e-5 : 1e-12);
    assert_near(actual[count * n], -7, 0);
    markov_chain_destroy(chain);
    free(actual);
    free(expected);
    free(matrix);
    return report;
}

static void agrees_with_long_double_at_awkward_sizes(const target *on) {
    static const int64_t sizes[] = {1, 2, 3, 7, 17, 33, 93, 130, 257};
    static const int64_t batches[] = {1, 2, 7, 93};
    for (int64_t i = 0; i < COUNT(sizes); ++i) {
        for (int64_t j = 0; j < COUNT(batches); ++j) {
            const markov_report report =
                check_product(on, sizes[i], batches[j], 1 + (i + j) % 4, .5);
            assert_true(on->backend == REFERENCE || report.precision == (int32_t)on->precision);
        }
    }
}

static void long_runs_agree_with_long_double(const target *on) {
    check_product(on, 3, 1, 20011, .9999);
    check_product(on, 7, 93, 1023, .999);
    check_product(on, 33, 7, 1025, .999);
    check_product(on, 130, 1, 90, .9);
    check_product(on, 7, 1, 270, .9);
}

static void k_steps_means_k(const target *on) {
    markov_chain *chain = new_chain(on->engine, flip, 2);
    double vector[] = {1, 0};
    step_in_place(chain, vector, 1, 10);
    assert_all_near(vector, ((double[]){.5536870912, .4463129088}), 2, probability_tolerance(on));
    double unmoved[] = {.1, 1e-300};
    step_in_place(chain, unmoved, 1, 0);
    assert_all_near(unmoved, ((double[]){.1, 1e-300}), 2, 0);
    step_in_place(chain, NULL, 0, 5);
    markov_chain_destroy(chain);
}

static void huge_step_counts_follow_the_closed_form(const target *on) {
    static const struct {
        double rate;
        int64_t steps;
    } cases[] = {{1e-6, 300},
                 {1e-6, 250001},
                 {1e-13, 1000000000000},
                 {.1, 1000000000000},
                 {1e-17, 30000000000000001},
                 {1e-20, INT64_MAX}};
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        describe_case("rate %g, %lld steps", cases[i].rate, (long long)cases[i].steps);
        const double a = cases[i].rate;
        markov_chain *chain = new_chain(on->engine, (double[]){1 - a, a, 3 * a, 1 - 3 * a}, 2);
        double vector[] = {1, 0};
        const markov_report report = step_in_place(chain, vector, 1, cases[i].steps);
        const double moved = -expm1((double)cases[i].steps * log1p(-4 * a)) / 4;
        assert_all_near(vector, ((double[]){1 - moved, moved}), 2, 1e-12);
        assert_int_equal(report.precision, MARKOV_PRECISION_FLOAT64);
        markov_chain_destroy(chain);
    }
}

static void a_cycle_keeps_count_exactly(const target *on) {
    double matrix[49] = {0};
    for (int i = 0; i < 7; ++i) {
        matrix[i * 7 + (i + 1) % 7] = 1;
    }
    markov_chain *chain = new_chain(on->engine, matrix, 7);
    static const int64_t counts[] = {1, 64, 65, 999, 1000000000000, INT64_MAX - 2};
    for (int64_t i = 0; i < COUNT(counts); ++i) {
        double vector[7] = {1};
        double expected[7] = {0};
        expected[counts[i] % 7] = 1;
        step_in_place(chain, vector, 1, counts[i]);
        assert_all_near(vector, expected, 7, 0);
    }
    markov_chain_destroy(chain);
}

static void each_vector_keeps_its_total(const target *on) {
    static const double totals[] = {0, 1e-300, 40, 1e300};
    double vectors[8] = {0};
    for (int row = 0; row < 4; ++row) {
        vectors[2 * row] = totals[row];
    }
    markov_chain *chain = new_chain(on->engine, flip, 2);
    step_in_place(chain, vectors, 4, 2);
    for (int row = 0; row < 4; ++row) {
        const double total = totals[row];
        assert_near(vectors[2 * row], .82 * total, probability_tolerance(on) * total);
        assert_near(vectors[2 * row] + vectors[2 * row + 1], total, 1e-15 * total);
    }
    markov_chain_destroy(chain);
}

static void reads_any_layout(const target *on) {
    /* Counts [[1, 3], [2, 2]], column-major with gaps. */
    const float counts[] = {1, 2, -1, 3, 2, -1};
    const markov_array matrix = {(void *)counts, MARKOV_FLOAT32, 2, {2, 2}, {4, 12}};
    /* The vectors [4, 0] and [0, 8], from the last row to the first. */
    const int16_t weights[] = {0, 8, 4, 0};
    const markov_array start = {(void *)&weights[2], MARKOV_INT16, 2, {2, 2}, {-4, 2}};
    for (int32_t borrow = 0; borrow < 2; ++borrow) {
        const markov_chain_options options = {sizeof options, .normalise = 1, .borrow = borrow};
        markov_chain *chain = NULL;
        assert_ok(markov_chain_create(on->engine, &matrix, &options, &chain));
        float out[] = {-1, -1, -1, -1, -1, -1};
        const markov_array result = {out, MARKOV_FLOAT32, 2, {2, 2}, {4, 12}};
        assert_ok(markov_step(chain, &start, 1, NULL, &result, NULL));
        assert_memory_equal(out, ((float[]){1, 4, -1, 3, 4, -1}), sizeof out);
        markov_chain_destroy(chain);
    }
}

static void a_chain_outlives_its_engine_and_its_source(const target *on) {
    double matrix[] = {.5, .4999995, 0, 1};
    markov_engine *engine = new_engine(on, 1);
    markov_chain *chain = new_chain(engine, matrix, 2);
    markov_engine_destroy(engine);
    memset(matrix, 0, sizeof matrix);
    double vector[] = {1, 0};
    step_in_place(chain, vector, 1, 1);
    assert_near(vector[0], .5 / .9999995, probability_tolerance(on));
    markov_chain_destroy(chain);
    markov_chain_destroy(NULL);
}

static void refuses_a_bad_matrix(const target *on) {
    static const struct {
        double matrix[4];
        const char *message;
    } cases[] = {{{.5, .5, 1.5, -.5}, "transitions[1][1] is -0.5"},
                 {{.5, NAN, .5, .5}, "transitions[0][1] is NaN"},
                 {{.5, .5, INFINITY, 0}, "transitions[1][0] is inf"},
                 {{.5, .5, .5, .25}, "(row 1) sums to 0.75"}};
    markov_chain *chain = NULL;
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        const markov_array array = markov_matrix(cases[i].matrix, MARKOV_FLOAT64, 2, 2);
        assert_invalid(markov_chain_create(on->engine, &array, NULL, &chain), cases[i].message);
    }
    const markov_array oblong = markov_matrix(flip, MARKOV_FLOAT64, 1, 2);
    const markov_array empty = markov_matrix(NULL, MARKOV_FLOAT64, 0, 0);
    assert_invalid(markov_chain_create(on->engine, &oblong, NULL, &chain), "1 x 2", "square");
    assert_invalid(markov_chain_create(on->engine, &empty, NULL, &chain), "0 x 0");
    assert_invalid(markov_chain_create(on->engine, NULL, NULL, &chain), "transitions is NULL");
    assert_invalid(markov_chain_create(NULL, &oblong, NULL, &chain), "engine is NULL");
    assert_invalid(markov_chain_create(on->engine, &oblong, NULL, NULL), "chain is NULL");
    assert_null(chain);
}

static int32_t cancel(void *calls, const markov_progress *progress) {
    (void)progress;
    ++*(int *)calls;
    return MARKOV_REPLY_CANCEL;
}

static void a_refused_step_leaves_the_result(const target *on) {
    rng random = {1};
    double *matrix = random_rows(&random, 65, 65);
    markov_chain *large = new_chain(on->engine, matrix, 65);
    markov_chain *chain = new_chain(on->engine, flip, 2);
    double out[] = {7, 7, 7, 7};
    double in[] = {1, 0, 0, 1};
    const markov_array start = markov_matrix(in, MARKOV_FLOAT64, 2, 2);
    const markov_array result = markov_matrix(out, MARKOV_FLOAT64, 2, 2);
    const markov_array too_few = markov_vector(matrix, MARKOV_FLOAT64, 64);
    const markov_array flat = markov_vector(out, MARKOV_FLOAT64, 4);
    const markov_array integers = markov_matrix(out, MARKOV_INT64, 2, 2);
    const markov_array narrow = markov_matrix(out, MARKOV_FLOAT32, 2, 2);
    assert_invalid(markov_step(large, &too_few, 1, NULL, &result, NULL), "start", "64", "65");
    assert_invalid(markov_step(chain, &start, -1, NULL, &result, NULL), "steps is -1");
    assert_invalid(markov_step(chain, &start, 1, NULL, &flat, NULL), "result", "2 x 2");
    assert_invalid(markov_step(chain, &start, 1, NULL, &integers, NULL), "result.type");
    assert_invalid(markov_step(NULL, &start, 1, NULL, &result, NULL), "chain is NULL");
    assert_invalid(markov_step(chain, NULL, 1, NULL, &result, NULL), "start is NULL");
    assert_invalid(markov_step(chain, &start, 1, NULL, NULL, NULL), "result is NULL");
    markov_report unsized = {0};
    assert_invalid(markov_step(chain, &start, 1, NULL, &result, &unsized), "report.struct_size");
    int calls = 0;
    const markov_call_options options = {sizeof options, cancel, &calls};
    assert_fails(markov_step(chain, &start, 1, &options, &result, NULL), MARKOV_ERROR_CANCELLED);
    assert_int_equal(calls, 1);
    static const double bad[] = {-1e-300, NAN, INFINITY};
    for (int64_t i = 0; i < COUNT(bad); ++i) {
        in[2] = bad[i];
        assert_invalid(markov_step(chain, &start, 1, NULL, &result, NULL), "start[1][0]");
    }
    in[2] = in[3] = 1e308;
    assert_invalid(markov_step(chain, &start, 1, NULL, &result, NULL), "start[1] sums to inf");
    in[2] = 0;
    assert_invalid(markov_step(chain, &start, 1, NULL, &narrow, NULL), "start[1]", "too large");
    assert_all_near(out, ((double[]){7, 7, 7, 7}), 4, 0);
    markov_chain_destroy(chain);
    markov_chain_destroy(large);
    free(matrix);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, agrees_with_long_double_at_awkward_sizes),
        TEST_ON(EVERY_TARGET, long_runs_agree_with_long_double),
        TEST_ON(EVERY_TARGET, k_steps_means_k),
        TEST_ON(EVERY_TARGET, huge_step_counts_follow_the_closed_form),
        TEST_ON(EVERY_TARGET, a_cycle_keeps_count_exactly),
        TEST_ON(EVERY_TARGET, each_vector_keeps_its_total),
        TEST_ON(EVERY_TARGET, reads_any_layout),
        TEST_ON(EVERY_TARGET, a_chain_outlives_its_engine_and_its_source),
        TEST_ON(EVERY_TARGET, refuses_a_bad_matrix),
        TEST_ON(EVERY_TARGET, a_refused_step_leaves_the_result),
    };
    return RUN_TESTS(tests);
}
