#include "support/particles.h"

#include "support/random.h"

const linear_system drifting_level = {1, 1, {0.5}, {2}, {0.9}, {0.3}, {1.5}, {0.8}};

const linear_system coupled_system = {
    3,
    2,
    {0.5, -0.3, 0.1},
    {1, 0.3, -0.2, 0.3, 0.8, 0.1, -0.2, 0.1, 0.6},
    {0.7, 0.2, 0, -0.3, 0.6, 0.1, 0.1, 0, 0.5},
    {0.5, 0.2, 0.1, 0.2, 0.4, -0.1, 0.1, -0.1, 0.3},
    {1, 0.5, 0, -0.4, 0.2, 1},
    {1.2, 0.5, 0.5, 0.9},
};

const double regime_initial[REGIMES] = {0.5, 0.3, 0.2};
const double regime_transitions[REGIMES * REGIMES] = {0.7, 0.2, 0.1, 0.1, 0.8, 0.1, 0.3, 0, 0.7};
const double regime_means[REGIMES] = {-1, 0.2, 1.5};

static particle_problem observed(int64_t dimensions, int64_t steps, int64_t columns) {
    particle_problem made = {.model = {.struct_size = sizeof made.model},
                             .dimensions = dimensions,
                             .steps = steps,
                             .columns = columns,
                             .rows = SCRATCH(double, steps *columns)};
    rng random = {5};
    for (int64_t step = 0; step < steps; ++step) {
        for (int64_t column = 0; column < columns; ++column) {
            const bool is_missing =
                step == 4 || (columns > 1 &&
                              ((step == 2 && column == 0) || (step == 3 && column == columns - 1)));
            const double value =
                sin(0.5 * (double)(step + 3 * column)) + 0.5 * random_normal(&random);
            made.rows[step * columns + column] = is_missing ? NAN : value;
        }
    }
    return made;
}

static void add_parameter(particle_problem *to, const char *name, const double *values,
                          int64_t rows, int64_t columns) {
    if (!to->parameters) {
        to->model.parameters = to->parameters = SCRATCH(markov_parameter, 6);
    }
    double *copy = SCRATCH(double, rows *columns);
    memcpy(copy, values, (size_t)(rows * columns) * sizeof *copy);
    to->parameters[to->model.parameter_count++] =
        (markov_parameter){name, markov_matrix(copy, MARKOV_FLOAT64, rows, columns)};
}

particle_problem linear_problem(const linear_system *system, int64_t steps) {
    const int64_t side = system->dimensions;
    const int64_t columns = system->columns;
    particle_problem made = observed(side, steps, columns);
    made.model.kind = "linear_gaussian";
    add_parameter(&made, "initial_mean", system->initial_mean, side, 1);
    add_parameter(&made, "initial_covariance", system->initial_covariance, side, side);
    add_parameter(&made, "transition", system->transition, side, side);
    add_parameter(&made, "transition_covariance", system->transition_covariance, side, side);
    add_parameter(&made, "observation", system->observation, columns, side);
    add_parameter(&made, "observation_covariance", system->observation_covariance, columns,
                  columns);
    return made;
}

particle_problem volatility_problem(double mean, double persistence, double deviation,
                                    int64_t steps) {
    particle_problem made = observed(1, steps, 1);
    made.model.kind = "stochastic_volatility";
    add_parameter(&made, "mean", &mean, 1, 1);
    add_parameter(&made, "persistence", &persistence, 1, 1);
    add_parameter(&made, "deviation", &deviation, 1, 1);
    return made;
}

static int64_t regime_of(const double *particle) {
    return (int64_t)(particle[1] + 2 * particle[2]);
}

static int32_t draw_regimes(void *user_data, const markov_particle_batch *batch) {
    (void)user_data;
    for (int64_t i = 0; i < batch->count; ++i) {
        double *particle = batch->particles + i * REGIMES;
        const double *chances =
            batch->step == 0 ? regime_initial : regime_transitions + regime_of(particle) * REGIMES;
        const double draw = batch->uniforms[i];
        particle[0] = draw < chances[0];
        particle[2] = draw >= chances[0] + chances[1];
        particle[1] = 1 - particle[0] - particle[2];
    }
    return 0;
}

static int32_t weigh_regimes(void *user_data, const markov_particle_batch *batch) {
    (void)user_data;
    for (int64_t i = 0; i < batch->count; ++i) {
        const double gap =
            batch->observation[0] - regime_means[regime_of(batch->particles + i * REGIMES)];
        batch->log_densities[i] = -(log(2 * M_PI) + gap * gap) / 2;
    }
    return 0;
}

particle_problem regime_problem(int64_t steps) {
    particle_problem made = observed(REGIMES, steps, 1);
    made.model.dimensions = REGIMES;
    made.model.uniforms = 1;
    made.model.initialise = made.model.propagate = draw_regimes;
    made.model.weigh = weigh_regimes;
    return made;
}

particle_result try_particles(markov_engine *engine, const particle_problem *given,
                              markov_particle_options options) {
    markov_executor_info place = {.struct_size = sizeof place, .ranks = 1};
    if (options.executor) {
        assert_ok(markov_executor_describe(options.executor, &place));
    }
    const int64_t steps = given->steps;
    const int64_t side = given->dimensions;
    const int64_t first = options.particles * place.rank / place.ranks;
    const int64_t count = options.particles * (place.rank + 1) / place.ranks - first;
    particle_result result = {.means = SCRATCH(double, steps *side),
                              .covariances = SCRATCH(double, steps *side *side),
                              .effective_sizes = SCRATCH(double, steps),
                              .first = first,
                              .count = count,
                              .particles = SCRATCH(double, count *side),
                              .log_weights = SCRATCH(double, count),
                              .summary = {.struct_size = sizeof result.summary},
                              .report = {.struct_size = sizeof result.report}};
    const markov_array rows = markov_matrix(given->rows, MARKOV_FLOAT64, steps, given->columns);
    const markov_array arrays[] = {
        markov_matrix(result.means, MARKOV_FLOAT64, steps, side),
        {result.covariances, MARKOV_FLOAT64, 3, {steps, side, side}, {0}},
        markov_vector(result.effective_sizes, MARKOV_FLOAT64, steps),
        markov_matrix(result.particles, MARKOV_FLOAT64, count, side),
        markov_vector(result.log_weights, MARKOV_FLOAT64, count)};
    const markov_particle_outputs outputs = {sizeof outputs, &arrays[0], &arrays[1],
                                             &arrays[2],     &arrays[3], &arrays[4]};
    options.struct_size = sizeof options;
    result.status = markov_particle_filter(engine, &given->model, &rows, &options, &outputs,
                                           &result.summary, &result.report);
    return result;
}

particle_result run_particles(markov_engine *engine, const particle_problem *given,
                              markov_particle_options options) {
    const particle_result result = try_particles(engine, given, options);
    assert_ok(result.status);
    return result;
}
