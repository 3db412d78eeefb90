#include "algorithm/fit/fingerprint.hpp"

#include <bit>

namespace markov {

Fingerprint &Fingerprint::add(std::uint64_t word) {
    // The steps of SplitMix64, in which every bit reaches every other.
    value_ = (value_ ^ word) + 0x9e3779b97f4a7c15;
    value_ = (value_ ^ (value_ >> 30)) * 0xbf58476d1ce4e5b9;
    value_ = (value_ ^ (value_ >> 27)) * 0x94d049bb133111eb;
    value_ ^= value_ >> 31;
    return *this;
}

Fingerprint &Fingerprint::add(double number) {
    return add(std::isnan(number) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(number + 0.0));
}

Fingerprint &Fingerprint::add(std::string_view characters) {
    for (const char character : characters)
        add(std::uint64_t{static_cast<unsigned char>(character)});
    return add(std::uint64_t{characters.size()});
}

Fingerprint &Fingerprint::add(const std::vector<std::string> &names) {
    for (const std::string &name : names)
        add(name);
    return add(std::uint64_t{names.size()});
}

Fingerprint &Fingerprint::add(const Parameter &parameter) {
    add(parameter.name).add(shape_text(parameter.shape));
    for (const double value : parameter.values)
        add(value);
    return *this;
}

Fingerprint &Fingerprint::add(const Hmm &model) {
    add(model.emission->family()).add(model.emission->covariance());
    if (!model.emission->layers().empty())
        add(model.emission->layers());
    for (const Parameter &parameter : model.parameters())
        add(parameter);
    return *this;
}

Fingerprint fingerprint_of_row(const KnownStates &known, Index row) {
    Fingerprint print;
    if (known.label(row) >= KnownStates::unknown)
        return print.add(static_cast<double>(known.label(row)));
    for (Index state = 0; state < known.least_states(); ++state)
        if (known.allows(row, state))
            print.add(static_cast<double>(state));
    return print;
}

std::uint64_t fingerprint_of_data(const Executor &executor, const Data &share) {
    std::uint64_t total = 0;
    for (Index sequence = 0; sequence < share.sequences(); ++sequence) {
        Fingerprint print;
        for (Index row = share.start(sequence); row < share.start(sequence + 1); ++row) {
            for (Index column = 0; column < share.columns(); ++column)
                print.add(share.at(row, column));
            for (Index column = 0; column < share.covariates().columns(); ++column)
                print.add(row > share.start(sequence) ? share.covariates().row(row)[column] : 0.0);
            print.add(fingerprint_of_row(share.known(), row).value());
        }
        total += print.value();
    }
    // Sums of 16 bits at a time are exact.
    std::array<double, 4> parts{};
    for (std::size_t part = 0; part < parts.size(); ++part)
        parts[part] = static_cast<double>((total >> (16 * part)) & 0xffff);
    executor.sum(parts);
    total = 0;
    for (std::size_t part = 0; part < parts.size(); ++part)
        total += static_cast<std::uint64_t>(parts[part]) << (16 * part);
    return total;
}

} // namespace markov
