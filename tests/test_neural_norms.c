/* The public normalisations: hard data, awkward sizes, every layout, and bad input. */
#include "support/norms.h"
#include "support/problem.h"

static double norm_tolerance(const target *on) {
    return on->precision == MARKOV_PRECISION_FLOAT32 ? 1e-5 : 1e-11;
}

/** Where the squares of values that differ by 1 have lost that difference. */
static double far_offset(const target *on) {
    return on->precision == MARKOV_PRECISION_FLOAT32 ? 1e4 : 1e9;
}

static void has_variance_one_at_an_offset_plus_or_minus_one(const target *on) {
    const norm_problem outlines[] = {{LAYER_NORM, .shape = {3, 4098}},
                                     {TRAINING_NORM, .shape = {20002, 3}},
                                     {TRAINING_NORM, true, .shape = {6, 3, 3001}}};
    for (int i = 0; i < COUNT(outlines); ++i) {
        describe_case("case %d", i);
        const norm_problem given = random_norm_problem(outlines[i]);
        const int64_t size = norm_size(&given);
        const int64_t channels = norm_channels(&given);
        const int64_t extent = given.channels_first ? given.shape[2] : 1;
        /* Every row or channel has as many values above the offset as below. */
        const int64_t period = given.kind == LAYER_NORM ? 1 : channels * extent;
        double *right = SCRATCH(double, size);
        for (int64_t at = 0; at < size; ++at) {
            const double sign = at / period % 2 == 0 ? 1 : -1;
            const int64_t channel = at / extent % channels;
            given.input[at] = far_offset(on) + sign;
            right[at] = sign / sqrt(1 + 1e-5) * given.scale[channel] + given.shift[channel];
        }
        const norm_results results = run_norm(on->engine, &given, native_layout(on), NULL);
        assert_all_near(results.output, right, size, norm_tolerance(on));
        for (int64_t at = 0; given.kind == TRAINING_NORM && at < channels; ++at) {
            assert_near(results.batch_mean[at], far_offset(on), 1e-6);
            assert_near(results.batch_variance[at], 1, norm_tolerance(on));
        }
    }
}

/** The results at an offset are those without it, although the mean now lies between two floats. */
static void ignores_an_offset(const target *on) {
    const norm_problem outlines[] = {{LAYER_NORM, .shape = {93, 7}},
                                     {LAYER_NORM, .shape = {3, 5003}},
                                     {TRAINING_NORM, .shape = {5003, 7}},
                                     {TRAINING_NORM, .shape = {7, 93}},
                                     {TRAINING_NORM, true, .shape = {93, 7}},
                                     {TRAINING_NORM, true, .shape = {3, 2, 31, 93}},
                                     {TRAINING_NORM, true, .shape = {93, 7, 3}},
                                     {RUNNING_NORM, .shape = {93, 37}},
                                     {RUNNING_NORM, true, .shape = {2, 7, 93}}};
    const norm_layout exact = {MARKOV_FLOAT64, MARKOV_FLOAT64, C_ORDER, false};
    for (int i = 0; i < COUNT(outlines); ++i) {
        describe_case("case %d", i);
        const norm_problem given = random_norm_problem(outlines[i]);
        const norm_results right = run_norm(reference_engine(), &given, exact, NULL);
        for (int64_t at = 0; at < norm_size(&given); ++at) {
            given.input[at] += far_offset(on);
        }
        for (int64_t at = 0; at < norm_channels(&given); ++at) {
            given.running_mean[at] += far_offset(on);
            right.running_mean[at] += far_offset(on);
            right.batch_mean[at] += far_offset(on);
        }
        const norm_results results = run_norm(on->engine, &given, native_layout(on), NULL);
        assert_norm_results(&given, &results, &right, norm_tolerance(on));
    }
}

static void gives_the_shift_for_a_constant(const target *on) {
    for (norm_kind kind = LAYER_NORM; kind <= TRAINING_NORM; ++kind) {
        const norm_problem given = random_norm_problem((norm_problem){kind, .shape = {37, 7}});
        for (int64_t at = 0; at < norm_size(&given); ++at) {
            given.input[at] = 12345.625;
        }
        const norm_results results = run_norm(on->engine, &given, native_layout(on), NULL);
        for (int64_t row = 0; row < 37; ++row) {
            assert_all_near(results.output + row * 7, given.shift, 7, norm_tolerance(on));
        }
    }
}

static void takes_every_layout(const target *on) {
    const norm_problem outlines[] = {{LAYER_NORM, .shape = {3, 2, 7}},
                                     {TRAINING_NORM, .shape = {9, 5}},
                                     {TRAINING_NORM, true, .shape = {3, 2, 2, 5}},
                                     {RUNNING_NORM, .shape = {2, 3, 2, 3}}};
    const norm_layout layouts[] = {{MARKOV_FLOAT64, MARKOV_FLOAT64, .in_place = false},
                                   {MARKOV_FLOAT64, MARKOV_FLOAT64, .in_place = true},
                                   {MARKOV_FLOAT32, MARKOV_FLOAT32, .in_place = true},
                                   {MARKOV_FLOAT32, MARKOV_FLOAT64, .in_place = false},
                                   {MARKOV_UINT8, MARKOV_FLOAT32, .in_place = false},
                                   {MARKOV_INT32, MARKOV_FLOAT64, .in_place = false}};
    for (int i = 0; i < COUNT(outlines); ++i) {
        const norm_problem given = random_norm_problem(outlines[i]);
        for (int64_t at = 0; at < norm_size(&given); ++at) {
            given.input[at] = 64 * given.input[at] + 100;
        }
        const norm_results right = run_norm(reference_engine(), &given, layouts[0], NULL);
        for (int j = 0; j < COUNT(layouts) * ORDER_COUNT; ++j) {
            norm_layout layout = layouts[j / ORDER_COUNT];
            layout.order = j % ORDER_COUNT;
            describe_case("case %d, layout %d, order %d", i, j / ORDER_COUNT, layout.order);
            SIZED(markov_report, report);
            const norm_results results = run_norm(on->engine, &given, layout, &report);
            const bool may_narrow =
                layout.input_type == MARKOV_FLOAT32 && on->precision == MARKOV_PRECISION_FLOAT32;
            assert_true(may_narrow || report.precision == MARKOV_PRECISION_FLOAT64);
            assert_norm_results(&given, &results, &right,
                                may_narrow || layout.real_type == MARKOV_FLOAT32 ? 1e-5 : 1e-11);
        }
    }
}

static void needs_no_optional_array(const target *on) {
    const markov_array input = markov_matrix(REALS(1, 3, 7, 5), MARKOV_FLOAT64, 2, 2);
    double values[4] = {0};
    const markov_array output = markov_matrix(values, MARKOV_FLOAT64, 2, 2);
    const double one = 1 / sqrt(1 + 1e-5);
    const double three = 3 / sqrt(9 + 1e-5);
    markov_norm_report timing = {sizeof timing, -1};
    assert_ok(markov_layer_norm(on->engine, &input, NULL, &output, &timing, NULL));
    assert_all_near(values, REALS(-one, one, one, -one), 4, 1e-12);
    assert_true(timing.seconds >= 0);

    const markov_norm_options training = {sizeof training, .training = 1};
    assert_ok(markov_batch_norm(on->engine, &input, &training, &output, NULL, NULL));
    assert_all_near(values, REALS(-three, -one, three, one), 4, 1e-12);

    const markov_array pair = markov_vector(values, MARKOV_FLOAT64, 2);
    const markov_norm_gradients shift = {sizeof shift, .shift = &pair};
    assert_ok(markov_layer_norm_backward(on->engine, &input, &input, NULL, &shift, NULL, NULL));
    assert_all_near(values, REALS(8, 8), 2, 1e-12);
    const markov_norm_gradients scale = {sizeof scale, .scale = &pair};
    assert_ok(
        markov_batch_norm_backward(on->engine, &input, &input, &training, &scale, NULL, NULL));
    assert_all_near(values, REALS(6 * three, 2 * one), 2, 1e-12);
    /* Of two values, epsilon alone lets a gradient through. */
    const markov_norm_gradients inputs = {sizeof inputs, .input = &output};
    const double left = 1e-5 * pow(one, 3);
    assert_ok(markov_layer_norm_backward(on->engine, &input, &input, NULL, &inputs, NULL, NULL));
    assert_all_near(values, REALS(-left, left, left, -left), 4, 1e-12);

    const markov_array none = markov_matrix(NULL, MARKOV_FLOAT64, 0, 2);
    assert_ok(markov_layer_norm(on->engine, &none, NULL, &none, NULL, NULL));
    assert_ok(markov_layer_norm_backward(on->engine, &none, &none, NULL, &scale, NULL, NULL));
    assert_all_near(values, REALS(0, 0), 2, 0);
}

#define OPTIONS(...) (&(markov_norm_options){sizeof(markov_norm_options), __VA_ARGS__})
#define VECTOR(...)                                                                                \
    held(markov_vector(REALS(__VA_ARGS__), MARKOV_FLOAT64, COUNT(REALS(__VA_ARGS__))))

static const markov_array *held(markov_array array) {
    return memcpy(SCRATCH(markov_array, 1), &array, sizeof array);
}

static void refuses_bad_options(const target *on) {
    const markov_array input = markov_matrix(REALS(1, 2, 3, 4, 5, 7), MARKOV_FLOAT64, 3, 2);
    const buffer output = new_buffer(MARKOV_FLOAT64, C_ORDER, 3, 2);
    const buffer whole = new_buffer(MARKOV_INT32, C_ORDER, 2, AS_VECTOR);
    const markov_array *ones = VECTOR(1, 1);
    const markov_norm_gradients gradients = {sizeof gradients, .input = &output.array};
    const struct {
        bool is_layer;
        const markov_norm_options *options;
        const char *message;
    } cases[] = {
        {false, NULL, "must both be given, unless options.training"},
        {false, OPTIONS(.running_mean = ones), "must both be given"},
        {false, OPTIONS(.training = 1, .running_variance = ones), "both be given, or neither"},
        {false, OPTIONS(.running_mean = ones, .running_variance = ones, .batch_mean = ones),
         "need options.training"},
        {false, OPTIONS(.running_mean = ones, .running_variance = VECTOR(1, -2)),
         "running_variance[1] is -2"},
        {false, OPTIONS(.running_mean = VECTOR(NAN, 0), .running_variance = ones),
         "running_mean[0] is"},
        {false, OPTIONS(.running_mean = VECTOR(0, 0, 0), .running_variance = ones),
         "running_mean has shape"},
        {false, OPTIONS(.training = 1, .running_rate = 1.5), "options.running_rate is 1.5"},
        {false, OPTIONS(.training = 1, .running_rate = 0.5), "running_rate needs"},
        {false, OPTIONS(.running_mean = ones, .running_variance = ones, .running_rate = 0.5),
         "running_rate needs"},
        {false, OPTIONS(.training = 1, .epsilon = NAN), "options.epsilon is"},
        {false, OPTIONS(.training = 1, .batch_variance = &whole.array), "batch_variance"},
        {true, OPTIONS(.epsilon = -1), "options.epsilon is -1"},
        {true, OPTIONS(.scale = VECTOR(1, 2, 3)), "scale has shape"},
        {true, OPTIONS(.shift = VECTOR(0, INFINITY)), "shift[1] is inf"},
        {true, OPTIONS(.training = 1), "no options but scale, shift and epsilon"},
        {true, OPTIONS(.channels_first = 1), "no options but"},
        {true, OPTIONS(.running_mean = ones), "no options but"},
        {true, OPTIONS(.running_rate = 0.5), "no options but"},
        {true, &(markov_norm_options){0}, "struct_size"}};
    for (int i = 0; i < COUNT(cases); ++i) {
        describe_case("case %d", i);
        assert_invalid((cases[i].is_layer ? markov_layer_norm : markov_batch_norm)(
                           on->engine, &input, cases[i].options, &output.array, NULL, NULL),
                       cases[i].message);
        assert_invalid(
            (cases[i].is_layer ? markov_layer_norm_backward : markov_batch_norm_backward)(
                on->engine, &input, &input, cases[i].options, &gradients, NULL, NULL),
            cases[i].message);
    }
    assert_untouched(&output);
    assert_untouched(&whole);
}

static void refuses_bad_arrays(const target *on) {
    markov_engine *engine = on->engine;
    const markov_array good = markov_matrix(REALS(1, 2, 3, 4, 5, 7), MARKOV_FLOAT64, 3, 2);
    const markov_array holed = markov_matrix(REALS(1, 2, 3, 4, NAN, 7), MARKOV_FLOAT64, 3, 2);
    const markov_array huge = markov_matrix(REALS(1, 2, 3, -1e200, 5, 7), MARKOV_FLOAT64, 3, 2);
    const markov_array row = markov_matrix(good.data, MARKOV_FLOAT64, 1, 2);
    const markov_array hollow = markov_matrix(NULL, MARKOV_FLOAT64, 3, 0);
    const buffer output = new_buffer(MARKOV_FLOAT64, C_ORDER, 3, 2);
    const buffer one_row = new_buffer(MARKOV_FLOAT64, C_ORDER, 1, 2);
    const buffer whole = new_buffer(MARKOV_INT32, C_ORDER, 3, 2);
    const markov_array *out = &output.array;
    const markov_array *running = VECTOR(1, 2);
    const markov_norm_options *training =
        OPTIONS(.training = 1, .running_mean = running, .running_variance = VECTOR(1, 1));

    assert_invalid(markov_layer_norm(NULL, &good, NULL, out, NULL, NULL), "engine");
    assert_invalid(markov_layer_norm(engine, NULL, NULL, out, NULL, NULL), "input");
    assert_invalid(markov_layer_norm(engine, &good, NULL, NULL, NULL, NULL), "output");
    assert_invalid(markov_layer_norm(engine, running, NULL, out, NULL, NULL), "two or more dim");
    assert_invalid(markov_layer_norm(engine, &hollow, NULL, out, NULL, NULL), "some channels");
    assert_invalid(markov_layer_norm(engine, &row, NULL, out, NULL, NULL), "output has shape");
    assert_invalid(markov_layer_norm(engine, &good, NULL, &whole.array, NULL, NULL), "output");
    assert_invalid(markov_batch_norm(engine, &holed, training, out, NULL, NULL), "input[2][0]");
    assert_invalid(markov_layer_norm(engine, &huge, NULL, out, NULL, NULL), "input[1][1]", "up to");
    assert_invalid(markov_batch_norm(engine, &row, training, &one_row.array, NULL, NULL),
                   "at least two values in each channel");

    const markov_norm_gradients wanted = {sizeof wanted, .input = out};
    const markov_norm_gradients misshapen = {sizeof misshapen, .input = out, .scale = out};
    assert_invalid(markov_layer_norm_backward(engine, &good, &holed, NULL, &wanted, NULL, NULL),
                   "output_gradient[2][0]");
    assert_invalid(markov_layer_norm_backward(engine, &good, &row, NULL, &wanted, NULL, NULL),
                   "output_gradient has shape");
    assert_invalid(markov_layer_norm_backward(engine, &good, &good, NULL, NULL, NULL, NULL),
                   "gradients");
    assert_invalid(markov_layer_norm_backward(engine, &good, &good, NULL, &misshapen, NULL, NULL),
                   "gradients.scale has shape");
    assert_all_near(running->data, REALS(1, 2), 2, 0);
    assert_untouched(&output);
    assert_untouched(&one_row);
    assert_untouched(&whole);
}

static void refuses_results_that_overflow(const target *on) {
    markov_engine *engine = on->engine;
    float values[] = {0, 0, 0, 3e37F};
    const markov_array input = markov_matrix(values, MARKOV_FLOAT32, 2, 2);
    const buffer output = new_buffer(MARKOV_FLOAT32, C_ORDER, 2, 2);
    const markov_array *out = &output.array;
    const markov_array *zeros = VECTOR(0, 0);
    assert_invalid(markov_batch_norm(engine, &input,
                                     OPTIONS(.running_mean = zeros, .running_variance = zeros), out,
                                     NULL, NULL),
                   "output[1][1] overflows float32");

    const markov_array flat = markov_matrix((float[4]){0}, MARKOV_FLOAT32, 2, 2);
    const markov_norm_gradients wanted = {sizeof wanted, .input = out};
    assert_invalid(markov_layer_norm_backward(engine, &flat, &input, NULL, &wanted, NULL, NULL),
                   "gradients.input[1][0] overflows float32");

    float variances[] = {1, 1};
    const markov_array running = markov_vector(variances, MARKOV_FLOAT32, 2);
    assert_invalid(markov_batch_norm(
                       engine, &input,
                       OPTIONS(.training = 1, .running_mean = zeros, .running_variance = &running),
                       out, NULL, NULL),
                   "running_variance[1] overflows float32");
    assert_all_near(zeros->data, REALS(0, 0), 2, 0);
    assert_near(variances[0], 1, 0);
}

int main(void) {
    const target_test tests[] = {
        TEST_ON(EVERY_TARGET, has_variance_one_at_an_offset_plus_or_minus_one),
        TEST_ON(EVERY_TARGET, ignores_an_offset),
        TEST_ON(EVERY_TARGET, gives_the_shift_for_a_constant),
        TEST_ON(EVERY_TARGET, takes_every_layout),
        TEST_ON(EVERY_TARGET, needs_no_optional_array),
        TEST_ON(EVERY_TARGET | BEST_INSTRUCTION_SET, refuses_results_that_overflow),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY | BEST_INSTRUCTION_SET, refuses_bad_options),
        TEST_ON(EVERY_TARGET | FLOAT64_ONLY | BEST_INSTRUCTION_SET, refuses_bad_arrays)};
    return RUN_TESTS(tests);
}
