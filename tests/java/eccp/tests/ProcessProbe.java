// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

/** What the JVM does not report finely enough about its own process. */
final class ProcessProbe {
    static {
        System.loadLibrary("process-probe");
    }

    private ProcessProbe() {}

    /** Bytes that malloc has handed out and not got back. */
    static native long heapBytes();
}
