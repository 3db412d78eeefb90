#include "device_calls.h"

#include "support/generate.h"
#include "support/lessons.h"
#include "support/particles.h"

markov_status create_engine(const char *device, markov_engine **engine) {
    const markov_engine_options options = {sizeof options, device, .threads = 1};
    return markov_engine_create(&options, engine);
}

markov_engine *engine_on(const char *device) {
    markov_engine *engine = NULL;
    assert_ok(create_engine(device, &engine));
    return engine;
}

void assert_report(const trial *in, const char *backend, bool device_failed) {
    assert_that(
        strcmp(in->report.backend, backend) == 0 && in->report.device_failed == device_failed,
        "it ran on %s, and device_failed is %d", in->report.backend, in->report.device_failed);
}

void assert_values(const trial *in, const double *right, int64_t count) {
    assert_that(in->count == count, "there are %lld results", (long long)in->count);
    for (int64_t i = 0; i < count; ++i) {
        assert_near(in->values[i], right[i], 1e-9 * fmax(1, fabs(right[i])));
    }
}

/** Starts the results afresh, as a matrix. */
static markov_array begin(trial *in, int64_t rows, int64_t columns) {
    in->count = rows * columns;
    in->values = SCRATCH(double, in->count);
    in->report = (markov_report){.struct_size = sizeof in->report};
    return markov_matrix(in->values, MARKOV_FLOAT64, rows, columns);
}

static void append(trial *in, const double *values, int64_t count) {
    double *all = SCRATCH(double, in->count + count);
    memcpy(all, in->values, (size_t)in->count * sizeof *all);
    memcpy(all + in->count, values, (size_t)count * sizeof *all);
    in->values = all;
    in->count += count;
}

static markov_array random_matrix(int64_t rows, int64_t columns, uint64_t seed) {
    rng random = {seed};
    double *values = SCRATCH(double, (rows * columns));
    for (int64_t row = 0; row < rows; ++row) {
        random_distribution(&random, false, values + row * columns, columns);
    }
    return markov_matrix(values, MARKOV_FLOAT64, rows, columns);
}

enum { STATES = 3, LENGTH = 40 };

static int64_t row_count(const trial *in) {
    return (int64_t)LENGTH * (in->is_large ? 800 : 2);
}

static markov_observations kept_observations(trial *in) {
    if (!in->model) {
        const int64_t sequences = row_count(in) / LENGTH;
        int64_t *lengths = SCRATCH(int64_t, sequences);
        for (int64_t i = 0; i < sequences; ++i) {
            lengths[i] = LENGTH;
        }
        const problem given = random_problem(
            (recipe){.dynamics = DENSE, .states = STATES, .width = 1}, lengths, sequences);
        const markov_observations plain = observations_of(&given);
        in->model = create_model(in->engine, &given.model);
        assert_ok(markov_data_create(in->engine, &plain, &in->data));
        scratch_data(in->data);
    }
    return (markov_observations){.struct_size = sizeof(markov_observations), .data = in->data};
}

markov_status call_score(trial *in) {
    const markov_observations seen = kept_observations(in);
    begin(in, 1, 1);
    return markov_score(in->model, &seen, NULL, in->values, NULL, &in->report);
}

static markov_status fill_rows(trial *in, __typeof__(markov_filter) *call, int64_t columns) {
    const markov_observations seen = kept_observations(in);
    const markov_array rows = begin(in, row_count(in), columns);
    return call(in->model, &seen, NULL, &rows, NULL, NULL, &in->report);
}

markov_status call_filter(trial *in) {
    return fill_rows(in, markov_filter, STATES);
}

markov_status call_smooth(trial *in) {
    return fill_rows(in, markov_smooth, STATES);
}

markov_status call_viterbi(trial *in) {
    const markov_observations seen = kept_observations(in);
    begin(in, row_count(in), 1);
    int32_t *states = SCRATCH(int32_t, in->count);
    const markov_array path = markov_vector(states, MARKOV_INT32, in->count);
    const markov_status status =
        markov_viterbi(in->model, &seen, NULL, &path, NULL, NULL, &in->report);
    for (int64_t row = 0; row < in->count; ++row) {
        in->values[row] = states[row];
    }
    return status;
}

static markov_status append_parameters(trial *in, markov_status status, markov_model *fitted) {
    assert_that((fitted != NULL) == (status == MARKOV_OK), "a model must come with success alone");
    if (fitted) {
        SIZED(markov_model_info, info);
        assert_ok(markov_model_describe(scratch_model(fitted), &info));
        for (int64_t i = 0; i < info.parameter_count; ++i) {
            append(in, info.parameters[i].values.data, element_count(&info.parameters[i].values));
        }
    }
    return status;
}

markov_status call_fit(trial *in) {
    const markov_observations seen = kept_observations(in);
    const markov_fit_options options = {.struct_size = sizeof options,
                                        .start = in->model,
                                        .max_rounds = 2,
                                        .tolerance = -1,
                                        .executor = in->executor};
    markov_model *fitted = NULL;
    begin(in, 0, 0);
    const markov_status status =
        markov_fit(in->engine, &seen, 0, &options, &fitted, NULL, &in->report);
    return append_parameters(in, status, fitted);
}

/** Returns the states. */
static int64_t make_dense_chain(trial *in) {
    const int64_t states = in->is_large ? 500 : 5;
    if (!in->chain) {
        const markov_array transitions = random_matrix(states, states, 1);
        assert_ok(markov_chain_create(in->engine, &transitions, NULL, &in->chain));
        scratch_chain(in->chain);
    }
    return states;
}

/** A line, in which each state also leads back to the first. */
static int64_t make_sparse_chain(trial *in) {
    const int32_t states = in->is_large ? 50000 : 300;
    if (!in->chain) {
        const int32_t edges = 2 * (states - 1);
        int32_t *sources = SCRATCH(int32_t, edges);
        int32_t *targets = SCRATCH(int32_t, edges);
        for (int32_t edge = 0; edge < edges; ++edge) {
            sources[edge] = edge / 2;
            targets[edge] = edge % 2 ? 0 : edge / 2 + 1;
        }
        const markov_array from = markov_vector(sources, MARKOV_INT32, edges);
        const markov_array to = markov_vector(targets, MARKOV_INT32, edges);
        const markov_chain_options options = {.struct_size = sizeof options, .damping = 1e-4};
        assert_ok(markov_chain_from_edges(in->engine, 0, &from, &to, NULL, &options, &in->chain));
        scratch_chain(in->chain);
    }
    return states;
}

static markov_status step_in_place(trial *in, int64_t few, int64_t states) {
    const int64_t vectors = in->vectors > 0 ? in->vectors : few;
    begin(in, vectors, states);
    const markov_array both = random_matrix(vectors, states, 2);
    in->values = both.data;
    return markov_step(in->chain, &both, 2, NULL, &both, &in->report);
}

markov_status call_dense_step(trial *in) {
    return step_in_place(in, in->is_large ? 16 : 5, make_dense_chain(in));
}

markov_status call_sparse_step(trial *in) {
    return step_in_place(in, 2, make_sparse_chain(in));
}

static markov_status iterate(trial *in, int64_t states) {
    const markov_converge_options options = {.struct_size = sizeof options,
                                             .method = MARKOV_CONVERGE_ITERATION};
    const markov_array result = begin(in, 1, states);
    return markov_converge(in->chain, NULL, &options, &result, NULL, &in->report);
}

markov_status call_dense_converge(trial *in) {
    return iterate(in, make_dense_chain(in));
}

markov_status call_sparse_converge(trial *in) {
    return iterate(in, make_sparse_chain(in));
}

markov_status call_particles(trial *in) {
    const particle_problem given = volatility_problem(-1, 0.9, 0.4, 2);
    const particle_result result = try_particles(
        in->engine, &given,
        PARTICLES(in->is_large ? 16000 : 300, .resample_below = 1, .executor = in->executor));
    begin(in, 0, 0);
    append(in, result.means, given.steps);
    append(in, &result.summary.log_likelihood, 1);
    in->report = result.report;
    return result.status;
}

static lesson make_network(trial *in) {
    static const int64_t few[] = {6};
    static const int64_t many[] = {512};
    const lesson given = in->is_large ? random_lesson("dense:64", CLASSES, 128, many, 1)
                                      : random_lesson("dense:2", CLASSES, 3, few, 1);
    in->network = in->network ? in->network : lesson_network(in->engine, &given);
    return given;
}

markov_status call_predict(trial *in) {
    const lesson given = make_network(in);
    const markov_array outputs = begin(in, given.rows, given.outputs);
    return markov_network_predict(in->network, lesson_inputs(&given), NULL, &outputs, &in->report);
}

static markov_train_options endless_training(batch_log *log) {
    *log = (batch_log){.limit = 2};
    return (markov_train_options){.struct_size = sizeof(markov_train_options),
                                  .user_data = log,
                                  .on_batch = log_batch,
                                  .optimiser = "momentum",
                                  .epochs = 1 << 20};
}

static void append_log(trial *in, const batch_log *log) {
    for (int64_t i = 0; i < log->count && i < COUNT(log->batches); ++i) {
        append(in, REALS((double)log->batches[i].batch, log->batches[i].loss), 2);
    }
}

markov_status call_train(trial *in) {
    const lesson given = make_network(in);
    batch_log log;
    const markov_train_options options = endless_training(&log);
    markov_network *trained = NULL;
    begin(in, 0, 0);
    const markov_status status =
        markov_network_train(in->network, lesson_inputs(&given), lesson_targets(&given), &options,
                             &trained, NULL, &in->report);
    append_log(in, &log);
    if (status == MARKOV_OK) {
        append(in, flat_parameters(scratch_network(trained)), flat_count(trained));
    }
    return status;
}

markov_status call_fit_hybrid(trial *in) {
    const lesson given = make_network(in);
    for (int64_t row = 0; row < given.rows; ++row) {
        given.targets[row] = (double)(row / 2 % given.outputs);
    }
    markov_observations seen = *lesson_inputs(&given);
    seen.labels = lesson_targets(&given);
    batch_log log;
    const markov_train_options training = endless_training(&log);
    const markov_hybrid_options options = {.struct_size = sizeof options, .training = &training};
    markov_model *fitted = NULL;
    begin(in, 0, 0);
    const markov_status status =
        markov_fit_hybrid(in->network, &seen, &options, &fitted, NULL, &in->report);
    append_log(in, &log);
    return append_parameters(in, status, fitted);
}

markov_status call_batch_norm(trial *in) {
    const markov_array input = random_matrix(6, 3, 1);
    const markov_array output = begin(in, 6, 3);
    const markov_norm_options options = {.struct_size = sizeof options, .training = 1};
    return markov_batch_norm(in->engine, &input, &options, &output, NULL, &in->report);
}

markov_status call_layer_norm_backward(trial *in) {
    const markov_array input = random_matrix(6, 3, 1);
    const markov_array by_output = random_matrix(6, 3, 2);
    const markov_array by_input = begin(in, 6, 3);
    const markov_norm_gradients gradients = {.struct_size = sizeof gradients, .input = &by_input};
    return markov_layer_norm_backward(in->engine, &input, &by_output, NULL, &gradients, NULL,
                                      &in->report);
}
