/* Dense chains too large to be eliminated by default. */
#include "support/replies.h"
#include "support/targets.h"

enum { N = 4400 };

static float matrix[N * N];
static double found[N];
static const double first_state[N] = {1};

static markov_chain *borrow_matrix(const target *on) {
    const markov_array array = markov_matrix(matrix, MARKOV_FLOAT32, N, N);
    const markov_chain_options options = {sizeof options, .normalise = 1, .borrow = 1};
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(on->engine, &array, &options, &chain));
    return chain;
}

/** Moves on with weight `onward`, stays with `stay`, and jumps to each state with `anywhere`.
 * The columns sum as the rows do, so the long run is uniform. */
static markov_chain *new_ring(const target *on, float onward, float stay, float anywhere) {
    for (int64_t from = 0; from < N; ++from) {
        for (int64_t to = 0; to < N; ++to) {
            matrix[from * N + to] = anywhere;
        }
        matrix[from * N + from] += stay;
        matrix[from * N + (from + 1) % N] += onward;
    }
    return borrow_matrix(on);
}

static markov_status converge(const markov_chain *chain, markov_converge_options options,
                              markov_converge_report *outcome) {
    const markov_array start = markov_vector(first_state, MARKOV_FLOAT64, N);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, N);
    options.struct_size = sizeof options;
    return markov_converge(chain, &start, &options, &result, outcome, NULL);
}

static void assert_uniform_by(const markov_chain *chain, markov_converge_method method) {
    SIZED(markov_converge_report, outcome);
    assert_ok(converge(chain, (markov_converge_options){0}, &outcome));
    assert_true(outcome.converged);
    assert_int_equal(outcome.method, method);
    double error = 0;
    for (int64_t state = 0; state < N; ++state) {
        error += fabs(found[state] - 1. / N);
    }
    assert_near(error, 0, outcome.error_estimate);
}

static void a_chain_that_mixes_fast_is_iterated(const target *on) {
    markov_chain *chain = new_ring(on, 100, 0, 1);
    assert_uniform_by(chain, MARKOV_CONVERGE_ITERATION);
    markov_chain_destroy(chain);
}

static void elimination_rescues_an_iteration_within_the_budget(const target *on) {
    markov_chain *chain = new_ring(on, 100, 0, 1);
    SIZED(markov_converge_report, outcome);
    assert_ok(converge(chain, (markov_converge_options){.tolerance = 1e-30}, &outcome));
    assert_int_equal(outcome.method, MARKOV_CONVERGE_ELIMINATION);
    assert_false(outcome.converged); /* Rounding alone passes that tolerance. */
    assert_near(outcome.error_estimate, 0, 1e-12);
    assert_near(found[0], 1. / N, 1e-15);
    assert_ok(converge(chain, (markov_converge_options){.max_steps = 6}, &outcome));
    assert_int_equal(outcome.method, MARKOV_CONVERGE_ITERATION);
    assert_false(outcome.converged);
    assert_true(isinf(outcome.error_estimate));
    markov_chain_destroy(chain);
}

/** Each state moves evenly within its block, or with 1e-9 or 3e-9 evenly to the other block. */
static void two_dense_blocks_of_5000_states(const target *on) {
    enum { HALF = 5000, STATES = 2 * HALF };
    float *weights = ALLOCATE(float, (int64_t)STATES *STATES);
    double *shares = ALLOCATE(double, STATES);
    const float across[] = {1e-9F, 3e-9F};
    for (int64_t from = 0; from < STATES; ++from) {
        for (int64_t to = 0; to < STATES; ++to) {
            weights[from * STATES + to] = from / HALF == to / HALF ? 1 : across[from / HALF];
        }
    }
    const markov_array array = markov_matrix(weights, MARKOV_FLOAT32, STATES, STATES);
    const markov_chain_options options = {sizeof options, .normalise = 1, .borrow = 1};
    markov_chain *chain = NULL;
    assert_ok(markov_chain_create(on->engine, &array, &options, &chain));
    const markov_array result = markov_vector(shares, MARKOV_FLOAT64, STATES);
    SIZED(markov_converge_report, outcome);
    assert_ok(markov_converge(chain, NULL, NULL, &result, &outcome, NULL));
    assert_true(outcome.converged);
    const double leaving[] = {across[0] / (1.0 + across[0]), across[1] / (1.0 + across[1])};
    double error = 0;
    for (int64_t state = 0; state < STATES; ++state) {
        error += fabs(shares[state] - leaving[1 - state / HALF] / (leaving[0] + leaving[1]) / HALF);
    }
    assert_near(error, 0, 1e-10);
    markov_chain_destroy(chain);
    free(weights);
    free(shares);
}

static int32_t cancel_once_under_way(void *calls, const markov_progress *progress) {
    (void)progress;
    return cancel_if(++*(int *)calls > 1);
}

static void long_calls_can_be_cancelled(const target *on) {
    markov_chain *chain = new_ring(on, 1, 1, 1e-15F);
    for (int32_t method = MARKOV_CONVERGE_ELIMINATION; method <= MARKOV_CONVERGE_ITERATION;
         ++method) {
        int calls = 0;
        const markov_converge_options options = {
            .progress = cancel_once_under_way, .user_data = &calls, .method = method};
        assert_fails(converge(chain, options, NULL), MARKOV_ERROR_CANCELLED);
        assert_int_equal(calls, 2);
    }
    int calls = 0;
    const markov_call_options options = {sizeof options, cancel_once_under_way, &calls};
    const markov_array start = markov_vector(first_state, MARKOV_FLOAT64, N);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, N);
    assert_fails(markov_step(chain, &start, 2000, &options, &result, NULL), MARKOV_ERROR_CANCELLED);
    markov_chain_destroy(chain);
}

int main(void) {
    const int where = EVERY_TARGET | FLOAT64_ONLY | BEST_INSTRUCTION_SET;
    const target_test tests[] = {
        TEST_ON(where, a_chain_that_mixes_fast_is_iterated),
        TEST_ON(ONCE | BULKY, elimination_rescues_an_iteration_within_the_budget),
        TEST_ON(ONCE | BULKY, two_dense_blocks_of_5000_states),
        TEST_ON(where, long_calls_can_be_cancelled),
    };
    return RUN_TESTS(tests);
}
