// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;
import static eccp.tests.Jca.ECDSA;
import static eccp.tests.Jca.MESSAGE;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import eccp.jce.EccpProvider;

import java.security.InvalidKeyException;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;

/** Rounds in which 200 threads do each operation at once. Prints the C heap's size after each. */
final class ManyThreads {
    private ManyThreads() {}

    public static void main(String[] arguments) throws Exception {
        String curve = Jca.cardCurves().get(0);
        KeyPair peer = Jca.generate(ECCP, curve);
        CyclicBarrier together = new CyclicBarrier(Parallel.THREADS);
        Callable<Void> everyOperation =
                () -> {
                    together.await();
                    KeyPair own = Jca.generate(ECCP, curve);
                    byte[] signature = Jca.sign(ECCP, ECDSA, own.getPrivate(), MESSAGE);
                    assertTrue(Jca.verify(ECCP, ECDSA, own.getPublic(), MESSAGE, signature));
                    assertArrayEquals(
                            Jca.agree(ECCP, own.getPrivate(), peer.getPublic()),
                            Jca.agree(ECCP, peer.getPrivate(), own.getPublic()));
                    assertThrows(
                            InvalidKeyException.class, () -> Jca.sign(ECCP, ECDSA, null, MESSAGE));
                    assertTrue(EccpProvider.health().trouble().isEmpty());
                    return null;
                };

        ExecutorService pool = Parallel.newPool();
        List<Long> heapBytes = new ArrayList<>();
        for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
            Parallel.run(pool, Collections.nCopies(Parallel.THREADS, everyOperation));
            heapBytes.add(ProcessProbe.heapBytesAfterCollection());
        }
        System.out.println(heapBytes);
    }
}
