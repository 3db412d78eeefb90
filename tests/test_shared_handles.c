/* Eight threads make every kind of call on the same handles, and get the bits of a lone caller. */
#include "support/fitting.h"
#include "support/flows.h"
#include "support/generate.h"
#include "support/lessons.h"
#include "support/particles.h"
#include "support/predict.h"

#include <pthread.h>

enum { CALLERS = 8, ROWS = 6000, STATES = 3, COLUMNS = 2, PLACES = 40, ROOM = ROWS * STATES };

#define WITH(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})

typedef struct handles {
    markov_engine *engine;
    markov_model *model;
    markov_observations seen;
    markov_chain *chain;
    markov_network *network;
    const markov_observations *inputs;
    const markov_array *targets;
    markov_stream *stream;
    particle_problem swarm;
} handles;

static handles new_handles(const target *on) {
    static const int64_t lengths[] = {ROWS - PLACES, PLACES};
    handles made = {.engine = scratch_engine(new_engine(on, 3))};
    const problem given = random_problem(
        (recipe){.family = GAUSSIAN_FULL, .states = STATES, .width = COLUMNS, .missing = true},
        lengths, 2);
    const markov_observations plain = observations_of(&given);
    markov_data *data = NULL;
    assert_ok(markov_data_create(made.engine, &plain, &data));
    made.seen = *WITH(markov_observations, .data = scratch_data(data));
    made.model = create_model(made.engine, &given.model);

    edge_list ring = {.states = PLACES};
    for (int64_t i = 0; i < PLACES; ++i) {
        push_edge(&ring, i, (i + 1) % PLACES, 2);
        push_edge(&ring, i, i / 3, 1);
    }
    made.chain = scratch_chain(chain_of_flows(made.engine, &ring, NULL));

    const lesson taught =
        random_lesson("dense:8,batch_norm,relu,dense:3", CLASSES, COLUMNS, &lengths[1], 1);
    made.network = lesson_network(made.engine, &taught);
    made.inputs = lesson_inputs(&taught);
    made.targets = lesson_targets(&taught);
    made.stream = new_stream(made.model, 2);
    made.swarm = volatility_problem(-1, 0.9, 0.4, 3);
    return made;
}

/* Each call leaves its results in `out`, which has ROOM zeros. */

static const markov_array *as(markov_array *view, markov_array value) {
    *view = value;
    return view;
}

#define VIEW(value) as(&(markov_array){0}, (value))
#define REAL_ROWS(rows, columns) VIEW(markov_matrix(out, MARKOV_FLOAT64, (rows), (columns)))
#define WHOLE_ROWS(rows, columns) VIEW(markov_matrix(out, MARKOV_INT32, (rows), (columns)))
#define REALS_AT(offset, count) VIEW(markov_vector(out + (offset), MARKOV_FLOAT64, (count)))
#define WHOLES_AT(offset, count) VIEW(markov_vector(out + (offset), MARKOV_INT32, (count)))

static markov_status keep_text(markov_status status, const char *const *text, void *out) {
    if (status == MARKOV_OK) {
        (void)snprintf(out, ROOM * sizeof(double), "%s", *text);
    }
    return status;
}

static markov_status model_text(const markov_model *model, double *out) {
    const char *text = NULL;
    return keep_text(markov_model_to_json(model, &text), &text, out);
}

static markov_status network_text(const markov_network *network, double *out) {
    const char *text = NULL;
    return keep_text(markov_network_to_json(network, &text), &text, out);
}

static markov_status fit(const handles *in, int64_t states, markov_fit_options options,
                         double *out) {
    markov_model *model = NULL;
    markov_status status = markov_fit(in->engine, &in->seen, states, &options, &model, NULL, NULL);
    status = status == MARKOV_OK ? model_text(model, out) : status;
    markov_model_destroy(model);
    return status;
}

static markov_status train(const handles *in, double *out) {
    markov_network *trained = NULL;
    markov_status status =
        markov_network_train(in->network, in->inputs, in->targets,
                             WITH(markov_train_options, .epochs = 2), &trained, NULL, NULL);
    status = status == MARKOV_OK ? network_text(trained, out) : status;
    markov_network_destroy(trained);
    return status;
}

static markov_status fit_hybrid(const handles *in, double *out) {
    markov_observations labelled = *in->inputs;
    labelled.labels = in->targets;
    const markov_hybrid_options *options =
        WITH(markov_hybrid_options, .training = WITH(markov_train_options, .epochs = 1));
    markov_model *model = NULL;
    markov_status status = markov_fit_hybrid(in->network, &labelled, options, &model, NULL, NULL);
    status = status == MARKOV_OK ? model_text(model, out) : status;
    markov_model_destroy(model);
    return status;
}

enum { CALL_COUNT = 34 };

static markov_status make_call(int call, const handles *in, double *out) {
    const markov_observations *seen = &in->seen;
    const markov_array first = markov_vector((const int32_t[]){0}, MARKOV_INT32, 1);
    const markov_array start = markov_vector((const double[PLACES]){1}, MARKOV_FLOAT64, PLACES);
    const markov_array ahead = {out, MARKOV_FLOAT64, 3, {2, 4, STATES}, {0}};
    switch (call) {
    case 0:
        return markov_score(in->model, seen, NULL, out, NULL, NULL);
    case 1:
        return markov_filter(in->model, seen, NULL, REAL_ROWS(ROWS, STATES), NULL, NULL, NULL);
    case 2:
        return markov_smooth(in->model, seen, NULL, REAL_ROWS(ROWS, STATES), NULL, NULL, NULL);
    case 3:
        return markov_viterbi(in->model, seen, NULL, WHOLES_AT(0, ROWS), NULL, NULL, NULL);
    case 4:
        return markov_best_paths(in->model, seen, 2, NULL, WHOLE_ROWS(2, ROWS),
                                 VIEW(markov_matrix(out + ROWS, MARKOV_FLOAT64, 2, 2)), NULL, NULL,
                                 NULL);
    case 5:
        return markov_sample_paths(in->model, seen, 2, 1, NULL, WHOLE_ROWS(2, ROWS), NULL, NULL,
                                   NULL);
    case 6:
        return markov_transition_counts(in->model, seen, NULL, REAL_ROWS(STATES, STATES), NULL,
                                        NULL, NULL);
    case 7:
        return markov_residuals(in->model, seen, MARKOV_RESIDUAL_FORECAST, NULL,
                                REAL_ROWS(ROWS, COLUMNS), NULL, NULL, NULL);
    case 8:
        return markov_forecast(in->model, seen, 4, NULL,
                               WITH(markov_forecast_outputs, .probabilities = &ahead), NULL, NULL,
                               NULL);
    case 9:
        return markov_sample(in->model, NULL, REAL_ROWS(ROWS, COLUMNS), NULL);
    case 10:
        return model_text(in->model, out);
    case 11:
        return markov_model_describe(in->model, WITH(markov_model_info, .states = 0));
    case 12:
        return markov_data_describe(seen->data, WITH(markov_data_info, .rows = 0));
    case 13:
        return fit(in, 0, FIT_OPTIONS(.start = in->model, .max_rounds = 1), out);
    case 14:
        return fit(in, 2, FIT_OPTIONS(.starts = 2, .max_rounds = 1), out);
    case 15:
        return markov_stream_push(in->stream, REALS(0.5, -0.5), COLUMNS);
    case 16:
        return markov_stream_to_json(in->stream, &(const char *){NULL});
    case 17:
        return markov_step(in->chain, &start, 50, NULL, REALS_AT(0, PLACES), NULL);
    case 18:
        return markov_converge(in->chain, &start, NULL, REALS_AT(0, PLACES), NULL, NULL);
    case 19:
        return markov_stationary(in->chain, NULL, REALS_AT(0, PLACES), NULL, NULL);
    case 20:
        return markov_classify(in->chain, NULL, WHOLES_AT(0, PLACES), NULL, NULL,
                               WITH(markov_structure_report, .classes = 0));
    case 21:
        return markov_hitting(in->chain, &first, NULL, NULL, REALS_AT(0, PLACES),
                              REALS_AT(PLACES, PLACES), NULL, NULL);
    case 22:
        return markov_passage_times(in->chain, NULL, REAL_ROWS(PLACES, PLACES));
    case 23:
        return markov_eigenvalues(in->chain, 3, NULL, REAL_ROWS(3, 2), NULL, NULL);
    case 24:
        return markov_mixing_time(in->chain, 0, NULL, out, NULL);
    case 25:
        return markov_simulate(in->chain, WITH(markov_simulate_options, .start = &start),
                               WHOLE_ROWS(4, 1000));
    case 26:
        return markov_network_predict(in->network, in->inputs, NULL, REAL_ROWS(PLACES, 3), NULL);
    case 27:
        return markov_network_input_gradient(in->network, in->inputs, in->targets, NULL,
                                             REAL_ROWS(PLACES, COLUMNS), NULL);
    case 28:
        return network_text(in->network, out);
    case 29:
        return train(in, out);
    case 30:
        return fit_hybrid(in, out);
    case 31:
        return markov_layer_norm(in->engine, &in->inputs->values, NULL, REAL_ROWS(PLACES, COLUMNS),
                                 NULL, NULL);
    case 32:
        return markov_particle_filter(
            in->engine, &in->swarm.model,
            VIEW(markov_vector(in->swarm.rows, MARKOV_FLOAT64, in->swarm.steps)),
            WITH(markov_particle_options, .particles = 10000),
            WITH(markov_particle_outputs, .means = REAL_ROWS(in->swarm.steps, 1)), NULL, NULL);
    default:
        return markov_engine_set(in->engine, "chunk_length", "auto");
    }
}

/** Assertions belong to the main thread, so a caller only notes what went wrong. */
typedef struct caller {
    pthread_t thread;
    pthread_barrier_t *barrier;
    const handles *in;
    /** CALL_COUNT x ROOM. */
    const double *expected;
    double *out;
    int place;
    char fault[256];
} caller;

static void check_call(caller *self, int call) {
    const size_t bytes = ROOM * sizeof(double);
    const void *expected = self->expected + (int64_t)call * ROOM;
    memset(self->out, 0, bytes);
    const bool failed = make_call(call, self->in, self->out) != MARKOV_OK;
    if (failed || memcmp((const void *)self->out, expected, bytes) != 0) {
        (void)snprintf(self->fault, sizeof self->fault, "call %d: %s", call,
                       failed ? markov_last_error() : "the bits differ");
    }
}

/** First all make the same call, and so meet in whatever it caches. Then different calls meet. */
static void *make_every_call(void *argument) {
    caller *self = argument;
    for (int call = 0; call < CALL_COUNT; ++call) {
        (void)pthread_barrier_wait(self->barrier);
        check_call(self, call);
    }
    for (int call = 0; call < CALL_COUNT; ++call) {
        check_call(self, (call + self->place * CALL_COUNT / CALLERS) % CALL_COUNT);
    }
    return NULL;
}

static void callers_get_the_bits_of_a_lone_one(const target *on) {
    const handles alone = new_handles(on);
    double *expected = SCRATCH(double, ((int64_t)CALL_COUNT * ROOM));
    for (int call = 0; call < CALL_COUNT; ++call) {
        assert_that(make_call(call, &alone, expected + (int64_t)call * ROOM) == MARKOV_OK,
                    "call %d: %s", call, markov_last_error());
    }

    const handles shared = new_handles(on);
    pthread_barrier_t barrier;
    caller callers[CALLERS];
    assert_int_equal(pthread_barrier_init(&barrier, NULL, CALLERS), 0);
    for (int i = 0; i < CALLERS; ++i) {
        callers[i] = (caller){.barrier = &barrier, .in = &shared, .expected = expected, .place = i};
        callers[i].out = SCRATCH(double, ROOM);
        assert_int_equal(pthread_create(&callers[i].thread, NULL, make_every_call, &callers[i]), 0);
    }
    for (int i = 0; i < CALLERS; ++i) {
        assert_int_equal(pthread_join(callers[i].thread, NULL), 0);
    }
    assert_int_equal(pthread_barrier_destroy(&barrier), 0);
    for (int i = 0; i < CALLERS; ++i) {
        assert_string_equal(callers[i].fault, "");
    }

    /* Every push has the same row, so their order does not show. */
    for (int pushes = 1; pushes < 2 * CALLERS; ++pushes) {
        assert_ok(markov_stream_push(alone.stream, REALS(0.5, -0.5), COLUMNS));
    }
    const char *text = NULL;
    assert_ok(keep_text(markov_stream_to_json(alone.stream, &text), &text, expected));
    assert_ok(markov_stream_to_json(shared.stream, &text));
    assert_string_equal(text, (const char *)expected);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(REFERENCE | FLOAT64_ONLY, callers_get_the_bits_of_a_lone_one),
        TEST_ON(CPU | BEST_INSTRUCTION_SET, callers_get_the_bits_of_a_lone_one),
    };
    return RUN_TESTS(tests);
}
