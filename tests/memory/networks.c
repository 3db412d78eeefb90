/* The scenes of networks, hybrid models and normalisation. */
#include "sweep.h"

enum { ROWS = 6, COLUMNS = 2 };

static const double values[ROWS][COLUMNS] = {{1, 2}, {0, 3}, {2, 2}, {-1, 0}, {-2, 1}, {-3, -1}};
static const int32_t classes[ROWS] = {0, 0, 0, 1, 1, 1};
static const int32_t some_classes[ROWS] = {0, 0, -1, 1, 1, -1};

static markov_status create(markov_engine *engine, const char *layers, markov_network **network) {
    return markov_network_create(
        engine, WITH(markov_network_spec, .inputs = COLUMNS, .layers = layers), network);
}

static void note_network(markov_network *network) {
    const char *json = NULL;
    if (network != NULL) {
        NEED(markov_network_to_json(network, &json));
    }
    note_text(json);
    markov_network_destroy(network);
}

static void running(markov_engine *engine, const void *layers) {
    const markov_observations *inputs =
        WITH(markov_observations, .values = markov_matrix(values, MARKOV_FLOAT64, ROWS, COLUMNS));
    const markov_array targets = markov_vector(classes, MARKOV_INT32, ROWS);
    markov_network *network = NULL;
    markov_network *trained = NULL;
    NEED(create(engine, layers, &network));
    SWEEP(markov_network_predict(network, inputs, NULL, REAL_MATRIX(ROWS, 2), NULL));
    SWEEP(markov_network_loss(network, inputs, &targets, NULL, number(), NULL));
    SWEEP(markov_network_input_gradient(network, inputs, &targets, NULL, REAL_MATRIX(ROWS, COLUMNS),
                                        NULL));
    SWEEP(markov_network_train(network, inputs, &targets, WITH(markov_train_options, .epochs = 1),
                               &trained, NULL, NULL));
    note_network(trained);
    markov_network_destroy(network);
}

static void handles_and_files(markov_engine *engine, const void *layers) {
    markov_network *network = NULL;
    markov_network *made = NULL;
    const char *json = NULL;
    NEED(create(engine, layers, &network));
    SWEEP(create(engine, layers, &made));
    SWEEP(markov_network_describe(network, WITH(markov_network_info, .inputs = 0)));
    SWEEP(markov_network_to_json(network, &json));
    SWEEP(markov_network_save(network, "network"));
    NEED(markov_network_to_json(network, &json));
    note_text(json);
    SWEEP(markov_network_from_json(engine, json, &made));
    if (is_next()) {
        NEED(markov_network_save(network, "network"));
    }
    SWEEP(markov_network_load(engine, "network", &made));
    note_file("network");
    note_network(made);
    markov_network_destroy(network);
}

static void hybrid(markov_engine *engine, const void *layers) {
    const markov_array labels = markov_vector(some_classes, MARKOV_INT32, ROWS);
    const markov_observations *seen =
        WITH(markov_observations, .values = markov_matrix(values, MARKOV_FLOAT64, ROWS, COLUMNS),
             .labels = &labels);
    const markov_hybrid_options *options = WITH(
        markov_hybrid_options, .training = WITH(markov_train_options, .epochs = 1), .rounds = 1);
    markov_network *network = NULL;
    markov_network *inner = NULL;
    markov_model *model = NULL;
    NEED(create(engine, layers, &network));
    SWEEP(markov_fit_hybrid(network, seen, options, &model, NULL, NULL));
    if (model == NULL) {
        NEED(markov_fit_hybrid(network, seen, options, &model, NULL, NULL));
    }
    SWEEP(markov_score(model, seen, NULL, number(), NULL, NULL));
    SWEEP(markov_model_network(model, &inner));
    note_network(inner);
    note_model(model);
    markov_network_destroy(network);
}

static void norms(markov_engine *engine, const void *unused) {
    (void)unused;
    const markov_array input = markov_matrix(values, MARKOV_FLOAT64, ROWS, COLUMNS);
    const markov_norm_options *training = WITH(markov_norm_options, .training = 1);
    SWEEP(markov_batch_norm(engine, &input, training, REAL_MATRIX(ROWS, COLUMNS), NULL, NULL));
    SWEEP(markov_batch_norm_backward(
        engine, &input, &input, training,
        WITH(markov_norm_gradients, .input = REAL_MATRIX(ROWS, COLUMNS)), NULL, NULL));
    SWEEP(markov_layer_norm(engine, &input, NULL, REAL_MATRIX(ROWS, COLUMNS), NULL, NULL));
    SWEEP(markov_layer_norm_backward(
        engine, &input, &input, NULL,
        WITH(markov_norm_gradients, .input = REAL_MATRIX(ROWS, COLUMNS)), NULL, NULL));
}

void sweep_networks(void) {
    sweep("network", running, "recurrent:3,batch_norm,relu,layer_norm,dense:2");
    sweep_once("network", handles_and_files, "dense:2,batch_norm");
    sweep("hybrid", hybrid, "dense:2");
    sweep("norms", norms, NULL);
}
