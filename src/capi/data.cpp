#include "capi/arguments.hpp"

using namespace markov;

markov_status markov_data_create(markov_engine *engine, const markov_observations *observations,
                                 markov_data **data) {
    return guard([&] {
        auto &result = required(data, "data");
        const auto &owner = required(engine, "engine").engine;
        result = new markov_data{owner, read_observations(observations, workers_of(owner), false)};
    });
}

void markov_data_destroy(markov_data *data) {
    delete data;
}

markov_status markov_data_describe(const markov_data *data, markov_data_info *info) {
    return guard([&] {
        const Data &value = required(data, "data").resident->value;
        StructOutput(&required(info, "info"), "info")
            .write({0, value.rows(), value.columns(), value.sequences(),
                    value.covariates().columns()});
    });
}
