/* The scenes of Markov chains. */
#include "sweep.h"

#define EDGES(array) markov_vector(array, MARKOV_INT32, COUNT(array))

enum { STATES = 5, LARGE = 260 };

typedef struct chain_kind {
    const char *name;
    bool is_sparse;
    double damping;
    int32_t method;
    int64_t closed_classes;
} chain_kind;

static const double matrix[STATES][STATES] = {{0.2, 0.3, 0.1, 0, 0.4},
                                              {0.5, 0, 0, 0.5, 0},
                                              {0, 0, 0.25, 0.75, 0},
                                              {0, 0, 0.5, 0.5, 0},
                                              {0, 0, 0, 0, 1}};
static const int32_t starts[] = {0, 4, 6, 8, 10, 11};
static const int32_t sources[] = {0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4};
static const int32_t targets[] = {0, 1, 2, 4, 0, 3, 2, 3, 2, 3, 4};
static const double values[] = {0.2, 0.3, 0.1, 0.4, 0.5, 0.5, 0.25, 0.75, 0.5, 0.5, 1};
static const char *const names[] = {"a", "b", "c", "d", "a name that needs a block of its own"};

static void note_chain(markov_chain *chain) {
    if (chain != NULL) {
        const double weights[STATES] = {1, 2, 3, 4, 5};
        const markov_array start = markov_vector(weights, MARKOV_FLOAT64, STATES);
        NEED(markov_step(chain, &start, 1, NULL, REAL_VECTOR(STATES), NULL));
    }
    markov_chain_destroy(chain);
}

static markov_status create(markov_engine *engine, const chain_kind *kind, markov_chain **chain) {
    const markov_chain_options *options = WITH(markov_chain_options, .damping = kind->damping,
                                               .state_names = names, .state_name_count = STATES);
    const markov_array dense = markov_matrix(matrix, MARKOV_FLOAT64, STATES, STATES);
    const markov_array rows[] = {EDGES(starts), EDGES(targets),
                                 markov_vector(values, MARKOV_FLOAT64, COUNT(values))};
    return kind->is_sparse
               ? markov_chain_from_rows(engine, &rows[0], &rows[1], &rows[2], options, chain)
               : markov_chain_create(engine, &dense, options, chain);
}

static void creation(markov_engine *engine, const void *subject) {
    const chain_kind *kind = subject;
    const markov_array edges[] = {EDGES(sources), EDGES(targets)};
    const markov_observations *path = WITH(markov_observations, .values = edges[1]);
    const markov_estimate_options *options =
        WITH(markov_estimate_options, .sparse = kind->is_sparse, .confidence = 0.9);
    markov_chain *chain = NULL;
    SWEEP(create(engine, kind, &chain));
    SWEEP(markov_chain_from_edges(engine, STATES, &edges[0], &edges[1], NULL, NULL, &chain));
    SWEEP(markov_chain_estimate(engine, path, STATES, options, &chain, NULL));
    note_chain(chain);
}

static void questions(markov_engine *engine, const void *subject) {
    const chain_kind *kind = subject;
    const markov_converge_options *options = WITH(markov_converge_options, .method = kind->method);
    const markov_array start = markov_vector(matrix[0], MARKOV_FLOAT64, STATES);
    const markov_array goal = markov_vector(&targets[2], MARKOV_INT32, 1);
    markov_chain *chain = NULL;
    NEED(create(engine, kind, &chain));
    int64_t state = 0;
    SWEEP(markov_chain_describe(chain, WITH(markov_chain_info, .states = 0)));
    SWEEP(markov_chain_find(chain, names[4], &state));
    SWEEP(markov_chain_get(chain, "transitions",
                           kind->is_sparse ? REAL_VECTOR(COUNT(values))
                                           : REAL_MATRIX(STATES, STATES)));
    SWEEP(markov_step(chain, &start, 100, NULL, REAL_VECTOR(STATES), NULL));
    SWEEP(markov_converge(chain, &start, options, REAL_VECTOR(STATES), NULL, NULL));
    SWEEP(markov_classify(chain, NULL, WHOLE_VECTOR(STATES), WHOLE_VECTOR(STATES),
                          WHOLE_VECTOR(STATES), WITH(markov_structure_report, .classes = 0)));
    SWEEP(markov_stationary(chain, options, REAL_VECTOR(STATES), NULL, NULL));
    SWEEP(markov_reversibility(chain, 0, NULL, WITH(markov_balance_report, .reversible = 0)));
    SWEEP(markov_absorption(chain, options, REAL_MATRIX(STATES, kind->closed_classes),
                            REAL_VECTOR(STATES), NULL, NULL));
    SWEEP(markov_hitting(chain, &goal, NULL, options, REAL_VECTOR(STATES), REAL_VECTOR(STATES),
                         NULL, NULL));
    SWEEP(markov_visits(chain, &start, options, REAL_VECTOR(STATES), NULL, NULL));
    SWEEP(markov_passage_times(chain, NULL, REAL_MATRIX(STATES, STATES)));
    SWEEP(markov_eigenvalues(chain, 4, NULL, REAL_MATRIX(4, 2), NULL, NULL));
    SWEEP(markov_mixing_time(chain, 0, NULL, number(), NULL));
    SWEEP(markov_simulate(chain, WITH(markov_simulate_options, .start = &start),
                          WHOLE_MATRIX(2, 10)));
    note(&state, sizeof state);
    markov_chain_destroy(chain);
}

/* Large enough for the sparse elimination. */
static void large_chain(markov_engine *engine, const void *unused) {
    (void)unused;
    int32_t from[2 * LARGE];
    int32_t to[2 * LARGE];
    for (int32_t edge = 0; edge < 2 * LARGE; ++edge) {
        from[edge] = edge / 2;
        to[edge] = edge % 2 == 0 ? (edge / 2 + 1) % LARGE : edge / 6;
    }
    const markov_array edges[] = {EDGES(from), EDGES(to)};
    markov_chain *chain = NULL;
    NEED(markov_chain_from_edges(engine, LARGE, &edges[0], &edges[1], NULL,
                                 WITH(markov_chain_options, .normalise = 1), &chain));
    SWEEP(markov_stationary(chain,
                            WITH(markov_converge_options, .method = MARKOV_CONVERGE_ELIMINATION),
                            REAL_VECTOR(LARGE), NULL, NULL));
    markov_chain_destroy(chain);
}

/* Large enough for iterative eigenvalues, which come quickly since few of them differ. */
static void star_chain(markov_engine *engine, const void *unused) {
    (void)unused;
    int32_t from[2 * LARGE + 2] = {1, 2};
    int32_t to[2 * LARGE + 2] = {1, 3};
    for (int32_t state = 0; state < LARGE; ++state) {
        from[2 + state] = to[2 + LARGE + state] = state;
    }
    const markov_array edges[] = {EDGES(from), EDGES(to)};
    markov_chain *chain = NULL;
    NEED(markov_chain_from_edges(engine, LARGE, &edges[0], &edges[1], NULL,
                                 WITH(markov_chain_options, .normalise = 1), &chain));
    SWEEP(markov_eigenvalues(chain, 2, NULL, REAL_MATRIX(2, 2), NULL, NULL));
    markov_chain_destroy(chain);
}

void sweep_chains(void) {
    static const chain_kind kinds[] = {
        {"dense chain", false, 0, MARKOV_CONVERGE_ELIMINATION, 2},
        {"sparse chain", true, 0, MARKOV_CONVERGE_ITERATION, 2},
        {"damped chain", true, 0.85, MARKOV_CONVERGE_AUTO, 1},
    };
    for (int64_t index = 0; index < COUNT(kinds); ++index) {
        sweep_once(kinds[index].name, creation, &kinds[index]);
        sweep(kinds[index].name, questions, &kinds[index]);
    }
    sweep_once("large chain", large_chain, NULL);
    sweep_once("star chain", star_chain, NULL);
}
