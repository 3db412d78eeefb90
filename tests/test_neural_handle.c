/* Making, describing, saving and loading a network, and what each refuses. */
#include "support/lessons.h"

#include <unistd.h>

static markov_status try_create(const target *on, markov_network_spec spec,
                                markov_network **network) {
    spec.struct_size = sizeof spec;
    return markov_network_create(on->engine, &spec, network);
}

static markov_network *create(const target *on, markov_network_spec spec) {
    markov_network *network = NULL;
    assert_ok(try_create(on, spec, &network));
    return scratch_network(network);
}

static void describes_itself(const target *on) {
    const markov_network_info info = network_info(create(
        on, (markov_network_spec){
                .inputs = 3, .layers = " recurrent: 4,\n\tbatch_norm,leaky_relu:0.5 ,dense:2"}));
    assert_int_equal(info.inputs, 3);
    assert_int_equal(info.outputs, 2);
    assert_string_equal(info.layers, "recurrent:4,batch_norm,leaky_relu:0.5,dense:2");
    assert_string_equal(info.loss, "cross_entropy");
    const struct {
        const char *name;
        int64_t shape[2];
        /** Of a vector. */
        double value;
    } right[] = {{"weights_0", {3, 4}, 0},
                 {"recurrent_weights_0", {4, 4}, 0},
                 {"biases_0", {4}, 0},
                 {"scale_1", {4}, 1},
                 {"shift_1", {4}, 0},
                 {"running_mean_1", {4}, 0},
                 {"running_variance_1", {4}, 1},
                 {"weights_3", {4, 2}, 0},
                 {"biases_3", {2}, 0}};
    assert_int_equal(info.parameter_count, COUNT(right));
    for (int i = 0; i < COUNT(right); ++i) {
        const markov_array *values = &info.parameters[i].values;
        assert_string_equal(info.parameters[i].name, right[i].name);
        assert_memory_equal(values->shape, right[i].shape, sizeof right[i].shape);
        for (int64_t at = 0; values->rank == 1 && at < values->shape[0]; ++at) {
            assert_near(((const double *)values->data)[at], right[i].value, 0);
        }
    }
}

static void draws_the_weights_that_are_left_out(const target *on) {
    enum { WIDTH = 100, WEIGHTS = WIDTH * WIDTH };
    markov_network_spec spec = {.inputs = WIDTH, .layers = "dense:100,dense:100", .seed = 3};
    const markov_network *first = create(on, spec);
    const double *weights = flat_parameters(first);
    double mean = 0;
    double mean_square = 0;
    for (int at = 0; at < WEIGHTS; ++at) {
        mean += weights[at] / WEIGHTS;
        mean_square += weights[at] * weights[at] / WEIGHTS;
    }
    /* Glorot's variance is 2 / (inputs + outputs). Both bounds are five standard errors. */
    assert_near(mean, 0, 0.005);
    assert_near(mean_square, 0.01, 0.00045);
    assert_memory_not_equal(weights, weights + WEIGHTS + WIDTH, sizeof(double) * WEIGHTS);
    assert_true(have_same_bits(create(on, spec), first));

    spec.parameters = network_info(first).parameters;
    spec.parameter_count = 1;
    spec.seed = 4;
    const markov_network *other = create(on, spec);
    assert_all_near(flat_parameters(other), weights, WEIGHTS, 0);
    assert_false(have_same_bits(other, first));
}

static void refuses_bad_layers(const target *on) {
    const char *const cases[][2] = {{NULL, "spec.layers"},
                                    {" ", "layers is empty"},
                                    {"dense:2,softmax", "layer 1 is \"softmax\", but it must be"},
                                    {"dense:2,", "layer 1 is \"\""},
                                    {"dense", "it needs from 1 to"},
                                    {"dense:0", "it needs from 1 to"},
                                    {"recurrent:2.5", "as in recurrent:64"},
                                    {"dense:1e9", "it needs from 1 to"},
                                    {"dense:2x", "must be a number"},
                                    {"layer_norm:nan", "must be a number"},
                                    {"batch_norm:0", "epsilon must be positive"},
                                    {"leaky_relu:2", "slope must be from 0 to 1"},
                                    {"leaky_relu:-0.1", "slope must be from 0 to 1"},
                                    {"relu:1", "takes no number"},
                                    {"dense:1", "at least 2 classes"},
                                    {"recurrent:1000000", "parameters, but may have at most"}};
    markov_network *network = NULL;
    for (int i = 0; i < COUNT(cases); ++i) {
        assert_invalid(
            try_create(on, (markov_network_spec){.inputs = 3, .layers = cases[i][0]}, &network),
            cases[i][1]);
    }
    char *deep = SCRATCH(char, 1025 * 5);
    for (int at = 0; at < 1025 * 5 - 1; ++at) {
        deep[at] = "relu,"[at % 5];
    }
    assert_invalid(try_create(on, (markov_network_spec){.inputs = 3, .layers = deep}, &network),
                   "more than 1024");
    assert_invalid(try_create(on, (markov_network_spec){.layers = "relu"}, &network),
                   "inputs is 0");
    assert_invalid(try_create(on,
                              (markov_network_spec){.inputs = 3, .layers = "relu", .loss = "hinge"},
                              &network),
                   "loss is \"hinge\"");
    assert_null(network);
}

static void refuses_bad_parameters(const target *on) {
    const struct {
        markov_parameter parameter;
        const char *message;
    } cases[] = {
        {{"weights_1", markov_vector(REALS(1, 2), MARKOV_FLOAT64, 2)}, "weights_1"},
        {{"biases_0", markov_vector(REALS(1, 2, 3), MARKOV_FLOAT64, 3)}, "biases_0 has shape"},
        {{"weights_0", markov_matrix(REALS(1, 2, NAN, 4), MARKOV_FLOAT64, 2, 2)},
         "weights_0[1][0]"},
        {{"scale_1", markov_vector(REALS(1, INFINITY), MARKOV_FLOAT64, 2)}, "scale_1[1] is inf"},
        {{"running_variance_1", markov_vector(REALS(1, -2), MARKOV_FLOAT64, 2)},
         "running_variance_1[1] is -2"}};
    markov_network_spec spec = {sizeof spec, 2, "dense:2,batch_norm", .parameter_count = 1};
    markov_network *network = NULL;
    assert_invalid(try_create(on, spec, &network), "parameters");
    for (int i = 0; i < COUNT(cases); ++i) {
        spec.parameters = &cases[i].parameter;
        assert_invalid(try_create(on, spec, &network), cases[i].message);
    }
    assert_null(network);
}

static void refuses_null(const target *on) {
    const markov_network_spec spec = {sizeof spec, 2, .layers = "relu"};
    const markov_network *good = create(on, spec);
    markov_network *network = NULL;
    SIZED(markov_network_info, info);
    const char *json = NULL;
    assert_invalid(markov_network_create(NULL, &spec, &network), "engine");
    assert_invalid(markov_network_create(on->engine, NULL, &network), "spec");
    assert_invalid(markov_network_create(on->engine, &spec, NULL), "network");
    assert_invalid(markov_network_describe(NULL, &info), "network");
    assert_invalid(markov_network_describe(good, NULL), "info");
    assert_invalid(markov_network_to_json(NULL, &json), "network");
    assert_invalid(markov_network_to_json(good, NULL), "json");
    assert_invalid(markov_network_from_json(on->engine, NULL, &network), "json");
    assert_invalid(markov_network_save(good, NULL), "path");
    assert_invalid(markov_network_load(on->engine, NULL, &network), "path");
    markov_network_destroy(NULL);
}

/* ---- Files ----------------------------------------------------------------------------------- */

static void keeps_every_bit_in_a_file(const target *on) {
    const lesson given =
        random_lesson("dense:4,batch_norm:0.001,leaky_relu:0.3,recurrent:3,layer_norm:1e-07",
                      REAL_TARGETS, 3, LENGTHS(4, 5));
    const markov_network *trained =
        train_network(lesson_network(on->engine, &given), &given, (markov_train_options){0}, NULL);
    char path[] = "/tmp/markov-network-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    assert_ok(markov_network_save(trained, path));
    markov_network *copies[2] = {NULL};
    const markov_status status = markov_network_load(on->engine, path, &copies[0]);
    assert_int_equal(unlink(path), 0);
    assert_ok(status);
    const char *json = NULL;
    assert_ok(markov_network_to_json(trained, &json));
    assert_ok(markov_network_from_json(on->engine, json, &copies[1]));
    for (int i = 0; i < COUNT(copies); ++i) {
        const markov_network_info info = network_info(scratch_network(copies[i]));
        assert_string_equal(info.layers, given.layers);
        assert_string_equal(info.loss, "squared_error");
        assert_true(have_same_bits(copies[i], trained));
        assert_all_near(network_outputs(copies[i], &given), network_outputs(trained, &given),
                        given.rows * given.outputs, 0);
    }

    markov_network *absent = NULL;
    assert_fails(markov_network_load(on->engine, path, &absent), MARKOV_ERROR_IO, path);
    char inner[2 * sizeof path];
    (void)snprintf(inner, sizeof inner, "%s/inner", path);
    assert_fails(markov_network_save(trained, inner), MARKOV_ERROR_IO, path);
    assert_null(absent);
}

static const char line[] = "{\"format\": \"libmarkov\", \"version\": 1, \"kind\": \"network\", "
                           "\"inputs\": 2, \"layers\": \"dense:1\", \"loss\": \"squared_error\", "
                           "\"parameters\": {\"weights_0\": [[2], [3]], \"biases_0\": [5]}}";

static void reads_a_written_out_file(const target *on) {
    markov_network *network = NULL;
    assert_ok(markov_network_from_json(on->engine, line, &network));
    const lesson given = {.inputs = 2, .outputs = 1, .rows = 1, .values = REALS(10, 100)};
    assert_near(*network_outputs(scratch_network(network), &given), 325, 0);
}

static void refuses_broken_files(const target *on) {
    /* What is replaced, by what, and the message. */
    const char *const cases[][3] = {
        {"\"network\"", "\"hmm\"", "kind"},
        {"\"version\": 1", "\"version\": 2", "newer"},
        {"\"inputs\": 2, ", "", "\"inputs\" is missing"},
        {"\"inputs\": 2", "\"inputs\": -2", "inputs"},
        {"\"inputs\": 2", "\"inputs\": 3", "weights_0 has shape"},
        {"\"inputs\": 2", "\"inputs\": 2, \"colour\": 1", "\"colour\" is unknown"},
        {"\"dense:1\"", "1", "layers"},
        {"dense:1", "sparse:1", "layer 0"},
        {"dense:1", "dense:1,dense:16000000", "weights_1"},
        {"squared_error", "hinge", "loss is"},
        {", \"biases_0\": [5]", "", "biases_0"},
        {"[5]", "[5], \"scale_0\": [1]", "scale_0"},
        {"[5]", "[null]", "biases_0"},
        {"[3]", "[3, 4]", "weights_0"}};
    markov_network *network = NULL;
    char json[2 * sizeof line];
    for (int i = 0; i < COUNT(cases); ++i) {
        const char *place = strstr(line, cases[i][0]);
        (void)snprintf(json, sizeof json, "%.*s%s%s", (int)(place - line), line, cases[i][1],
                       place + strlen(cases[i][0]));
        describe_case("%s", json);
        assert_fails(markov_network_from_json(on->engine, json, &network), MARKOV_ERROR_FORMAT,
                     cases[i][2]);
    }
    for (int length = 0; line[length] != '\0'; ++length) {
        (void)snprintf(json, sizeof json, "%.*s", length, line);
        assert_fails(markov_network_from_json(on->engine, json, &network), MARKOV_ERROR_FORMAT);
    }
    assert_null(network);
    markov_model *model = NULL;
    assert_fails(markov_model_from_json(on->engine, line, &model), MARKOV_ERROR_FORMAT, "kind");
}

int main(void) {
    const target_test tests[] = {TEST_ON(ONCE, describes_itself),
                                 TEST_ON(ONCE, draws_the_weights_that_are_left_out),
                                 TEST_ON(ONCE, refuses_bad_layers),
                                 TEST_ON(ONCE, refuses_bad_parameters),
                                 TEST_ON(ONCE, refuses_null),
                                 TEST_ON(EVERY_TARGET, keeps_every_bit_in_a_file),
                                 TEST_ON(EVERY_TARGET, reads_a_written_out_file),
                                 TEST_ON(ONCE, refuses_broken_files)};
    return RUN_TESTS(tests);
}
