#include "support/scratch.h"

typedef struct holding {
    struct holding *next;
    void *memory;
    markov_engine *engine;
    markov_chain *chain;
    markov_model *model;
    markov_data *data;
    markov_stream *stream;
    markov_network *network;
} holding;

static holding *holdings;

static holding *new_holding(void) {
    holding *added = ALLOCATE(holding, 1);
    added->next = holdings;
    holdings = added;
    return added;
}

void *scratch_memory(int64_t count, size_t size) {
    return new_holding()->memory = allocate_zeroed(count, size);
}

markov_engine *scratch_engine(markov_engine *engine) {
    return new_holding()->engine = engine;
}

markov_chain *scratch_chain(markov_chain *chain) {
    return new_holding()->chain = chain;
}

markov_model *scratch_model(markov_model *model) {
    return new_holding()->model = model;
}

markov_data *scratch_data(markov_data *data) {
    return new_holding()->data = data;
}

markov_stream *scratch_stream(markov_stream *stream) {
    return new_holding()->stream = stream;
}

markov_network *scratch_network(markov_network *network) {
    return new_holding()->network = network;
}

void release_scratch(void) {
    while (holdings) {
        holding *released = holdings;
        holdings = released->next;
        free(released->memory);
        markov_engine_destroy(released->engine);
        markov_chain_destroy(released->chain);
        markov_model_destroy(released->model);
        markov_data_destroy(released->data);
        markov_stream_destroy(released->stream);
        markov_network_destroy(released->network);
        free(released);
    }
}
