#include "qemu_device.h"

#include <poll.h>
#include <sys/socket.h>

#include "contract.h"
#include "model_loader.h"
#include "secret.h"

namespace {

// All in the card's time.
constexpr uint64_t slice_ns = 500;    // between looks at the socket
constexpr uint64_t idle_ns = 20'000;  // longer than a reset takes

}  // namespace

QemuDevice::QemuDevice(const Options& options)
    : options_(options),
      model_(load_model(options.profile)),
      root_complex_(*model_, *options.host, options.faults, options.board) {
    if (options.iommu)
        root_complex_.translate(
            std::bind_front(&Iommu::translate, Iommu(root_complex_.memory(), *options.iommu)));
    root_complex_.reset_card();
}

// Also does what the PCIe block would after a reset.
bool QemuDevice::card_present() {
    if (!root_complex_.card_present()) return false;
    if (root_complex_.take_card_reset()) {
        config_ = ConfigSpace();
        root_complex_.set_bus_master(false);
        root_complex_.write32(ECCP_REG_CONTROL_READ_TIMEOUT,
                              root_complex_.link().cycles_in(read_timeout_ns));
        wake();
    }
    return true;
}

void QemuDevice::serve() {
    for (pollfd proxy{options_.qemu->proxy, POLLIN, 0};; pass_interrupt()) {
        wipe_stack_below_caller();
        if (checked(poll(&proxy, 1, awake_ ? 0 : -1), "cannot wait for QEMU") == 0)
            run();
        else if (const auto message = receive_from_proxy(proxy.fd))
            handle(*message);
        else
            return;
    }
}

void QemuDevice::handle(const ProxyMessage& message) {
    using enum ProxyMessage::Command;
    const auto& payload = message.payload;
    uint64_t value = 0;
    switch (message.command) {
        case memory_map:
            memory_.update(message);
            root_complex_.memory() = memory_.view();
            return;
        case interrupt_descriptors: return;  // they need KVM
        case config_write:
            if (!card_present()) break;
            config_.write(payload.config.offset, payload.config.size, payload.config.value);
            root_complex_.set_bus_master(config_.bus_master());
            break;
        case config_read:
            value = card_present() ? config_.read(payload.config.offset, payload.config.size)
                                   : UINT32_MAX >> (32 - 8 * payload.config.size);
            break;
        case bar_write: write_bar(payload.bar); break;
        case bar_read: value = read_bar(payload.bar); break;
        case reset: root_complex_.reset_card(); break;
        default: throw std::runtime_error("QEMU sent an unknown command");
    }
    reply_to_proxy(options_.qemu->proxy, value);
}

// The card's registers take whole dwords only.
bool QemuDevice::decodes(const ProxyMessage::BarAccess& access) {
    return card_present() && config_.memory_enabled() && access.size == sizeof(uint32_t);
}

uint64_t QemuDevice::read_bar(const ProxyMessage::BarAccess& access) {
    if (!decodes(access)) return UINT64_MAX;
    config_.count_register_read(access.address % ECCP_BAR_BYTES);
    return root_complex_.read32(access.address % ECCP_BAR_BYTES);
}

void QemuDevice::write_bar(const ProxyMessage::BarAccess& access) {
    if (!decodes(access)) return;
    config_.count_register_write(access.address % ECCP_BAR_BYTES);
    root_complex_.write32(access.address % ECCP_BAR_BYTES, uint32_t(access.value));
    wake();
}

void QemuDevice::wake() {
    awake_ = true;
    next_look_ = root_complex_.link().now() + root_complex_.link().cycles_in(idle_ns);
}

void QemuDevice::run() {
    const Link& link = root_complex_.link();
    root_complex_.run(link.cycles_in(slice_ns));
    if (link.now() < next_look_) return;
    const uint64_t before = std::exchange(activity_, activity());
    awake_ = activity_ != before || !root_complex_.idle();
    next_look_ = link.now() + link.cycles_in(idle_ns);
}

// Changes whenever the card works. The guest may then read counters that are newer than its
// own latch, which does no harm.
uint64_t QemuDevice::activity() {
    root_complex_.write32(ECCP_REG_COUNTER_LATCH, 1);
    const uint32_t busy_cycles = root_complex_.read32_intact(ECCP_REG_COUNTER_BUSY_CYCLES);
    return busy_cycles + root_complex_.traffic().reads + root_complex_.traffic().writes;
}

// Without KVM the proxy cannot signal an MSI, so QEMU's test interface performs the write.
void QemuDevice::pass_interrupt() {
    if (!root_complex_.take_interrupt() || !card_present()) return;
    const auto msi = config_.msi();
    if (!msi) return;

    // Several cards may share the socket, so each discards whatever replies it finds.
    const int qtest = options_.qemu->qtest;
    std::array<char, 256> replies{};
    while (recv(qtest, replies.data(), replies.size(), MSG_DONTWAIT) > 0) continue;
    const std::string command =
        "writel " + std::to_string(msi->address) + " " + std::to_string(msi->data) + "\n";
    if (send(qtest, command.data(), command.size(), MSG_NOSIGNAL) < 0 && errno != EPIPE)
        checked(-1, "cannot interrupt the guest");
}
