#include "link.h"

#include <utility>

void Link::retrain(bool up) {
    up_ = up;
    scheduled_.clear();
    port_.clear();
    receiving_ = Dwords();
}

Link::Arrivals Link::cycle(bool credit) {
    while (!scheduled_.empty() && scheduled_.begin()->first <= now_)
        port_.push(std::move(scheduled_.extract(scheduled_.begin()).mapped()));
    Pins pins{.rx = port_.offer(), .tx_credit = credit, .tx = {}};
    pins.noise = oscillating_ && oscillators_.sample();
    board_.drive(pins);
    if (up_) model_.cycle(pins);
    board_.sense(pins);
    oscillating_ = pins.noise_enable;
    now_++;

    if (pins.rx_taken) port_.take();
    Arrivals arrivals{.tlp = {}, .interrupt = pins.interrupt};
    if (pins.tx.valid) {
        receiving_.insert(receiving_.end(), pins.tx.dwords.begin(), pins.tx.dwords.end());
        if (pins.tx.last) arrivals.tlp = decode(std::exchange(receiving_, Dwords()));
    }
    if (arrivals.tlp && tap_) tap_(*arrivals.tlp, true);
    return arrivals;
}
