#include "io/model_file.hpp"
#include "base/file.hpp"
#include "capi/arguments.hpp"

using namespace markov;

markov_status markov_model_save(const markov_model *model, const char *path) {
    return guard([&] {
        const Hmm &hmm = required(model, "model").resident.value;
        write_file_atomically(read_path(path), model_to_json(hmm));
    });
}

markov_status markov_model_load(markov_engine *engine, const char *path, markov_model **model) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(model, "model");
        const std::string source = read_text_file(read_path(path));
        result = new markov_model(owner, model_from_json(source, path, workers_of(owner)));
    });
}

markov_status markov_model_to_json(const markov_model *model, const char **json) {
    return guard([&] {
        const markov_model &owner = required(model, "model");
        auto &result = required(json, "json");
        result = owner.json.get([&] { return model_to_json(owner.resident.value); }).c_str();
    });
}

markov_status markov_model_from_json(markov_engine *engine, const char *json,
                                     markov_model **model) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(model, "model");
        result = new markov_model(
            owner, model_from_json(&required(json, "json"), "json", workers_of(owner)));
    });
}
