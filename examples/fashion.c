/*
 * Trains a network to recognise clothes, then decodes a sequence of them with a hybrid model.
 *
 *     cc -std=c99 fashion.c $(pkg-config --cflags --libs markov zlib) -o fashion
 *     ./fashion [FOLDER]
 *
 * FOLDER holds Fashion-MNIST, by Han Xiao, Kashif Rasul and Roland Vollgraf (arXiv:1708.07747;
 * copyright 2017 Zalando SE, MIT licence). The default is that of Debian's dataset-fashion-mnist.
 */
#include <markov/markov.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { PIXELS = 28 * 28, CLASSES = 10, TRAINING_IMAGES = 60000, TEST_IMAGES = 10000 };

static const double stay = 0.95;

typedef struct images {
    int count;
    uint8_t *pixels;
    uint8_t *classes;
} images;

static void check(markov_status status) {
    if (status != MARKOV_OK) {
        fprintf(stderr, "%s\n", markov_last_error());
        exit(EXIT_FAILURE);
    }
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (memory == NULL) {
        fprintf(stderr, "out of memory\n");
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Reads the `size` bytes after the header of a compressed IDX file. None may be above `most`. */
static uint8_t *read_idx(const char *folder, const char *set, const char *kind, int rank, int size,
                         int most) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-%s-idx%d-ubyte.gz", folder, set, kind, rank);
    uint8_t *bytes = allocate(size, 1);
    gzFile file = gzopen(path, "rb");
    int ok = file != NULL && gzseek(file, 4 + 4 * rank, SEEK_SET) > 0 &&
             gzread(file, bytes, size) == size && gzgetc(file) == -1;
    ok = gzclose(file) == Z_OK && ok;
    for (int at = 0; ok && at < size; ++at)
        ok = bytes[at] <= most;
    if (!ok) {
        fprintf(stderr, "cannot read %s\nusage: fashion [FOLDER of Fashion-MNIST]\n", path);
        exit(EXIT_FAILURE);
    }
    return bytes;
}

static images read_images(const char *folder, const char *set, int count) {
    return (images){count, read_idx(folder, set, "images", 3, count * PIXELS, 255),
                    read_idx(folder, set, "labels", 1, count, CLASSES - 1)};
}

static void free_images(images set) {
    free(set.pixels);
    free(set.classes);
}

static markov_observations observations_of(images set) {
    return (markov_observations){.struct_size = sizeof(markov_observations),
                                 .values =
                                     markov_matrix(set.pixels, MARKOV_UINT8, set.count, PIXELS)};
}

/* The bytes go in as they are: batch normalisation takes their scale out of the first layer. */
static markov_network *train(markov_engine *engine, images set) {
    markov_network_spec spec = {.struct_size = sizeof spec,
                                .inputs = PIXELS,
                                .layers = "dense:256,batch_norm,relu,dense:10"};
    markov_network *network = NULL;
    check(markov_network_create(engine, &spec, &network));

    markov_observations inputs = observations_of(set);
    markov_array targets = markov_vector(set.classes, MARKOV_UINT8, set.count);
    /* A last epoch of short steps settles the weights. */
    markov_train_options stages[] = {
        {.struct_size = sizeof stages[0], .epochs = 4, .learning_rate = 1e-3, .seed = 1},
        {.struct_size = sizeof stages[0], .epochs = 1, .learning_rate = 1e-4, .seed = 2}};
    for (int stage = 0; stage < 2; ++stage) {
        markov_network *trained = NULL;
        markov_train_report training = {.struct_size = sizeof training};
        markov_report report = {.struct_size = sizeof report};
        check(markov_network_train(network, &inputs, &targets, &stages[stage], &trained, &training,
                                   &report));
        printf("trained on %d batches in %.1f s on %s, to a loss of %.3f\n", (int)training.batches,
               training.seconds, report.backend, training.loss);
        markov_network_destroy(network);
        network = trained;
    }
    return network;
}

static int network_errors(const markov_network *network, images set) {
    float *probabilities = allocate(set.count, CLASSES * sizeof(float));
    markov_observations inputs = observations_of(set);
    markov_array outputs = markov_matrix(probabilities, MARKOV_FLOAT32, set.count, CLASSES);
    check(markov_network_predict(network, &inputs, NULL, &outputs, NULL));
    int errors = 0;
    for (int row = 0; row < set.count; ++row) {
        const float *own = &probabilities[row * CLASSES];
        int best = 0;
        for (int other = 1; other < CLASSES; ++other)
            best = own[other] > own[best] ? other : best;
        errors += best != set.classes[row];
    }
    free(probabilities);
    return errors;
}

/* Follows a walk of the chain with unused images, until one class has none left. */
static images order_by_chain(markov_engine *engine, const markov_array *transitions, images set) {
    markov_chain *chain = NULL;
    check(markov_chain_create(engine, transitions, NULL, &chain));
    int32_t *walk = allocate(set.count, sizeof *walk);
    markov_array walk_array = markov_vector(walk, MARKOV_INT32, set.count);
    markov_simulate_options options = {.struct_size = sizeof options, .seed = 1};
    check(markov_simulate(chain, &options, &walk_array));
    markov_chain_destroy(chain);

    images ordered = {0, allocate(set.count, PIXELS), allocate(set.count, 1)};
    int next[CLASSES] = {0};
    for (; ordered.count < set.count; ++ordered.count) {
        const int wanted = walk[ordered.count];
        while (next[wanted] < set.count && set.classes[next[wanted]] != wanted)
            ++next[wanted];
        if (next[wanted] == set.count)
            break;
        memcpy(&ordered.pixels[ordered.count * PIXELS], &set.pixels[next[wanted]++ * PIXELS],
               PIXELS);
        ordered.classes[ordered.count] = (uint8_t)wanted;
    }
    free(walk);
    return ordered;
}

/* A hybrid model has the network's parameters, transitions, and the classes' shares in training. */
static markov_model *make_hybrid(markov_engine *engine, const markov_network *network,
                                 const markov_array *transitions, images training) {
    double shares[CLASSES] = {0};
    for (int row = 0; row < training.count; ++row)
        shares[training.classes[row]] += 1.0 / training.count;
    markov_network_info info = {.struct_size = sizeof info};
    check(markov_network_describe(network, &info));
    markov_parameter *parameters = allocate(2 + info.parameter_count, sizeof *parameters);
    parameters[0] = (markov_parameter){"transitions", *transitions};
    parameters[1] =
        (markov_parameter){"state_priors", markov_vector(shares, MARKOV_FLOAT64, CLASSES)};
    memcpy(&parameters[2], info.parameters, info.parameter_count * sizeof *parameters);
    markov_model_spec spec = {.struct_size = sizeof spec,
                              .family = "network",
                              .layers = info.layers,
                              .parameters = parameters,
                              .parameter_count = 2 + info.parameter_count};
    markov_model *model = NULL;
    check(markov_model_create(engine, &spec, &model));
    free(parameters);
    return model;
}

static int hybrid_errors(const markov_model *model, images sequence) {
    int32_t *path = allocate(sequence.count, sizeof *path);
    markov_observations observations = observations_of(sequence);
    markov_array path_array = markov_vector(path, MARKOV_INT32, sequence.count);
    check(markov_viterbi(model, &observations, NULL, &path_array, NULL, NULL, NULL));
    int errors = 0;
    for (int row = 0; row < sequence.count; ++row)
        errors += path[row] != sequence.classes[row];
    free(path);
    return errors;
}

int main(int argc, char **argv) {
    const char *folder = argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";
    images training = read_images(folder, "train", TRAINING_IMAGES);
    images test = read_images(folder, "t10k", TEST_IMAGES);

    markov_engine_options options = {.struct_size = sizeof options,
                                     .precision = MARKOV_PRECISION_FLOAT32};
    markov_engine *engine = NULL;
    check(markov_engine_create(&options, &engine));
    markov_network *network = train(engine, training);
    printf("test accuracy: %.2f%%\n", 100 - 100.0 * network_errors(network, test) / test.count);

    double matrix[CLASSES][CLASSES];
    for (int from = 0; from < CLASSES; ++from)
        for (int to = 0; to < CLASSES; ++to)
            matrix[from][to] = from == to ? stay : (1 - stay) / (CLASSES - 1);
    markov_array transitions = markov_matrix(matrix, MARKOV_FLOAT64, CLASSES, CLASSES);
    images sequence = order_by_chain(engine, &transitions, test);
    markov_model *model = make_hybrid(engine, network, &transitions, training);
    printf("errors in a sequence of %d test images: network %d, hybrid %d\n", sequence.count,
           network_errors(network, sequence), hybrid_errors(model, sequence));

    markov_model_destroy(model);
    markov_network_destroy(network);
    markov_engine_destroy(engine);
    free_images(sequence);
    free_images(test);
    free_images(training);
    return EXIT_SUCCESS;
}
