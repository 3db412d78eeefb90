#include "cli/job/paths.hpp"

#include "cli/messages.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace markov::cli {
namespace {

/// Each file's rank, if the ranks in turn take files up to `limit` bytes.
std::vector<int32_t> fill(const std::vector<uint64_t> &sizes, uint64_t limit) {
    std::vector<int32_t> owners;
    int32_t rank = 0;
    uint64_t load = 0;
    for (const uint64_t size : sizes) {
        if (load > 0 && load + size > limit) {
            ++rank;
            load = 0;
        }
        load += size;
        owners.push_back(rank);
    }
    return owners;
}

std::vector<int32_t> balanced_owners(const std::vector<std::string> &paths, int32_t ranks) {
    std::vector<uint64_t> sizes;
    for (const std::string &path : paths) {
        // Whoever gets a file that has no size here finds out why.
        std::error_code error;
        const uint64_t size = std::filesystem::file_size(path, error);
        sizes.push_back(error ? 1 : size + 1);
    }
    uint64_t least = 1;
    uint64_t most = std::reduce(sizes.begin(), sizes.end());
    while (least < most) {
        const uint64_t limit = std::midpoint(least, most);
        if (fill(sizes, limit).back() < ranks)
            most = limit;
        else
            least = limit + 1;
    }
    return fill(sizes, most);
}

} // namespace

std::vector<std::string> data_paths(const Arguments &arguments) {
    std::vector<std::string> paths = arguments.job.more_paths;
    paths.insert(paths.begin(), arguments.table_path);
    return paths;
}

std::vector<std::string> own_paths(const Team &team, const Arguments &arguments) {
    const std::vector<std::string> paths = data_paths(arguments);
    const Json plan = team.from_first([&] {
        if (arguments.job.mpi && std::ranges::count(paths, "-") > 0)
            throw UsageError("--mpi shares out files, and cannot read standard input");
        std::set<std::string_view> seen;
        for (const std::string &path : paths)
            if (!seen.insert(path).second)
                notice(path + " is given more than once, and counts each time");
        return Json{{"paths", paths}, {"owners", balanced_owners(paths, team.ranks())}};
    });
    return team.together([&] {
        if (plan["paths"].get<std::vector<std::string>>() != paths)
            throw UsageError("every rank must be given the same files, in the same order");
        std::vector<std::string> own;
        for (size_t file = 0; file < paths.size(); ++file)
            if (plan["owners"][file] == team.rank())
                own.push_back(paths[file]);
        return own;
    });
}

} // namespace markov::cli
