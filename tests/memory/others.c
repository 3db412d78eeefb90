/* The scenes of engines, executors, distributions and particle filters. */
#include "sweep.h"

#include <math.h>

enum { ROWS = 3, PARTICLES = 64 };

static const double values[ROWS] = {0.5, 0.25, 2};

static void engines(markov_engine *engine, const void *device) {
    markov_engine *made = NULL;
    int64_t bytes = 0;
    SWEEP(markov_engine_create(WITH(markov_engine_options, .device = device), &made));
    SWEEP(markov_engine_set(engine, "instruction_set", "baseline"));
    SWEEP(markov_engine_device_memory(engine, &bytes));
    markov_engine_destroy(made);
}

static void executors(markov_engine *engine, const void *unused) {
    (void)engine;
    (void)unused;
    const markov_array own = markov_vector(values, MARKOV_FLOAT64, ROWS);
    const markov_array copies = markov_vector((const int32_t[]){2, 0, 1}, MARKOV_INT32, ROWS);
    markov_executor *executor = NULL;
    markov_executor *made = NULL;
    markov_items *items = NULL;
    NEED(markov_executor_create(NULL, &executor));
    SWEEP(markov_executor_create(NULL, &made));
    SWEEP(markov_executor_describe(executor, WITH(markov_executor_info, .rank = 0)));
    SWEEP(markov_executor_agree(executor, MARKOV_OK, NULL));
    SWEEP(markov_executor_max(executor, &own, REAL_VECTOR(1)));
    SWEEP(markov_executor_sum(executor, &own, REAL_VECTOR(1)));
    SWEEP(markov_executor_log_sum_exp(executor, &own, REAL_VECTOR(1)));
    SWEEP(markov_executor_cumulative_sum(executor, &own, REAL_VECTOR(ROWS)));
    SWEEP(markov_executor_broadcast(executor, 0, REAL_VECTOR(ROWS)));
    SWEEP(markov_executor_gather(executor, 0, &own, NULL, &items));
    SWEEP(markov_executor_redistribute(executor, &own, NULL, &copies, &items));
    if (items == NULL) {
        NEED(markov_executor_gather(executor, 0, &own, NULL, &items));
    }
    markov_items_info *info = WITH(markov_items_info, .values = {0});
    SWEEP(markov_items_describe(items, info));
    NEED(markov_items_describe(items, info));
    note(info->values.data, sizeof values);
    markov_items_destroy(items);
    markov_executor_destroy(made);
    markov_executor_destroy(executor);
}

static void distributions(markov_engine *engine, const void *unused) {
    (void)unused;
    const markov_array given = markov_vector(values, MARKOV_FLOAT64, ROWS);
    const markov_parameter parameters[] = {{"shapes", given}, {"scales", given}};
    const markov_distribution *gamma = WITH(markov_distribution, .family = "gamma",
                                            .parameters = parameters, .parameter_count = 2);
    SWEEP(markov_distribution_evaluate(engine, gamma, MARKOV_QUANTITY_CDF, &given, NULL,
                                       REAL_VECTOR(ROWS)));
    SWEEP(markov_distribution_sample(engine, gamma, 1, NULL, REAL_VECTOR(ROWS)));
}

/* The pool starts several threads, so a failure can come when some already run. */
static void many_threads(markov_engine *unused, const void *device) {
    (void)unused;
    enum { DRAWS = 60000 };
    const markov_parameter rates = {"rates", markov_vector(values, MARKOV_FLOAT64, 1)};
    markov_engine *engine = NULL;
    NEED(
        markov_engine_create(WITH(markov_engine_options, .device = device, .threads = 3), &engine));
    SWEEP(markov_distribution_sample(engine,
                                     WITH(markov_distribution, .family = "exponential",
                                          .parameters = &rates, .parameter_count = 1),
                                     1, NULL, REAL_VECTOR(DRAWS)));
    markov_engine_destroy(engine);
}

static int32_t draw(void *unused, const markov_particle_batch *batch) {
    (void)unused;
    for (int64_t index = 0; index < batch->count; ++index) {
        batch->particles[index] = batch->normals[index];
    }
    return 0;
}

static int32_t weigh(void *unused, const markov_particle_batch *batch) {
    (void)unused;
    for (int64_t index = 0; index < batch->count; ++index) {
        batch->log_densities[index] = -4 * fabs(batch->particles[index] - batch->observation[0]);
    }
    return 0;
}

static void particles(markov_engine *engine, const void *unused) {
    (void)unused;
    const markov_array seen = markov_vector(values, MARKOV_FLOAT64, ROWS);
    const markov_array half = markov_matrix(values, MARKOV_FLOAT64, 1, 1);
    const markov_parameter parameters[] = {
        {"initial_mean", markov_vector(values, MARKOV_FLOAT64, 1)},
        {"initial_covariance", half},
        {"transition", half},
        {"transition_covariance", half},
        {"observation", half},
        {"observation_covariance", half}};
    const markov_particle_model *models[] = {
        WITH(markov_particle_model, .kind = "linear_gaussian", .parameters = parameters,
             .parameter_count = COUNT(parameters)),
        WITH(markov_particle_model, .dimensions = 1, .normals = 1, .initialise = draw,
             .propagate = draw, .weigh = weigh)};
    for (int64_t index = 0; index < COUNT(models); ++index) {
        SWEEP(markov_particle_filter(
            engine, models[index], &seen, WITH(markov_particle_options, .particles = PARTICLES),
            WITH(markov_particle_outputs, .means = REAL_MATRIX(ROWS, 1)), NULL, NULL));
    }
}

void sweep_others(void) {
    sweep_once("engines", engines, "cpu");
    sweep_once("engines", engines, "reference");
    sweep_once("engines", engines, "auto");
    sweep_once("executors", executors, NULL);
    sweep("distributions", distributions, NULL);
    sweep_once("threads", many_threads, "cpu");
    sweep("particles", particles, NULL);
}
