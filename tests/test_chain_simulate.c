/* Drawing paths of a chain. */
#include "support/buffer.h"
#include "support/replies.h"
#include "support/targets.h"

enum { N = 4 };

static const double mixed[N * N] = {0, .1, .6, .3, .5, 0, 0, .5, .01, .02, .97, 0, 1, 0, 0, 0};

static markov_chain *dense_chain(markov_engine *engine, const double *values, int64_t states) {
    const markov_array matrix = markov_matrix(values, MARKOV_FLOAT64, states, states);
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(engine, &matrix, NULL, &chain));
    return scratch_chain(chain);
}

static markov_chain *edge_chain(const target *on, int64_t states, const int32_t *sources,
                                const int32_t *targets, const double *weights, int64_t count,
                                markov_chain_options options) {
    const markov_array tails = markov_vector(sources, MARKOV_INT32, count);
    const markov_array heads = markov_vector(targets, MARKOV_INT32, count);
    const markov_array values = markov_vector(weights, MARKOV_FLOAT64, count);
    options.struct_size = sizeof options;
    markov_chain *chain = NULL;
    assert_ok(
        markov_chain_from_edges(on->engine, states, &tails, &heads, &values, &options, &chain));
    return scratch_chain(chain);
}

static markov_status try_simulate(const markov_chain *chain, markov_simulate_options options,
                                  markov_array paths) {
    options.struct_size = sizeof options;
    return markov_simulate(chain, &options, &paths);
}

static int32_t *simulate(const markov_chain *chain, markov_simulate_options options, int64_t paths,
                         int64_t length) {
    int32_t *states = SCRATCH(int32_t, paths * length);
    assert_ok(try_simulate(chain, options, markov_matrix(states, MARKOV_INT32, paths, length)));
    return states;
}

static const markov_simulate_options seeded = {.seed = 7};

/** Within five standard deviations, and so exactly at a probability of 0 or 1. */
static void assert_binomial(double hits, double trials, double probability) {
    assert_near(hits, trials * probability, 5 * sqrt(trials * probability * (1 - probability)));
}

static void assert_moves_by(const markov_chain *chain, const double *matrix) {
    enum { PATHS = 11, LENGTH = 50000 };
    const int32_t *states = simulate(chain, seeded, PATHS, LENGTH);
    double counts[N * N] = {0};
    double departures[N] = {0};
    for (int at = 0; at < PATHS * LENGTH; ++at) {
        assert_true(states[at] >= 0 && states[at] < N);
        if (at % LENGTH > 0) {
            ++counts[states[at - 1] * N + states[at]];
            ++departures[states[at - 1]];
        }
    }
    for (int entry = 0; entry < N * N; ++entry) {
        describe_case("entry %d", entry);
        assert_true(departures[entry / N] > 1000);
        assert_binomial(counts[entry], departures[entry / N], matrix[entry]);
    }
}

static void dense_frequencies(const target *on) {
    assert_moves_by(dense_chain(on->engine, mixed, N), mixed);
}

static void sparse_frequencies_with_jumps(const target *on) {
    const int32_t sources[] = {0, 0, 0, 1, 2};
    const int32_t targets[] = {1, 2, 3, 3, 0};
    const double weights[] = {1, 3, 0, 1, 1};
    const double restart[] = {1, 1, 0, 0};
    const markov_array landing = markov_vector(restart, MARKOV_FLOAT64, N);
    const markov_chain_options options = {
        .damping = 0.8, .restart = &landing, .dangling = MARKOV_DANGLING_UNIFORM};
    const double expected[] = {.1, .3, .6, 0, .1, .1, 0, .8, .9, .1, 0, 0, .3, .3, .2, .2};
    assert_moves_by(edge_chain(on, N, sources, targets, weights, COUNT(weights), options),
                    expected);
}

static void sampler_stays_in_range(const target *on) {
    enum { DRAWS = 10000000 };
    const double two[] = {.5, .4999995, .5, .4999995};
    const double padded[] = {.5, .4999995, 0, .5, .4999995, 0, .5, .4999995, 0};
    const int32_t zero = 0;
    const markov_array first = markov_vector(&zero, MARKOV_INT32, 1);
    uint8_t *path = SCRATCH(uint8_t, DRAWS);
    for (int64_t states = 2; states <= 3; ++states) {
        assert_ok(try_simulate(dense_chain(on->engine, states == 2 ? two : padded, states),
                               (markov_simulate_options){.first_states = &first},
                               markov_vector(path, MARKOV_UINT8, DRAWS)));
        double counts[256] = {0};
        for (int64_t step = 0; step < DRAWS; ++step) {
            ++counts[path[step]];
        }
        assert_near(counts[0] + counts[1], DRAWS, 0);
        assert_binomial(counts[0], DRAWS, .5 / .9999995);
    }
}

/** State 0 leads to state k with weight k % 4, and every other state leads back. */
static void a_very_long_row(const target *on) {
    enum { STATES = 1 << 20, DRAWS = 200000 };
    int32_t *sources = SCRATCH(int32_t, STATES);
    int32_t *targets = SCRATCH(int32_t, STATES);
    double *weights = SCRATCH(double, STATES);
    double *start = SCRATCH(double, STATES);
    for (int32_t state = 0; state < STATES; ++state) {
        targets[state] = state;
        weights[state] = state % 4;
    }
    start[0] = 1;
    const markov_array origin = markov_vector(start, MARKOV_FLOAT64, STATES);
    const markov_chain *chain = edge_chain(on, STATES, sources, targets, weights, STATES,
                                           (markov_chain_options){.restart = &origin});
    const int32_t *path =
        simulate(chain, (markov_simulate_options){.start = &origin}, 1, 2 * (int64_t)DRAWS);
    double counts[8] = {0};
    for (int64_t draw = 0; draw < DRAWS; ++draw) {
        const int32_t state = path[2 * draw + 1];
        assert_int_equal(path[2 * draw], 0);
        ++counts[state % 4 + (state < STATES / 2 ? 0 : 4)];
    }
    for (int group = 0; group < 8; ++group) {
        assert_binomial(counts[group], DRAWS, group % 4 / 12.0);
    }
    int16_t narrow = 0;
    assert_invalid(try_simulate(chain, seeded, markov_vector(&narrow, MARKOV_INT16, 1)), "paths",
                   "1048575");
}

static void first_states(const target *on) {
    enum { PATHS = 100000 };
    const markov_chain *chain = dense_chain(on->engine, mixed, N);
    const double weights[N] = {3, 0, 1, 4};
    const markov_array start = markov_vector(weights, MARKOV_FLOAT64, N);
    const int32_t *drawn = simulate(chain, (markov_simulate_options){.start = &start}, PATHS, 3);
    const int32_t *even = simulate(chain, seeded, PATHS, 1);
    double counts[2][N] = {{0}};
    for (int64_t path = 0; path < PATHS; ++path) {
        ++counts[0][drawn[3 * path]];
        ++counts[1][even[path]];
    }
    for (int state = 0; state < N; ++state) {
        assert_binomial(counts[0][state], PATHS, weights[state] / 8);
        assert_binomial(counts[1][state], PATHS, 1.0 / N);
    }
    markov_array firsts = markov_vector(drawn, MARKOV_INT32, PATHS);
    firsts.strides[0] = 3 * sizeof *drawn;
    assert_memory_equal(
        simulate(chain, (markov_simulate_options){.first_states = &firsts}, PATHS, 3), drawn,
        sizeof *drawn * 3 * PATHS);
}

static void a_path_depends_on_seed_and_row_alone(const target *on) {
    enum { PATHS = 21, LENGTH = 9000, FEWER = 10, SHORTER = 5000 };
    const markov_chain *alone = dense_chain(scratch_engine(new_engine(on, 1)), mixed, N);
    const markov_chain *shared = dense_chain(scratch_engine(new_engine(on, 3)), mixed, N);
    const int32_t *whole = simulate(alone, seeded, PATHS, LENGTH);
    for (int order = 0; order < ORDER_COUNT; ++order) {
        const buffer output = new_buffer(MARKOV_INT16, (memory_order)order, FEWER, SHORTER);
        assert_ok(try_simulate(shared, seeded, output.array));
        const double *part = drain_buffer(&output);
        for (int at = 0; at < FEWER * SHORTER; ++at) {
            const int32_t expected = whole[at / SHORTER * LENGTH + at % SHORTER];
            assert_near(part[at], expected, 0);
        }
    }
    assert_memory_not_equal(whole, whole + LENGTH, sizeof *whole * LENGTH);
    assert_memory_not_equal(whole, simulate(alone, (markov_simulate_options){.seed = 8}, 1, LENGTH),
                            sizeof *whole * LENGTH);
}

static void refuses_bad_calls(const target *on) {
    const markov_chain *chain = dense_chain(on->engine, mixed, N);
    const buffer output = new_buffer(MARKOV_INT32, C_ORDER, 2, 5);
    const double zeros[N] = {0};
    const double beyond[] = {0, N};
    const markov_array no_weight = markov_vector(zeros, MARKOV_FLOAT64, N);
    const markov_array no_state = markov_vector(beyond, MARKOV_FLOAT64, 2);
    const struct {
        markov_simulate_options options;
        const char *message;
    } cases[] = {{{.start = &no_weight}, "options.start sums to 0"},
                 {{.start = &no_state}, "shape"},
                 {{.first_states = &no_state}, "options.first_states[1] is 4"},
                 {{.first_states = &no_weight}, "shape"},
                 {{.start = &no_weight, .first_states = &no_state}, "both"}};
    for (int64_t index = 0; index < COUNT(cases); ++index) {
        assert_invalid(try_simulate(chain, cases[index].options, output.array),
                       cases[index].message);
    }
    assert_invalid(markov_simulate(chain, NULL, NULL), "paths");
    assert_fails(
        try_simulate(chain, (markov_simulate_options){.progress = cancel_at_once}, output.array),
        MARKOV_ERROR_CANCELLED, "cancelled");
    assert_ok(try_simulate(chain, seeded, markov_matrix(NULL, MARKOV_INT32, 3, 0)));
    assert_untouched(&output);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, dense_frequencies),      TEST_ON(ONCE, sparse_frequencies_with_jumps),
        TEST_ON(ONCE, sampler_stays_in_range), TEST_ON(ONCE, a_very_long_row),
        TEST_ON(ONCE, first_states),           TEST_ON(ONCE, a_path_depends_on_seed_and_row_alone),
        TEST_ON(ONCE, refuses_bad_calls)};
    return RUN_TESTS(tests);
}
