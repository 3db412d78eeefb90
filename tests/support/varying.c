#include "support/varying.h"

#include "support/random.h"

static int64_t stack_height(const varying *given) {
    return given->matrices > 0 ? given->matrices : 1;
}

static varying with_blank_parameters(varying given) {
    const int64_t pairs = given.states * given.states;
    given.initial = SCRATCH(double, given.states);
    given.transitions = SCRATCH(double, stack_height(&given) * pairs);
    given.slopes = SCRATCH(double, (given.covariates * pairs));
    given.centres = SCRATCH(double, given.covariates);
    given.means = SCRATCH(double, given.states);
    return given;
}

static void draw_parameters(varying_recipe from, rng *random, const varying *made) {
    const int64_t states = from.states;
    random_distribution(random, from.zeros, made->initial, states);
    for (int64_t row = 0; row < stack_height(made) * states; ++row) {
        random_distribution(random, from.zeros, made->transitions + row * states, states);
    }
    for (int64_t entry = 0; entry < from.covariates * states * states; ++entry) {
        made->slopes[entry] = entry / states % states == entry % states ? 0 : random_normal(random);
    }
    for (int64_t column = 0; column < from.covariates; ++column) {
        made->centres[column] = random_uniform(random);
    }
    for (int64_t state = 0; state < states; ++state) {
        made->means[state] = (double)state * (from.spacing > 0 ? from.spacing : 1);
    }
}

varying random_varying(varying_recipe from, const int64_t *lengths, int64_t sequences) {
    rng random = {from.seed};
    varying made =
        with_blank_parameters((varying){.states = from.states,
                                        .matrices = from.matrices,
                                        .covariates = from.matrices ? 1 : from.covariates,
                                        .lengths = lengths,
                                        .sequences = sequences});
    draw_parameters(from, &random, &made);
    for (int64_t sequence = 0; sequence < sequences; ++sequence) {
        made.rows += lengths[sequence];
    }
    made.values = SCRATCH(double, made.rows);
    made.inputs = SCRATCH(double, (made.rows * made.covariates));
    double *chances = SCRATCH(double, from.states);
    for (int64_t sequence = 0, row = 0; sequence < sequences; ++sequence) {
        for (int64_t step = 0, state = 0; step < lengths[sequence]; ++step, ++row) {
            for (int64_t column = 0; column < made.covariates; ++column) {
                made.inputs[row * made.covariates + column] =
                    step == 0       ? NAN
                    : from.matrices ? (double)random_below(&random, from.matrices)
                                    : random_normal(&random);
            }
            for (int64_t to = 0; to < from.states; ++to) {
                chances[to] =
                    step == 0 ? made.initial[to] : varying_transition(&made, row, state, to);
            }
            state = random_choice(&random, chances, from.states);
            made.values[row] = made.means[state] + random_normal(&random);
        }
    }
    return made;
}

double varying_transition(const varying *given, int64_t row, int64_t from, int64_t to) {
    const int64_t states = given->states;
    const double *inputs = given->inputs + row * given->covariates;
    if (given->matrices > 0) {
        return given->transitions[((int64_t)inputs[0] * states + from) * states + to];
    }
    long double wanted = 0;
    long double total = 0;
    for (int64_t other = 0; other < states; ++other) {
        long double exponent = 0;
        for (int64_t column = 0; column < given->covariates; ++column) {
            exponent += given->slopes[(column * states + from) * states + other] *
                        (inputs[column] - given->centres[column]);
        }
        const long double weight = given->transitions[from * states + other] * expl(exponent);
        total += weight;
        wanted = other == to ? weight : wanted;
    }
    return (double)(wanted / total);
}

double varying_gain(const varying *given, int64_t row, int64_t from, int64_t to) {
    const double deviation = given->values[row] - given->means[to];
    return log(from < 0 ? given->initial[to] : varying_transition(given, row, from, to)) -
           0.5 * (deviation * deviation + log(2 * M_PI));
}

static markov_array stack_of(const double *values, int64_t height, int64_t side) {
    return (markov_array){(void *)values, MARKOV_FLOAT64, 3, {height, side, side}, {0}};
}

static markov_array transitions_of(const varying *given) {
    return given->matrices > 0
               ? stack_of(given->transitions, given->matrices, given->states)
               : markov_matrix(given->transitions, MARKOV_FLOAT64, given->states, given->states);
}

markov_model_spec varying_spec(const varying *given) {
    const int64_t states = given->states;
    double *ones = SCRATCH(double, states);
    for (int64_t state = 0; state < states; ++state) {
        ones[state] = 1;
    }
    const markov_parameter all[] = {
        {"covariances", markov_vector(ones, MARKOV_FLOAT64, states)},
        {"initial", markov_vector(given->initial, MARKOV_FLOAT64, states)},
        {"means", markov_vector(given->means, MARKOV_FLOAT64, states)},
        {"transitions", transitions_of(given)},
        {"transition_slopes", stack_of(given->slopes, given->covariates, states)},
        {"covariate_centres", markov_vector(given->centres, MARKOV_FLOAT64, given->covariates)}};
    SIZED(markov_model_spec, spec);
    spec.family = "gaussian";
    spec.covariance = "diag";
    spec.parameters = memcpy(SCRATCH(markov_parameter, COUNT(all)), all, sizeof all);
    spec.parameter_count = given->matrices > 0 ? COUNT(all) - 2 : COUNT(all);
    return spec;
}

markov_observations varying_observations(const varying *given) {
    markov_array *covariates = SCRATCH(markov_array, 1);
    *covariates = markov_matrix(given->inputs, MARKOV_FLOAT64, given->rows, given->covariates);
    SIZED(markov_observations, observations);
    observations.values = markov_vector(given->values, MARKOV_FLOAT64, given->rows);
    observations.lengths = given->lengths;
    observations.sequences = given->sequences;
    observations.covariates = covariates;
    return observations;
}

markov_model *varying_model(markov_engine *engine, const varying *given) {
    const markov_model_spec spec = varying_spec(given);
    markov_model *model = NULL;
    assert_ok(markov_model_create(engine, &spec, &model));
    return scratch_model(model);
}

varying read_varying(const markov_model *handle, const varying *like) {
    const varying read = with_blank_parameters(*like);
    const markov_model_spec spec = varying_spec(&read);
    for (int64_t i = 0; i < spec.parameter_count; ++i) {
        assert_ok(markov_model_get(handle, spec.parameters[i].name, &spec.parameters[i].values));
    }
    return read;
}

double varying_score(markov_engine *engine, const varying *given) {
    const markov_observations observations = varying_observations(given);
    double score = 0;
    assert_ok(markov_score(varying_model(engine, given), &observations, NULL, &score, NULL, NULL));
    return score;
}

varying fit_varying(markov_engine *engine, const varying *given, markov_fit_options options,
                    markov_fit_report *report) {
    const markov_observations observations = varying_observations(given);
    options.start = varying_model(engine, given);
    options.fixed = options.fixed ? options.fixed : "covariances";
    markov_model *model = NULL;
    assert_ok(markov_fit(engine, &observations, 0, &options, &model, report, NULL));
    return read_varying(scratch_model(model), given);
}

varying_answers answer_varying(markov_engine *engine, const varying *given, bool in_data_handle) {
    markov_observations input = varying_observations(given);
    if (in_data_handle) {
        markov_data *data = NULL;
        assert_ok(markov_data_create(engine, &input, &data));
        input = (markov_observations){.struct_size = sizeof input, .data = scratch_data(data)};
    }
    const int64_t rows = given->rows;
    varying_answers got = {.filtered = SCRATCH(double, (rows * given->states)),
                           .smoothed = SCRATCH(double, (rows * given->states)),
                           .path = SCRATCH(int64_t, rows)};
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        got.reports[job].struct_size = sizeof(markov_report);
    }
    const markov_array filtered = markov_matrix(got.filtered, MARKOV_FLOAT64, rows, given->states);
    const markov_array smoothed = markov_matrix(got.smoothed, MARKOV_FLOAT64, rows, given->states);
    const markov_array path = markov_vector(got.path, MARKOV_INT64, rows);
    const markov_model *model = varying_model(engine, given);
    assert_ok(markov_score(model, &input, NULL, &got.score, NULL, &got.reports[SCORE]));
    assert_ok(markov_filter(model, &input, NULL, &filtered, NULL, NULL, &got.reports[FILTER]));
    assert_ok(markov_smooth(model, &input, NULL, &smoothed, NULL, NULL, &got.reports[SMOOTH]));
    assert_ok(markov_viterbi(model, &input, NULL, &path, &got.best, NULL, &got.reports[VITERBI]));
    const markov_fit_options options =
        FIT_OPTIONS(.start = model, .fixed = "covariances", .max_rounds = 1);
    markov_model *next = NULL;
    assert_ok(markov_fit(engine, &input, 0, &options, &next, NULL, &got.reports[EM_ROUND]));
    got.fitted = read_varying(scratch_model(next), given);
    return got;
}

void assert_varying_answers(const varying *given, const varying_answers *actual,
                            const varying_answers *right) {
    const double tolerance = 1e-10 * fmax((double)given->rows, fabs(right->score));
    assert_near(actual->score, right->score, tolerance);
    assert_near(actual->best, right->best, tolerance);
    assert_all_near(actual->filtered, right->filtered, given->rows * given->states, 1e-9);
    assert_all_near(actual->smoothed, right->smoothed, given->rows * given->states, 1e-9);
    if (memcmp(actual->path, right->path, (size_t)given->rows * sizeof(int64_t)) == 0) {
        return;
    }
    double along_path = 0;
    for (int64_t sequence = 0, row = 0; sequence < given->sequences; ++sequence) {
        for (int64_t step = 0; step < given->lengths[sequence]; ++step, ++row) {
            along_path +=
                varying_gain(given, row, step > 0 ? actual->path[row - 1] : -1, actual->path[row]);
        }
    }
    assert_near(along_path, right->best, tolerance);
}

varying_answers assert_varying_agrees(const target *on, const varying *given, bool in_data_handle) {
    const varying_answers right = answer_varying(reference_engine(), given, false);
    const varying_answers actual = answer_varying(on->engine, given, in_data_handle);
    assert_varying_answers(given, &actual, &right);
    for (job_kind job = SCORE; job < JOB_COUNT; ++job) {
        assert_ran_on(on, &actual.reports[job]);
        assert_int_equal(actual.reports[job].precision, MARKOV_PRECISION_FLOAT64);
    }
    // The step of a pair with next to no weight magnifies the rounding of its statistics.
    const int64_t pairs = given->states * given->states;
    const double tolerance = given->matrices > 0 ? 1e-9 : 1e-6;
    assert_all_near(actual.fitted.initial, right.fitted.initial, given->states, 1e-9);
    assert_all_near(actual.fitted.means, right.fitted.means, given->states, 1e-8);
    assert_all_near(actual.fitted.transitions, right.fitted.transitions,
                    stack_height(given) * pairs, tolerance);
    assert_all_near(actual.fitted.slopes, right.fitted.slopes, given->covariates * pairs,
                    tolerance);
    return actual;
}
