#include "io/network_file.hpp"

#include "io/document.hpp"

namespace markov {
namespace {

constexpr std::string_view network_kind = "network";

Network take_network(Fields &fields) {
    const Index inputs = take_count(fields, "inputs");
    const std::string layers = read_string(fields.take("layers"), "layers");
    const Loss loss = parse_loss(read_string(fields.take("loss"), "loss"));
    const auto parameters = take_parameters(fields);
    fields.require_none_left();
    GivenParameters given;
    for (const Parameter &parameter : parameters)
        given.add(parameter.view());
    Network network(inputs, layers, loss, given, std::nullopt);
    given.require_none_left("network");
    return network;
}

} // namespace

std::string network_to_json(const Network &network) {
    return text(header_lines(network_kind), field_line("inputs", text(network.inputs())),
                field_line("layers", json_string(network.layer_list())),
                field_line("loss", json_string(loss_name(network.loss()))),
                closing_parameters(network.parameters()));
}

Network network_from_json(std::string_view source, std::string_view origin) {
    return read_document(source, origin, network_kind, take_network);
}

} // namespace markov
