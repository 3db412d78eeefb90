/* The fast back ends against the reference, at shapes on each side of where they change kernel or
 * cut their work. */
#include "support/lessons.h"
#include "support/norms.h"

typedef int64_t shape[3];

static bool is_float32(const target *on) {
    return on->precision == MARKOV_PRECISION_FLOAT32;
}

static bool is_gpu(const target *on) {
    return on->backend == OPENCL && !on->compiles_slowly;
}

/** The data lie far from 0, and each channel elsewhere, so that a wrong pivot shows. */
static void assert_norm_agrees(const target *on, norm_kind kind, const int64_t *sides) {
    describe_case("kind %d, %lld x %lld x %lld", kind, (long long)sides[0], (long long)sides[1],
                  (long long)sides[2]);
    const norm_problem given = random_norm_problem(
        (norm_problem){kind, sides[2] > 0, .shape = {sides[0], sides[1], sides[2]}});
    const double far = is_float32(on) ? 1e4 : 1e9;
    const int64_t run = kind == LAYER_NORM ? sides[1] : sides[2] > 0 ? sides[2] : 1;
    for (int64_t i = 0, size = norm_size(&given); i < size; ++i) {
        given.input[i] += (i / run % sides[1]) % 3 == 1 ? -far : far;
    }
    for (int64_t channel = 0; channel < sides[1]; ++channel) {
        given.running_mean[channel] += channel % 3 == 1 ? -far : far;
    }
    SIZED(markov_report, report);
    const norm_results actual = run_norm(on->engine, &given, native_layout(on), &report);
    const norm_results right = run_norm(reference_engine(), &given, native_layout(on), NULL);
    assert_ran_on(on, &report);
    assert_norm_results(&given, &actual, &right, is_float32(on) ? 1e-5 : 1e-11);
    const norm_results again = run_norm(on->engine, &given, native_layout(on), NULL);
    assert_norm_results(&given, &again, &actual, 0);
    release_scratch();
}

static void assert_batch_norms_agree(const target *on, const shape *shapes, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
        assert_norm_agrees(on, TRAINING_NORM, shapes[i]);
        assert_norm_agrees(on, RUNNING_NORM, shapes[i]);
    }
}

static void batch_norm_with_channels_last(const target *on) {
    const shape shapes[] = {{3, 1},     {5, 1031}, {128, 36}, {1024, 9}, {1025, 9},
                            {1100, 44}, {9001, 1}, {4099, 3}, {8300, 4}};
    assert_batch_norms_agree(on, shapes, COUNT(shapes));
}

static void batch_norm_with_channels_first(const target *on) {
    const shape shapes[] = {{3, 300, 2},   {9, 5, 4},     {33, 3, 7},   {5, 7, 49},
                            {3, 5, 200},   {700, 3, 7},   {2100, 5, 4}, {170, 3, 49},
                            {35, 2, 1000}, {1, 2, 33001}, {2, 1, 20004}};
    assert_batch_norms_agree(on, shapes, COUNT(shapes));
}

static void layer_norm(const target *on) {
    const shape shapes[] = {{300, 1},  {70, 3},    {131, 4},  {37, 93},  {19, 256},
                            {3, 4100}, {1030, 12}, {4200, 7}, {2, 8193}, {3, 32772}};
    for (int64_t i = 0; i < COUNT(shapes); ++i) {
        assert_norm_agrees(on, LAYER_NORM, shapes[i]);
    }
}

/** Beyond a million elements, a device reads more columns side by side. */
static void norms_of_large_arrays(const target *on) {
    const shape shapes[] = {{4100, 260}, {70001, 63}, {31, 40000}, {67, 33, 1028}};
    const int64_t count = is_gpu(on) ? COUNT(shapes) : 1;
    for (int64_t i = 0; i < count; ++i) {
        assert_norm_agrees(on, TRAINING_NORM, shapes[i]);
    }
    if (is_gpu(on)) {
        assert_batch_norms_agree(on, (const shape[]){{600000, 4}}, 1);
        assert_norm_agrees(on, LAYER_NORM, (shape){2100, 1024});
        assert_norm_agrees(on, LAYER_NORM, (shape){2, 1000000});
    }
}

static void assert_all_agree(const target *on, const double *actual, const double *right,
                             int64_t count) {
    double most = 1;
    for (int64_t i = 0; i < count; ++i) {
        most = fmax(most, fabs(right[i]));
    }
    assert_all_near(actual, right, count, most * probability_tolerance(on));
}

/** One step over all the rows, at a rate of 1, moves each parameter by its derivative. */
static void assert_lesson_agrees(const target *on, lesson given) {
    describe_case("%s on %lld x %lld", given.layers, (long long)given.rows,
                  (long long)given.inputs);
    drop_target(&given, given.rows / 2);
    const markov_network *actual = lesson_network(on->engine, &given);
    const markov_network *right = lesson_network(reference_engine(), &given);
    assert_all_agree(on, network_outputs(actual, &given), network_outputs(right, &given),
                     given.rows * given.outputs);
    assert_all_agree(on, REALS(network_loss(actual, &given)), REALS(network_loss(right, &given)),
                     1);
    assert_all_agree(on, network_input_gradient(actual, &given),
                     network_input_gradient(right, &given), given.rows * given.inputs);
    const markov_train_options step = {
        .optimiser = "sgd", .learning_rate = 1, .epochs = 1, .batch_size = given.rows};
    const markov_network *trained = train_network(actual, &given, step, NULL);
    assert_all_agree(on, flat_parameters(trained),
                     flat_parameters(train_network(right, &given, step, NULL)), flat_count(right));
    assert_true(have_same_bits(trained, train_network(actual, &given, step, NULL)));
    release_scratch();
}

static void products_and_losses(const target *on) {
    assert_lesson_agrees(on, random_lesson("dense:1", REAL_TARGETS, 1, LENGTHS(2)));
    assert_lesson_agrees(on, random_lesson("dense:17,tanh,dense:3", CLASSES, 261, LENGTHS(15)));
    assert_lesson_agrees(
        on, random_lesson("dense:67,logistic,dense:33", SOFT_CLASSES, 93, LENGTHS(131)));
    assert_lesson_agrees(on, random_lesson("dense:1100", CLASSES, 5, LENGTHS(7)));
    assert_lesson_agrees(on, random_lesson("dense:9,tanh,dense:2", REAL_TARGETS, 3, LENGTHS(8300)));
    assert_lesson_agrees(on,
                         random_lesson("recurrent:35,dense:5", CLASSES, 7, LENGTHS(3, 6, 0, 1)));
}

/** On a GPU, each of the three products fills enough large tiles. */
static void large_products(const target *on) {
    assert_lesson_agrees(on, is_gpu(on)
                                 ? random_lesson("dense:530", REAL_TARGETS, 545, LENGTHS(570))
                                 : random_lesson("dense:150", REAL_TARGETS, 270, LENGTHS(400)));
}

/** After "dense:4" on 3 inputs the parameters lie at a multiple of 4, and after "dense:3" not. */
static void norms_among_other_parameters(const target *on) {
    const char *const stacks[] = {"dense:4,batch_norm,tanh,layer_norm,dense:2",
                                  "dense:3,dense:8,batch_norm,tanh,layer_norm,dense:2",
                                  "dense:2,dense:3,dense:8,batch_norm,tanh,layer_norm,dense:2"};
    for (int64_t i = 0; i < COUNT(stacks); ++i) {
        assert_lesson_agrees(on, random_lesson(stacks[i], CLASSES, 3, LENGTHS(21)));
        assert_lesson_agrees(on, random_lesson(stacks[i], CLASSES, 3, LENGTHS(4200)));
    }
}

/** Rows so wide are predicted in several batches, each from a table of its own. */
static void bytes_give_the_bits_of_reals(const target *on) {
    const lesson given = random_lesson("dense:2", REAL_TARGETS, 1001, LENGTHS(4300));
    uint8_t *bytes = SCRATCH(uint8_t, given.rows * given.inputs);
    for (int64_t i = 0; i < given.rows * given.inputs; ++i) {
        given.values[i] = bytes[i] = (uint8_t)fmod(fabs(given.values[i]) * 1000, 256);
    }
    const markov_network *network = lesson_network(on->engine, &given);
    markov_observations inputs = *lesson_inputs(&given);
    inputs.values = markov_matrix(bytes, MARKOV_UINT8, given.rows, given.inputs);
    const buffer outputs = new_buffer(MARKOV_FLOAT64, C_ORDER, given.rows, 2);
    assert_ok(markov_network_predict(network, &inputs, NULL, &outputs.array, NULL));
    const double *actual = drain_buffer(&outputs);
    assert_all_near(actual, network_outputs(network, &given), 2 * given.rows, 0);
    assert_all_agree(on, actual,
                     network_outputs(lesson_network(reference_engine(), &given), &given),
                     2 * given.rows);
}

static void a_device_keeps_to_its_budget(const target *on) {
    const lesson given = random_lesson("dense:100", CLASSES, 100, LENGTHS(100));
    const markov_network *network = lesson_network(on->engine, &given);
    double loss = 0;
    force_number(on, "device_memory", 100000);
    assert_fails(markov_network_loss(network, lesson_inputs(&given), lesson_targets(&given), NULL,
                                     &loss, NULL),
                 MARKOV_ERROR_OUT_OF_MEMORY, "device_memory allows 100000");
    force_number(on, "device_memory", 1000000);
    assert_all_agree(on, REALS(network_loss(network, &given)),
                     REALS(network_loss(lesson_network(reference_engine(), &given), &given)), 1);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(FAST_TARGETS, batch_norm_with_channels_last),
        TEST_ON(FAST_TARGETS, batch_norm_with_channels_first),
        TEST_ON(FAST_TARGETS, layer_norm),
        TEST_ON(FAST_TARGETS | BEST_INSTRUCTION_SET, norms_of_large_arrays),
        TEST_ON(FAST_TARGETS, products_and_losses),
        TEST_ON(FAST_TARGETS | BEST_INSTRUCTION_SET, large_products),
        TEST_ON(FAST_TARGETS, norms_among_other_parameters),
        TEST_ON(FAST_TARGETS | BEST_INSTRUCTION_SET | FLOAT32_ONLY, bytes_give_the_bits_of_reals),
        TEST_ON(OPENCL, a_device_keeps_to_its_budget)};
    return RUN_TESTS(tests);
}
