// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** What the counters tell apart. Later versions may add to these. */
public enum Operation {
    SIGN(LibEccp.OP_SIGN),
    VERIFY(LibEccp.OP_VERIFY),
    KEYGEN(LibEccp.OP_KEYGEN),
    ECDH(LibEccp.OP_ECDH);

    private final int slot;

    Operation(int slot) {
        this.slot = slot;
    }

    static Map<Operation, Long> tabulate(long[] slots) {
        Map<Operation, Long> counts = new EnumMap<>(Operation.class);
        for (Operation operation : values()) {
            counts.put(operation, slots[operation.slot]);
        }
        return Collections.unmodifiableMap(counts);
    }
}
