/* Estimating a chain from sequences of states. */
#include "support/buffer.h"
#include "support/targets.h"

typedef struct fitted {
    markov_chain *chain;
    markov_estimate_report report;
} fitted;

static markov_observations observe(const void *values, markov_type type, int64_t rows) {
    return (markov_observations){sizeof(markov_observations),
                                 .values = markov_vector(values, type, rows)};
}

static markov_status try_estimate(markov_engine *engine, markov_observations observations,
                                  int64_t states, markov_estimate_options options, fitted *result) {
    options.struct_size = sizeof options;
    result->report.struct_size = sizeof result->report;
    return markov_chain_estimate(engine, &observations, states, &options, &result->chain,
                                 &result->report);
}

static fitted estimate(markov_engine *engine, markov_observations observations, int64_t states,
                       markov_estimate_options options) {
    fitted result = {0};
    assert_ok(try_estimate(engine, observations, states, options, &result));
    scratch_chain(result.chain);
    return result;
}

/** `columns` may be 1, for a vector. */
static double *get(const markov_chain *chain, const char *name, int64_t rows, int64_t columns) {
    double *values = SCRATCH(double, (rows * columns));
    const markov_array array = markov_matrix(values, MARKOV_FLOAT64, rows, columns);
    assert_ok(markov_chain_get(chain, name, &array));
    return values;
}

#define assert_array(chain, name, columns, tolerance, ...)                                         \
    do {                                                                                           \
        const double expected[] = {__VA_ARGS__};                                                   \
        assert_all_near(get(chain, name, COUNT(expected) / (columns), columns), expected,          \
                        COUNT(expected), tolerance);                                               \
    } while (0)

static const markov_estimate_options plain = {0};
/** State 2 ends it, and so is never left. */
static const int32_t walk[] = {0, 0, 1, 0, 1, 1, 0, 2};

static void counts_and_divides(const target *on) {
    for (int sparse = 0; sparse < 2; ++sparse) {
        const fitted found = estimate(on->engine, observe(walk, MARKOV_INT32, COUNT(walk)), 0,
                                      (markov_estimate_options){.sparse = sparse});
        assert_array(found.chain, "matrix", 3, 1e-15, .25, .5, .25, 2. / 3, 1. / 3, 0, 0, 0, 1);
        assert_array(found.chain, "departures", 1, 0, 4, 3, 0);
        assert_int_equal(found.report.transitions, 7);
        assert_int_equal(found.report.never_left, 1);
        assert_near(found.report.log_likelihood, log(1. / 64 * 4 / 27), 1e-14);
        if (sparse) {
            assert_array(found.chain, "transition_targets", 1, 0, 0, 1, 2, 0, 1, 2);
            assert_array(found.chain, "counts", 1, 0, 1, 2, 1, 2, 1, 0);
        } else {
            assert_array(found.chain, "counts", 3, 0, 1, 2, 1, 2, 1, 0, 0, 0, 0);
        }
        SIZED(markov_chain_info, info);
        assert_ok(markov_chain_describe(found.chain, &info));
        assert_true(info.estimated && info.sparse == sparse && info.normalised_rows == 0);
    }
}

static void skips_ends_and_gaps(const target *on) {
    const double gapped[] = {0, 1, NAN, 0, 0, 1, 1, -1, 1, 0};
    const int64_t lengths[] = {5, 0, 1, 4};
    markov_observations observations = observe(gapped, MARKOV_FLOAT64, COUNT(gapped));
    observations.lengths = lengths;
    observations.sequences = COUNT(lengths);
    observations.has_missing_code = 1;
    observations.missing_code = -1;
    assert_array(estimate(on->engine, observations, 0, plain).chain, "counts", 2, 0, 1, 1, 1, 0);
    /* A longer lag reaches over a gap. */
    assert_array(estimate(on->engine, observations, 0, (markov_estimate_options){.lag = 2}).chain,
                 "counts", 2, 0, 0, 0, 1, 1);
    const fitted none =
        estimate(on->engine, observations, 0, (markov_estimate_options){.lag = INT64_MAX});
    assert_true(none.report.transitions == 0 && none.report.never_left == 2);
    assert_array(none.chain, "matrix", 2, 0, 1, 0, 0, 1);
}

static void adds_pseudo_counts(const target *on) {
    const markov_observations observations = observe(walk, MARKOV_INT32, COUNT(walk));
    const double extra[] = {0, 0, 1, 0, 0, 0, 2, 0, 0};
    const markov_array matrix = markov_matrix(extra, MARKOV_FLOAT64, 3, 3);
    const fitted dense =
        estimate(on->engine, observations, 0,
                 (markov_estimate_options){.pseudo_count = 1, .pseudo_counts = &matrix});
    assert_array(dense.chain, "matrix", 3, 1e-15, .25, .375, .375, .5, 1. / 3, 1. / 6, .6, .2, .2);
    assert_array(dense.chain, "counts", 3, 0, 1, 2, 1, 2, 1, 0, 0, 0, 0);
    assert_int_equal(dense.report.never_left, 1);
    assert_near(dense.report.log_likelihood, log(.25 * pow(.375, 3) * .25 / 3), 1e-14);
    const fitted sparse = estimate(on->engine, observations, 0,
                                   (markov_estimate_options){.pseudo_count = 1, .sparse = 1});
    assert_array(sparse.chain, "matrix", 3, 1e-15, 2. / 7, 3. / 7, 2. / 7, .6, .4, 0, 0, 0, 1);
}

/** Sequences of two rows: `hits` of `trials` go from 0 to 1, and the others stay. */
static markov_chain *binomial(const target *on, int64_t hits, int64_t trials, double confidence) {
    int8_t *values = SCRATCH(int8_t, 2 * trials);
    int64_t *lengths = SCRATCH(int64_t, trials);
    for (int64_t trial = 0; trial < trials; ++trial) {
        values[2 * trial + 1] = (int8_t)(trial < hits);
        lengths[trial] = 2;
    }
    markov_observations observations = observe(values, MARKOV_INT8, 2 * trials);
    observations.lengths = lengths;
    observations.sequences = trials;
    const markov_estimate_options options = {.confidence = confidence};
    return estimate(on->engine, observations, 2, options).chain;
}

static void gives_wilson_intervals(const target *on) {
    const int64_t cases[][2] = {{81, 263}, {1, 29}, {0, 20}, {20, 20}, {1, 100000}};
    const double levels[][2] = {{0, 1.959963984540054}, {0.99, 2.5758293035489004}};
    for (int64_t index = 0; index < 2 * COUNT(cases); ++index) {
        describe_case("case %d", (int)index);
        const int64_t hits = cases[index / 2][0];
        const int64_t trials = cases[index / 2][1];
        const markov_chain *chain = binomial(on, hits, trials, levels[index % 2][0]);
        const double *lower = get(chain, "lower", 2, 2);
        const double *upper = get(chain, "upper", 2, 2);
        const double z = levels[index % 2][1];
        const double k = (double)hits;
        const double n = (double)trials;
        const double centre = (k + z * z / 2) / (n + z * z);
        const double half = z * sqrt(k * (n - k) / n + z * z / 4) / (n + z * z);
        assert_near(lower[1], centre - half, 1e-14);
        assert_near(upper[1], centre + half, 1e-14);
        assert_near(lower[0], 1 - upper[1], 1e-14);
        assert_true((lower[1] == 0) == (hits == 0) && (upper[1] == 1) == (hits == trials));
        /* Nothing is known of a state that was never left. */
        assert_true(lower[2] == 0 && lower[3] == 0 && upper[2] == 1 && upper[3] == 1);
    }
}

static void counts_alike_on_any_threads(const target *on) {
    enum { ROWS = 200003, STATES = 7, LAG = 3 };
    double *values = SCRATCH(double, ROWS);
    double expected[STATES * STATES] = {0};
    for (int64_t row = 0; row < ROWS; ++row) {
        values[row] = (double)(row * row % 1009 % STATES);
        if (row >= LAG) {
            ++expected[(int)values[row - LAG] * STATES + (int)values[row]];
        }
    }
    const buffer input = new_buffer(MARKOV_INT16, REVERSED, ROWS, AS_VECTOR);
    fill_buffer(&input, values);
    const markov_observations observations = {sizeof observations, .values = input.array};
    for (int32_t threads = 1; threads <= 5; threads += 2) {
        const fitted found = estimate(scratch_engine(new_engine(on, threads)), observations, 0,
                                      (markov_estimate_options){.lag = LAG});
        assert_all_near(get(found.chain, "counts", STATES, STATES), expected, COUNT(expected), 0);
    }
}

static void a_million_states_need_a_sparse_chain(const target *on) {
    const int32_t far[] = {0, 999999, 0, 5};
    const markov_observations observations = observe(far, MARKOV_INT32, COUNT(far));
    fitted found = {0};
    assert_fails(try_estimate(on->engine, observations, 0, plain, &found),
                 MARKOV_ERROR_OUT_OF_MEMORY, "1000000 states", "sparse");
    found = estimate(on->engine, observations, 0, (markov_estimate_options){.sparse = 1});
    assert_int_equal(found.report.never_left, 999998);
    assert_near(found.report.log_likelihood, log(0.25), 1e-15);
}

static void names_give_the_states(const target *on) {
    const char *const names[] = {"dry", "wet", "snow", "hail"};
    const markov_estimate_options options = {.state_names = names, .state_name_count = 4};
    const markov_observations observations = observe(walk, MARKOV_INT32, COUNT(walk));
    fitted found = estimate(on->engine, observations, 0, options);
    int64_t state = 0;
    assert_ok(markov_chain_find(found.chain, "hail", &state));
    assert_true(state == 3 && found.report.never_left == 2);
    assert_invalid(try_estimate(on->engine, observations, 3, options, &found), "4 entries");
}

static void refuses_bad_input(const target *on) {
    fitted found = {0};
    const double bad_states[] = {-1, 0.5, 3, INFINITY};
    for (int64_t index = 0; index < COUNT(bad_states); ++index) {
        const double values[] = {0, NAN, bad_states[index]};
        assert_invalid(
            try_estimate(on->engine, observe(values, MARKOV_FLOAT64, 3), 3, plain, &found),
            "observations[2]", "from 0 to 2");
    }
    const double missing = NAN;
    assert_invalid(try_estimate(on->engine, observe(&missing, MARKOV_FLOAT64, 1), 0, plain, &found),
                   "no state");
    markov_observations observations = observe(walk, MARKOV_INT32, COUNT(walk));
    const double extra[9] = {[5] = -1};
    const markov_array matrix = markov_matrix(extra, MARKOV_FLOAT64, 3, 3);
    const struct {
        markov_estimate_options options;
        const char *message;
    } cases[] = {{{.pseudo_count = NAN}, "options.pseudo_count"},
                 {{.pseudo_count = 1e308}, "pseudo-counts"},
                 {{.confidence = 95}, "options.confidence"},
                 {{.lag = -1}, "options.lag"},
                 {{.pseudo_counts = &matrix}, "options.pseudo_counts[1][2]"},
                 {{.pseudo_counts = &matrix, .sparse = 1}, "dense"}};
    for (int64_t index = 0; index < COUNT(cases); ++index) {
        assert_invalid(try_estimate(on->engine, observations, 0, cases[index].options, &found),
                       cases[index].message);
    }
    observations.values = markov_matrix(walk, MARKOV_INT32, 4, 2);
    assert_invalid(try_estimate(on->engine, observations, 0, plain, &found), "2 columns");
    assert_null(found.chain);
}

static void only_an_estimate_has_counts(const target *on) {
    double value = 1;
    const markov_array array = markov_matrix(&value, MARKOV_FLOAT64, 1, 1);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(on->engine, &array, NULL, &chain));
    assert_invalid(markov_chain_get(scratch_chain(chain), "lower", &array), "not estimated");
    int8_t narrow[4];
    const markov_array counts = markov_matrix(narrow, MARKOV_INT8, 2, 2);
    assert_invalid(markov_chain_get(binomial(on, 1, 200, 0), "counts", &counts), "cannot hold 199");
}

int main(void) {
    const target_test tests[] = {TEST_ON(ONCE, counts_and_divides),
                                 TEST_ON(ONCE, skips_ends_and_gaps),
                                 TEST_ON(ONCE, adds_pseudo_counts),
                                 TEST_ON(ONCE, gives_wilson_intervals),
                                 TEST_ON(ONCE, counts_alike_on_any_threads),
                                 TEST_ON(ONCE, a_million_states_need_a_sparse_chain),
                                 TEST_ON(ONCE, names_give_the_states),
                                 TEST_ON(ONCE, refuses_bad_input),
                                 TEST_ON(ONCE, only_an_estimate_has_counts)};
    return RUN_TESTS(tests);
}
