// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Documents.Document;
import eccp.documents.MemoryBudget;

/** What a run does with each document. */
interface Task {
    /** {@code earlier} if the result was there already. */
    record Outcome(String description, boolean earlier) {}

    Outcome run(Document document, MemoryBudget.Share memory) throws Exception;
}
