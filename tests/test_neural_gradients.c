/* Every gradient against central differences of the fourth order.
 *
 * float32 is too coarse to take differences in, so they are taken on the reference back end, and
 * each target is held to the reference's loss as well as to its slopes.
 */
#include "support/lessons.h"
#include "support/norms.h"

enum { INPUTS = 3 };

static const char *const plain_stacks[] = {
    "dense:2",
    "dense:4,relu,dense:3",
    "dense:4,leaky_relu:0.2,dense:3",
    "dense:4,tanh,dense:3",
    "dense:4,logistic,dense:3",
    "dense:4,batch_norm,relu,dense:3",
    "dense:4,layer_norm,tanh,dense:3",
    "batch_norm:0.1",
    "layer_norm:0.1",
    "tanh,leaky_relu,dense:4,logistic,tanh,relu,dense:2,tanh",
    "logistic,batch_norm,layer_norm,dense:3,dense:4,tanh,batch_norm"};

static const char *const recurrent_stacks[] = {
    "recurrent:2", "recurrent:4,dense:3", "recurrent:3,recurrent:4,leaky_relu,dense:2",
    "dense:2,relu,recurrent:3,batch_norm,recurrent:3,layer_norm"};

static const int64_t ragged[] = {0, 2, 5, 0, 1, 5, 3, 0};

/** Short enough to cross no rectifier's corner. Rounding then costs about 1e-9. */
static const double step = 1e-5;

static double slope_tolerance(const target *on, double slope) {
    return (on->precision == MARKOV_PRECISION_FLOAT32 ? 1e-4 : 1e-7) * fmax(1, fabs(slope));
}

/** Asserts that `slope` is the derivative of function(context) by the number at `variable`. */
static void assert_slope(const target *on, const char *name, int64_t index, double slope,
                         double *variable, double (*function)(const void *), const void *context) {
    const double start = *variable;
    const double weights[] = {1, -8, 0, 8, -1};
    double right = 0;
    for (int at = 0; at < COUNT(weights); ++at) {
        *variable = start + (at - 2) * step;
        right += weights[at] == 0 ? 0 : weights[at] * function(context) / (12 * step);
    }
    *variable = start;
    assert_that(is_near(slope, right, slope_tolerance(on, right)),
                "the derivative by %s[%lld] is %.12g, but differences give %.12g", name,
                (long long)index, slope, right);
}

/* ---- Networks -------------------------------------------------------------------------------- */

typedef struct experiment {
    lesson given;
    int64_t span;
    /** The rows that have a target. */
    int64_t counted;
    const markov_network *reference;
} experiment;

static double summed_loss(const void *context) {
    const experiment *trial = context;
    return network_loss(trial->reference, &trial->given) * (double)trial->counted;
}

/** Subtracts the gradient of the mean loss from the parameters. */
static markov_network *take_one_step(markov_engine *engine, const experiment *trial, double *loss) {
    const markov_train_options options = {.optimiser = "sgd",
                                          .learning_rate = 1,
                                          .epochs = 1,
                                          .batch_size = trial->given.rows,
                                          .span = trial->span};
    SIZED(markov_train_report, report);
    markov_network *moved =
        train_network(lesson_network(engine, &trial->given), &trial->given, options, &report);
    assert_int_equal(report.batches, 1);
    *loss = report.loss;
    return moved;
}

static double training_loss(const void *trial) {
    double loss = NAN;
    take_one_step(reference_engine(), trial, &loss);
    return loss;
}

static void assert_input_gradient(const target *on, const experiment *trial) {
    const lesson *given = &trial->given;
    const markov_network *network = lesson_network(on->engine, given);
    const double loss = network_loss(trial->reference, given);
    assert_near(network_loss(network, given), loss, score_tolerance(on, loss, 1));
    const double *gradient = network_input_gradient(network, given);
    for (int64_t i = 0; i < given->rows * given->inputs; ++i) {
        assert_slope(on, "inputs", i, gradient[i], &given->values[i], summed_loss, trial);
    }
}

static void assert_parameter_gradient(const target *on, const experiment *trial) {
    double loss = NAN;
    const markov_network_info moved = network_info(take_one_step(on->engine, trial, &loss));
    assert_near(loss, training_loss(trial), score_tolerance(on, loss, 1));
    if (!strstr(trial->given.layers, "batch_norm") && trial->span == 0) {
        assert_near(loss, network_loss(trial->reference, &trial->given),
                    score_tolerance(on, loss, 1));
    }
    double *start = trial->given.parameters;
    for (int64_t i = 0; i < moved.parameter_count; ++i) {
        const markov_parameter *own = &moved.parameters[i];
        const double *after = own->values.data;
        for (int64_t at = 0; at < element_count(&own->values); ++at, ++start) {
            if (!strstr(own->name, "running_")) {
                assert_slope(on, own->name, at, *start - after[at], start, training_loss, trial);
            }
        }
    }
}

/** Tries each stack with each kind of target. In every other trial some rows have none. */
static void try_stacks(const target *on, const char *const *stacks, int64_t count, int64_t span,
                       void (*check)(const target *, const experiment *)) {
    for (int64_t i = 0; i < count * TARGET_KINDS; ++i) {
        const char *layers = stacks[i / TARGET_KINDS];
        const target_kind kind = i % TARGET_KINDS;
        describe_case("%s, with targets of kind %d", layers, kind);
        experiment trial = {random_lesson(layers, kind, INPUTS, ragged, COUNT(ragged)),
                            .span = span};
        trial.reference = lesson_network(reference_engine(), &trial.given);
        trial.counted = trial.given.rows;
        /* Row 7 is a whole sequence. */
        for (int64_t row = 1; i % 2 == 1 && row < trial.given.rows; row += 3) {
            drop_target(&trial.given, row);
            --trial.counted;
        }
        check(on, &trial);
        release_scratch();
    }
}

static void by_inputs(const target *on) {
    try_stacks(on, plain_stacks, COUNT(plain_stacks), 0, assert_input_gradient);
}

static void by_parameters(const target *on) {
    try_stacks(on, plain_stacks, COUNT(plain_stacks), 0, assert_parameter_gradient);
}

static void by_inputs_through_time(const target *on) {
    try_stacks(on, recurrent_stacks, COUNT(recurrent_stacks), 0, assert_input_gradient);
}

static void by_parameters_through_time(const target *on) {
    try_stacks(on, recurrent_stacks, COUNT(recurrent_stacks), 0, assert_parameter_gradient);
}

static void by_parameters_within_a_span(const target *on) {
    try_stacks(on, recurrent_stacks, COUNT(recurrent_stacks), 3, assert_parameter_gradient);
}

/* ---- The public normalisations --------------------------------------------------------------- */

/** The function whose derivative by the output is the problem's `output_gradient`. */
static double weighted_output(const void *context) {
    const norm_problem *given = context;
    const norm_layout layout = {MARKOV_FLOAT64, MARKOV_FLOAT64, C_ORDER, false};
    const double *output = run_norm(reference_engine(), given, layout, NULL).output;
    double total = 0;
    for (int64_t i = 0; i < norm_size(given); ++i) {
        total += given->output_gradient[i] * output[i];
    }
    return total;
}

static void of_the_normalisations(const target *on) {
    const norm_problem outlines[] = {{LAYER_NORM, .shape = {2, 3, 5}},
                                     {TRAINING_NORM, .shape = {7, 3}},
                                     {TRAINING_NORM, true, .shape = {2, 3, 2, 3}},
                                     {TRAINING_NORM, true, .shape = {1, 2, 9}, .epsilon = 0.5},
                                     {RUNNING_NORM, .shape = {2, 2, 3}},
                                     {RUNNING_NORM, true, .shape = {2, 3, 5}}};
    for (int i = 0; i < COUNT(outlines); ++i) {
        describe_case("case %d", i);
        const norm_problem given = random_norm_problem(outlines[i]);
        const norm_results results = run_norm(on->engine, &given, native_layout(on), NULL);
        for (int64_t at = 0; at < norm_size(&given); ++at) {
            assert_slope(on, "input", at, results.by_input[at], &given.input[at], weighted_output,
                         &given);
        }
        for (int64_t at = 0; at < norm_channels(&given); ++at) {
            assert_slope(on, "scale", at, results.by_scale[at], &given.scale[at], weighted_output,
                         &given);
            assert_slope(on, "shift", at, results.by_shift[at], &given.shift[at], weighted_output,
                         &given);
        }
    }
}

int main(void) {
    const target_test tests[] = {TEST_ON(EVERY_TARGET, by_inputs),
                                 TEST_ON(EVERY_TARGET, by_parameters),
                                 TEST_ON(EVERY_TARGET, by_inputs_through_time),
                                 TEST_ON(EVERY_TARGET, by_parameters_through_time),
                                 TEST_ON(EVERY_TARGET, by_parameters_within_a_span),
                                 TEST_ON(EVERY_TARGET, of_the_normalisations)};
    return RUN_TESTS(tests);
}
