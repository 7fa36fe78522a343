// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Refusal;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;

/** One document in one signature format: how it is signed, extended and read back. */
interface Packaging {
    /** The hash for time stamps on signatures that others made. Every server takes it. */
    DigestAlgorithm STAMP_HASH = DigestAlgorithm.SHA256;

    /** A result's bytes. */
    interface Content {
        void writeTo(OutputStream out) throws IOException, Refusal;
    }

    Content sign(SigningKey key, Evidence evidence)
            throws IOException, GeneralSecurityException, Refusal;

    /** Takes the signatures in a file that {@link #signaturesIn} accepts to a higher level. */
    Content extend(Path signed, Evidence evidence) throws IOException, Refusal;

    /** Oldest first. They are valid only if the file stands for this very document. */
    List<AdvancedSignature> signaturesIn(Path signed, Evidence evidence)
            throws IOException, Refusal;

    /** Of those signatures, the ones that the document itself does not have. */
    default List<AdvancedSignature> added(List<AdvancedSignature> signatures) {
        return signatures;
    }

    /** What follows the format's title in the document's line of progress. */
    default String remark() {
        return "";
    }
}
