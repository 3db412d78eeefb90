/* markov_stationary(), and the long run of chains with jumps or with very many classes. */
#include "support/flows.h"
#include "support/targets.h"

#define VALUES(...) ((const double[]){__VA_ARGS__})

typedef struct problem {
    int64_t n;
    const double *matrix;
    const double *stationary;
    /** From the first state. */
    const double *long_run;
    bool is_periodic;
    double damping;
    const double *restart;
    markov_dangling dangling;
} problem;

static void check_method(const target *on, const markov_chain *chain, const problem *given,
                         markov_converge_method method) {
    static const double first_state[8] = {1};
    double found[8];
    const markov_array start = markov_vector(first_state, MARKOV_FLOAT64, given->n);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, given->n);
    const markov_converge_options options = {sizeof options, .method = method};
    for (int call = 0; call < 2; ++call) {
        SIZED(markov_converge_report, outcome);
        SIZED(markov_report, report);
        assert_ok(call == 0 ? markov_stationary(chain, &options, &result, &outcome, &report)
                            : markov_converge(chain, &start, &options, &result, &outcome, &report));
        const double *expected = call == 1 && given->long_run ? given->long_run : given->stationary;
        assert_all_near(found, expected, given->n,
                        outcome.method == MARKOV_CONVERGE_ITERATION ? 1e-10 : 1e-15);
        assert_true(outcome.converged);
        assert_true(method == MARKOV_CONVERGE_AUTO || outcome.method == (int32_t)method);
        assert_int_equal(outcome.periodic, given->is_periodic);
        assert_near(outcome.residual, 0, 1e-10);
        assert_ran_on(on, &report);
    }
}

static void check_all(const target *on, const problem *problems, int64_t count) {
    for (int64_t run = 0; run < 2 * count; ++run) {
        const problem *given = &problems[run / 2];
        const markov_array restart = markov_vector(given->restart, MARKOV_FLOAT64, given->n);
        const markov_chain_options options = {sizeof options, .damping = given->damping,
                                              .restart = given->restart ? &restart : NULL,
                                              .dangling = given->dangling};
        markov_chain *chain =
            chain_of_matrix(on->engine, given->matrix, given->n, run % 2, &options);
        for (int method = MARKOV_CONVERGE_AUTO; method <= MARKOV_CONVERGE_ITERATION; ++method) {
            describe_case("problem %d, sparse %d, method %d", (int)run / 2, (int)run % 2, method);
            check_method(on, chain, given, method);
        }
        markov_chain_destroy(chain);
    }
}

static void one_distribution_for_each_closed_class(const target *on) {
    const problem problems[] = {
        {1, VALUES(1), .stationary = VALUES(1)},
        {2, VALUES(0, 1, 1, 0), VALUES(.5, .5), .is_periodic = true},
        {2, VALUES(1 - 1e-6, 1e-6, 1e-6, 1 - 1e-6), .stationary = VALUES(.5, .5)},
        {2, VALUES(1, 1e-17, 3e-17, 1), .stationary = VALUES(.75, .25)},
        {4, VALUES(0, .25, 0, .75, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1), VALUES(0, .5, .5, 1),
         VALUES(0, .125, .125, .75), .is_periodic = true},
        {3, VALUES(1, 1e-17, 3e-17, 0, 1, 0, 0, 0, 1), VALUES(0, 1, 1),
         .long_run = VALUES(0, .25, .75)},
        {3, VALUES(0, 1, 0, 0, 0, 1, .5, .5, 0), .stationary = VALUES(.2, .4, .4)},
    };
    check_all(on, problems, COUNT(problems));
}

static void a_jump_is_one_step(const target *on) {
    const double *path = VALUES(0, 1, 0, 0, 0, 1, 0, 0, 0);
    const double third = 1. / 3;
    const problem problems[] = {
        {3, path, VALUES(third, third, third), .is_periodic = true, .restart = VALUES(1, 0, 0)},
        {3, path, VALUES(0, 0, 1), .restart = VALUES(0, 0, 1)},
        {3, path, VALUES(1. / 6, third, .5), .dangling = MARKOV_DANGLING_UNIFORM},
        {3, path, VALUES(4. / 7, 2. / 7, 1. / 7), .damping = .5, .restart = VALUES(1, 0, 0)},
        {2, VALUES(1, 0, 0, 1), VALUES(.25, .75), .damping = 1 - 1e-12, .restart = VALUES(1, 3)},
        {3, VALUES(0, 0, 0, 0, 1, 0, 0, 0, 1), VALUES(0, 1, 1), VALUES(0, .25, .75),
         .restart = VALUES(4, 1, 3)},
    };
    check_all(on, problems, COUNT(problems));
}

/** State 3 k goes on to state 3 k + 3, or into a class of the two states between. */
static void very_many_classes(const target *on) {
    enum { PAIRS = 100000, STATES = 3 * PAIRS };
    edge_list graph = {.states = STATES};
    for (int64_t state = 0; state < STATES; state += 3) {
        const int64_t pairs_after = (STATES - state) / 3 - 1;
        push_edge(&graph, state, state + 1, 1);
        if (pairs_after > 0) {
            push_edge(&graph, state, state + 3, (double)pairs_after);
        }
        push_both_ways(&graph, state + 1, state + 2, 1);
        push_edge(&graph, state + 2, state + 2, 2);
    }
    markov_chain *chain = chain_of_flows(on->engine, &graph, NULL);
    double *found = ALLOCATE(double, STATES);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, STATES);
    const double *within = VALUES(0, .25, .75);
    found[0] = PAIRS;
    assert_ok(markov_converge(chain, &result, NULL, &result, NULL, NULL));
    for (int64_t state = 0; state < STATES; ++state) {
        assert_near(found[state], within[state % 3], 1e-10);
    }
    assert_ok(markov_stationary(chain, NULL, &result, NULL, NULL));
    for (int64_t state = 0; state < STATES; ++state) {
        assert_near(found[state], within[state % 3], 1e-15);
    }
    markov_chain_destroy(chain);
    free(found);
}

static void bad_arguments_are_refused(const target *on) {
    markov_chain *chain = chain_of_matrix(on->engine, VALUES(0, 1, 1, 0), 2, true, NULL);
    double out[] = {7, 7, 7};
    const markov_array two = markov_vector(out, MARKOV_FLOAT64, 2);
    const markov_array three = markov_vector(out, MARKOV_FLOAT64, 3);
    const markov_converge_options bad = {sizeof bad, .method = 3};
    assert_invalid(markov_stationary(chain, NULL, &three, NULL, NULL), "distributions has shape 3");
    assert_invalid(markov_stationary(chain, NULL, NULL, NULL, NULL), "distributions is NULL");
    assert_invalid(markov_stationary(NULL, NULL, &two, NULL, NULL), "chain is NULL");
    assert_invalid(markov_stationary(chain, &bad, &two, NULL, NULL), "method is 3");
    assert_all_near(out, VALUES(7, 7, 7), 3, 0);
    markov_chain_destroy(chain);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, one_distribution_for_each_closed_class),
        TEST_ON(EVERY_TARGET, a_jump_is_one_step),
        TEST_ON(ONCE, very_many_classes),
        TEST_ON(ONCE, bad_arguments_are_refused),
    };
    return RUN_TESTS(tests);
}
