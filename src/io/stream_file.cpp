#include "io/stream_file.hpp"

#include "io/document.hpp"
#include "io/model_file.hpp"

namespace markov {
namespace {

constexpr std::string_view stream_kind = "stream";

StreamState take_state(Fields &fields) {
    StreamState state{take_count(fields, "lag"),
                      take_count(fields, "steps"),
                      read_number(fields.take("log_likelihood"), "log_likelihood"),
                      read_number(fields.take("remainder"), "remainder"),
                      take_list(fields, "filtered"),
                      take_list(fields, "rows")};
    fields.require_none_left();
    if (std::isnan(state.log_likelihood + state.remainder))
        reject("log_likelihood and remainder do not add up to a number");
    return state;
}

} // namespace

std::string model_fingerprint(const Hmm &model) {
    std::uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (const char byte : model_to_json(model))
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return fingerprint_text(hash);
}

std::string stream_to_json(const StreamState &state, std::string_view fingerprint) {
    return text(header_lines(stream_kind), field_line("model", json_string(fingerprint)),
                field_line("lag", text(state.lag)), field_line("steps", text(state.steps)),
                field_line("log_likelihood", number_to_json(state.log_likelihood)),
                field_line("remainder", number_to_json(state.remainder)),
                field_line("filtered", list_to_json(state.filtered)),
                "  \"rows\": ", list_to_json(state.rows), "\n}\n");
}

Stream stream_from_json(std::string_view source, std::string_view origin,
                        const Resident<Hmm> &model) {
    return read_document(source, origin, stream_kind, [&](Fields &fields) {
        const std::string saved = read_string(fields.take("model"), "model");
        if (const std::string own = model_fingerprint(model.value); saved != own)
            reject("the stream ran on another model; this one's fingerprint is ", own);
        return Stream(model, take_state(fields));
    });
}

} // namespace markov
