/* Running a network: closed forms, long input, every layout, data handles and threads. */
#include "support/buffer.h"
#include "support/lessons.h"

#include <pthread.h>

static const char mixed[] = "dense:5,batch_norm,relu,recurrent:4,dense:3";

static void keeps_extreme_scores_finite(const target *on) {
    lesson given = {"leaky_relu:1", CLASSES, .inputs = 2, .outputs = 2, .rows = 3};
    given.values = REALS(1000, -1000, -5000, -5000, 0, log(3));
    given.targets = REALS(1, 0, 1);
    const markov_network *network = lesson_network(on->engine, &given);
    const double loss = (2000 + log(2) - log(0.75)) / 3;
    assert_all_near(network_outputs(network, &given), REALS(1, 0, 0.5, 0.5, 0.25, 0.75), 6,
                    probability_tolerance(on));
    assert_near(network_loss(network, &given), loss, score_tolerance(on, loss, 1));
    assert_all_near(network_input_gradient(network, &given), REALS(1, -1, -0.5, 0.5, 0.25, -0.25),
                    6, probability_tolerance(on));
}

static void saturates_without_overflow(const target *on) {
    lesson given = {"tanh", REAL_TARGETS, 5, 5, 1, .values = REALS(-1e30, -800, 0, 800, 1e30)};
    assert_all_near(network_outputs(lesson_network(on->engine, &given), &given),
                    REALS(-1, -1, 0, 1, 1), 5, probability_tolerance(on));
    given.layers = "logistic";
    assert_all_near(network_outputs(lesson_network(on->engine, &given), &given),
                    REALS(0, 0, 0.5, 1, 1), 5, probability_tolerance(on));
}

static void *tiled(const void *values, size_t bytes, int64_t times) {
    char *copies = scratch_memory(times, bytes);
    for (int64_t at = 0; at < times; ++at) {
        memcpy(copies + at * bytes, values, bytes);
    }
    return copies;
}

/** Repeats 17 rows until they fill several of the library's own batches. */
static void runs_long_input_as_short(const target *on) {
    const struct {
        const char *layers;
        int64_t times;
    } cases[] = {{"dense:2", 4000}, {"recurrent:2", 4000}, {"dense:1500,relu,dense:2", 45}};
    for (int i = 0; i < COUNT(cases); ++i) {
        describe_case("%s", cases[i].layers);
        const int64_t times = cases[i].times;
        const lesson one = random_lesson(cases[i].layers, CLASSES, 2, LENGTHS(5, 0, 1, 11));
        drop_target(&one, 3);
        const size_t bytes = one.rows * 2 * sizeof(double);
        lesson many = one;
        many.rows *= times;
        many.sequences *= times;
        many.lengths = tiled(one.lengths, one.sequences * sizeof(int64_t), times);
        many.values = tiled(one.values, bytes, times);
        many.targets = tiled(one.targets, one.rows * sizeof(double), times);
        const markov_network *right = lesson_network(reference_engine(), &one);
        const markov_network *network = lesson_network(on->engine, &one);
        const double loss = network_loss(right, &one);
        assert_near(network_loss(network, &many), loss, score_tolerance(on, loss, 1));
        assert_all_near(network_outputs(network, &many),
                        tiled(network_outputs(right, &one), bytes, times), many.rows * 2,
                        probability_tolerance(on));
        assert_all_near(network_input_gradient(network, &many),
                        tiled(network_input_gradient(right, &one), bytes, times), many.rows * 2,
                        probability_tolerance(on));
    }
}

/** Asserts that all four calls give for `inputs` and `targets` what they give for the lesson. */
static void assert_same_as_plain(const target *on, const lesson *given,
                                 const markov_observations *inputs, const markov_array *targets,
                                 memory_order order) {
    const markov_network *network = lesson_network(on->engine, given);
    const buffer outputs = new_buffer(MARKOV_FLOAT64, order, given->rows, given->outputs);
    SIZED(markov_report, report);
    assert_ok(markov_network_predict(network, inputs, NULL, &outputs.array, &report));
    assert_ran_on(on, &report);
    assert_all_near(drain_buffer(&outputs), network_outputs(network, given),
                    given->rows * given->outputs, 0);

    double loss = NAN;
    assert_ok(markov_network_loss(network, inputs, targets, NULL, &loss, NULL));
    assert_near(loss, network_loss(network, given), 0);

    const buffer gradient = new_buffer(MARKOV_FLOAT32, order, given->rows, given->inputs);
    assert_ok(markov_network_input_gradient(network, inputs, targets, NULL, &gradient.array, NULL));
    assert_all_near(drain_buffer(&gradient), network_input_gradient(network, given),
                    given->rows * given->inputs, 1e-6);

    const markov_train_options options = {sizeof options, .epochs = 1, .batch_size = 2};
    markov_network *trained = NULL;
    assert_ok(markov_network_train(network, inputs, targets, &options, &trained, NULL, NULL));
    assert_true(
        have_same_bits(scratch_network(trained), train_network(network, given, options, NULL)));
}

static void takes_every_layout(const target *on) {
    const lesson given = random_lesson(mixed, CLASSES, 3, LENGTHS(4, 0, 7, 2));
    drop_target(&given, 2);
    for (int64_t at = 0; at < given.rows * given.inputs; ++at) {
        given.values[at] = round(fabs(3 * given.values[at]));
    }
    const markov_type types[] = {MARKOV_FLOAT64, MARKOV_FLOAT32, MARKOV_INT64, MARKOV_UINT8};
    for (int i = 0; i < COUNT(types) * ORDER_COUNT; ++i) {
        const markov_type type = types[i / ORDER_COUNT];
        const memory_order order = i % ORDER_COUNT;
        describe_case("type %d, order %d", type, order);
        const buffer values = new_buffer(type, order, given.rows, given.inputs);
        const buffer classes =
            new_buffer(type == MARKOV_UINT8 ? MARKOV_INT8 : type, order, given.rows, AS_VECTOR);
        fill_buffer(&values, given.values);
        fill_buffer(&classes, given.targets);
        markov_observations inputs = *lesson_inputs(&given);
        inputs.values = values.array;
        assert_same_as_plain(on, &given, &inputs, &classes.array, order);
    }
}

static void takes_a_data_handle(const target *on) {
    const lesson given = random_lesson(mixed, REAL_TARGETS, 3, LENGTHS(2, 4, 0, 7, 2));
    drop_target(&given, 0);
    drop_target(&given, 1);
    markov_data *data = NULL;
    assert_ok(markov_data_create(on->engine, lesson_inputs(&given), &data));
    const markov_observations inputs = {sizeof inputs, .data = scratch_data(data)};
    assert_same_as_plain(on, &given, &inputs, lesson_targets(&given), C_ORDER);
}

static void predicts_for_no_rows(const target *on) {
    const lesson given = random_lesson(mixed, CLASSES, 3, LENGTHS(0, 0));
    const buffer outputs = new_buffer(MARKOV_FLOAT64, C_ORDER, 0, given.outputs);
    assert_ok(markov_network_predict(lesson_network(on->engine, &given), lesson_inputs(&given),
                                     NULL, &outputs.array, NULL));
    assert_untouched(&outputs);
}

typedef struct worker {
    pthread_t thread;
    const markov_network *network;
    const markov_observations *inputs;
    const markov_array *targets;
    markov_array outputs;
    markov_network *trained;
    markov_status status;
} worker;

static void *predict_and_train(void *context) {
    worker *own = context;
    own->status = markov_network_predict(own->network, own->inputs, NULL, &own->outputs, NULL);
    if (own->status == MARKOV_OK) {
        own->status = markov_network_train(own->network, own->inputs, own->targets, NULL,
                                           &own->trained, NULL, NULL);
    }
    return NULL;
}

static void is_shared_by_threads(const target *on) {
    const lesson given =
        random_lesson("dense:33,batch_norm,relu,dense:3", CLASSES, 7, LENGTHS(200));
    const int64_t size = given.rows * given.outputs;
    const markov_network *network = lesson_network(on->engine, &given);
    markov_data *data = NULL;
    assert_ok(markov_data_create(on->engine, lesson_inputs(&given), &data));
    const markov_observations inputs = {sizeof inputs, .data = scratch_data(data)};
    worker workers[4];
    for (worker *own = workers; own < workers + COUNT(workers); ++own) {
        *own = (worker){.network = network, .inputs = &inputs, .targets = lesson_targets(&given)};
        own->outputs = markov_matrix(SCRATCH(double, size), MARKOV_FLOAT64, given.rows, 3);
        assert_int_equal(pthread_create(&own->thread, NULL, predict_and_train, own), 0);
    }
    for (worker *own = workers; own < workers + COUNT(workers); ++own) {
        assert_int_equal(pthread_join(own->thread, NULL), 0);
        scratch_network(own->trained);
    }
    const markov_network *right = train_network(network, &given, (markov_train_options){0}, NULL);
    for (const worker *own = workers; own < workers + COUNT(workers); ++own) {
        assert_int_equal(own->status, MARKOV_OK);
        assert_all_near(own->outputs.data, network_outputs(network, &given), size, 0);
        assert_true(have_same_bits(own->trained, right));
    }
}

static void outlives_its_engine(const target *on) {
    const lesson given = random_lesson(mixed, CLASSES, 3, LENGTHS(5));
    markov_engine *engine = new_engine(on, 0);
    const markov_network *network = lesson_network(engine, &given);
    const double loss = network_loss(network, &given);
    markov_engine_destroy(engine);
    assert_near(network_loss(network, &given), loss, 0);
}

int main(void) {
    const int each_backend = EVERY_TARGET | BEST_INSTRUCTION_SET;
    const target_test tests[] = {TEST_ON(EVERY_TARGET, keeps_extreme_scores_finite),
                                 TEST_ON(EVERY_TARGET, saturates_without_overflow),
                                 TEST_ON(each_backend, runs_long_input_as_short),
                                 TEST_ON(each_backend, takes_every_layout),
                                 TEST_ON(each_backend, takes_a_data_handle),
                                 TEST_ON(each_backend, predicts_for_no_rows),
                                 TEST_ON(each_backend, is_shared_by_threads),
                                 TEST_ON(each_backend | FLOAT64_ONLY, outlives_its_engine)};
    return RUN_TESTS(tests);
}
