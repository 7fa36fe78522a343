// eccp-sim: the card's gateware under Verilator, served over a socket.
//
//   clients <-> SocketServer <-> the driver's core <-> RootComplex <-> Link <-> Model
//   or a guest's driver <-> QEMU <-> QemuDevice <-> RootComplex <-> Link <-> Model
#include <sys/resource.h>

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "listener.h"
#include "model_loader.h"
#include "options.h"
#include "process.h"
#include "qemu_device.h"
#include "report.h"
#include "socket_server.h"
#include "trace.h"

namespace {

constexpr int error_status = 2;

// Called after the command has started, so that it keeps the limits that it was given.
void set_own_limits() {
    const rlimit no_core_dump{};  // it would hold the clients' keys
    setrlimit(RLIMIT_CORE, &no_core_dump);
    rlimit descriptors{};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
}

int serve_socket(DriverHost& driver, const Signals& signals, const std::string& path) {
    const Listener listener(path);
    set_own_limits();
    SocketServer server(driver, listener.get(), signals.get());
    do server.serve();
    while (signals.take().ssi_signo == SIGCHLD);
    return EXIT_SUCCESS;
}

int serve_command(DriverHost& driver, const Signals& signals,
                  const std::vector<std::string>& arguments) {
    const PrivateDirectory directory;
    const Listener listener(directory.socket_path());
    checked(setenv("ECCP_DEVICE", directory.socket_path().c_str(), 1), "cannot set ECCP_DEVICE");
    Command command(arguments, signals);
    set_own_limits();
    SocketServer server(driver, listener.get(), signals.get());
    for (;;) {
        server.serve();
        if (const auto status = command.handle(signals.take())) return *status;
    }
}

int serve_qemu(const Options& options) {
    set_own_limits();
    QemuDevice(options).serve();
    return EXIT_SUCCESS;
}

// A mistake in the report's name should not cost the whole run.
void require_writable(const std::filesystem::path& file) {
    const auto folder = std::filesystem::absolute(file).parent_path();
    if (access(file.c_str(), W_OK) < 0)
        checked(errno == ENOENT ? access(folder.c_str(), W_OK) : -1,
                "cannot write " + file.string());
}

int simulate(const Options& options) {
    if (options.qemu) return serve_qemu(options);
    if (!options.report.empty()) require_writable(options.report);
    const auto model = load_model(options.profile);
    RootComplex root_complex(*model, *options.host, options.faults, options.board);
    if (!options.trace.empty()) start_trace(root_complex, options.trace);
    DriverHost driver(root_complex);

    const Signals signals;
    const int status = options.command.empty() ? serve_socket(driver, signals, options.socket)
                                               : serve_command(driver, signals, options.command);
    if (!options.report.empty()) {
        std::ofstream report(options.report);
        write_report(report, *model, root_complex, driver);
        if (!report.flush()) checked(-1, "cannot write " + options.report);
    }
    return status;
}

// A message may quote an argument, which must not reach the terminal as a control sequence.
void complain(std::string_view message) {
    std::ostringstream line;
    for (const unsigned char byte : message) {
        if (byte >= ' ' && byte <= '~')
            line << byte;
        else
            line << "\\x" << std::hex << std::setw(2) << std::setfill('0') << int{byte};
    }
    std::cerr << "eccp-sim: " + line.str() + '\n';
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const auto options = parse_options(argc, argv);
        return options ? simulate(*options) : EXIT_SUCCESS;
    } catch (const StartError& error) {
        complain(error.what());
        return error.exit_status();
    } catch (const std::exception& error) {
        complain(error.what());
        return error_status;
    }
}
