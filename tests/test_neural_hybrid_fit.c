/* markov_fit_hybrid, from labelled and from partly labelled rows. */
#include "support/lessons.h"
#include "support/named.h"

/** Three Gaussian states of unit variance, whose means lie on a circle. They stay with 0.967. */
typedef struct exercise {
    named_problem truth;
    const int32_t *states;
    double *labels;
    markov_array label_array;
    const markov_array *allowed;
    markov_train_options training;
    markov_hybrid_options options;
    markov_train_report summary;
    markov_report report;
} exercise;

/** Labels the rows whose numbers are multiples of `spacing`. */
static exercise *new_exercise(int64_t rows, int64_t spacing, double radius) {
    exercise *task = SCRATCH(exercise, 1);
    named_problem *truth = &task->truth;
    *truth = new_named_problem("gaussian", "spherical", 3, 2, LENGTHS(rows / 2, rows - rows / 2));
    double *transitions = truth->parameters[1].values.data;
    for (int64_t i = 0; i < 9; ++i) {
        transitions[i] = 0.05 / 3 + (i % 4 == 0 ? 0.95 : 0);
    }
    double *means = add_parameter(truth, "means", NULL, LENGTHS(3, 2));
    for (int64_t state = 0; state < 3; ++state) {
        means[2 * state] = radius * cos(2 * M_PI * (double)state / 3);
        means[2 * state + 1] = radius * sin(2 * M_PI * (double)state / 3);
    }
    add_parameter(truth, "covariances", REALS(1, 1, 1), LENGTHS(3));
    task->states = draw_values(truth, (markov_sample_options){.seed = 4});
    task->labels = SCRATCH(double, rows);
    for (int64_t row = 0; row < rows; ++row) {
        task->labels[row] = row % spacing == 0 ? task->states[row] : -1;
    }
    task->label_array = markov_vector(task->labels, MARKOV_FLOAT64, rows);
    task->training = (markov_train_options){.struct_size = sizeof task->training,
                                            .learning_rate = 0.02,
                                            .epochs = 2,
                                            .batch_size = 100};
    task->options =
        (markov_hybrid_options){.struct_size = sizeof task->options, .training = &task->training};
    task->summary.struct_size = sizeof task->summary;
    task->report.struct_size = sizeof task->report;
    return task;
}

static markov_status try_hybrid_from(const target *on, exercise *task, markov_network_spec spec,
                                     markov_model **model) {
    spec.struct_size = sizeof spec;
    markov_network *network = NULL;
    assert_ok(markov_network_create(on->engine, &spec, &network));
    markov_observations data = named_observations(&task->truth);
    data.labels = task->label_array.data ? &task->label_array : NULL;
    data.allowed = task->allowed;
    const markov_status status =
        markov_fit_hybrid(network, &data, &task->options, model, &task->summary, &task->report);
    markov_network_destroy(network);
    return status;
}

static markov_status try_hybrid(const target *on, exercise *task, markov_model **model) {
    const int64_t window = task->options.before + 1 + task->options.after;
    return try_hybrid_from(on, task,
                           (markov_network_spec){.inputs = 2 * window, .layers = "dense:3"}, model);
}

static markov_model *fit_hybrid(const target *on, exercise *task) {
    markov_model *model = NULL;
    assert_ok(try_hybrid(on, task, &model));
    assert_ran_on(on, &task->report);
    assert_in_precision(on, task->report);
    return scratch_model(model);
}

/** The share of the rows that are decoded wrongly, without their labels. */
static double error_rate(const exercise *task, const markov_model *model) {
    const int64_t rows = task->truth.rows;
    const markov_observations data = named_observations(&task->truth);
    int32_t *path = SCRATCH(int32_t, rows);
    const markov_array output = markov_vector(path, MARKOV_INT32, rows);
    assert_ok(markov_viterbi(model, &data, NULL, &output, NULL, NULL, NULL));
    int64_t errors = 0;
    for (int64_t row = 0; row < rows; ++row) {
        errors += path[row] != task->states[row];
    }
    return (double)errors / (double)rows;
}

static double least_error_rate(const exercise *task) {
    return error_rate(task, create_named(reference_engine(), &task->truth));
}

static void whole_labels_are_counted(const target *on) {
    exercise *task = new_exercise(1000, 1, 1);
    task->truth.values[20] = task->truth.values[21] = NAN;
    task->training.epochs = 8;
    task->options.before = 1;
    const markov_model *model = fit_hybrid(on, task);
    assert_int_equal(task->summary.batches, 8 * 10);
    assert_false(task->summary.stopped);

    /* A missing row's label counts for the chain, but the network never sees it. */
    double priors[3] = {0};
    double initial[3] = {0};
    double moves[9] = {0};
    double departures[3] = {0};
    for (int64_t row = 0; row < 1000; ++row) {
        const int64_t state = task->states[row];
        priors[state] += row == 10 ? 0 : 1.0 / 999;
        if (row % 500 == 0) {
            ++initial[state];
        } else {
            ++moves[3 * (int64_t)task->states[row - 1] + state];
            ++departures[task->states[row - 1]];
        }
    }
    assert_all_near(values_of(model, "state_priors"), priors, 3, 1e-12);
    assert_all_near(values_of(model, "window"), REALS(1, 0), 2, 0);
    for (int64_t i = 0; i < 9; ++i) {
        assert_near(values_of(model, "initial")[i % 3], (initial[i % 3] + 1.0 / 3) / 3, 1e-9);
        assert_near(values_of(model, "transitions")[i],
                    (moves[i] + 1.0 / 3) / (departures[i / 3] + 1), 1e-9);
    }
    assert_true(error_rate(task, model) < least_error_rate(task) + 0.04);
    assert_reloads(on->engine, model);
}

static void the_first_round_is_plain_training(const target *on) {
    exercise *task = new_exercise(600, 3, 1);
    task->options.rounds = -1;
    const markov_network_spec spec = {
        .struct_size = sizeof spec, .inputs = 2, .layers = "dense:4,batch_norm,tanh,dense:3"};
    markov_model *model = NULL;
    assert_ok(try_hybrid_from(on, task, spec, &model));
    markov_network *networks[3] = {NULL};
    const markov_observations data = named_observations(&task->truth);
    assert_ok(markov_network_create(on->engine, &spec, &networks[0]));
    assert_ok(markov_network_train(networks[0], &data, &task->label_array, &task->training,
                                   &networks[1], NULL, NULL));
    assert_ok(markov_model_network(scratch_model(model), &networks[2]));
    const char *json[3] = {NULL};
    for (int i = 0; i < 3; ++i) {
        assert_ok(markov_network_to_json(networks[i], &json[i]));
    }
    assert_string_not_equal(json[2], json[0]);
    assert_string_equal(json[2], json[1]);
    for (int i = 0; i < 3; ++i) {
        markov_network_destroy(networks[i]);
    }
}

/** No two labels adjoin, so the stickiness too must come from the unlabelled rows. */
/* So wide a window sends an epoch's picks to the back end in several groups. */
static void the_widest_window_is_its_rows_side_by_side(const target *on) {
    enum { ROWS = 1200, LENGTH = ROWS / 2, REACH = 1024, INPUTS = 2 * (2 * REACH + 1) };
    exercise *task = new_exercise(ROWS, 1, 1);
    task->options.before = task->options.after = REACH;
    markov_network *networks[3] = {NULL};
    assert_ok(markov_model_network(fit_hybrid(on, task), &networks[0]));

    const double *rows = named_observations(&task->truth).values.data;
    double *windows = SCRATCH(double, (int64_t)ROWS *INPUTS);
    for (int64_t row = 0; row < ROWS; ++row) {
        for (int64_t at = 0; at < INPUTS; ++at) {
            const int64_t step = row % LENGTH - REACH + at / 2;
            const int64_t within = step < 0 ? 0 : step < LENGTH ? step : LENGTH - 1;
            windows[row * INPUTS + at] = rows[2 * (row - row % LENGTH + within) + at % 2];
        }
    }
    const markov_observations inputs = {.struct_size = sizeof inputs,
                                        .values =
                                            markov_matrix(windows, MARKOV_FLOAT64, ROWS, INPUTS)};
    const markov_network_spec spec = {sizeof spec, INPUTS, .layers = "dense:3"};
    assert_ok(markov_network_create(on->engine, &spec, &networks[1]));
    assert_ok(markov_network_train(networks[1], &inputs, &task->label_array, &task->training,
                                   &networks[2], NULL, NULL));
    assert_true(have_same_bits(networks[0], networks[2]));
    for (int i = 0; i < 3; ++i) {
        markov_network_destroy(networks[i]);
    }
}

static void unlabelled_rows_help(const target *on) {
    exercise *task = new_exercise(3000, 50, 0.8);
    const markov_network_spec spec = {.inputs = 2, .layers = "dense:16,relu,dense:3"};
    markov_model *model = NULL;
    task->training.batch_size = 0;
    task->training.learning_rate = 0.01;
    /* The labels alone get as many batches as they do in the first of several rounds. */
    task->training.epochs = 240;
    task->options.rounds = -1;
    assert_ok(try_hybrid_from(on, task, spec, &model));
    const double from_labels = error_rate(task, scratch_model(model));
    task->training.epochs = task->options.rounds = 0;
    assert_ok(try_hybrid_from(on, task, spec, &model));
    scratch_model(model);
    const double least = least_error_rate(task);
    const double from_all = error_rate(task, model);
    assert_that(from_all < least + 0.02 && from_all < from_labels / 2,
                "errors: %g from all rows, %g from the labels, %g by the truth", from_all,
                from_labels, least);
    assert_recovered(model, &task->truth, "transitions", 0.025);
    double shares[3] = {0};
    for (int64_t row = 0; row < 3000; ++row) {
        shares[task->states[row]] += 1.0 / 3000;
    }
    assert_all_near(values_of(model, "state_priors"), shares, 3, 0.04);
}

/** Ten epochs of a hundred labels are ten batches, after which a network knows next to nothing. */
static void the_defaults_do_not_collapse(const target *on) {
    exercise *task = new_exercise(3000, 30, 0.8);
    task->options.training = NULL;
    markov_model *model = NULL;
    const markov_network_spec spec = {.inputs = 2, .layers = "dense:16,relu,dense:3"};
    assert_ok(try_hybrid_from(on, task, spec, &model));
    assert_true(error_rate(task, scratch_model(model)) < least_error_rate(task) + 0.02);
}

/** Where the sets leave the chain one way to go, they are as good as labels. */
static void allowed_sets_narrow_the_targets(const target *on) {
    exercise *task = new_exercise(6, 1, 1);
    const markov_array allowed = markov_matrix(
        REALS(1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 1), MARKOV_FLOAT64, 6, 3);
    const markov_array moves =
        markov_matrix(REALS(0, 1, 0, 0, 0, 1, 0, 1, 0), MARKOV_FLOAT64, 3, 3);
    task->allowed = &allowed;
    task->label_array.data = NULL;
    task->options.transitions = &moves;
    /* The paths are 0, 1, 2 and 1, 2, 1. */
    assert_all_near(values_of(fit_hybrid(on, task), "state_priors"),
                    REALS(1.0 / 6, 3.0 / 6, 2.0 / 6), 3, 1e-12);
}

static void a_given_chain_is_kept(const target *on) {
    exercise *task = new_exercise(600, 5, 1);
    double *transitions = REALS(0.75, 0.125, 0.125, 0.25, 0.5, 0.25, 0.0625, 0.0625, 0.875);
    const markov_array matrix = markov_matrix(transitions, MARKOV_FLOAT64, 3, 3);
    const markov_array initial = markov_vector(REALS(0.25, 0.25, 0.5), MARKOV_FLOAT64, 3);
    task->options.transitions = &matrix;
    assert_all_near(values_of(fit_hybrid(on, task), "transitions"), transitions, 9, 0);
    task->options.initial = &initial;
    assert_all_near(values_of(fit_hybrid(on, task), "initial"), initial.data, 3, 0);

    markov_model *model = NULL;
    memcpy(transitions, REALS(1, 0, 0, 0, 1, 0, 0, 0, 1), sizeof(double[9]));
    assert_fails(try_hybrid(on, task, &model), MARKOV_ERROR_IMPOSSIBLE, "sequence 0");
    transitions[4] = 0.5;
    assert_invalid(try_hybrid(on, task, &model), "options.transitions");
    task->options.transitions = &initial;
    assert_invalid(try_hybrid(on, task, &model), "options.transitions", "shape");
}

typedef struct watcher {
    int64_t seen;
    int64_t stop_at;
    double fraction;
    markov_reply to_batch;
    markov_reply to_progress;
} watcher;

/** Four rounds of two epochs of 6 batches, which at first are three passes over the labels. */
static int32_t watch_batch(void *user_data, const markov_train_batch *batch) {
    watcher *state = user_data;
    assert_int_equal(batch->batch, state->seen);
    assert_int_equal(batch->batches, 48);
    assert_int_equal(batch->epoch, state->seen / 6);
    return ++state->seen == state->stop_at ? state->to_batch : MARKOV_REPLY_CONTINUE;
}

static int32_t watch_progress(void *user_data, const markov_progress *progress) {
    watcher *state = user_data;
    assert_true(progress->fraction >= state->fraction && progress->fraction <= 1);
    state->fraction = progress->fraction;
    return state->to_progress;
}

static void batches_count_on_and_may_stop(const target *on) {
    exercise *task = new_exercise(600, 5, 1);
    watcher state = {0};
    task->training.on_batch = watch_batch;
    task->training.progress = watch_progress;
    task->training.user_data = &state;
    fit_hybrid(on, task);
    assert_int_equal(state.seen, 48);
    assert_int_equal(task->summary.batches, 48);

    state = (watcher){.stop_at = 12, .to_batch = MARKOV_REPLY_STOP};
    const char *stopped = NULL;
    assert_ok(markov_model_to_json(fit_hybrid(on, task), &stopped));
    assert_true(task->summary.stopped);
    state = (watcher){.stop_at = 19, .to_batch = MARKOV_REPLY_STOP};
    fit_hybrid(on, task);
    assert_int_equal(task->summary.batches, 19);
    state = (watcher){.to_progress = MARKOV_REPLY_STOP};
    fit_hybrid(on, task);
    assert_true(task->summary.stopped);
    assert_int_equal(task->summary.batches, 1);
    state = (watcher){.to_progress = MARKOV_REPLY_CANCEL};
    markov_model *model = NULL;
    assert_fails(try_hybrid(on, task, &model), MARKOV_ERROR_CANCELLED, "progress");
    state = (watcher){.stop_at = 19, .to_batch = MARKOV_REPLY_CANCEL};
    assert_fails(try_hybrid(on, task, &model), MARKOV_ERROR_CANCELLED, "on_batch");

    task->training.on_batch = NULL;
    task->training.progress = NULL;
    task->training.epochs = 6;
    task->options.rounds = -1;
    const char *first_round = NULL;
    assert_ok(markov_model_to_json(fit_hybrid(on, task), &first_round));
    assert_string_equal(stopped, first_round);
}

static void refuses_what_it_cannot_fit(const target *on) {
    exercise *task = new_exercise(600, 5, 1);
    markov_model *model = NULL;
    markov_network_spec spec = {.inputs = 2, .layers = "recurrent:4,dense:3"};
    assert_fails(try_hybrid_from(on, task, spec, &model), MARKOV_ERROR_UNSUPPORTED, "recurrent:4");
    spec.layers = "dense:2";
    assert_invalid(try_hybrid_from(on, task, spec, &model), "labels[", "only 2 states");
    spec.layers = "dense:4";
    assert_invalid(try_hybrid_from(on, task, spec, &model), "no observed row the state 3");
    spec.layers = "dense:3";
    task->options.after = 1;
    assert_invalid(try_hybrid_from(on, task, spec, &model), "2 inputs", "needs 4");
    task->options.after = -1;
    assert_invalid(try_hybrid_from(on, task, spec, &model), "options.after is -1");
    task->options.after = 0;
    spec.loss = "squared_error";
    assert_invalid(try_hybrid_from(on, task, spec, &model), "needs cross_entropy");
    task->options.rounds = INT64_MAX;
    assert_invalid(try_hybrid(on, task, &model), "options.rounds");
    task->options.rounds = 0;
    task->truth.covariates = &(markov_array){SCRATCH(double, 600), MARKOV_FLOAT64, 1, {600}, {0}};
    assert_fails(try_hybrid(on, task, &model), MARKOV_ERROR_UNSUPPORTED, "covariates");
    task->truth.covariates = NULL;
    task->label_array.data = NULL;
    assert_invalid(try_hybrid(on, task, &model), "no labels");
    task->truth.values[7] = NAN;
    assert_invalid(try_hybrid(on, task, &model), "observations[3][1]", "missing");
    assert_null(model);
}

int main(void) {
    enum { BACK_ENDS = EVERY_TARGET | BEST_INSTRUCTION_SET };
    const target_test tests[] = {
        TEST_ON(BACK_ENDS, whole_labels_are_counted),
        TEST_ON(REFERENCE | FLOAT64_ONLY, the_first_round_is_plain_training),
        TEST_ON(ONCE, the_widest_window_is_its_rows_side_by_side),
        TEST_ON(BACK_ENDS, unlabelled_rows_help),
        TEST_ON(ONCE, the_defaults_do_not_collapse),
        TEST_ON(ONCE, allowed_sets_narrow_the_targets),
        TEST_ON(REFERENCE | FLOAT64_ONLY, a_given_chain_is_kept),
        TEST_ON(REFERENCE | FLOAT64_ONLY, batches_count_on_and_may_stop),
        TEST_ON(REFERENCE | FLOAT64_ONLY, refuses_what_it_cannot_fit),
    };
    return RUN_TESTS(tests);
}
