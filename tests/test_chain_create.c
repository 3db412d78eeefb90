/* Making chains from matrices, rows and edges, and reading them back. */
#include "support/scratch.h"
#include "support/targets.h"

#define LIST(...) ((double[]){__VA_ARGS__})
#define VECTOR(...)                                                                                \
    ((markov_array[]){markov_vector(LIST(__VA_ARGS__), MARKOV_FLOAT64, COUNT(LIST(__VA_ARGS__)))})
#define OPTIONS(...) (&(markov_chain_options){sizeof(markov_chain_options), __VA_ARGS__})

static const char *const names[] = {"sun", "rain", "snow"};

static markov_chain_info describe(const markov_chain *chain) {
    SIZED(markov_chain_info, info);
    assert_ok(markov_chain_describe(chain, &info));
    return info;
}

static void assert_matrix(markov_chain *chain, const double *expected) {
    double values[9];
    const markov_array array = markov_matrix(values, MARKOV_FLOAT64, 3, 3);
    assert_ok(markov_chain_get(scratch_chain(chain), "matrix", &array));
    assert_all_near(values, expected, 9, 1e-15);
}

static void rows_may_be_unordered_and_repeat(const target *on) {
    markov_chain *chain = NULL;
    assert_ok(markov_chain_from_rows(on->engine, VECTOR(0, 3, 4, 6), VECTOR(2, 0, 2, 1, 1, 0),
                                     VECTOR(.25, .5, .25, 1, 0, 1), NULL, &chain));
    assert_matrix(chain, (double[]){.5, 0, .5, 0, 1, 0, 1, 0, 0});
    const markov_chain_info info = describe(chain);
    assert_true(info.sparse && info.states == 3 && info.entries == 5 && info.damping == 1);
    int32_t numbers[5];
    markov_array array = markov_vector(numbers, MARKOV_INT32, 5);
    assert_ok(markov_chain_get(chain, "transition_targets", &array));
    assert_memory_equal(numbers, ((int32_t[]){0, 2, 1, 0, 1}), sizeof numbers);
    assert_invalid(markov_chain_get(chain, "transition_starts", &array), "values", "shape");
    array.shape[0] = 4;
    assert_ok(markov_chain_get(chain, "transition_starts", &array));
    assert_memory_equal(numbers, ((int32_t[]){0, 2, 3, 5}), 4 * sizeof *numbers);
    assert_invalid(markov_chain_get(chain, "rows", &array), "\"rows\"");
}

static void edges_are_followed_in_proportion(const target *on) {
    markov_chain *chain = NULL;
    assert_ok(markov_chain_from_edges(on->engine, 0, VECTOR(2, 0, 1, 0, 0), VECTOR(0, 1, 2, 2, 1),
                                      NULL, NULL, &chain));
    assert_matrix(chain, (double[]){0, 2. / 3, 1. / 3, 0, 0, 1, 1, 0, 0});
    assert_int_equal(describe(chain).normalised_rows, 0);
    assert_ok(markov_chain_from_edges(on->engine, 3, VECTOR(2, 0, 1, 0), VECTOR(0, 1, 2, 2),
                                      VECTOR(5e-324, 1e300, 7, 3e300), NULL, &chain));
    assert_matrix(chain, (double[]){0, .25, .75, 0, 0, 1, 1, 0, 0});
}

static void dense_and_sparse_follow_each_dangling_rule(const target *on) {
    const double values[] = {0, 1, 0, .5, 0, .5, 0, 0, 0};
    const markov_array matrix = markov_matrix(values, MARKOV_FLOAT64, 3, 3);
    const double last_rows[][3] = {
        {.75, .25, 0}, {.75, .25, 0}, {.15 + .8 / 3, .05 + .8 / 3, .8 / 3}, {.15, .05, .8}};
    for (int32_t rule = MARKOV_DANGLING_AUTO; rule <= MARKOV_DANGLING_STAY; ++rule) {
        const markov_chain_options *options =
            OPTIONS(.damping = .8, .restart = VECTOR(3, 1, 0), .dangling = rule);
        double expected[9] = {.15, .85, 0, .55, .05, .4};
        memcpy(expected + 6, last_rows[rule], sizeof last_rows[rule]);
        markov_chain *chains[2];
        assert_ok(markov_chain_create(on->engine, &matrix, options, &chains[0]));
        assert_ok(markov_chain_from_edges(on->engine, 3, VECTOR(0, 1, 1, 2), VECTOR(1, 0, 2, 0),
                                          VECTOR(1, 1, 1, 0), options, &chains[1]));
        for (int i = 0; i < 2; ++i) {
            describe_case("rule %d, sparse %d", rule, i);
            assert_matrix(chains[i], expected);
            assert_true(describe(chains[i]).dangling_states == 1 &&
                        describe(chains[i]).damping == .8);
        }
    }
}

static void normalised_rows_are_counted(const target *on) {
    const double values[] = {.5, .49, 0, 0, 1, 1e-9, 0, 0, 1.002};
    const markov_array matrix = markov_matrix(values, MARKOV_FLOAT64, 3, 3);
    markov_chain *chains[2];
    assert_ok(markov_chain_create(on->engine, &matrix, OPTIONS(.normalise = 1), &chains[0]));
    assert_ok(markov_chain_from_rows(on->engine, VECTOR(0, 2, 4, 5), VECTOR(0, 1, 1, 2, 2),
                                     VECTOR(.5, .49, 1, 1e-9, 1.002), OPTIONS(.normalise = 1),
                                     &chains[1]));
    for (int i = 0; i < 2; ++i) {
        const markov_chain_info info = describe(scratch_chain(chains[i]));
        assert_int_equal(info.normalised_rows, 2);
        assert_near(info.largest_miss, .01, 1e-15);
    }
}

static void states_go_by_name(const target *on) {
    const markov_chain_options *named = OPTIONS(.state_names = names, .state_name_count = 3);
    markov_chain *chain = NULL;
    assert_invalid(
        markov_chain_from_edges(on->engine, 0, VECTOR(0, 1), VECTOR(1, 0), NULL, named, &chain),
        "state 2 (\"snow\")", "dangling");
    const double values[] = {1, 0, 0, .5, .4, 0, 0, 0, 1};
    const markov_array matrix = markov_matrix(values, MARKOV_FLOAT64, 3, 3);
    assert_invalid(markov_chain_create(on->engine, &matrix, named, &chain), "\"rain\"", "0.9");
    assert_invalid(
        markov_chain_from_rows(on->engine, VECTOR(0, 1), VECTOR(0), VECTOR(1), named, &chain),
        "state_names has 3", "1 states");
    const char *const twice[] = {"a", "b", "a"};
    assert_invalid(markov_chain_create(on->engine, &matrix,
                                       OPTIONS(.state_names = twice, .state_name_count = 3),
                                       &chain),
                   "state_names[2]");

    assert_ok(markov_chain_from_edges(on->engine, 0, VECTOR(0, 1, 2), VECTOR(1, 2, 0), NULL, named,
                                      &chain));
    assert_string_equal(describe(scratch_chain(chain)).state_names[2], "snow");
    int64_t state = -1;
    assert_ok(markov_chain_find(chain, "rain", &state));
    assert_int_equal(state, 1);
    assert_invalid(markov_chain_find(chain, "hail", &state), "\"hail\"");
}

static markov_status from_rows(const target *on, const markov_array *starts,
                               const markov_array *targets, const markov_array *values) {
    markov_chain *chain = NULL;
    const markov_status status =
        markov_chain_from_rows(on->engine, starts, targets, values, NULL, &chain);
    assert_null(chain);
    return status;
}

static void refuses_bad_rows(const target *on) {
    const markov_array *two = VECTOR(0, 1);
    const markov_array *ones = VECTOR(1, 1);
    const markov_array *starts = VECTOR(0, 1, 2);
    assert_invalid(from_rows(on, VECTOR(0), two, ones), "starts has 1 entries");
    assert_invalid(from_rows(on, VECTOR(1, 1, 2), two, ones), "starts[0]");
    assert_invalid(from_rows(on, VECTOR(0, 1, 1), two, ones), "starts[2]", "must be 2");
    assert_invalid(from_rows(on, VECTOR(0, 2, 1, 2), two, ones), "starts[2]", "less");
    assert_invalid(from_rows(on, starts, VECTOR(0, 2), ones), "targets[1] is 2");
    assert_invalid(from_rows(on, starts, VECTOR(.5, 1), ones), "targets[0]", "whole");
    assert_invalid(from_rows(on, starts, two, VECTOR(1)), "values has 1", "targets has 2");
    assert_invalid(from_rows(on, starts, two, VECTOR(1, NAN)), "values[1]");
    assert_invalid(from_rows(on, starts, two, VECTOR(-1, 1)), "values[0]");
    assert_invalid(from_rows(on, starts, two, VECTOR(1, .9)), "state 1", "0.9");
    assert_invalid(from_rows(on, starts, two, NULL), "values");
}

static markov_status from_edges(const target *on, int64_t states, const markov_array *targets,
                                const markov_array *weights, const markov_chain_options *options) {
    markov_chain *chain = NULL;
    const markov_status status = markov_chain_from_edges(on->engine, states, VECTOR(0, 0), targets,
                                                         weights, options, &chain);
    assert_null(chain);
    return status;
}

static void refuses_bad_edges_and_options(const target *on) {
    const markov_array *loops = VECTOR(0, 0);
    assert_invalid(from_edges(on, -1, loops, NULL, NULL), "states is -1");
    assert_invalid(from_edges(on, 1, VECTOR(0, 1), NULL, NULL), "targets[1] is 1");
    assert_invalid(from_edges(on, 0, VECTOR(0, -1), NULL, NULL), "targets[1] is -1");
    assert_invalid(from_edges(on, 0, VECTOR(0, 1e12), NULL, NULL), "targets[1]");
    assert_invalid(from_edges(on, 0, VECTOR(0), NULL, NULL), "targets has 1", "sources has 2");
    assert_invalid(from_edges(on, 0, loops, VECTOR(1, INFINITY), NULL), "weights[1]");
    assert_invalid(from_edges(on, 0, loops, VECTOR(1e308, 1e308), NULL), "state 0", "float64");
    assert_invalid(from_edges(on, 0, loops, NULL, OPTIONS(.damping = 1.5)), "damping is 1.5");
    assert_invalid(from_edges(on, 0, loops, NULL, OPTIONS(.damping = NAN)), "damping");
    assert_invalid(from_edges(on, 0, loops, NULL, OPTIONS(.dangling = 4)), "dangling is 4");
    assert_invalid(from_edges(on, 2, loops, NULL, OPTIONS(.restart = loops)), "restart sums to 0");
    assert_invalid(from_edges(on, 2, loops, NULL, OPTIONS(.restart = VECTOR(1, -1))), "restart[1]");
    assert_invalid(from_edges(on, 3, loops, NULL, OPTIONS(.restart = VECTOR(1, 1))), "restart",
                   "shape");
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(ONCE, rows_may_be_unordered_and_repeat),
        TEST_ON(ONCE, edges_are_followed_in_proportion),
        TEST_ON(ONCE, dense_and_sparse_follow_each_dangling_rule),
        TEST_ON(ONCE, normalised_rows_are_counted),
        TEST_ON(ONCE, states_go_by_name),
        TEST_ON(ONCE, refuses_bad_rows),
        TEST_ON(ONCE, refuses_bad_edges_and_options),
    };
    return RUN_TESTS(tests);
}
