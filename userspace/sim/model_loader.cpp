#include "model_loader.h"

#include <dlfcn.h>

#include <set>
#include <stdexcept>

#include "posix.h"

namespace fs = std::filesystem;

namespace {

constexpr const char* plugin_name = "model.so";

std::set<std::string> built_profiles(const fs::path& root) {
    std::set<std::string> names;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(root, ignored))
        if (fs::exists(entry.path() / plugin_name)) names.insert(entry.path().filename());
    return names;
}

}  // namespace

std::unique_ptr<Model> load_model(const std::string& profile) {
    const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    const fs::path root = prefix / "libexec/eccp-sim";
    const auto built = built_profiles(root);
    if (!built.contains(profile)) {
        std::string message = "no profile '" + profile + "' in " + root.string() + "; it has:";
        for (const auto& name : built) message += " " + name;
        throw std::runtime_error(built.empty() ? message + " none" : message);
    }

    void* plugin = dlopen((root / profile / plugin_name).c_str(), RTLD_NOW);
    void* create = plugin ? dlsym(plugin, "eccp_create_model") : nullptr;
    if (!create) throw std::runtime_error(dlerror());
    const WorkingDirectory beside_memory_files(root / profile);
    return std::unique_ptr<Model>(reinterpret_cast<decltype(&eccp_create_model)>(create)());
}
