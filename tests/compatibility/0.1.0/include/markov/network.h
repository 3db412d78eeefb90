/* Small neural networks, alone and as the emission of a model. Part of <markov/markov.h>. */
#ifndef MARKOV_NETWORK_H
#define MARKOV_NETWORK_H

#include <markov/data.h>
#include <markov/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * An immutable stack of layers, with its copy on the device.
 *
 * Its calls read a row of inputs from each row of the observations, none of which may be missing.
 * A recurrent layer begins each sequence from zeros. Covariates and known states are not read.
 */
typedef struct markov_network markov_network;

typedef struct markov_network_spec {
    uint64_t struct_size;
    /** The columns of the inputs. */
    int64_t inputs;
    /**
     * The layers in order, as "dense:256,batch_norm,relu,dense:10". A parameter's name ends with
     * its layer's position, as "weights_0". For a row x of I values:
     *
     * - "dense:N" is x "weights" (I x N) + "biases" (N).
     * - "recurrent:N" is tanh(x "weights" + h "recurrent_weights" (N x N) + "biases"), where h is
     *   its own result at the step before.
     * - "batch_norm" has "scale", "shift", "running_mean" and "running_variance" (each I), and
     *   "layer_norm" has the first two. Either may name its epsilon, as "layer_norm:1e-5".
     * - "relu", "tanh", "logistic", and "leaky_relu", which may name a slope from 0 to 1, as
     *   "leaky_relu:0.01".
     */
    const char *layers;
    /** "cross_entropy" (the default), which puts a softmax after the layers, or "squared_error". */
    const char *loss;
    /** Draws the weights that `parameters` leaves out. */
    uint64_t seed;
    const markov_parameter *parameters;
    int64_t parameter_count;
} markov_network_spec;

MARKOV_API markov_status markov_network_create(markov_engine *engine,
                                               const markov_network_spec *spec,
                                               markov_network **network);

MARKOV_API void markov_network_destroy(markov_network *network);

/** The network owns the strings and arrays here; they live as long as it does. */
typedef struct markov_network_info {
    uint64_t struct_size;
    int64_t inputs;
    int64_t outputs;
    const char *layers;
    const char *loss;
    /** Layer after layer: packed, read-only float64. */
    const markov_parameter *parameters;
    int64_t parameter_count;
} markov_network_info;

MARKOV_API markov_status markov_network_describe(const markov_network *network,
                                                 markov_network_info *info);

/* ---- Running a network ----------------------------------------------------------------------- */

/**
 * Fills `outputs`, rows x outputs: probabilities under "cross_entropy", and otherwise the last
 * layer's values. Here and in the next two calls, "batch_norm" uses its running statistics.
 */
MARKOV_API markov_status markov_network_predict(const markov_network *network,
                                                const markov_observations *inputs,
                                                const markov_call_options *options,
                                                const markov_array *outputs, markov_report *report);

/**
 * The mean loss of the rows that have a target.
 *
 * Under "cross_entropy", `targets` is a vector of classes with -1 or NaN for none, or rows x
 * outputs of probabilities. Under "squared_error" it is rows x outputs, and a row's loss is the
 * mean of its squared differences. A row of NaN is no target.
 */
MARKOV_API markov_status markov_network_loss(const markov_network *network,
                                             const markov_observations *inputs,
                                             const markov_array *targets,
                                             const markov_call_options *options, double *loss,
                                             markov_report *report);

/** Fills `gradient`, rows x inputs, with the derivatives of the sum of the rows' losses. */
MARKOV_API markov_status markov_network_input_gradient(
    const markov_network *network, const markov_observations *inputs, const markov_array *targets,
    const markov_call_options *options, const markov_array *gradient, markov_report *report);

/* ---- Training -------------------------------------------------------------------------------- */

/** A batch that has just been trained on. It is valid during the callback. */
typedef struct markov_train_batch {
    uint64_t struct_size;
    int64_t epoch;
    /** Its number, and how many there will be. Both count through all epochs. */
    int64_t batch;
    int64_t batches;
    /** The mean loss of its rows, before the step that it caused. */
    double loss;
    /** Since the call began. */
    double seconds;
} markov_train_batch;

/** Runs on the calling thread, and returns a markov_reply. */
typedef int32_t (*markov_train_callback)(void *user_data, const markov_train_batch *batch);

typedef struct markov_train_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    /** For both callbacks. */
    void *user_data;
    markov_train_callback on_batch;
    /** "adam" (the default), "sgd" or "momentum". Each call starts its memory afresh. */
    const char *optimiser;
    /** The default is 0.001 for "adam", and otherwise 0.01. */
    double learning_rate;
    /** How much of their mean gradient "momentum" and "adam" keep. The default is 0.9. */
    double momentum;
    /** The default is 10. */
    int64_t epochs;
    /** The rows in a batch or, with a recurrent layer, the sequences. The default is 128. */
    int64_t batch_size;
    /**
     * With a recurrent layer, cuts the sequences into pieces of at most so many steps, which count
     * as sequences. The default is to leave them whole.
     */
    int64_t span;
    /** Shuffles every epoch. */
    uint64_t seed;
    /** Non-zero takes the rows in their own order instead. */
    int32_t keep_order;
    /** How far a batch moves the running statistics towards its own. The default is 0.1. */
    double running_rate;
} markov_train_options;

typedef struct markov_train_report {
    uint64_t struct_size;
    /** The batches that were trained on. */
    int64_t batches;
    /** The mean loss over the last epoch's batches, or as many of them as ran. */
    double loss;
    double seconds;
    /** Non-zero if a callback stopped it. */
    int32_t stopped;
} markov_train_report;

/**
 * Makes a new network by minibatch descent from `network`, with `targets` as in
 * markov_network_loss(). A loss or a weight that ceases to be finite is refused.
 */
MARKOV_API markov_status markov_network_train(
    const markov_network *network, const markov_observations *inputs, const markov_array *targets,
    const markov_train_options *options, markov_network **trained,
    markov_train_report *train_report, markov_report *report);

/* ---- Files ----------------------------------------------------------------------------------- */

/** Writes a model file of the kind "network". The file is replaced whole or not at all. */
MARKOV_API markov_status markov_network_save(const markov_network *network, const char *path);

MARKOV_API markov_status markov_network_load(markov_engine *engine, const char *path,
                                             markov_network **network);

/** Gives the text that markov_network_save() writes. The network owns it. */
MARKOV_API markov_status markov_network_to_json(const markov_network *network, const char **json);

MARKOV_API markov_status markov_network_from_json(markov_engine *engine, const char *json,
                                                  markov_network **network);

/* ---- Hybrid models --------------------------------------------------------------------------- */

typedef struct markov_hybrid_options {
    uint64_t struct_size;
    /**
     * Optional: how each round trains the network. Its callbacks serve the whole call, and batches
     * and epochs count on through the rounds.
     */
    const markov_train_options *training;
    /** The earlier and the later rows that the network reads with each row. */
    int64_t before;
    int64_t after;
    /**
     * If some rows have no label, the rounds that follow the first, and train on all rows with the
     * smoother's posteriors as targets. The default is 3, and a negative value is none. Before such
     * rounds, an epoch of the first may pass over a few labelled rows several times.
     */
    int64_t rounds;
    /** Optional: N x N and N, which are then held fixed instead of estimated. */
    const markov_array *transitions;
    const markov_array *initial;
} markov_hybrid_options;

/**
 * Makes a model of the family "network" from observations with `labels`, in which every state must
 * occur. Training starts from `network`, which has the loss "cross_entropy", no recurrent layer, an
 * output for each state, and an input for each column of each row of the window.
 */
MARKOV_API markov_status markov_fit_hybrid(const markov_network *network,
                                           const markov_observations *observations,
                                           const markov_hybrid_options *options,
                                           markov_model **model, markov_train_report *train_report,
                                           markov_report *report);

/** Gives the network in a model of the family "network". */
MARKOV_API markov_status markov_model_network(const markov_model *model, markov_network **network);

#ifdef __cplusplus
}
#endif

#endif
