#include "capi/network.hpp"

#include "base/file.hpp"
#include "io/network_file.hpp"

using namespace markov;

namespace {

std::vector<markov_parameter> parameter_views(const Network &network) {
    std::vector<markov_parameter> views;
    for (const Network::Place &place : network.places()) {
        const double *values = &network.values()[place.offset];
        views.push_back({place.name.c_str(),
                         place.shape.size() == 2
                             ? markov_matrix(values, MARKOV_FLOAT64, place.rows(), place.columns())
                             : markov_vector(values, MARKOV_FLOAT64, place.columns())});
    }
    return views;
}

} // namespace

markov_status markov_network_create(markov_engine *engine, const markov_network_spec *spec,
                                    markov_network **network) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(network, "network");
        const auto given = read_struct(&required(spec, "spec"), "spec");
        GivenParameters parameters = read_parameters(given.parameters, given.parameter_count);
        Network value(given.inputs, &required(given.layers, "spec.layers"),
                      parse_loss(optional_text(given.loss)), parameters, given.seed);
        parameters.require_none_left("network", text(", with the layers ", value.layer_list()));
        result = new markov_network(owner, std::move(value));
    });
}

void markov_network_destroy(markov_network *network) {
    delete network;
}

markov_status markov_network_describe(const markov_network *network, markov_network_info *info) {
    return guard([&] {
        const Network &value = required(network, "network").resident.value;
        const StructOutput output(&required(info, "info"), "info");
        const auto &views = network->parameters.get([&] { return parameter_views(value); });
        output.write({0, value.inputs(), value.outputs(), value.layer_list().c_str(),
                      loss_name(value.loss()).data(), views.data(), std::ssize(views)});
    });
}

markov_status markov_network_save(const markov_network *network, const char *path) {
    return guard([&] {
        const Network &value = required(network, "network").resident.value;
        write_file_atomically(read_path(path), network_to_json(value));
    });
}

markov_status markov_network_load(markov_engine *engine, const char *path,
                                  markov_network **network) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(network, "network");
        const std::string source = read_text_file(read_path(path));
        result = new markov_network(owner, network_from_json(source, path));
    });
}

markov_status markov_network_to_json(const markov_network *network, const char **json) {
    return guard([&] {
        const markov_network &owner = required(network, "network");
        auto &result = required(json, "json");
        result = owner.json.get([&] { return network_to_json(owner.resident.value); }).c_str();
    });
}

markov_status markov_network_from_json(markov_engine *engine, const char *json,
                                       markov_network **network) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(network, "network");
        result = new markov_network(owner, network_from_json(&required(json, "json"), "json"));
    });
}
