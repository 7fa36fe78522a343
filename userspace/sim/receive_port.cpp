#include "receive_port.h"

#include <algorithm>

namespace {

constexpr size_t middle = 2;
constexpr uint32_t undefined_dword = 0x5a5a'5a5a;

}  // namespace

const RxBeat& ReceivePort::offer() {
    if (offered_.valid || waiting_.empty()) return offered_;
    offered_.valid = true;
    offered_.dwords.fill(undefined_dword);
    const bool starts_late = sent_ == 0 && random_() % 100 < mid_beat_percent_;
    if (fill_from(starts_late ? middle : 0) <= middle && !waiting_.empty()) fill_from(middle);
    return offered_;
}

// Returns the first dword that stays free.
size_t ReceivePort::fill_from(size_t place) {
    const Dwords& tlp = waiting_.front();
    const size_t count = std::min(tlp.size() - sent_, offered_.dwords.size() - place);
    std::copy_n(&tlp[sent_], count, &offered_.dwords[place]);
    if (sent_ == 0) offered_.start = place;
    sent_ += count;
    if (sent_ == tlp.size()) {
        offered_.end = place + count - 1;
        waiting_.pop_front();
        sent_ = 0;
    }
    return place + count;
}

void ReceivePort::clear() {
    waiting_.clear();
    sent_ = 0;
    take();
}
