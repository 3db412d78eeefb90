/* Large and stiff sparse chains, and the honesty of an iteration's error estimate. */
#include "support/flows.h"
#include "support/random.h"
#include "support/targets.h"

/** Asserts that the long run converges by `method` to `expected`, which it frees with the chain. */
static markov_converge_report assert_reaches(markov_chain *chain, double *expected, int64_t states,
                                             markov_converge_method method) {
    double *found = ALLOCATE(double, states);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, states);
    const markov_converge_options options = {sizeof options, .method = method};
    SIZED(markov_converge_report, outcome);
    assert_ok(markov_converge(chain, NULL, &options, &result, &outcome, NULL));
    assert_true(outcome.converged);
    assert_near(l1_distance(found, expected, states), 0, fmin(outcome.error_estimate, 1e-10));
    assert_near(outcome.residual, 0, 1e-10);
    markov_chain_destroy(chain);
    free(found);
    free(expected);
    return outcome;
}

static markov_converge_report assert_balances(const target *on, edge_list graph,
                                              markov_converge_method method) {
    double *expected = flow_shares(&graph);
    return assert_reaches(chain_of_flows(on->engine, &graph, NULL), expected, graph.states, method);
}

/** Adds a block of random one-way triangles, which is not reversible and fills in when eliminated.
 * A tenth of its states are coupled to earlier ones. */
static void add_block(edge_list *graph, rng *random, int64_t size, double coupling) {
    const int64_t first = graph->states;
    const double scale = 1 + 3 * random_uniform(random);
    graph->states += size;
    for (int64_t a = first; a < graph->states; ++a) {
        push_edge(graph, a, a + 1 < graph->states ? a + 1 : first, scale);
        for (int triangle = 0; triangle < 3; ++triangle) {
            const int64_t b = first + random_below(random, size);
            const int64_t c = first + random_below(random, size);
            const double weight = scale * random_uniform(random);
            push_edge(graph, a, b, weight);
            push_edge(graph, b, c, weight);
            push_edge(graph, c, a, weight);
        }
        if (first > 0 && (a - first) % 10 == 0) {
            push_both_ways(graph, a, random_below(random, first), coupling);
        }
    }
}

static void two_random_blocks_of_5000_states(const target *on) {
    rng random = {1};
    edge_list graph = {0};
    add_block(&graph, &random, 5000, 0);
    add_block(&graph, &random, 5000, 1e-9);
    assert_int_equal(assert_balances(on, graph, MARKOV_CONVERGE_AUTO).method,
                     MARKOV_CONVERGE_ITERATION);
}

static void many_unequal_blocks_with_unequal_couplings(const target *on) {
    rng random = {2};
    edge_list graph = {0};
    for (int64_t block = 0; block < 60; ++block) {
        add_block(&graph, &random, 2 + 2000 / (1 + block * block),
                  pow(10, -30 * random_uniform(&random)));
    }
    assert_balances(on, graph, MARKOV_CONVERGE_ITERATION);
}

static void a_slow_grid(const target *on) {
    enum { SIDE = 100 };
    rng random = {3};
    edge_list graph = {.states = (int64_t)SIDE * SIDE};
    for (int64_t state = 0; state < graph.states; ++state) {
        if ((state + 1) % SIDE != 0) {
            push_both_ways(&graph, state, state + 1, random_uniform(&random));
        }
        if (state + SIDE < graph.states) {
            push_both_ways(&graph, state, state + SIDE, random_uniform(&random));
        }
    }
    assert_balances(on, graph, MARKOV_CONVERGE_ITERATION);
}

/** The distribution is geometric. With the stronger drift, most of it underflows. */
static void birth_and_death_of_100000_states(const target *on) {
    enum { STATES = 100000 };
    const struct {
        double up;
        markov_converge_method method;
    } runs[] = {{.49999, MARKOV_CONVERGE_AUTO},
                {.3, MARKOV_CONVERGE_AUTO},
                {.49999, MARKOV_CONVERGE_ITERATION}};
    for (int64_t run = 0; run < COUNT(runs); ++run) {
        describe_case("run %d", (int)run);
        const double up = runs[run].up;
        const double log_ratio = log1p((2 * up - 1) / (1 - up));
        double *expected = ALLOCATE(double, STATES);
        edge_list graph = {.states = STATES};
        for (int64_t state = 0; state < STATES; ++state) {
            push_edge(&graph, state, state + 1 < STATES ? state + 1 : state, up);
            push_edge(&graph, state, state > 0 ? state - 1 : state, 1 - up);
            expected[state] =
                exp((double)state * log_ratio) * expm1(log_ratio) / expm1(STATES * log_ratio);
        }
        assert_reaches(chain_of_flows(on->engine, &graph, NULL), expected, STATES,
                       runs[run].method);
    }
}

/** A line whose rates span 200 orders of magnitude has wells and barriers beyond float64's range.
 * The other shapes are a ring with short cuts, and a random graph with several classes. */
static edge_list nasty_chain(rng *random, int shape) {
    static const double spans[] = {3, 20, 200};
    const double span = spans[random_below(random, COUNT(spans))];
    const int64_t n = 2 + random_below(random, 120);
    edge_list graph = {.states = n};
    for (int64_t state = 0; state < n; ++state) {
        const int64_t onward = shape == 2   ? random_below(random, n)
                               : shape == 1 ? (state + 1) % n
                                            : state + (state + 1 < n);
        const int64_t other = shape == 0 ? state - (state > 0) : random_below(random, n);
        for (int edge = 0; edge < 2; ++edge) {
            const double exponent = span * pow(random_uniform(random), 3);
            const bool stays = shape == 2 && state % 16 == 0;
            push_edge(&graph, state,
                      stays       ? state
                      : edge == 0 ? onward
                                  : other,
                      pow(10, -exponent));
        }
    }
    return graph;
}

static void the_estimate_covers_the_error(const target *on) {
    enum { CHAINS = 900 };
    int converged = 0;
    for (int seed = 0; seed < CHAINS; ++seed) {
        describe_case("seed %d", seed);
        rng random = {seed};
        edge_list graph = nasty_chain(&random, seed % 3);
        markov_chain *chain = chain_of_flows(on->engine, &graph, NULL);
        double found[2][128];
        SIZED(markov_converge_report, outcome);
        for (int run = 0; run < 2; ++run) {
            const markov_array result = markov_vector(found[run], MARKOV_FLOAT64, graph.states);
            const markov_converge_options options = {
                sizeof options, .tolerance = seed % 2 ? 1e-4 : 1e-10,
                .method = run == 0 ? MARKOV_CONVERGE_ELIMINATION : MARKOV_CONVERGE_ITERATION};
            assert_ok(markov_converge(chain, NULL, &options, &result, &outcome, NULL));
        }
        const double error = l1_distance(found[0], found[1], graph.states);
        assert_that(error <= outcome.error_estimate + 1e-14, "the error %g passes its estimate %g",
                    error, outcome.error_estimate);
        converged += outcome.converged;
        markov_chain_destroy(chain);
    }
    assert_in_range(converged, CHAINS * 3 / 4, CHAINS - 1);
}

/** Two blocks that 400 products cannot pay to eliminate, joined by a barrier of 1e-400. */
static void a_chain_that_defeats_both_methods_is_reported(const target *on) {
    enum { BLOCK = 8000, PATH = 8 };
    rng random = {4};
    edge_list graph = {0};
    add_block(&graph, &random, BLOCK, 0);
    add_block(&graph, &random, BLOCK, 0);
    const int64_t first = graph.states;
    graph.states += PATH;
    push_edge(&graph, 0, first, 1e-100);
    push_edge(&graph, BLOCK, first + PATH - 1, 1e-100);
    for (int64_t step = 0; step < PATH; ++step) {
        const bool climbs = 2 * step < PATH;
        push_edge(&graph, first + step, step > 0 ? first + step - 1 : 0, climbs ? 1 : 1e-100);
        push_edge(&graph, first + step, step + 1 < PATH ? first + step + 1 : BLOCK,
                  climbs ? 1e-100 : 1);
    }
    markov_chain *chain = chain_of_flows(on->engine, &graph, NULL);
    double *found = ALLOCATE(double, graph.states);
    const markov_array result = markov_vector(found, MARKOV_FLOAT64, graph.states);
    const markov_converge_options options = {sizeof options, .max_steps = 400};
    SIZED(markov_converge_report, outcome);
    assert_ok(markov_converge(chain, NULL, &options, &result, &outcome, NULL));
    assert_false(outcome.converged);
    assert_int_equal(outcome.method, MARKOV_CONVERGE_ITERATION);
    assert_true(isinf(outcome.error_estimate));
    double total = 0;
    for (int64_t state = 0; state < graph.states; ++state) {
        total += found[state];
    }
    assert_near(total, 1, 1e-12);
    markov_chain_destroy(chain);
    free(found);
}

int main(void) {
    const int where = FAST_TARGETS | FLOAT64_ONLY | BEST_INSTRUCTION_SET;
    const target_test tests[] = {
        TEST_ON(where, two_random_blocks_of_5000_states),
        TEST_ON(where, many_unequal_blocks_with_unequal_couplings),
        TEST_ON(ONCE, a_slow_grid),
        TEST_ON(ONCE, birth_and_death_of_100000_states),
        TEST_ON(ONCE, the_estimate_covers_the_error),
        TEST_ON(ONCE, a_chain_that_defeats_both_methods_is_reported),
    };
    return RUN_TESTS(tests);
}
