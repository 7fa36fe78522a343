// The socket in the file system.
#pragma once

#include <sys/stat.h>

#include "posix.h"

// Appears at `path` already listening, for its owner alone, and goes when this does.
// It replaces a socket that nobody serves, and nothing else.
class Listener {
public:
    explicit Listener(std::filesystem::path path);
    ~Listener();

    int get() const { return socket_.get(); }

private:
    std::filesystem::path path_;
    Descriptor socket_;
    struct stat created_ {};
};

// A directory that only its owner can enter, for a socket that needs no particular name.
class PrivateDirectory {
public:
    PrivateDirectory();
    PrivateDirectory(const PrivateDirectory&) = delete;
    ~PrivateDirectory() { rmdir(path_.c_str()); }

    std::filesystem::path socket_path() const;

private:
    std::string path_;
};
