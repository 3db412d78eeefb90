#include "io/checkpoint_file.hpp"

#include "io/document.hpp"
#include "io/model_file.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr std::string_view checkpoint_kind = "checkpoint";

/// The whole numbers of a checkpoint, by their keys.
template <class Saved>
auto counts_of(Saved &saved) {
    return std::array{std::pair("rounds", &saved.run.rounds),
                      std::pair("starts", &saved.counts.starts),
                      std::pair("agreeing_starts", &saved.counts.agreeing),
                      std::pair("collapsed_starts", &saved.counts.collapsed),
                      std::pair("unused_states", &saved.run.estimate.unused_states),
                      std::pair("floored_states", &saved.run.estimate.floored_states),
                      std::pair("ridged_states", &saved.run.estimate.ridged_states)};
}

std::string model_line(std::string_view key, const Hmm &model) {
    std::string nested;
    for (const char character : model_to_json(model))
        nested.append(1, character).append(character == '\n' ? "  " : "");
    return field_line(key, nested.substr(0, nested.rfind('}') + 1));
}

std::shared_ptr<const Resident<Hmm>> take_model(Fields &fields, const std::string &key,
                                                std::string_view origin, const Hmm &form) {
    Hmm model = model_from_json(fields.take(key).dump(), text(origin, ": ", key),
                                form.transitions->workers());
    const auto is_alike = [](const Parameter &a, const Parameter &b) {
        return a.name == b.name && a.shape == b.shape;
    };
    if (model.emission->family() != form.emission->family() ||
        model.emission->covariance() != form.emission->covariance() ||
        !std::ranges::equal(model.parameters(), form.parameters(), is_alike))
        reject(key, " has another family or other shapes than the model of this fit");
    return std::make_shared<Resident<Hmm>>(std::move(model));
}

Checkpoint take_checkpoint(Fields &fields, std::string_view stage, std::string_view origin,
                           const Hmm &form) {
    Checkpoint saved{{{take_model(fields, "model", origin, form)}}, {}, stage == "final"};
    Run::State &run = saved.run;
    for (const auto &[key, count] : counts_of(saved))
        *count = take_count(fields, key);
    run.gain = read_number(fields.take("gain"), "gain");
    run.longest_stride = read_number(fields.take("longest_stride"), "longest_stride");
    if (std::isnan(run.gain) || !(run.longest_stride >= 1))
        reject("gain must be a number, and longest_stride at least 1");
    const auto &occupancy = run.estimate.occupancy = take_list(fields, "occupancy");
    if (!occupancy.empty() && std::ssize(occupancy) != form.states())
        reject("occupancy has ", occupancy.size(), " entries, but there are ", form.states(),
               " states");
    if (fields.has("previous_model"))
        run.previous = take_model(fields, "previous_model", origin, form);
    return saved;
}

} // namespace

std::string checkpoint_to_json(const FitIdentity &identity, const Checkpoint *checkpoint) {
    std::string result =
        text(header_lines(checkpoint_kind),
             field_line("options", json_string(fingerprint_text(identity.options))),
             field_line("data", json_string(fingerprint_text(identity.data))));
    if (checkpoint != nullptr) {
        const Run::State &run = checkpoint->run;
        for (const auto &[key, count] : counts_of(*checkpoint))
            result += field_line(key, text(*count));
        result += text(field_line("gain", number_to_json(run.gain)),
                       field_line("longest_stride", number_to_json(run.longest_stride)),
                       field_line("occupancy", list_to_json(run.estimate.occupancy)),
                       model_line("model", run.estimate.model()),
                       run.previous ? model_line("previous_model", run.previous->value) : "");
    }
    const std::string_view stage = checkpoint == nullptr  ? "begun"
                                   : checkpoint->is_final ? "final"
                                                          : "running";
    return text(result, "  \"stage\": ", json_string(stage), "\n}\n");
}

std::optional<Checkpoint> checkpoint_from_json(std::string_view source, std::string_view origin,
                                               const FitIdentity &identity, const Hmm &form) {
    return read_document(source, origin, checkpoint_kind, [&](Fields &fields) {
        if (read_string(fields.take("data"), "data") != fingerprint_text(identity.data))
            reject("the checkpoint comes from other data");
        if (read_string(fields.take("options"), "options") != fingerprint_text(identity.options))
            reject("the checkpoint comes from a fit with other options");
        const Json &given = fields.take("stage");
        const std::string stage = read_string(given, "stage");
        std::optional<Checkpoint> saved;
        if (stage == "running" || stage == "final")
            saved = take_checkpoint(fields, stage, origin, form);
        else if (stage != "begun")
            reject_json(given, "stage", R"("begun", "running" or "final")");
        fields.require_none_left();
        return saved;
    });
}

} // namespace markov
