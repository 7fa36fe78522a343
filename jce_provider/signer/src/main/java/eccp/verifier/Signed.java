// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import eccp.documents.Refusal;

import eu.europa.esig.dss.spi.signature.AdvancedSignature;
import eu.europa.esig.dss.validation.SignedDocumentValidator;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A file in one signature format, which has been found safe to give to DSS. */
interface Signed {
    /** The most signatures or time stamps in a file. Each may cost a pass over all of it. */
    int MAX_SIGNATURES = 100;

    /** One for each part that holds signatures. */
    List<SignedDocumentValidator> validators();

    /**
     * DSS says whether what a signature covers is intact. This says, by their ids, which signatures
     * do not cover what the reader will take them to.
     */
    Map<String, Finding> gaps(List<AdvancedSignature> signatures) throws IOException, Refusal;

    /** The format's name in reports, from DSS's name for the signature's level. */
    default String title(String level) {
        return level;
    }

    static void checkCount(int count, int limit, String kind) throws Refusal {
        if (count > limit) {
            throw new Refusal("it has more than " + limit + " " + kind);
        }
    }
}
