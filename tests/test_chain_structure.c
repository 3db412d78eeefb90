/* markov_classify() and markov_reversibility(), against their definitions. */
#include "support/buffer.h"
#include "support/questions.h"

typedef struct classified {
    int32_t *classes;
    int32_t *kinds;
    int32_t *periods;
    markov_structure_report whole;
} classified;

static classified classify(const markov_chain *chain, int64_t n) {
    classified found = {SCRATCH(int32_t, n), SCRATCH(int32_t, n), SCRATCH(int32_t, n), {0}};
    found.whole.struct_size = sizeof found.whole;
    const markov_array classes = markov_vector(found.classes, MARKOV_INT32, n);
    const markov_array kinds = markov_vector(found.kinds, MARKOV_INT32, n);
    const markov_array periods = markov_vector(found.periods, MARKOV_INT32, n);
    assert_ok(markov_classify(chain, NULL, &classes, &kinds, &periods, &found.whole));
    return found;
}

static void classifies_known_chains(const target *on) {
    const double reducible[] = {0, .25, 0, .75, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1};
    const double regular[] = {0, 1, 0, 0, 0, 1, .5, .5, 0};
    const double tiny_rates[] = {1, 1e-17, 3e-17, 1};
    for (int form = 0; form < FORMS; ++form) {
        classified found = classify(chain_in_form(on, form, 4, reducible), 4);
        const int32_t expected[][4] = {{2, 0, 0, 1}, {0, 1, 1, 2}, {0, 2, 2, 1}};
        assert_memory_equal(found.classes, expected[0], sizeof expected[0]);
        assert_memory_equal(found.kinds, expected[1], sizeof expected[1]);
        assert_memory_equal(found.periods, expected[2], sizeof expected[2]);
        assert_true(found.whole.periodic);
        found = classify(chain_in_form(on, form, 3, regular), 3);
        assert_true(found.whole.classes == 1 && found.periods[0] == 1 && !found.whole.periodic);
        found = classify(chain_in_form(on, form, 2, tiny_rates), 2);
        assert_true(found.whole.classes == 1 && found.whole.absorbing_states == 0);
    }
}

static int32_t common_divisor(int32_t a, int32_t b) {
    while (b != 0) {
        const int32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/** Follows every walk from a state. Sets of states are bits. */
static unsigned explore(const double *matrix, int n, int origin, int32_t *period) {
    unsigned now = 1U << origin;
    unsigned ever = now;
    for (int32_t steps = 1; steps <= 3 * n; ++steps) {
        unsigned next = 0;
        for (int place = 0; place < n * n; ++place)
            if ((now >> (place / n) & 1U) && matrix[place] > 0)
                next |= 1U << (place % n);
        now = next;
        ever |= now;
        if (now >> origin & 1U)
            *period = common_divisor(*period, steps);
    }
    return ever;
}

enum { MOST_STATES = 9 };

static void check_by_enumeration(const markov_chain *chain, const double *matrix, int n) {
    unsigned reach[MOST_STATES] = {0};
    unsigned mates[MOST_STATES] = {0};
    int32_t periods[MOST_STATES] = {0};
    for (int i = 0; i < n; ++i)
        reach[i] = explore(matrix, n, i, &periods[i]);
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n; ++j)
            mates[i] |= (reach[i] >> j & reach[j] >> i & 1U) << j;
    const classified found = classify(chain, n);
    SIZED(markov_structure_report, whole);
    for (int closed = 1; closed >= 0; --closed)
        for (int i = 0; i < n; ++i) {
            if ((mates[i] == reach[i]) != closed)
                continue;
            const int lowest = __builtin_ctz(mates[i]);
            const bool absorbs = reach[i] == 1U << i;
            assert_int_equal(found.classes[i],
                             lowest == i ? whole.classes++ : found.classes[lowest]);
            assert_int_equal(found.kinds[i], closed + absorbs);
            assert_int_equal(found.periods[i], periods[i]);
            whole.closed_classes += closed && lowest == i;
            whole.transient_states += !closed;
            whole.absorbing_states += absorbs;
            whole.periodic |= closed && periods[i] > 1;
        }
    assert_memory_equal(&found.whole, &whole, offsetof(markov_structure_report, periodic));
    assert_int_equal(found.whole.periodic, whole.periodic);
}

static void classifies_as_enumeration_does(const target *on) {
    rng random = {1};
    for (int trial = 0; trial < 3000; ++trial) {
        describe_case("trial %d", trial);
        const int n = 1 + trial % MOST_STATES;
        const markov_chain *chain = random_jumping_chain(on, &random, n);
        const double *matrix = matrix_of(chain, n);
        check_by_enumeration(chain, matrix, n);
        check_by_enumeration(chain_in_form(on, DENSE, n, matrix), matrix, n);
        release_scratch();
    }
}

static void follows_a_path_of_ten_million_states(const target *on) {
    const int32_t n = 10000000;
    int32_t *sources = SCRATCH(int32_t, n);
    for (int32_t i = 0; i < n; ++i)
        sources[i] = i;
    const markov_array from = markov_vector(sources, MARKOV_INT32, n - 1);
    const markov_array to = markov_vector(sources + 1, MARKOV_INT32, n - 1);
    SIZED(markov_chain_options, options);
    options.dangling = MARKOV_DANGLING_STAY;
    markov_chain *chain = NULL;
    assert_ok(markov_chain_from_edges(on->engine, n, &from, &to, NULL, &options, &chain));
    const classified found = classify(scratch_chain(chain), n);
    assert_int_equal(found.whole.classes, n);
    assert_int_equal(found.whole.transient_states, n - 1);
    for (int32_t i = 0; i < n; ++i)
        assert_that(found.classes[i] == (i + 1) % n && found.periods[i] == (i == n - 1),
                    "state %d is wrong", (int)i);
}

static void refuses_outputs_that_cannot_hold_the_structure(const target *on) {
    const markov_chain *path = line_walk(on, 300, 1, 0, false);
    const buffer kinds = new_buffer(MARKOV_INT8, C_ORDER, 300, AS_VECTOR);
    const buffer narrow = new_buffer(MARKOV_UINT8, C_ORDER, 300, AS_VECTOR);
    const buffer few = new_buffer(MARKOV_INT32, C_ORDER, 299, AS_VECTOR);
    assert_invalid(markov_classify(path, NULL, &narrow.array, &kinds.array, NULL, NULL), "classes",
                   "299");
    assert_invalid(markov_classify(path, NULL, NULL, &kinds.array, &few.array, NULL), "periods",
                   "300");
    assert_invalid(markov_classify(NULL, NULL, NULL, NULL, NULL, NULL), "chain");
    assert_untouched(&kinds);
}

static markov_balance_report balance_of(const markov_chain *chain, double tolerance) {
    SIZED(markov_balance_report, balance);
    assert_ok(markov_reversibility(chain, tolerance, NULL, &balance));
    return balance;
}

static void finds_reversible_chains(const target *on) {
    const double land_of_oz[] = {.5, .25, .25, .5, 0, .5, .25, .25, .5};
    assert_true(balance_of(chain_in_form(on, DENSE, 3, land_of_oz), 0).reversible);
    assert_true(balance_of(ehrenfest_urn(on, 3000, 1), 0).reversible);
    /* The stationary probabilities span 95,000 powers of ten. */
    assert_near(balance_of(line_walk(on, 100000, .1, .9, false), 0).imbalance, 0, 1e-15);
    assert_near(balance_of(line_walk(on, 100000, .9, .1, false), 0).imbalance, 0, 1e-15);
    const markov_balance_report absorbing = balance_of(line_walk(on, 5, .5, .5, true), 0);
    assert_true(absorbing.reversible && absorbing.source == -1 && absorbing.target == -1);
}

static void measures_the_current_around_a_ring(const target *on) {
    const double bias = 1e-6;
    const double ring[] = {0,         .5 + bias, .5 - bias, .5 - bias, 0,
                           .5 + bias, .5 + bias, .5 - bias, 0};
    for (int form = 0; form < FORMS; ++form) {
        const markov_chain *chain = chain_in_form(on, form, 3, ring);
        const markov_balance_report found = balance_of(chain, 0);
        assert_false(found.reversible);
        assert_near(found.imbalance, 2 * bias / (.5 + bias), 1e-14);
        assert_int_equal(found.target, (found.source + 1) % 3);
        assert_true(balance_of(chain, 1e-5).reversible);
    }
}

static void finds_a_current_where_probabilities_underflow(const target *on) {
    const int64_t n = 1000;
    edge_list edges = {.states = n};
    for (int64_t i = 1; i < n; ++i) {
        push_edge(&edges, i - 1, i, 1);
        push_edge(&edges, i, i - 1, 9);
    }
    push_edge(&edges, n - 3, n - 1, 1);
    push_edge(&edges, n - 1, n - 3, 1);
    const markov_balance_report found = balance_of(chain_of_edges(on, &edges, NULL), 0);
    assert_true(!found.reversible && found.source >= n - 3 && found.target >= n - 3);
}

static double excess_flow(const double *matrix, const double *weights, int64_t n, int64_t i,
                          int64_t j) {
    const double forth = weights[i] * matrix[i * n + j];
    return forth > 0 && weights[j] > 0 ? 1 - weights[j] * matrix[j * n + i] / forth : 0;
}

static void finds_the_worst_pair_of_all(const target *on) {
    rng random = {2};
    for (int trial = 0; trial < 2000; ++trial) {
        describe_case("trial %d", trial);
        const int64_t n = 1 + trial % MOST_STATES;
        const markov_chain *jumping = random_jumping_chain(on, &random, n);
        const double *matrix = matrix_of(jumping, n);
        const markov_chain *chains[] = {chain_in_form(on, DENSE, n, matrix), jumping};
        double weights[MOST_STATES];
        const markov_array stationary = markov_vector(weights, MARKOV_FLOAT64, n);
        assert_ok(markov_stationary(chains[0], NULL, &stationary, NULL, NULL));
        double worst = 0;
        for (int64_t place = 0; place < n * n; ++place)
            worst = fmax(worst, excess_flow(matrix, weights, n, place / n, place % n));
        for (int64_t form = 0; form < COUNT(chains); ++form) {
            const markov_balance_report found = balance_of(chains[form], 0);
            assert_near(found.imbalance, worst, 1e-12);
            assert_int_equal(found.reversible, worst <= 1e-9);
            if (!found.reversible)
                assert_near(excess_flow(matrix, weights, n, found.source, found.target), worst,
                            1e-12);
        }
        release_scratch();
    }
}

static void refuses_bad_questions_of_balance(const target *on) {
    const markov_chain *chain = ehrenfest_urn(on, 3, 1);
    SIZED(markov_balance_report, balance);
    assert_invalid(markov_reversibility(chain, -1, NULL, &balance), "tolerance", "-1");
    assert_invalid(markov_reversibility(chain, NAN, NULL, &balance), "tolerance");
    assert_invalid(markov_reversibility(chain, 0, NULL, NULL), "balance");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, classifies_known_chains),
        TEST_ON(ONCE, classifies_as_enumeration_does),
        TEST_ON(ONCE, follows_a_path_of_ten_million_states),
        TEST_ON(ONCE, refuses_outputs_that_cannot_hold_the_structure),
        TEST_ON(ONCE, finds_reversible_chains),
        TEST_ON(ONCE, measures_the_current_around_a_ring),
        TEST_ON(ONCE, finds_a_current_where_probabilities_underflow),
        TEST_ON(ONCE, finds_the_worst_pair_of_all),
        TEST_ON(ONCE, refuses_bad_questions_of_balance),
    };
    return RUN_TESTS(tests);
}
