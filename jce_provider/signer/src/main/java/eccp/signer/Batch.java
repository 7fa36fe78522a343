// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Documents.Document;
import eccp.documents.MemoryBudget;
import eccp.documents.Progress;
import eccp.documents.Refusal;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs a task on each document, as many at once as memory allows, and counts the outcomes. */
final class Batch {
    private final List<Document> documents;
    private final String participle;
    private final AtomicInteger doneNow = new AtomicInteger();
    private final AtomicInteger doneEarlier = new AtomicInteger();

    /** {@code participle} says what happens to a document, such as "signed". */
    Batch(List<Document> documents, String participle) {
        this.documents = documents;
        this.participle = participle;
    }

    Batch run(Task task, int jobs) throws InterruptedException {
        var budget = new MemoryBudget();
        var progress = new Progress(documents.size());
        ExecutorService pool = Executors.newFixedThreadPool(jobs);
        for (Document document : documents) {
            pool.execute(() -> runOne(task, document, budget, progress));
        }
        pool.shutdown();
        pool.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS);
        return this;
    }

    boolean isComplete() {
        return doneNow.get() + doneEarlier.get() == documents.size();
    }

    /** Such as "2 of 3". */
    String share() {
        return doneNow + " of " + documents.size();
    }

    /** Empty, or a sentence after a space. */
    String remark() {
        int count = doneEarlier.get();
        return count == 0
                ? ""
                : " %d %s %s already.".formatted(count, count == 1 ? "was" : "were", participle);
    }

    private void runOne(Task task, Document document, MemoryBudget budget, Progress progress) {
        try {
            document.checkReadable();
            Task.Outcome outcome = budget.run(memory -> task.run(document, memory));
            (outcome.earlier() ? doneEarlier : doneNow).incrementAndGet();
            progress.succeeded(document, outcome.description());
        } catch (Exception | OutOfMemoryError | StackOverflowError failure) {
            progress.failed(document, "not " + participle + ": " + Refusal.explain(failure));
        }
    }
}
