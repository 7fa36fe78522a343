// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** One of libeccp's arrays of counts, which are indexed by the operation's number. */
final class OperationCounts {
    final long[] array = new long[LibEccp.OP_LIMIT];

    Map<Operation, Long> toMap() {
        Map<Operation, Long> counts = new EnumMap<>(Operation.class);
        for (Operation operation : Operation.values()) {
            counts.put(operation, array[operation.number]);
        }
        return Collections.unmodifiableMap(counts);
    }
}
