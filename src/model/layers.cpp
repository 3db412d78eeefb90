#include "model/layers.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace markov {
namespace {

/// float32 holds the number of every class up to this.
constexpr Index most_units = Index{1} << 24;
constexpr Index most_layers = 1024;
constexpr double default_slope = 0.01;

std::string_view trimmed(std::string_view words) {
    constexpr std::string_view gaps = " \t\r\n";
    const auto first = words.find_first_not_of(gaps);
    return first == words.npos ? "" : words.substr(first, words.find_last_not_of(gaps) + 1 - first);
}

/// One entry of a list: a name, and perhaps a number after a colon.
class Entry {
public:
    Entry(std::string_view words, Index position) : words_(words), position_(position) {
        const auto colon = words.find(':');
        name_ = trimmed(words.substr(0, colon));
        if (colon == words.npos)
            return;
        const std::string_view digits = trimmed(words.substr(colon + 1));
        double value = 0;
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
        if (error != std::errc() || end != digits.end() || !std::isfinite(value))
            refuse("what follows its colon must be a number");
        number_ = value;
    }

    std::string_view name() const { return name_; }
    const std::optional<double> &number() const { return number_; }

    [[noreturn]] void refuse(std::string_view rule) const {
        reject("layer ", position_, " is \"", words_, "\", but ", rule);
    }

    std::string text_with_default(double usual) const {
        return number_.value_or(usual) == usual ? text(name_) : text(name_, ":", *number_ + 0.0);
    }

private:
    std::string_view words_;
    Index position_;
    std::string_view name_;
    std::optional<double> number_;
};

Layer weighted_layer(const Entry &entry, Layer::Kind kind, Index inputs) {
    const double units = entry.number().value_or(0);
    if (units < 1 || units > most_units || units != std::floor(units))
        entry.refuse(
            text("it needs from 1 to ", most_units, " units, as in ", entry.name(), ":64"));
    const auto outputs = static_cast<Index>(units);
    return {kind, inputs, outputs, {Activation::Kind::tanh}, 0, text(entry.name(), ":", outputs)};
}

Layer norm_layer(const Entry &entry, Layer::Kind kind, Index inputs) {
    const double epsilon = entry.number().value_or(default_epsilon);
    if (epsilon <= 0)
        entry.refuse("its epsilon must be positive");
    return {kind, inputs, inputs, {}, epsilon, entry.text_with_default(default_epsilon)};
}

Layer parse_layer(const Entry &entry, Index inputs) {
    using Kind = Layer::Kind;
    const std::string_view name = entry.name();
    if (name == "dense" || name == "recurrent")
        return weighted_layer(entry, name == "dense" ? Kind::dense : Kind::recurrent, inputs);
    if (name == "batch_norm" || name == "layer_norm")
        return norm_layer(entry, name == "batch_norm" ? Kind::batch_norm : Kind::layer_norm,
                          inputs);
    Layer layer{Kind::activation, inputs, inputs, {}, 0, text(name)};
    if (name == "leaky_relu") {
        layer.activation.slope = entry.number().value_or(default_slope);
        if (layer.activation.slope < 0 || layer.activation.slope > 1)
            entry.refuse("its slope must be from 0 to 1");
        layer.text = entry.text_with_default(default_slope);
        return layer;
    }
    if (name == "tanh" || name == "logistic")
        layer.activation.kind =
            name == "tanh" ? Activation::Kind::tanh : Activation::Kind::logistic;
    else if (name != "relu")
        entry.refuse("it must be dense:N, recurrent:N, batch_norm, layer_norm, relu, leaky_relu, "
                     "tanh or logistic");
    if (entry.number())
        entry.refuse("it takes no number");
    return layer;
}

constexpr std::array<std::string_view, 2> loss_names{"cross_entropy", "squared_error"};

} // namespace

std::vector<Layer> parse_layers(std::string_view list, Index inputs) {
    if (inputs < 1 || inputs > most_units)
        reject("inputs is ", inputs, ", but must be from 1 to ", most_units);
    if (trimmed(list).empty())
        reject("layers is empty, but must be a list such as \"dense:64,relu,dense:10\"");
    if (std::ranges::count(list, ',') >= most_layers)
        reject("layers has more than ", most_layers, " entries");
    std::vector<Layer> layers;
    for (std::size_t begin = 0; begin <= list.size();) {
        const std::size_t end = std::min(list.find(',', begin), list.size());
        const Entry entry(trimmed(list.substr(begin, end - begin)), std::ssize(layers));
        layers.push_back(parse_layer(entry, layers.empty() ? inputs : layers.back().outputs));
        begin = end + 1;
    }
    return layers;
}

Loss parse_loss(std::string_view name) {
    if (name.empty() || name == loss_name(Loss::cross_entropy))
        return Loss::cross_entropy;
    if (name != loss_name(Loss::squared_error))
        reject("loss is \"", name, "\", but must be cross_entropy or squared_error");
    return Loss::squared_error;
}

std::string_view loss_name(Loss loss) {
    return loss_names[static_cast<int>(loss)];
}

} // namespace markov
