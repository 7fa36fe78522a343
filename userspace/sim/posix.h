// Owners for what the operating system lends, and its errors as exceptions.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

// Returns the result of a system call, or throws if it failed.
template <typename Result>
Result checked(Result result, const std::string& what) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), what);
    return result;
}

class Descriptor {
public:
    explicit Descriptor(int fd = -1) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Descriptor() {
        if (fd_ >= 0) close(fd_);
    }

    int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_;
};

// Works in another directory for as long as it lives.
class WorkingDirectory {
public:
    explicit WorkingDirectory(const std::filesystem::path& path)
        : previous_(checked(open(".", O_PATH | O_CLOEXEC), "cannot open the working directory")) {
        checked(chdir(path.c_str()), "cannot enter " + path.string());
    }
    ~WorkingDirectory() {
        if (fchdir(previous_.get()) < 0) std::abort();
    }

private:
    Descriptor previous_;
};
