// The PCIe link: turns TLPs into beats and back, and keeps the card's time.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "board.h"
#include "model.h"
#include "oscillators.h"
#include "receive_port.h"
#include "tlp.h"

class Link {
public:
    struct Arrivals {
        std::optional<Tlp> tlp;
        bool interrupt = false;
    };

    Link(Model& model, Oscillators& oscillators, Board& board, uint32_t mid_beat_percent)
        : model_(model), oscillators_(oscillators), board_(board), port_(mid_beat_percent) {}

    // Sends a TLP in `delay` cycles. Those that are due together keep their order.
    void send(const Tlp& tlp, uint64_t delay) {
        if (up_ && tap_) tap_(tlp, false);
        if (up_) scheduled_.emplace(now_ + delay, encode(tlp));
    }
    // Runs one cycle. Without `credit`, the card has to hold what it wants to send.
    Arrivals cycle(bool credit);
    // Either way, what is under way is lost. While the link is down, the card's clocks stop.
    void retrain(bool up);

    // Is shown each packet, in either direction.
    using Tap = std::function<void(const Tlp& tlp, bool from_card)>;
    void tap(Tap tap) { tap_ = std::move(tap); }

    bool up() const { return up_; }
    bool idle() const { return scheduled_.empty() && port_.empty() && receiving_.empty(); }
    uint64_t now() const { return now_; }
    uint64_t cycles_in(uint64_t ns) const { return ns * model_.link_hz() / 1'000'000'000; }

private:
    Model& model_;
    Oscillators& oscillators_;
    Board& board_;
    bool oscillating_ = false;
    bool up_ = true;
    uint64_t now_ = 0;
    std::multimap<uint64_t, Dwords> scheduled_;
    ReceivePort port_;
    Dwords receiving_;
    Tap tap_;
};
