/* Models of the family "network": every call gives the right answer, or says why it cannot. */
#include "support/enumerate.h"
#include "support/named.h"
#include "support/ranks.h"

enum { STATES = 3, COLUMNS = 2, INITIAL = 0, TRANSITIONS, WEIGHTS, BIASES, PRIORS, WINDOW };

static double *parameter(const named_problem *given, int which) {
    return given->parameters[which].values.data;
}

static void fill_normally(rng *random, double *values, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
        values[i] = random_normal(random);
    }
}

/** One dense layer over a window, and three sequences of which the second is empty. */
static named_problem softmax_problem(int64_t before, int64_t after) {
    named_problem given = new_named_problem("network", NULL, STATES, COLUMNS, LENGTHS(7, 0, 5));
    const int64_t inputs = (before + 1 + after) * COLUMNS;
    rng random = {5};
    fill_normally(&random, add_parameter(&given, "weights_0", NULL, LENGTHS(inputs, STATES)),
                  inputs * STATES);
    fill_normally(&random, add_parameter(&given, "biases_0", NULL, LENGTHS(STATES)), STATES);
    add_parameter(&given, "state_priors", REALS(0.5, 0.125, 0.375), LENGTHS(STATES));
    add_parameter(&given, "window", REALS((double)before, (double)after), LENGTHS(2));
    fill_normally(&random, given.values, given.rows * COLUMNS);
    return given;
}

static void drop_row(const named_problem *given, int64_t row) {
    given->values[row * COLUMNS] = given->values[row * COLUMNS + 1] = NAN;
}

static markov_status try_create(markov_engine *engine, const named_problem *given,
                                const char *layers, markov_model **model) {
    const markov_model_spec spec = {.struct_size = sizeof spec,
                                    .family = given->family,
                                    .parameters = given->parameters,
                                    .parameter_count = given->parameter_count,
                                    .layers = layers};
    return markov_model_create(engine, &spec, model);
}

static markov_model *create(markov_engine *engine, const named_problem *given) {
    markov_model *model = NULL;
    assert_ok(try_create(engine, given, "dense:3", &model));
    return scratch_model(model);
}

/** The row that stands `offset` from `row` in its window. */
static int64_t neighbour(const named_problem *given, int64_t row, int64_t offset) {
    const int64_t step = offset < 0 ? -1 : 1;
    const bool is_first = row < given->lengths[0];
    for (; offset != 0; offset -= step, row += step) {
        const int64_t next = row + step;
        if (next < 0 || next == given->rows || (next < given->lengths[0]) != is_first ||
            isnan(given->values[next * COLUMNS])) {
            break;
        }
    }
    return row;
}

/** The same chain, with a softmax problem's log-densities from their formula. */
static problem as_supplied(const named_problem *given) {
    const int64_t before = llround(parameter(given, WINDOW)[0]);
    const int64_t inputs = given->parameters[WEIGHTS].values.shape[0];
    double *table = SCRATCH(double, (given->rows * STATES));
    for (int64_t row = 0; row < given->rows; ++row) {
        double *own = &table[row * STATES];
        double total = 0;
        for (int64_t state = 0; state < STATES; ++state) {
            own[state] = parameter(given, BIASES)[state];
            for (int64_t i = 0; i < inputs; ++i) {
                const int64_t source = neighbour(given, row, i / COLUMNS - before);
                own[state] += given->values[source * COLUMNS + i % COLUMNS] *
                              parameter(given, WEIGHTS)[i * STATES + state];
            }
            total += exp(own[state]);
        }
        for (int64_t state = 0; state < STATES; ++state) {
            own[state] = isnan(given->values[row * COLUMNS])
                             ? 0
                             : own[state] - log(total * parameter(given, PRIORS)[state]);
        }
    }
    return (problem){{LOG_LIKELIHOOD, STATES, STATES, parameter(given, INITIAL),
                      parameter(given, TRANSITIONS), NULL, NULL},
                     table,
                     given->rows,
                     given->lengths,
                     given->sequences,
                     given->labels ? given->labels->data : NULL,
                     NULL};
}

/** The model's scores are those of enumerating `like`, less `offset`. */
static void assert_as_enumerated(const target *on, markov_model *model,
                                 markov_observations observations, const problem *like,
                                 double offset) {
    const answers right = enumerate_paths(like);
    for (job_kind job = SCORE; job <= VITERBI; ++job) {
        job_call call = prepare_job(job, on->engine, like, (array_layout){0});
        call.model = model;
        call.observations = observations;
        assert_ok(call_job(&call));
        assert_ran_on(on, &call.report);
        assert_in_precision(on, call.report);
        const double total = right.of[job].total - offset;
        assert_near(call.total, total, score_tolerance(on, total, like->rows));
        if (job != SCORE) {
            assert_all_near(drain_buffer(&call.output), right.of[job].output,
                            right.of[job].output_count, probability_tolerance(on));
        }
    }
}

static void assert_follows_formula(const target *on, const named_problem *given) {
    const problem supplied = as_supplied(given);
    assert_as_enumerated(on, create(on->engine, given), named_observations(given), &supplied, 0);
}

static void a_gaussian_posterior_gives_the_gaussian_model(const target *on) {
    const named_problem given = softmax_problem(0, 0);
    double *means = REALS(-1, 0.5, 1, 1, 0.25, -1.5);
    const double *priors = parameter(&given, PRIORS);
    for (int64_t state = 0; state < STATES; ++state) {
        const double *mean = &means[state * COLUMNS];
        parameter(&given, WEIGHTS)[state] = mean[0];
        parameter(&given, WEIGHTS)[STATES + state] = mean[1];
        parameter(&given, BIASES)[state] =
            log(priors[state]) - (mean[0] * mean[0] + mean[1] * mean[1]) / 2;
    }
    /* A scaled likelihood lacks each row's density under the mixture of the states. */
    double lacking = 0;
    for (int64_t row = 0; row < given.rows; ++row) {
        double density = 0;
        for (int64_t state = 0; state < STATES; ++state) {
            const double distance =
                hypot(given.values[row * COLUMNS] - means[state * COLUMNS],
                      given.values[row * COLUMNS + 1] - means[state * COLUMNS + 1]);
            density += priors[state] * exp(-distance * distance / 2) / (2 * M_PI);
        }
        lacking += log(density);
    }
    problem gaussian = as_supplied(&given);
    gaussian.model.family = GAUSSIAN_SPHERICAL;
    gaussian.model.width = COLUMNS;
    gaussian.model.emissions = means;
    gaussian.model.covariances = REALS(1, 1, 1);
    gaussian.values = given.values;
    assert_as_enumerated(on, create(on->engine, &given), named_observations(&given), &gaussian,
                         lacking);
}

static void windows_stop_at_ends_and_gaps(const target *on) {
    const int64_t windows[][2] = {{2, 1}, {0, 2}, {9, 0}};
    for (int64_t i = 0; i < COUNT(windows); ++i) {
        describe_case("window %lld", (long long)i);
        const named_problem given = softmax_problem(windows[i][0], windows[i][1]);
        assert_follows_formula(on, &given);
        drop_row(&given, 3);
        drop_row(&given, 7);
        assert_follows_formula(on, &given);
    }
}

static void takes_known_states_missing_codes_and_handles(const target *on) {
    named_problem given = softmax_problem(1, 1);
    const markov_array labels =
        markov_vector(REALS(-1, 2, -1, -1, 0, -1, -1, -1, -1, 1, -1, -1), MARKOV_FLOAT64, 12);
    given.labels = &labels;
    drop_row(&given, 4);
    const problem supplied = as_supplied(&given);
    given.values[8] = given.values[9] = -99;
    markov_observations plain = named_observations(&given);
    plain.has_missing_code = 1;
    plain.missing_code = -99;
    markov_data *data = NULL;
    assert_ok(markov_data_create(on->engine, &plain, &data));
    SIZED(markov_observations, held);
    held.data = scratch_data(data);
    assert_as_enumerated(on, create(on->engine, &given), held, &supplied, 0);
}

/** The calls on the posterior agree with those of a model that is handed the log-densities. */
static void assert_posterior_calls_agree(const target *on, markov_model *models[2],
                                         const markov_observations observations[2],
                                         markov_array counts) {
    enum { ROWS = 12, PATHS = 4, PATH_CELLS = PATHS * ROWS, SCORES = PATHS * 3 };
    struct {
        int32_t best[PATH_CELLS], drawn[PATH_CELLS];
        double scores[SCORES], counts[2 * STATES * STATES], gradient[ROWS * STATES],
            ahead[3 * STATES];
    } of[2] = {0};
    for (int i = 0; i < 2; ++i) {
        const markov_array best = markov_matrix(of[i].best, MARKOV_INT32, PATHS, ROWS);
        const markov_array scores = markov_matrix(of[i].scores, MARKOV_FLOAT64, PATHS, 3);
        const markov_array drawn = markov_matrix(of[i].drawn, MARKOV_INT32, PATHS, ROWS);
        const markov_array gradient = markov_matrix(of[i].gradient, MARKOV_FLOAT64, ROWS, STATES);
        const markov_array ahead = markov_matrix(of[i].ahead, MARKOV_FLOAT64, 3, STATES);
        const markov_forecast_outputs outputs = {sizeof outputs, &ahead, NULL, NULL, NULL};
        const markov_observations *data = &observations[i];
        counts.data = of[i].counts;
        assert_ok(
            markov_best_paths(models[i], data, PATHS, NULL, &best, &scores, NULL, NULL, NULL));
        assert_ok(markov_sample_paths(models[i], data, PATHS, 1, NULL, &drawn, NULL, NULL, NULL));
        assert_ok(markov_transition_counts(models[i], data, NULL, &counts, NULL, NULL, NULL));
        assert_ok(markov_emission_gradient(models[i], data, NULL, &gradient, NULL, NULL, NULL));
        if (data->covariates == NULL) {
            assert_ok(markov_forecast(models[i], data, 1, NULL, &outputs, NULL, NULL, NULL));
        }
    }
    const double tolerance = probability_tolerance(on);
    assert_memory_equal(of[0].best, of[1].best, sizeof of->best);
    assert_memory_equal(of[0].drawn, of[1].drawn, sizeof of->drawn);
    assert_all_near(of[0].scores, of[1].scores, SCORES, 1e-9);
    assert_all_near(of[0].counts, of[1].counts, COUNT(of->counts), ROWS * tolerance);
    assert_all_near(of[0].gradient, of[1].gradient, COUNT(of->gradient), tolerance);
    assert_all_near(of[0].ahead, of[1].ahead, COUNT(of->ahead), 1e-9);
}

static void set_in_both(markov_model *models[2], const markov_parameter *changes, int64_t count) {
    for (int i = 0; i < 2; ++i) {
        assert_ok(markov_model_set(models[i], changes, count, &models[i]));
        scratch_model(models[i]);
    }
}

static void gives_the_posterior_under_any_transitions(const target *on) {
    const named_problem given = softmax_problem(2, 1);
    drop_row(&given, 4);
    const problem supplied = as_supplied(&given);
    markov_model *models[] = {create(on->engine, &given),
                              create_model(reference_engine(), &supplied.model)};
    markov_observations data[] = {named_observations(&given), observations_of(&supplied)};
    assert_posterior_calls_agree(on, models, data, markov_matrix(NULL, MARKOV_FLOAT64, 3, 3));
    if (on->compiles_slowly) {
        return;
    }

    describe_case("sparse");
    const markov_parameter sparse[] = {
        {"transitions", markov_vector(REALS(0.7, 0.3, 0.6, 0.4, 0.2, 0.8), MARKOV_FLOAT64, 6)},
        {"transition_starts", markov_vector(REALS(0, 2, 4, 6), MARKOV_FLOAT64, 4)},
        {"transition_targets", markov_vector(REALS(0, 1, 1, 2, 0, 2), MARKOV_FLOAT64, 6)}};
    set_in_both(models, sparse, COUNT(sparse));
    assert_posterior_calls_agree(on, models, data, markov_vector(NULL, MARKOV_FLOAT64, 6));

    describe_case("varying");
    const markov_parameter logit[] = {
        given.parameters[TRANSITIONS],
        {"transition_slopes",
         {REALS(0, 2, -1, 1, 0, 0.5, -2, 1, 0), MARKOV_FLOAT64, 3, {1, 3, 3}, {0}}}};
    set_in_both(models, logit, COUNT(logit));
    const markov_array covariates =
        markov_vector(REALS(0, 1, -1, 2, 0.5, 0, 1, -2, 1, 0.25, 0, 1), MARKOV_FLOAT64, 12);
    data[0].covariates = data[1].covariates = &covariates;
    assert_posterior_calls_agree(on, models, data, markov_matrix(NULL, MARKOV_FLOAT64, 3, 3));
}

static markov_stream *open_stream(const markov_model *model) {
    markov_stream *stream = NULL;
    assert_ok(markov_stream_create(model, NULL, &stream));
    return scratch_stream(stream);
}

static void assert_filtered(const markov_stream *stream, const double *right) {
    double filtered[STATES];
    const markov_array output = markov_vector(filtered, MARKOV_FLOAT64, STATES);
    assert_ok(markov_stream_filtered(stream, &output));
    assert_all_near(filtered, right, STATES, 1e-9);
}

static void a_stream_remembers_its_window(const target *on) {
    const named_problem given = softmax_problem(2, 0);
    parameter(&given, WEIGHTS)[6 * STATES - 1] = 2;
    drop_row(&given, 3);
    const problem supplied = as_supplied(&given);
    const outcome right = enumerate_paths(&supplied).of[FILTER];
    const markov_model *model = create(on->engine, &given);
    markov_stream *stream = open_stream(model);
    for (int64_t row = 0; row < given.lengths[0]; ++row) {
        assert_ok(markov_stream_push(stream, &given.values[row * COLUMNS], COLUMNS));
        assert_filtered(stream, &right.output[row * STATES]);
        /* Each of these values has passed in its column, once the missing row has. */
        assert_invalid(markov_stream_push(stream, REALS(NAN, given.values[1]), COLUMNS), "[0][0]",
                       "all of a row or none");
        if (row % 3 == 1) {
            const char *json = NULL;
            assert_ok(markov_stream_to_json(stream, &json));
            assert_ok(markov_stream_from_json(model, json, &stream));
            scratch_stream(stream);
        }
    }
    assert_invalid(markov_stream_push(stream, REALS(0, 1e308), COLUMNS), "step 7", "overflows");
    SIZED(markov_stream_info, info);
    assert_ok(markov_stream_describe(stream, &info));
    assert_near(info.log_likelihood, right.scores[0], 1e-10);

    const named_problem later = softmax_problem(0, 1);
    assert_fails(markov_stream_create(create(on->engine, &later), NULL, &stream),
                 MARKOV_ERROR_UNSUPPORTED, "cannot see later rows");
}

/** With equal priors and a chain that forgets at once, filtering gives the network's prediction. */
static void every_layer_runs_as_in_the_network_alone(const target *on) {
    named_problem given = new_named_problem("network", NULL, STATES, COLUMNS, LENGTHS(6));
    for (int64_t i = 0; i < STATES * STATES; ++i) {
        parameter(&given, TRANSITIONS)[i] = 1.0 / STATES;
    }
    add_parameter(&given, "state_priors", parameter(&given, INITIAL), LENGTHS(STATES));
    const char *layers =
        "leaky_relu:0.3,batch_norm,dense:5,layer_norm:0.1,tanh,relu,logistic,dense:3";
    const struct {
        const char *name;
        int64_t rows, columns;
    } shapes[] = {{"scale_1", 1, 2},        {"shift_1", 1, 2},
                  {"running_mean_1", 1, 2}, {"running_variance_1", 1, 2},
                  {"weights_2", 2, 5},      {"biases_2", 1, 5},
                  {"scale_3", 1, 5},        {"shift_3", 1, 5},
                  {"weights_7", 5, 3},      {"biases_7", 1, 3}};
    rng random = {8};
    for (int64_t i = 0; i < COUNT(shapes); ++i) {
        double *values =
            add_parameter(&given, shapes[i].name, NULL, LENGTHS(shapes[i].rows, shapes[i].columns));
        for (int64_t at = 0; at < shapes[i].rows * shapes[i].columns; ++at) {
            values[at] = i == 3 ? 1 + random_uniform(&random) : random_normal(&random);
        }
    }
    fill_normally(&random, given.values, given.rows * COLUMNS);
    markov_model *model = NULL;
    assert_ok(try_create(on->engine, &given, layers, &model));
    assert_reloads(on->engine, scratch_model(model));

    double predicted[6 * STATES];
    double filtered[6 * STATES];
    const markov_observations observations = named_observations(&given);
    markov_array output = markov_matrix(predicted, MARKOV_FLOAT64, 6, STATES);
    markov_network *network = NULL;
    assert_ok(markov_model_network(model, &network));
    assert_ok(markov_network_predict(network, &observations, NULL, &output, NULL));
    markov_network_destroy(network);
    output.data = filtered;
    assert_ok(markov_filter(model, &observations, NULL, &output, NULL, NULL, NULL));
    assert_all_near(filtered, predicted, COUNT(predicted), 1e-9);
    markov_stream *stream = open_stream(model);
    for (int64_t row = 0; row < given.rows; ++row) {
        assert_ok(markov_stream_push(stream, &given.values[row * COLUMNS], COLUMNS));
        assert_filtered(stream, &predicted[row * STATES]);
    }
}

static void is_described_saved_and_changed(const target *on) {
    named_problem given = softmax_problem(2, 1);
    markov_model *model = create(on->engine, &given);
    const char *json = NULL;
    assert_ok(markov_model_to_json(model, &json));
    assert_non_null(strstr(json, "\"layers\": \"dense:3\""));
    assert_ok(markov_model_from_json(on->engine, json, &model));
    SIZED(markov_model_info, info);
    assert_ok(markov_model_describe(scratch_model(model), &info));
    assert_string_equal(info.family, "network");
    assert_string_equal(info.layers, "dense:3");
    assert_int_equal(info.columns, COLUMNS);
    assert_int_equal(info.lags, 0);
    assert_int_equal(info.parameter_count, given.parameter_count);
    assert_memory_equal(values_of(model, "weights_0"), parameter(&given, WEIGHTS),
                        sizeof(double[8 * STATES]));
    double window[2];
    const markov_array output = markov_vector(window, MARKOV_FLOAT64, 2);
    assert_ok(markov_model_get(model, "window", &output));
    assert_all_near(window, REALS(2, 1), 2, 0);

    memcpy(parameter(&given, PRIORS), REALS(0.25, 0.25, 0.5), sizeof(double[STATES]));
    memcpy(parameter(&given, WINDOW), REALS(0, 3), sizeof window);
    assert_ok(markov_model_set(model, &given.parameters[PRIORS], 2, &model));
    const problem supplied = as_supplied(&given);
    assert_as_enumerated(on, scratch_model(model), named_observations(&given), &supplied, 0);
}

RANKS_TEST(ranks_score_together_under_the_same_layers) {
    const markov_engine_options options = {.struct_size = sizeof options, .device = "reference"};
    markov_engine *engine = NULL;
    assert_ok(markov_engine_create(&options, &engine));
    scratch_engine(engine);
    const named_problem given = softmax_problem(1, 1);
    const problem supplied = as_supplied(&given);
    const markov_observations data = named_observations(&given);
    double total = 0;
    markov_model *model = create(engine, &given);
    assert_ok(markov_executor_score(at->executor, model, &data, NULL, &total, NULL, NULL));
    assert_near(total, at->ranks * run_job(SCORE, engine, &supplied).total, 1e-9);
    if (at->ranks > 1) {
        assert_ok(try_create(engine, &given, at->rank ? "dense:3,tanh" : "dense:3,relu", &model));
        assert_invalid(markov_executor_score(at->executor, scratch_model(model), &data, NULL,
                                             &total, NULL, NULL),
                       "model");
    }
}

static void refuses_bad_models(const target *on) {
    named_problem given = softmax_problem(1, 0);
    markov_model *model = NULL;
    assert_invalid(try_create(on->engine, &given, NULL, &model), "layers is empty");
    assert_fails(try_create(on->engine, &given, "dense:3,recurrent:3", &model),
                 MARKOV_ERROR_UNSUPPORTED, "layer 1", "recurrent:3");
    assert_invalid(try_create(on->engine, &given, "dense:4", &model), "weights_0", "shape");
    assert_invalid(try_create(on->engine, &given, "dense:3,dense:3", &model), "weights_1");
    const double windows[] = {-1, 0.5, 1025, 1e300};
    for (int64_t i = 0; i < COUNT(windows); ++i) {
        parameter(&given, WINDOW)[1] = windows[i];
        assert_invalid(try_create(on->engine, &given, "dense:3", &model), "window[1]", "0 to 1024");
    }
    parameter(&given, WINDOW)[1] = 1;
    assert_invalid(try_create(on->engine, &given, "dense:3", &model), "4 inputs", "3 rows");
    parameter(&given, WINDOW)[1] = 0;
    memcpy(parameter(&given, PRIORS), REALS(0.5, 0, 0.5), sizeof(double[STATES]));
    assert_invalid(try_create(on->engine, &given, "dense:3", &model), "state_priors[1]",
                   "positive");
    given.family = "log_likelihood";
    given.parameter_count = 2;
    assert_invalid(try_create(on->engine, &given, "dense:3", &model), "layers", "has none");
    markov_network *network = NULL;
    assert_invalid(markov_model_network(create_named(on->engine, &given), &network), "no network");
    assert_fails(
        markov_model_from_json(
            on->engine,
            "{\"format\": \"libmarkov\", \"version\": 1, \"kind\": \"hmm\", \"family\": "
            "\"network\", \"layers\": \"dense:2\", \"parameters\": {\"transitions\": [[1]],"
            "\"weights_0\": [[1, 2]], \"biases_0\": [0, 0], \"state_priors\": [1]}}",
            &model),
        MARKOV_ERROR_FORMAT, "2 outputs", "1 states");
}

static void refuses_bad_rows(const target *on) {
    const named_problem given = softmax_problem(1, 0);
    const markov_model *model = create(on->engine, &given);
    const markov_observations data = named_observations(&given);
    given.values[9 * COLUMNS + 1] = NAN;
    assert_invalid(markov_score(model, &data, NULL, NULL, NULL, NULL),
                   "observations[9][1] (sequence 2, step 2) is missing");
    given.values[9 * COLUMNS + 1] = INFINITY;
    assert_invalid(markov_score(model, &data, NULL, NULL, NULL, NULL), "[9][1]", "finite");
}

static void refuses_what_needs_a_true_density(const target *on) {
    enum { REFUSED = MARKOV_ERROR_UNSUPPORTED };
    const named_problem given = softmax_problem(0, 0);
    const markov_model *model = create(on->engine, &given);
    const markov_observations data = named_observations(&given);
    const markov_array rows = markov_matrix(SCRATCH(double, 24), MARKOV_FLOAT64, 12, COLUMNS);
    const markov_array states = markov_vector(SCRATCH(int32_t, 12), MARKOV_INT32, 12);
    assert_fails(markov_sample(model, NULL, &rows, &states), REFUSED, "scaled likelihoods");
    assert_ok(markov_sample(model, NULL, NULL, &states));
    assert_fails(
        markov_residuals(model, &data, MARKOV_RESIDUAL_FORECAST, NULL, &rows, NULL, NULL, NULL),
        REFUSED, "scaled likelihoods", "pseudo-residuals");
    const markov_array means = markov_matrix(rows.data, MARKOV_FLOAT64, 3, COLUMNS);
    const markov_forecast_outputs outputs = {sizeof outputs, NULL, &means, NULL, NULL};
    assert_fails(markov_forecast(model, &data, 1, NULL, &outputs, NULL, NULL, NULL), REFUSED,
                 "scaled likelihoods", "means");
    assert_fails(markov_standard_errors(model, &data, NULL, &rows, NULL, NULL, NULL), REFUSED,
                 "no standard errors");

    markov_model *fitted = NULL;
    SIZED(markov_fit_options, options);
    options.start = model;
    assert_fails(markov_fit(on->engine, &data, 0, &options, &fitted, NULL, NULL), REFUSED,
                 "markov_fit_hybrid");
    options.start = NULL;
    options.family = "network";
    assert_fails(markov_fit(on->engine, &data, 3, &options, &fitted, NULL, NULL), REFUSED,
                 "markov_fit_hybrid");
    assert_fails(markov_choose_states(on->engine, &data, 2, 3, &options, &fitted, NULL, NULL),
                 REFUSED, "markov_fit_hybrid");
}

int main(void) {
    enum { BACK_ENDS = EVERY_TARGET | BEST_INSTRUCTION_SET };
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, a_gaussian_posterior_gives_the_gaussian_model),
        TEST_ON(BACK_ENDS, windows_stop_at_ends_and_gaps),
        TEST_ON(BACK_ENDS, takes_known_states_missing_codes_and_handles),
        TEST_ON(BACK_ENDS | FLOAT64_ONLY, gives_the_posterior_under_any_transitions),
        TEST_ON(REFERENCE | FLOAT64_ONLY, a_stream_remembers_its_window),
        TEST_ON(BACK_ENDS | FLOAT64_ONLY, every_layer_runs_as_in_the_network_alone),
        TEST_ON(REFERENCE | FLOAT64_ONLY, is_described_saved_and_changed),
        TEST_ON(REFERENCE | FLOAT64_ONLY, ranks_score_together_under_the_same_layers),
        TEST_ON(REFERENCE | FLOAT64_ONLY, refuses_bad_models),
        TEST_ON(REFERENCE | FLOAT64_ONLY, refuses_bad_rows),
        TEST_ON(REFERENCE | FLOAT64_ONLY, refuses_what_needs_a_true_density),
    };
    return RUN_TESTS(tests);
}
