/* A program written against the 0.1.0 header, whose answers are worked out by hand. */
#include "expect.h"

enum { GUARD_BYTES = 256, GUARD = 0xA5, MOST_STRUCTS = 32 };

static struct {
    unsigned char *memory;
    size_t size;
} structs[MOST_STRUCTS];
static int struct_count;

/** A zeroed struct with its size set. Rubbish follows it, where later releases have more fields. */
static void *new_struct(uint64_t size) {
    unsigned char *memory = calloc(1, size + GUARD_BYTES);
    EXPECT(memory && struct_count < MOST_STRUCTS);
    memcpy(memory, &size, sizeof size);
    memset(memory + size, GUARD, GUARD_BYTES);
    structs[struct_count].memory = memory;
    structs[struct_count++].size = size;
    return memory;
}
#define NEW(type, name) type *const name = new_struct(sizeof(type))

static void check_and_free_structs(void) {
    for (int i = 0; i < struct_count; ++i) {
        for (int byte = 0; byte < GUARD_BYTES; ++byte) {
            EXPECT(structs[i].memory[structs[i].size + byte] == GUARD);
        }
        free(structs[i].memory);
    }
}

static const double moves[] = {0.75, 0.25, 0.5, 0.5};

static void use_a_chain(markov_engine *engine) {
    const markov_array transitions = markov_matrix(moves, MARKOV_FLOAT64, 2, 2);
    NEW(markov_chain_options, options);
    markov_chain *chain = NULL;
    EXPECT_OK(markov_chain_create(engine, &transitions, options, &chain));
    NEW(markov_chain_info, info);
    EXPECT_OK(markov_chain_describe(chain, info));
    EXPECT(info->states == 2 && info->entries == 4 && info->damping == 1);

    double weights[] = {1, 0};
    const markov_array vector = VECTOR(weights);
    NEW(markov_report, report);
    EXPECT_OK(markov_step(chain, &vector, 2, NULL, &vector, report));
    EXPECT_NEAR(weights[0], 0.75 * 0.75 + 0.25 * 0.5);
    EXPECT(strcmp(report->backend, "cpu") == 0);

    NEW(markov_converge_options, rules);
    NEW(markov_converge_report, ending);
    rules->method = MARKOV_CONVERGE_ELIMINATION;
    EXPECT_OK(markov_converge(chain, NULL, rules, &vector, ending, NULL));
    EXPECT_NEAR(weights[0], 2.0 / 3);
    EXPECT(ending->converged && ending->method == MARKOV_CONVERGE_ELIMINATION);
    markov_chain_destroy(chain);
}

static void use_a_model(markov_engine *engine) {
    const double emissions[] = {0.9, 0.1, 0.2, 0.8};
    const markov_parameter parameters[] = {
        {"transitions", markov_matrix(moves, MARKOV_FLOAT64, 2, 2)},
        {"probabilities", markov_matrix(emissions, MARKOV_FLOAT64, 2, 2)}};
    NEW(markov_model_spec, spec);
    spec->family = "categorical";
    spec->parameters = parameters;
    spec->parameter_count = COUNT(parameters);
    markov_model *model = NULL;
    EXPECT_OK(markov_model_create(engine, spec, &model));
    NEW(markov_model_info, info);
    EXPECT_OK(markov_model_describe(model, info));
    EXPECT(info->states == 2 && info->symbols == 2);

    uint8_t symbols[] = {0, 1};
    const double paths[] = {0.45 * 0.75 * 0.1, 0.45 * 0.25 * 0.8, 0.1 * 0.5 * 0.1, 0.1 * 0.5 * 0.8};
    const double total = paths[0] + paths[1] + paths[2] + paths[3];
    NEW(markov_observations, series);
    series->values = markov_vector(symbols, MARKOV_UINT8, 2);
    double score = 0;
    NEW(markov_call_options, options);
    NEW(markov_sequence_results, each);
    each->sequences = 1;
    each->scores = &score;
    EXPECT_OK(markov_score(model, series, options, NULL, each, NULL));
    EXPECT_NEAR(score, log(total));

    double smoothed[4];
    const markov_array table = markov_matrix(smoothed, MARKOV_FLOAT64, 2, 2);
    EXPECT_OK(markov_smooth(model, series, NULL, &table, NULL, NULL, NULL));
    EXPECT_NEAR(smoothed[0], (paths[0] + paths[1]) / total);

    int32_t states[2];
    const markov_array path = markov_vector(states, MARKOV_INT32, 2);
    EXPECT_OK(markov_viterbi(model, series, NULL, &path, &score, NULL, NULL));
    EXPECT(states[0] == 0 && states[1] == 1);
    EXPECT_NEAR(score, log(paths[1]));

    NEW(markov_stream_options, lag);
    NEW(markov_stream_info, so_far);
    markov_stream *stream = NULL;
    EXPECT_OK(markov_stream_create(model, lag, &stream));
    EXPECT_OK(markov_stream_push_block(stream, series, NULL));
    EXPECT_OK(markov_stream_describe(stream, so_far));
    EXPECT_NEAR(so_far->log_likelihood, log(total));
    markov_stream_destroy(stream);

    symbols[1] = 2;
    EXPECT(markov_score(model, series, NULL, &score, NULL, NULL) == MARKOV_ERROR_INVALID_ARGUMENT);
    markov_model_destroy(model);
}

static int32_t give_reply(void *reply, const markov_progress *progress) {
    EXPECT(progress->struct_size >= sizeof *progress && progress->fraction <= 1);
    return *(const int32_t *)reply;
}

static void fit_a_model(markov_engine *engine) {
    const double values[] = {1, 3, 1, 3, 1, 3, 99, 101, 99, 101, 99, 101};
    NEW(markov_observations, series);
    series->values = VECTOR(values);
    int32_t reply = MARKOV_REPLY_CANCEL;
    NEW(markov_fit_options, options);
    options->progress = give_reply;
    options->user_data = &reply;
    NEW(markov_fit_report, report);
    markov_model *model = NULL;
    EXPECT(markov_fit(engine, series, 2, options, &model, report, NULL) == MARKOV_ERROR_CANCELLED);

    reply = MARKOV_REPLY_CONTINUE;
    EXPECT_OK(markov_fit(engine, series, 2, options, &model, report, NULL));
    EXPECT(report->converged && !report->stopped);
    double means[2];
    const markov_array output = VECTOR(means);
    EXPECT_OK(markov_model_get(model, "means", &output));
    EXPECT_NEAR(means[0], 2);
    EXPECT_NEAR(means[1], 100);
    markov_model_destroy(model);
}

static void train_a_network(markov_engine *engine) {
    const double zero[] = {0};
    const markov_parameter parameters[] = {{"weights_0", markov_matrix(zero, MARKOV_FLOAT64, 1, 1)},
                                           {"biases_0", VECTOR(zero)}};
    NEW(markov_network_spec, spec);
    spec->inputs = 1;
    spec->layers = "dense:1";
    spec->loss = "squared_error";
    spec->parameters = parameters;
    spec->parameter_count = COUNT(parameters);
    markov_network *network = NULL;
    EXPECT_OK(markov_network_create(engine, spec, &network));

    const double input[] = {3};
    const double target[] = {2};
    NEW(markov_observations, inputs);
    inputs->values = VECTOR(input);
    const markov_array targets = markov_matrix(target, MARKOV_FLOAT64, 1, 1);
    NEW(markov_train_options, options);
    options->optimiser = "sgd";
    options->learning_rate = 0.125;
    options->epochs = 1;
    NEW(markov_train_report, report);
    markov_network *trained = NULL;
    EXPECT_OK(markov_network_train(network, inputs, &targets, options, &trained, report, NULL));
    EXPECT(report->batches == 1);
    EXPECT_NEAR(report->loss, 4);

    /* The gradient was -12 for the weight and -4 for the bias. */
    double output[1];
    const markov_array outputs = markov_matrix(output, MARKOV_FLOAT64, 1, 1);
    EXPECT_OK(markov_network_predict(trained, inputs, NULL, &outputs, NULL));
    EXPECT_NEAR(output[0], 1.5 * 3 + 0.5);
    markov_network_destroy(trained);
    markov_network_destroy(network);
}

int main(void) {
    NEW(markov_engine_options, options);
    options->device = "cpu";
    markov_engine *engine = NULL;
    EXPECT_OK(markov_engine_create(options, &engine));
    use_a_chain(engine);
    use_a_model(engine);
    fit_a_model(engine);
    train_a_network(engine);
    markov_engine_destroy(engine);
    check_and_free_structs();
    return 0;
}
