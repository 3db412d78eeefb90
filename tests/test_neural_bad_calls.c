/* What the calls that run or train a network refuse, leaving their outputs untouched. */
#include "support/buffer.h"
#include "support/lessons.h"
#include "support/replies.h"

enum { ROWS = 5, WIDTH = 2 };

static lesson small_lesson(target_kind kind) {
    static const int64_t rows = ROWS;
    return random_lesson("dense:2", kind, WIDTH, &rows, 1);
}

static void assert_training_refused(const markov_network *network,
                                    const markov_observations *inputs, const markov_array *targets,
                                    markov_train_options options, const char *message) {
    markov_network *trained = NULL;
    markov_train_report report = {sizeof report, .batches = -1};
    options.struct_size = sizeof options;
    assert_invalid(
        markov_network_train(network, inputs, targets, &options, &trained, &report, NULL), message);
    assert_null(trained);
    assert_int_equal(report.batches, -1);
}

static void assert_loss_refused(const markov_network *network, const markov_observations *inputs,
                                const markov_array *targets, const char *message) {
    double loss = -1;
    assert_invalid(markov_network_loss(network, inputs, targets, NULL, &loss, NULL), message);
    assert_near(loss, -1, 0);
    assert_training_refused(network, inputs, targets, (markov_train_options){0}, message);
}

static void assert_targets_refused(const markov_network *network, const markov_observations *inputs,
                                   const markov_array *targets, const char *message) {
    const buffer gradient = new_buffer(MARKOV_FLOAT64, C_ORDER, ROWS, WIDTH);
    assert_invalid(
        markov_network_input_gradient(network, inputs, targets, NULL, &gradient.array, NULL),
        message);
    assert_untouched(&gradient);
    assert_loss_refused(network, inputs, targets, message);
}

static void assert_inputs_refused(const markov_network *network, const markov_observations *inputs,
                                  const markov_array *targets, const char *message) {
    const buffer outputs = new_buffer(MARKOV_FLOAT64, C_ORDER, ROWS, WIDTH);
    assert_invalid(markov_network_predict(network, inputs, NULL, &outputs.array, NULL), message);
    assert_untouched(&outputs);
    assert_targets_refused(network, inputs, targets, message);
}

static void refuses_bad_inputs(const target *on) {
    const lesson given = small_lesson(CLASSES);
    const markov_network *network = lesson_network(on->engine, &given);
    const markov_array *targets = lesson_targets(&given);
    const markov_observations good = *lesson_inputs(&given);
    assert_inputs_refused(NULL, &good, targets, "network");
    assert_inputs_refused(network, NULL, targets, "NULL");

    markov_observations bad = good;
    bad.values.shape[1] = 1;
    assert_inputs_refused(network, &bad, targets, "1 columns, but the network has 2 inputs");
    bad = good;
    bad.lengths = (const int64_t[]){ROWS + 1};
    assert_inputs_refused(network, &bad, targets, "lengths");
    bad = good;
    bad.has_missing_code = 1;
    given.values[7] = (double)(bad.missing_code = -9);
    assert_inputs_refused(network, &bad, targets, "[3][1]");
    const double values[] = {NAN, INFINITY, -INFINITY};
    for (int i = 0; i < COUNT(values); ++i) {
        given.values[7] = values[i];
        assert_inputs_refused(network, &good, targets, "[3][1]");
    }
}

static void refuses_bad_targets(const target *on) {
    const struct {
        target_kind kind;
        /** For row 3. */
        double values[WIDTH];
        const char *message;
    } cases[] = {{CLASSES, {2}, "targets[3] is 2, but must be a class from 0 to 1"},
                 {CLASSES, {-2}, "targets[3] is -2"},
                 {CLASSES, {0.5}, "targets[3] is 0.5"},
                 {CLASSES, {INFINITY}, "targets[3] is inf"},
                 {SOFT_CLASSES, {0.5, 0.25}, "0.75"},
                 {SOFT_CLASSES, {1.5, -0.5}, "targets[3][1] is -0.5"},
                 {SOFT_CLASSES, {1, NAN}, "targets[3][1]"},
                 {REAL_TARGETS, {NAN, 1}, "unless its whole row is NaN"},
                 {REAL_TARGETS, {1, -INFINITY}, "targets[3][1] is -inf"}};
    for (int i = 0; i < COUNT(cases); ++i) {
        describe_case("case %d", i);
        const lesson given = small_lesson(cases[i].kind);
        const markov_network *network = lesson_network(on->engine, &given);
        const markov_observations *inputs = lesson_inputs(&given);
        const int64_t columns = target_columns(&given);
        markov_array targets = *lesson_targets(&given);
        memcpy(given.targets + 3 * columns, cases[i].values, columns * sizeof(double));
        assert_targets_refused(network, inputs, &targets, cases[i].message);
        for (int64_t row = 0; row < ROWS; ++row) {
            drop_target(&given, row);
        }
        assert_loss_refused(network, inputs, &targets, "no row has a target");
        assert_all_near(network_input_gradient(network, &given), SCRATCH(double, 10), 10, 0);
        --targets.shape[0];
        assert_targets_refused(network, inputs, &targets, "targets has shape");
        assert_targets_refused(network, inputs, NULL, "targets");
    }
}

static void refuses_bad_outputs(const target *on) {
    const lesson given = small_lesson(REAL_TARGETS);
    const markov_network *network = lesson_network(on->engine, &given);
    const markov_observations *inputs = lesson_inputs(&given);
    const markov_array *targets = lesson_targets(&given);
    const buffer outputs[] = {new_buffer(MARKOV_FLOAT64, C_ORDER, ROWS, WIDTH + 1),
                              new_buffer(MARKOV_FLOAT64, C_ORDER, ROWS - 1, WIDTH),
                              new_buffer(MARKOV_INT32, C_ORDER, ROWS, WIDTH)};
    const markov_array *arrays[] = {&outputs[0].array, &outputs[1].array, &outputs[2].array,
                                    &inputs->values, NULL};
    for (int i = 0; i < COUNT(arrays); ++i) {
        assert_invalid(markov_network_predict(network, inputs, NULL, arrays[i], NULL), "outputs");
        assert_invalid(
            markov_network_input_gradient(network, inputs, targets, NULL, arrays[i], NULL),
            "gradient");
    }
    for (int i = 0; i < COUNT(outputs); ++i) {
        assert_untouched(&outputs[i]);
    }
    assert_invalid(markov_network_input_gradient(network, inputs, targets, NULL, targets, NULL),
                   "overlaps the targets");
    assert_invalid(markov_network_loss(network, inputs, targets, NULL, NULL, NULL), "loss");
    assert_invalid(markov_network_train(network, inputs, targets, NULL, NULL, NULL, NULL),
                   "trained");
}

static void refuses_bad_training(const target *on) {
    const struct {
        const char *layers;
        markov_train_options options;
        const char *message;
    } cases[] = {{"dense:2", {.optimiser = "newton"}, "options.optimiser is \"newton\""},
                 {"dense:2", {.optimiser = "sgd", .momentum = 0.5}, "sgd has none"},
                 {"dense:2", {.momentum = 1}, "options.momentum is 1"},
                 {"dense:2", {.momentum = -0.5}, "options.momentum is -0.5"},
                 {"dense:2", {.learning_rate = -1}, "options.learning_rate is -1"},
                 {"dense:2", {.learning_rate = NAN}, "options.learning_rate"},
                 {"dense:2", {.learning_rate = INFINITY}, "options.learning_rate is inf"},
                 {"dense:2", {.epochs = -1}, "options.epochs is -1"},
                 {"dense:2", {.epochs = INT64_MAX}, "options.epochs"},
                 {"dense:2", {.batch_size = -1}, "options.batch_size is -1"},
                 {"dense:2", {.span = 2}, "no recurrent layer"},
                 {"recurrent:2", {.span = -1}, "options.span is -1"},
                 {"batch_norm", {.running_rate = 2}, "options.running_rate is 2"},
                 {"layer_norm", {.running_rate = 0.5}, "no batch_norm layer"},
                 {"batch_norm", {.batch_size = 1}, "batch_norm needs at least two"},
                 {"relu", {0}, "no parameters to train"}};
    for (int i = 0; i < COUNT(cases); ++i) {
        const lesson given = random_lesson(cases[i].layers, CLASSES, WIDTH, LENGTHS(ROWS));
        assert_training_refused(lesson_network(on->engine, &given), lesson_inputs(&given),
                                lesson_targets(&given), cases[i].options, cases[i].message);
    }
}

static bool is_narrow(const target *on) {
    return on->precision == MARKOV_PRECISION_FLOAT32 && on->backend != REFERENCE;
}

static void names_the_row_that_overflows(const target *on) {
    const char *const stacks[] = {"dense:2", "dense:2,relu", "dense:2,layer_norm,relu"};
    for (int i = 0; i < COUNT(stacks); ++i) {
        describe_case("%s", stacks[i]);
        const lesson given = random_lesson(stacks[i], CLASSES, WIDTH, LENGTHS(ROWS));
        given.parameters[0] = 1e10;
        given.values[6] = is_narrow(on) ? 1e30 : 1e300;
        const buffer outputs = new_buffer(MARKOV_FLOAT64, C_ORDER, ROWS, WIDTH);
        assert_invalid(markov_network_predict(lesson_network(on->engine, &given),
                                              lesson_inputs(&given), NULL, &outputs.array, NULL),
                       "observations[3] overflows");
    }
}

static void refuses_a_variance_that_overflows(const target *on) {
    const lesson given = random_lesson("layer_norm", CLASSES, WIDTH, LENGTHS(ROWS));
    given.values[6] = 1e200;
    const buffer outputs = new_buffer(MARKOV_FLOAT64, C_ORDER, ROWS, WIDTH);
    assert_invalid(markov_network_predict(lesson_network(on->engine, &given), lesson_inputs(&given),
                                          NULL, &outputs.array, NULL),
                   "observations[3] overflows");
}

/* The tanh would turn an infinity into a plausible 1. */
static void refuses_what_its_precision_cannot_hold(const target *on) {
    const char *const messages[] = {"observations[3][0] (sequence 0, step 3) is -1e+39",
                                    "weights_0[1][0] is -1e+39"};
    for (int i = 0; i < COUNT(messages); ++i) {
        const lesson given = random_lesson("dense:2,tanh", CLASSES, WIDTH, LENGTHS(ROWS));
        *(i == 0 ? &given.values[6] : &given.parameters[2]) = -1e39;
        const markov_network *network = lesson_network(on->engine, &given);
        if (is_narrow(on)) {
            assert_inputs_refused(network, lesson_inputs(&given), lesson_targets(&given),
                                  messages[i]);
        } else {
            assert_true(isfinite(network_loss(network, &given)));
        }
    }
}

static void refuses_results_beyond_a_float32_array(const target *on) {
    const lesson given = small_lesson(REAL_TARGETS);
    given.parameters[0] = 1;
    given.values[6] = 1e60;
    const markov_network *network = lesson_network(on->engine, &given);
    const markov_observations *inputs = lesson_inputs(&given);
    const buffer narrow = new_buffer(MARKOV_FLOAT32, C_ORDER, ROWS, WIDTH);
    assert_invalid(markov_network_predict(network, inputs, NULL, &narrow.array, NULL),
                   "outputs[3][0] is 1e+60", "float32");
    assert_invalid(markov_network_input_gradient(network, inputs, lesson_targets(&given), NULL,
                                                 &narrow.array, NULL),
                   "gradient[3][0]", "float32");
}

/* The loss and the gradient are finite, but Adam would divide by infinity, and never move. */
static void refuses_a_gradient_whose_square_overflows(const target *on) {
    const lesson given = small_lesson(REAL_TARGETS);
    given.parameters[0] = 1;
    given.values[6] = is_narrow(on) ? 1e15 : 1e100;
    assert_training_refused(lesson_network(on->engine, &given), lesson_inputs(&given),
                            lesson_targets(&given), (markov_train_options){0},
                            "the square of a gradient overflowed");
}

static void is_cancelled_by_progress(const target *on) {
    const lesson given = small_lesson(CLASSES);
    const markov_call_options options = {sizeof options, cancel_at_once, NULL};
    const buffer outputs = new_buffer(MARKOV_FLOAT64, C_ORDER, ROWS, WIDTH);
    assert_fails(markov_network_predict(lesson_network(on->engine, &given), lesson_inputs(&given),
                                        &options, &outputs.array, NULL),
                 MARKOV_ERROR_CANCELLED);
    assert_untouched(&outputs);
}

int main(void) {
    const int both_precisions = EVERY_TARGET | BEST_INSTRUCTION_SET;
    const int each_backend = both_precisions | FLOAT64_ONLY;
    const target_test tests[] = {
        TEST_ON(each_backend, refuses_bad_inputs),
        TEST_ON(each_backend, refuses_bad_targets),
        TEST_ON(each_backend, refuses_bad_outputs),
        TEST_ON(each_backend, refuses_bad_training),
        TEST_ON(EVERY_TARGET, names_the_row_that_overflows),
        TEST_ON(each_backend, refuses_a_variance_that_overflows),
        TEST_ON(both_precisions, refuses_what_its_precision_cannot_hold),
        TEST_ON(each_backend, refuses_results_beyond_a_float32_array),
        TEST_ON(both_precisions, refuses_a_gradient_whose_square_overflows),
        TEST_ON(each_backend, is_cancelled_by_progress)};
    return RUN_TESTS(tests);
}
