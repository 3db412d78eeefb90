/* Forecasts, against enumeration and closed forms. */
#include "support/enumerate.h"
#include "support/generate.h"
#include "support/predict.h"

typedef struct tables {
    markov_array probabilities;
    markov_array means;
    markov_array quantiles;
    markov_array levels;
    markov_forecast_outputs outputs;
} tables;

static markov_array new_table(int64_t sequences, int64_t horizon, int64_t third, int64_t fourth) {
    return (markov_array){SCRATCH(double, (sequences * horizon * third * fourth)),
                          MARKOV_FLOAT64,
                          4,
                          {sequences, horizon, third, fourth},
                          {0}};
}

/** Without levels there are no quantiles. */
static tables *new_tables(const markov_model *model, int64_t sequences, int64_t horizon,
                          const double *levels, int64_t count) {
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(model, &info));
    tables *made = SCRATCH(tables, 1);
    *made = (tables){new_table(sequences, horizon, info.states, 1),
                     new_table(sequences, horizon, info.columns, 1),
                     new_table(sequences, horizon, info.columns, count),
                     markov_vector(levels, MARKOV_FLOAT64, count),
                     {sizeof made->outputs, &made->probabilities, &made->means,
                      levels ? &made->quantiles : NULL, levels ? &made->levels : NULL}};
    return made;
}

static markov_status forecast(const markov_model *model, markov_observations observations,
                              const tables *into) {
    return markov_forecast(model, &observations, into->means.shape[1], NULL, &into->outputs, NULL,
                           NULL, NULL);
}

/** Forecasts one sequence both from the observations and from a stream, which must agree. */
static const tables *forecast_both_ways(const markov_model *model, markov_observations observations,
                                        int64_t horizon, const double *levels, int64_t count) {
    const tables *batch = new_tables(model, 1, horizon, levels, count);
    const tables *streamed = new_tables(model, 1, horizon, levels, count);
    markov_stream *stream = new_stream(model, 0);
    assert_ok(forecast(model, observations, batch));
    assert_ok(markov_stream_push_block(stream, &observations, NULL));
    assert_ok(markov_stream_forecast(stream, horizon, NULL, &streamed->outputs));
    const int64_t cells = horizon * batch->means.shape[2];
    assert_all_near(streamed->probabilities.data, batch->probabilities.data,
                    horizon * batch->probabilities.shape[2], 1e-9);
    assert_all_near(streamed->means.data, batch->means.data, cells, 1e-9);
    assert_all_near(streamed->quantiles.data, batch->quantiles.data, cells * count, 1e-8);
    return batch;
}

static double mixed_cdf(const hmm *model, const double *weights, int64_t column, double value) {
    double total = 0;
    for (int64_t state = 0; state < model->states; ++state)
        total += weights[state] * marginal_cdf(model, state, column, value);
    return total;
}

static double mixed_mean(const hmm *model, const double *weights, int64_t column) {
    double total = 0;
    for (int64_t i = 0; i < model->states * model->width; ++i) {
        const int64_t place = i % model->width;
        total += weights[i / model->width] * model->emissions[i] *
                 (double)(model->family == CATEGORICAL ? place : place == column);
    }
    return total;
}

/* The future is the end of a longer sequence, whose last rows are missing. */
static void equals_enumeration(const target *on) {
    enum { HORIZON = 3, ROWS = 4 };
    const double levels[] = {1e-6, .1, .5, .975};
    for (emission_family family = 0; family <= CATEGORICAL; ++family)
        for (model_dynamics dynamics = 0; dynamics < DYNAMICS_COUNT; ++dynamics) {
            if (on->compiles_slowly && family != POISSON)
                continue;
            const recipe from = {family, dynamics, .states = 3, .seed = 5, .missing = true};
            const problem given = random_problem(from, LENGTHS(ROWS));
            const problem longer = cut_or_padded(&given, ROWS + HORIZON);
            const double *right = enumerate_paths(&longer).of[SMOOTH].output + 3 * ROWS;
            const tables *found =
                forecast_both_ways(create_model(on->engine, &given.model), observations_of(&given),
                                   HORIZON, levels, COUNT(levels));
            assert_all_near(found->probabilities.data, right, 3 * HORIZON, 1e-9);
            const int64_t columns = column_count(&given.model);
            for (int64_t cell = 0; cell < HORIZON * columns; ++cell) {
                const double *weights = right + 3 * (cell / columns);
                const int64_t column = cell % columns;
                assert_near(((double *)found->means.data)[cell],
                            mixed_mean(&given.model, weights, column), 1e-9);
                for (int64_t i = 0; i < COUNT(levels); ++i) {
                    const double value =
                        ((double *)found->quantiles.data)[cell * COUNT(levels) + i];
                    const double reached = mixed_cdf(&given.model, weights, column, value);
                    if (is_gaussian(family))
                        assert_near(reached / levels[i], 1, 1e-9);
                    else
                        assert_true(value == floor(value) && reached >= levels[i] &&
                                    mixed_cdf(&given.model, weights, column, value - 1) <
                                        levels[i]);
                }
            }
            release_scratch();
        }
}

static void closed_forms_of_other_families(const target *on) {
    const double levels[] = {1e-12, .25, .75, 1 - 0x1p-50};
    const double e = exp(1);
    const struct {
        const char *family;
        const char *parameters;
        double mean;
        double quantiles[4];
    } cases[] = {
        {"exponential", ONE_STATE "'rates': [2]", .5, {5e-13, log(4. / 3) / 2, M_LN2, 25 * M_LN2}},
        {"zero_inflated_gamma",
         ONE_STATE "'shapes': [1], 'scales': [3], 'zero_probabilities': [0.5]",
         1.5,
         {0, 0, 3 * M_LN2, 147 * M_LN2}},
        /* Geometric, with jumps that end exactly at two of the levels. */
        {"negative_binomial", ONE_STATE "'means': [1], 'dispersions': [1]", 1, {0, 0, 1, 49}},
        {"bernoulli", ONE_STATE "'probabilities': [0.75]", .75, {0, 0, 1, 1}},
        /* Cauchy's distribution. */
        {"student_t",
         ONE_STATE "'locations': [0], 'scales': [1], 'degrees_of_freedom': [1]",
         NAN,
         {-1e12 / M_PI, -1, 1, 0x1p50 / M_PI}},
        {"von_mises",
         ONE_STATE "'means': [1], 'concentrations': [0]",
         NAN,
         {-M_PI, -M_PI / 2, M_PI / 2, M_PI}},
        /* The normal quantiles are from Python's statistics.NormalDist. */
        {"log_normal",
         ONE_STATE "'log_means': [1], 'log_variances': [1]",
         e * sqrt(e),
         {exp(1 - 7.034483825301132), exp(1 - 0.6744897501960817), exp(1 + 0.6744897501960817),
          exp(1 + 7.956038125481531)}},
        {"gaussian_mixture",
         ONE_STATE "'weights': [[0.5, 0.5]], 'means': [[-50, 70]], 'covariances': [[1, 1]]",
         10,
         {-50 - 6.937181428035679, -50, 70, 70 + 7.869777910570139}},
    };
    for (int64_t i = 0; i < COUNT(cases); ++i) {
        const tables *found =
            forecast_both_ways(written_model(on->engine, cases[i].family, cases[i].parameters),
                               rows_of(NULL, 0, 1), 1, levels, 4);
        assert_near(*(double *)found->means.data, cases[i].mean, 1e-12);
        for (int64_t level = 0; level < 4; ++level)
            assert_near(((double *)found->quantiles.data)[level], cases[i].quantiles[level],
                        1e-10 * fabs(cases[i].quantiles[level]));
    }
}

/** I1 / I0, from their power series. */
static double bessel_ratio(double x) {
    double term = 1, first = 0, zeroth = 0;
    for (int k = 0; k < 400; ++k) {
        zeroth += term;
        first += term * x / 2 / (k + 1);
        term *= x * x / 4 / ((k + 1) * (k + 1));
    }
    return first / zeroth;
}

static void the_mean_of_angles_is_their_mean_direction(const target *on) {
    const markov_model *model = written_model(
        on->engine, "von_mises", MIXING "'means': [3, -2], 'concentrations': [0.5, 200]");
    const double a = .6 * bessel_ratio(.5), b = .4 * bessel_ratio(200);
    assert_near(*(double *)forecast_both_ways(model, rows_of(NULL, 0, 1), 1, NULL, 0)->means.data,
                atan2(a * sin(3) + b * sin(-2), a * cos(3) + b * cos(-2)), 1e-12);
}

/* The first two rows are conditioned on, so the states follow the chain alone. */
static void autoregression(const target *on) {
    const markov_model *model =
        written_model(on->engine, "regression",
                      MIXING "'intercepts': [1, -2], 'variances': [1, 4], "
                             "'lag_coefficients': [[0.5, 0.2], [-0.7, 0.1]]");
    const double moves[2][2] = {{.9, .1}, {.3, .7}}, lines[2][3] = {{1, .5, .2}, {-2, -.7, .1}};
    double means[3] = {0};
    for (int path = 0; path < 32; ++path) {
        double weight = path & 1 ? .4 : .6, values[5] = {3, 5};
        for (int t = 1; t < 5; ++t) {
            const int state = path >> t & 1;
            weight *= moves[path >> (t - 1) & 1][state];
            if (t >= 2)
                values[t] = lines[state][0] + lines[state][1] * values[t - 1] +
                            lines[state][2] * values[t - 2];
        }
        for (int step = 0; step < 3; ++step)
            means[step] += weight * values[2 + step];
    }
    const markov_observations past = rows_of(REALS(3, 5), 2, 1);
    assert_all_near(forecast_both_ways(model, past, 3, NULL, 0)->means.data, means, 3, 1e-12);

    const tables *found = forecast_both_ways(model, past, 1, REALS(.3), 1);
    const double value = *(double *)found->quantiles.data;
    assert_near(.696 * erfc((4.1 - value) / sqrt(2)) + .304 * erfc((-5.2 - value) / sqrt(8)), .6,
                1e-12);
    found = forecast_both_ways(model, rows_of(REALS(5), 1, 1), 1, REALS(.3), 1);
    assert_true(isnan(*(double *)found->means.data) && isnan(*(double *)found->quantiles.data));
    assert_fails(forecast(model, past, new_tables(model, 1, 2, REALS(.3), 1)),
                 MARKOV_ERROR_UNSUPPORTED, "autoregression", "one step");
}

static void batches_with_empty_and_impossible_sequences(const target *on) {
    const markov_model *model =
        written_model(on->engine, "categorical", MIXING "'probabilities': [[1, 0, 0], [0, 1, 0]]");
    markov_observations batch = rows_of(REALS(0, 1, 2, 0), 4, 1);
    batch.lengths = (const int64_t[]){2, 0, 1, 1};
    batch.sequences = 4;
    const tables *found = new_tables(model, 4, 1, NULL, 0);
    assert_fails(forecast(model, batch, found), MARKOV_ERROR_IMPOSSIBLE, "sequence 2");
    double scores[4];
    int64_t steps[4];
    const markov_sequence_results each = {sizeof each, 4, scores, steps};
    SIZED(markov_report, report);
    assert_ok(markov_forecast(model, &batch, 1, NULL, &found->outputs, NULL, &each, &report));
    assert_ran_on(on, &report);
    assert_all_near(found->means.data, REALS(.7, .4, NAN, .1), 4, 1e-12);
    assert_all_near(scores, REALS(log(.06), 0, -INFINITY, log(.6)), 4, 1e-12);
}

static void sparse_transitions_and_known_states(const target *on) {
    const markov_model *model =
        written_model(on->engine, "poisson",
                      "'transitions': [1, 0.25, 0.75, 1], 'transition_starts': [0, 1, 3, 4], "
                      "'transition_targets': [1, 0, 2, 0], 'rates': [1, 10, 100]");
    markov_observations past = rows_of(REALS(9), 1, 1);
    const markov_array states = markov_vector(REALS(0), MARKOV_FLOAT64, 1);
    past.labels = &states;
    assert_all_near(forecast_both_ways(model, past, 3, NULL, 0)->means.data, REALS(10, 75.25, 3.25),
                    3, 1e-12);
}

static void what_is_not_exact_is_refused(const target *on) {
    static const char *const models[][3] = {
        {"likelihood", "'initial': [0.6, 0.4], 'transitions': [[0.9, 0.1], [0.3, 0.7]]",
         "likelihood family"},
        {"multinomial", MIXING "'probabilities': [[0.5, 0.5], [0.5, 0.5]]", "multinomial family"},
        {"regression",
         MIXING "'intercepts': [0, 0], 'coefficients': [[1], [1]], 'variances': [1, 1]",
         "future regressors"},
    };
    const markov_observations past = rows_of(REALS(1, 1), 1, 2);
    for (int64_t i = 0; i < COUNT(models); ++i) {
        const markov_model *model = written_model(on->engine, models[i][0], models[i][1]);
        tables *found = new_tables(model, 1, 1, NULL, 0);
        assert_fails(forecast(model, past, found), MARKOV_ERROR_UNSUPPORTED, models[i][2]);
        found->outputs.means = NULL;
        assert_ok(forecast(model, past, found));
        assert_all_near(found->probabilities.data, REALS(.66, .34), 2, 1e-12);
    }
    const markov_model *varying =
        written_model(on->engine, "poisson", "'transitions': [[[1]], [[1]]], 'rates': [[1, 1]]");
    assert_fails(forecast(varying, past, new_tables(varying, 1, 1, NULL, 0)),
                 MARKOV_ERROR_UNSUPPORTED, "a forecast", "time-varying");
}

static void bad_arguments(const target *on) {
    const markov_model *model = written_model(on->engine, "poisson", MIXING "'rates': [1, 2]");
    const markov_stream *stream = new_stream(model, 0);
    tables *found = new_tables(model, 1, 2, REALS(.5, 1), 2);
    assert_invalid(markov_stream_forecast(stream, 2, NULL, &found->outputs), "levels[1] is 1");
    found->outputs.levels = NULL;
    assert_invalid(markov_stream_forecast(stream, 2, NULL, &found->outputs), "levels is NULL");
    found->outputs.quantiles = NULL;
    assert_invalid(markov_stream_forecast(stream, 0, NULL, &found->outputs), "horizon is 0");
    assert_invalid(markov_stream_forecast(stream, 3, NULL, &found->outputs),
                   "probabilities has shape");
    assert_invalid(markov_stream_forecast(stream, 2, NULL, NULL), "outputs is NULL");
    found->outputs.probabilities = found->outputs.means = NULL;
    assert_invalid(markov_stream_forecast(stream, 2, NULL, &found->outputs), "all NULL");
    assert_all_near(found->means.data, REALS(0, 0), 2, 0);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, equals_enumeration),
        TEST_ON(ONCE, closed_forms_of_other_families),
        TEST_ON(ONCE, the_mean_of_angles_is_their_mean_direction),
        TEST_ON(ONCE, autoregression),
        TEST_ON(ONCE, batches_with_empty_and_impossible_sequences),
        TEST_ON(ONCE, sparse_transitions_and_known_states),
        TEST_ON(ONCE, what_is_not_exact_is_refused),
        TEST_ON(ONCE, bad_arguments),
    };
    return RUN_TESTS(tests);
}
