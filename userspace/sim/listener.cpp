#include "listener.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <stdexcept>
#include <string_view>

namespace fs = std::filesystem;

namespace {

constexpr size_t max_path_bytes = sizeof(sockaddr_un::sun_path) - 1;
constexpr std::string_view private_template = "/eccp-sim.XXXXXX";
constexpr std::string_view private_socket = "/card";

Descriptor new_socket() {
    const int type = SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC;
    return Descriptor(checked(socket(AF_UNIX, type, 0), "cannot create a socket"));
}

// Calls bind() or connect().
template <typename Call>
int at_path(Call call, const Descriptor& socket, const std::string& path) {
    if (path.size() > max_path_bytes)
        throw std::runtime_error(path + " is longer than the " + std::to_string(max_path_bytes) +
                                 " bytes that a socket's path may have");
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    path.copy(address.sun_path, path.size());
    return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address));
}

void remove_if_stale(const std::string& path) {
    const int error = at_path(connect, new_socket(), path) < 0 ? errno : 0;
    struct stat existing {};
    if (lstat(path.c_str(), &existing) < 0) return;
    if (!S_ISSOCK(existing.st_mode)) throw std::runtime_error(path + " exists and is not a socket");
    if (error != ECONNREFUSED) throw std::runtime_error(path + " is in use");
    checked(unlink(path.c_str()), "cannot replace " + path);
}

}  // namespace

Listener::Listener(fs::path path) : path_(std::move(path)), socket_(new_socket()) {
    remove_if_stale(path_);

    // Bound under another name first, or a quick client could find it before it listens.
    const WorkingDirectory beside(path_.has_parent_path() ? path_.parent_path() : ".");
    const std::string draft = ".eccp-sim." + std::to_string(getpid());
    const std::string failure = "cannot create " + path_.string();
    const mode_t mask = umask(0177);
    const int bound = at_path(bind, socket_, draft);
    umask(mask);
    checked(bound, failure);

    const bool placed = listen(get(), SOMAXCONN) == 0 && lstat(draft.c_str(), &created_) == 0 &&
                        link(draft.c_str(), path_.filename().c_str()) == 0;
    const int error = errno;
    unlink(draft.c_str());
    if (!placed) throw std::system_error(error, std::generic_category(), failure);
}

Listener::~Listener() {
    struct stat current {};
    if (lstat(path_.c_str(), &current) == 0 && current.st_dev == created_.st_dev &&
        current.st_ino == created_.st_ino)
        unlink(path_.c_str());
}

PrivateDirectory::PrivateDirectory() {
    const char* wanted = std::getenv("TMPDIR");
    std::string parent = wanted ? wanted : "";
    // ECCP_DEVICE is a list of absolute socket paths, separated by commas.
    if (!parent.starts_with('/') || parent.find(',') != std::string::npos ||
        parent.size() + private_template.size() + private_socket.size() > max_path_bytes)
        parent = "/tmp";
    path_ = parent + std::string(private_template);
    if (!mkdtemp(path_.data())) checked(-1, "cannot create a directory in " + parent);
}

fs::path PrivateDirectory::socket_path() const { return path_ + std::string(private_socket); }
