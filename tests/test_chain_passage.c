/* markov_absorption(), markov_hitting() and markov_visits(), against closed forms. */
#include "support/buffer.h"
#include "support/questions.h"

typedef struct arrival {
    double *probabilities;
    double *times;
    markov_converge_report report;
} arrival;

static arrival blank_arrival(int64_t n, int64_t ends) {
    return (arrival){SCRATCH(double, (n * ends)),
                     SCRATCH(double, n),
                     {.struct_size = sizeof(markov_converge_report)}};
}

static arrival absorb(const markov_chain *chain, int64_t n, int32_t method) {
    SIZED(markov_structure_report, structure);
    assert_ok(markov_classify(chain, NULL, NULL, NULL, NULL, &structure));
    const int64_t ends = structure.closed_classes;
    arrival found = blank_arrival(n, ends);
    const markov_array probabilities = markov_matrix(found.probabilities, MARKOV_FLOAT64, n, ends);
    const markov_array times = markov_vector(found.times, MARKOV_FLOAT64, n);
    const markov_converge_options options = {.struct_size = sizeof options, .method = method};
    assert_ok(markov_absorption(chain, &options, &probabilities, &times, &found.report, NULL));
    assert_true(found.report.converged);
    return found;
}

/** An `avoided` state of -1 means none. */
static arrival hit(const markov_chain *chain, int64_t n, int64_t goal, int64_t avoided) {
    arrival found = blank_arrival(n, 1);
    const markov_array goals = markov_vector(&goal, MARKOV_INT64, 1);
    const markov_array barred = markov_vector(&avoided, MARKOV_INT64, 1);
    const markov_array probabilities = markov_vector(found.probabilities, MARKOV_FLOAT64, n);
    const markov_array times = markov_vector(found.times, MARKOV_FLOAT64, n);
    assert_ok(markov_hitting(chain, &goals, avoided < 0 ? NULL : &barred, NULL, &probabilities,
                             &times, &found.report, NULL));
    assert_true(found.report.converged);
    return found;
}

/** From each state in turn. The result replaces the start. */
static double *all_visits(const markov_chain *chain, int64_t n) {
    double *visits = SCRATCH(double, (n * n));
    for (int64_t i = 0; i < n; ++i)
        visits[i * n + i] = 1;
    const markov_array array = markov_matrix(visits, MARKOV_FLOAT64, n, n);
    assert_ok(markov_visits(chain, &array, NULL, &array, NULL, NULL));
    return visits;
}

/* Grinstead and Snell, Introduction to Probability, section 11.2. */
static void follows_the_drunkard(const target *on) {
    const double inf = INFINITY;
    const double probabilities[] = {1, 0, .75, .25, .5, .5, .25, .75, 0, 1};
    const double times[] = {0, 3, 4, 3, 0};
    const double visits[][5] = {{inf, 0, 0, 0, 0},
                                {inf, 1.5, 1, .5, inf},
                                {inf, 1, 2, 1, inf},
                                {inf, .5, 1, 1.5, inf},
                                {0, 0, 0, 0, inf}};
    for (int form = 0; form < FORMS; ++form) {
        const markov_chain *chain =
            chain_in_form(on, form, 5, matrix_of(line_walk(on, 5, .5, .5, true), 5));
        const arrival found = absorb(chain, 5, MARKOV_CONVERGE_AUTO);
        assert_all_close(found.probabilities, probabilities, 10, 1e-15);
        assert_all_close(found.times, times, 5, 1e-15);
        for (int64_t row = 0; row < 5; ++row)
            assert_all_close(all_visits(chain, 5) + 5 * row, visits[row], 5, 1e-15);
    }
}

static void absorbs_over_a_wide_range(const target *on) {
    const double matrix[] = {1, 1e-17, 3e-17, 0, 1, 0, 0, 0, 1};
    const double probabilities[] = {.25, .75, 1, 0, 0, 1};
    const double times[] = {2.5e16, 0, 0};
    const double never_certain[] = {INFINITY, 0, INFINITY};
    for (int form = 0; form < FORMS; ++form) {
        const markov_chain *chain = chain_in_form(on, form, 3, matrix);
        const arrival found = absorb(chain, 3, MARKOV_CONVERGE_AUTO);
        assert_all_close(found.probabilities, probabilities, 6, 1e-15);
        assert_all_close(found.times, times, 3, 1e-15);
        assert_all_close(all_visits(chain, 3), times, 1, 1e-15);
        assert_all_close(hit(chain, 3, 1, -1).times, never_certain, 3, 0);
    }
}

static void takes_certainty_from_the_graph(const target *on) {
    const double matrix[] = {0, 1, 1e-30, 0, 1, 0, 0, 0, 1};
    const markov_chain *chain = chain_in_form(on, DENSE, 3, matrix);
    assert_true(isinf(hit(chain, 3, 1, -1).times[0]));
    assert_near(hit(chain, 3, 2, -1).probabilities[0], 1e-30, 1e-45);
    /* Against this drift the mean time is beyond float64, but arrival is certain. */
    const arrival uphill = hit(line_walk(on, 400, .1, .9, false), 400, 399, -1);
    assert_true(uphill.probabilities[0] == 1 && isinf(uphill.times[0]));
}

static void ruins_the_gambler(const target *on) {
    const int64_t n = 201;
    const double up = .25;
    const double down = .75;
    double *wins = SCRATCH(double, n);
    double *times = SCRATCH(double, n);
    for (int64_t i = 0; i < n; ++i) {
        wins[i] = (pow(down / up, (double)i) - 1) / (pow(down / up, (double)(n - 1)) - 1);
        times[i] = ((double)i - (double)(n - 1) * wins[i]) / (down - up);
    }
    const markov_chain *chain = line_walk(on, n, up, down, true);
    const arrival exact = absorb(chain, n, MARKOV_CONVERGE_ELIMINATION);
    const arrival iterated = absorb(chain, n, MARKOV_CONVERGE_ITERATION);
    assert_int_equal(iterated.report.method, MARKOV_CONVERGE_ITERATION);
    assert_all_close(exact.times, times, n, 1e-13);
    assert_all_near(iterated.times, times, n, 1e-10 * 400);
    for (int64_t i = 0; i < n; ++i) {
        assert_near(exact.probabilities[2 * i + 1], wins[i], 1e-13 * wins[i]);
        assert_near(iterated.probabilities[2 * i + 1], wins[i], 1e-10);
    }
    const arrival committor = hit(line_walk(on, n, up, down, false), n, n - 1, 0);
    assert_all_close(committor.probabilities, wins, n, 1e-13);
    assert_true(isinf(committor.times[n - 2]) && committor.times[n - 1] == 0);
}

static void crosses_a_long_line(const target *on) {
    const int64_t n = 200000;
    double *times = SCRATCH(double, n);
    for (int64_t i = 0; i < n; ++i)
        times[i] = (double)(n * (n - 1) - i * (i + 1));
    assert_all_close(hit(line_walk(on, n, .5, .5, false), n, n - 1, -1).times, times, n, 1e-10);
}

/* Kac: from one ball short, the urn fills in 2^balls - 1 steps. */
static void fills_the_urn(const target *on) {
    assert_near(hit(ehrenfest_urn(on, 100, 1), 101, 100, -1).times[99], 0x1p100, 0x1p100 * 1e-13);
}

static void counts_visits_from_many_starts(const target *on) {
    const int64_t n = 150;
    const double *visits = all_visits(line_walk(on, n, .25, 0, false), n);
    for (int64_t from = 0; from < n; ++from)
        for (int64_t to = 0; to < n; ++to)
            assert_near(visits[from * n + to], to == n - 1 ? INFINITY : 4.0 * (to >= from),
                        to >= from ? 1e-13 : 0);
}

static void jumps_take_one_step(const target *on) {
    rng random = {3};
    for (int trial = 0; trial < 1000; ++trial) {
        describe_case("trial %d", trial);
        const int64_t n = 2 + trial % 8;
        const markov_chain *sparse = random_jumping_chain(on, &random, n);
        const markov_chain *dense = chain_in_form(on, DENSE, n, matrix_of(sparse, n));
        SIZED(markov_structure_report, structure);
        assert_ok(markov_classify(dense, NULL, NULL, NULL, NULL, &structure));
        arrival found = absorb(sparse, n, MARKOV_CONVERGE_AUTO);
        arrival expected = absorb(dense, n, MARKOV_CONVERGE_AUTO);
        assert_all_close(found.probabilities, expected.probabilities, n * structure.closed_classes,
                         1e-13);
        assert_all_close(found.times, expected.times, n, 1e-13);
        const int64_t avoided = trial % 3 == 0 ? 1 : -1;
        found = hit(sparse, n, 0, avoided);
        expected = hit(dense, n, 0, avoided);
        assert_all_close(found.probabilities, expected.probabilities, n, 1e-13);
        assert_all_close(found.times, expected.times, n, 1e-13);
        assert_all_close(all_visits(sparse, n), all_visits(dense, n), n * n, 1e-13);
        release_scratch();
    }
}

static void reports_an_iteration_cut_short(const target *on) {
    const int64_t side = 40;
    edge_list edges = {.states = side * side};
    push_edge(&edges, 0, 0, 1);
    for (int64_t i = 1; i < side * side; ++i)
        for (int64_t way = 0; way < 4; ++way) {
            const int64_t moves[] = {1, side, side * side - 1, side * side - side};
            push_edge(&edges, i, (i + moves[way]) % (side * side), 1);
        }
    const markov_converge_options options = {
        .struct_size = sizeof options, .method = MARKOV_CONVERGE_ITERATION, .max_steps = 2};
    const buffer times = new_buffer(MARKOV_FLOAT64, SLICED, side * side, AS_VECTOR);
    SIZED(markov_converge_report, report);
    assert_ok(markov_absorption(chain_of_edges(on, &edges, NULL), &options, NULL, &times.array,
                                &report, NULL));
    assert_false(report.converged);
}

static void refuses_bad_questions(const target *on) {
    const markov_chain *chain = line_walk(on, 5, .5, .5, true);
    const buffer out = new_buffer(MARKOV_FLOAT64, C_ORDER, 5, AS_VECTOR);
    const buffer whole = new_buffer(MARKOV_INT32, C_ORDER, 5, AS_VECTOR);
    const double numbers[] = {1, 5, 1.5, -1, 0};
    const markov_array none = markov_vector(numbers, MARKOV_FLOAT64, 0);
    const markov_array one = markov_vector(numbers, MARKOV_FLOAT64, 1);
    const markov_array beyond = markov_vector(numbers, MARKOV_FLOAT64, 2);
    const markov_array fraction = markov_vector(numbers + 2, MARKOV_FLOAT64, 1);
    const markov_array negative = markov_vector(numbers, MARKOV_FLOAT64, 5);
    const markov_array *to = &out.array;
    assert_invalid(markov_absorption(chain, NULL, to, NULL, NULL, NULL), "probabilities", "5 x 2");
    assert_invalid(markov_absorption(chain, NULL, NULL, &whole.array, NULL, NULL), "times");
    assert_invalid(markov_hitting(chain, NULL, NULL, NULL, to, NULL, NULL, NULL), "targets");
    assert_invalid(markov_hitting(chain, &none, NULL, NULL, to, NULL, NULL, NULL), "empty");
    assert_invalid(markov_hitting(chain, &beyond, NULL, NULL, to, NULL, NULL, NULL), "targets[1]");
    assert_invalid(markov_hitting(chain, &one, &fraction, NULL, to, NULL, NULL, NULL), "1.5");
    assert_invalid(markov_hitting(chain, &one, &one, NULL, to, NULL, NULL, NULL), "also a target");
    assert_invalid(markov_visits(chain, &negative, NULL, to, NULL, NULL), "start[3]", "-1");
    assert_invalid(markov_visits(chain, &beyond, NULL, to, NULL, NULL), "start", "5 states");
    markov_array scalar = one;
    scalar.rank = 0;
    assert_invalid(markov_visits(chain, &scalar, NULL, to, NULL, NULL), "shape () (a scalar)");
    int countdown = 1;
    const markov_converge_options options = {
        .struct_size = sizeof options, .progress = cancel_at_zero, .user_data = &countdown};
    assert_fails(markov_absorption(chain, &options, NULL, to, NULL, NULL), MARKOV_ERROR_CANCELLED);
    assert_untouched(&out);
}

static void refuses_a_table_beyond_memory(const target *on) {
    enum { STATES = 1000000 };
    markov_chain *still = line_walk(on, STATES, 0, 0, false);
    double one = 1; /* The shape alone is refused. */
    const markov_array table = markov_matrix(&one, MARKOV_FLOAT64, STATES, STATES);
    assert_fails(markov_absorption(still, NULL, &table, NULL, NULL, NULL),
                 MARKOV_ERROR_OUT_OF_MEMORY, "1000000 x 1000000 absorption probabilities");
    assert_fails(markov_visits(still, &table, NULL, &table, NULL, NULL), MARKOV_ERROR_OUT_OF_MEMORY,
                 "1000000 x 1000000 visits");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, follows_the_drunkard),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, absorbs_over_a_wide_range),
        TEST_ON(ONCE, takes_certainty_from_the_graph),
        TEST_ON(ONCE, ruins_the_gambler),
        TEST_ON(ONCE, crosses_a_long_line),
        TEST_ON(ONCE, fills_the_urn),
        TEST_ON(ONCE, counts_visits_from_many_starts),
        TEST_ON(ONCE, jumps_take_one_step),
        TEST_ON(ONCE, reports_an_iteration_cut_short),
        TEST_ON(ONCE, refuses_bad_questions),
        TEST_ON(ONCE, refuses_a_table_beyond_memory),
    };
    return RUN_TESTS(tests);
}
