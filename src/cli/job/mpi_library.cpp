#include "cli/job/mpi_library.hpp"

#include "cli/library.hpp"
#include "cli/messages.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

namespace markov::cli {
namespace {

std::string variable(const std::string &name) {
    const char *value = std::getenv(name.c_str());
    return value ? value : "";
}

std::string library_path() {
    if (std::string path = variable("MARKOV_MPI_LIBRARY"); !path.empty())
        return path;
    // The version's text lies in libmarkov, whereas a function's address may be a stub's in here.
    Dl_info core{};
    if (dladdr(markov_version(), &core) == 0)
        return "libmarkov_mpi.so";
    const std::filesystem::path path = core.dli_fname;
    const std::string name = path.filename();
    const size_t suffix = name.find(".so");
    return path.parent_path() /
           ("libmarkov_mpi" + (suffix == std::string::npos ? ".so" : name.substr(suffix)));
}

} // namespace

markov_executor *world_executor() {
    // Open MPI's plug-ins look for its symbols among the global ones.
    void *library = dlopen(library_path().c_str(), RTLD_NOW | RTLD_GLOBAL);
    void *function = library ? dlsym(library, "markov_mpi_executor_world") : nullptr;
    if (function == nullptr) {
        const char *reason = dlerror();
        throw Failure(std::string("--mpi needs libmarkov_mpi, which could not be loaded: ") +
                      (reason ? reason : "") +
                      "\nBuild libmarkov where MPI is installed, or set MARKOV_MPI_LIBRARY to the "
                      "library's path.");
    }
    markov_executor *executor = nullptr;
    check(reinterpret_cast<markov_status (*)(markov_executor **)>(function)(&executor));
    return executor;
}

void point_out_launcher() {
    for (const std::string prefix : {"OMPI_COMM_WORLD_", "PMI_"}) {
        const std::string size = variable(prefix + "SIZE");
        if (parse_number(size).value_or(1) > 1 && variable(prefix + "RANK") == "0") {
            notice("without --mpi, each of the " + size +
                   " processes does all the work by itself; add --mpi to share it");
            return;
        }
    }
}

} // namespace markov::cli
