#include "cli/job/joined.hpp"

#include "cli/messages.hpp"
#include "cli/series/request.hpp"

#include <algorithm>
#include <utility>

namespace markov::cli {
namespace {

class JoinedFile final : public DataFile {
public:
    explicit JoinedFile(std::vector<Input> parts) : parts_(std::move(parts)) {
        for (const Input &part : parts_)
            starts_.push_back(starts_.back() + part.source->rows());
        if (parts_.empty())
            return;
        names_ = parts_[0].source->names();
        path_ = parts_[0].source->path() + " and " + counted(std::ssize(parts_) - 1, "other file");
    }

    const std::string &path() const override { return path_; }
    const std::vector<std::string> &names() const override { return names_; }
    size_t rows() const override { return starts_.back(); }
    bool is_fasta() const override { return !parts_.empty() && parts_[0].is_fasta(); }

    std::span<const std::string_view> cells(size_t row) const override {
        const auto [file, own_row] = find(row);
        return file->cells(own_row);
    }

    std::string place(size_t row) const override {
        const auto [file, own_row] = find(row);
        return file->place(own_row);
    }

    std::string place(size_t row, size_t column) const override {
        const auto [file, own_row] = find(row);
        return file->place(own_row, column);
    }

private:
    std::pair<const DataFile *, size_t> find(size_t row) const {
        const size_t part = std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
        return {parts_[part].source.get(), row - starts_[part]};
    }

    std::vector<Input> parts_;
    std::vector<size_t> starts_{0};
    std::string path_;
    std::vector<std::string> names_;
};

/// Unless it `keeps` them, each part's values are freed as soon as they are copied.
template <class T>
std::vector<T> concatenated(std::vector<Input> &parts, std::vector<T> Series::*member,
                            bool keeps = false) {
    size_t size = 0;
    for (const Input &part : parts)
        size += (part.series.*member).size();
    std::vector<T> all;
    all.reserve(size);
    for (Input &part : parts) {
        std::vector<T> &own = part.series.*member;
        all.insert(all.end(), own.begin(), own.end());
        if (!keeps)
            own = std::vector<T>();
    }
    return all;
}

} // namespace

Input join(std::vector<Input> parts, Series form) {
    if (parts.size() == 1) {
        parts[0].series.symbols = std::move(form.symbols);
        return std::move(parts[0]);
    }
    if (!parts.empty())
        form.covariate_columns = parts[0].series.covariate_columns;
    form.values = concatenated(parts, &Series::values);
    // A FASTA file shows its rows from its own series' codes.
    form.codes = concatenated(parts, &Series::codes, true);
    form.lengths = concatenated(parts, &Series::lengths);
    form.labels = concatenated(parts, &Series::labels);
    form.covariates = concatenated(parts, &Series::covariates);
    describe_arrays(form);
    return {std::make_unique<JoinedFile>(std::move(parts)), std::move(form)};
}

} // namespace markov::cli
