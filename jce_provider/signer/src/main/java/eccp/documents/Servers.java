// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.ByteArrayOutputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** HTTP requests, each bounded in time and size. A server that keeps failing is asked no more. */
public final class Servers {
    /** How far a server's clock may be from this machine's. */
    public static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

    private static final int ATTEMPTS = 3;
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final int FAILURES_IN_A_ROW = 3;
    private static final int OK = 200;
    private static final int TOO_MANY_REQUESTS = 429;
    private static final int SERVER_ERRORS = 500;

    private record Failures(int count, String last) {}

    /** A failure that may be over in a moment. */
    private static final class Transient extends Exception {
        private static final long serialVersionUID = 1L;

        Transient(String message) {
            super(message);
        }
    }

    private final HttpClient client =
            HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .followRedirects(HttpClient.Redirect.NORMAL)
                    .build();
    private final Map<URI, Failures> failures = new ConcurrentHashMap<>();
    private final Duration timeout;

    public Servers(Duration timeout) {
        this.timeout = timeout;
    }

    /** Empty unless it is an HTTP or HTTPS address. */
    public static Optional<URI> address(String url) {
        try {
            return Optional.of(HttpRequest.newBuilder(new URI(url)).build().uri());
        } catch (URISyntaxException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** A refusal's message continues a sentence that starts with the server's name. */
    public byte[] get(URI address, Limit limit) throws Refusal {
        return ask(HttpRequest.newBuilder(address).build(), limit);
    }

    public byte[] post(URI address, String contentType, byte[] body, Limit limit) throws Refusal {
        return ask(
                HttpRequest.newBuilder(address)
                        .header("Content-Type", contentType)
                        .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                        .build(),
                limit);
    }

    private byte[] ask(HttpRequest request, Limit limit) throws Refusal {
        Failures earlier = failures.get(request.uri());
        if (earlier != null && earlier.count() >= FAILURES_IN_A_ROW) {
            throw new Refusal(earlier.last() + ", and is asked no more in this run");
        }
        try {
            byte[] answer = withRetries(request, limit);
            failures.remove(request.uri());
            return answer;
        } catch (Refusal failure) {
            failures.merge(
                    request.uri(),
                    new Failures(1, failure.getMessage()),
                    (before, now) -> new Failures(before.count() + 1, now.last()));
            throw failure;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Refusal("was not waited for: the run was interrupted");
        }
    }

    private byte[] withRetries(HttpRequest request, Limit limit)
            throws Refusal, InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        for (int attempt = 1; ; attempt++) {
            try {
                return exchange(request, limit, deadline);
            } catch (Transient failure) {
                long pause = attempt * PAUSE.toNanos();
                if (attempt == ATTEMPTS || deadline - System.nanoTime() < 2 * pause) {
                    throw new Refusal(failure.getMessage());
                }
                TimeUnit.NANOSECONDS.sleep(pause);
            }
        }
    }

    /** The client's own timeout would end with the headers, and a body may trickle for ever. */
    private byte[] exchange(HttpRequest request, Limit limit, long deadline)
            throws Refusal, Transient, InterruptedException {
        var body = new ByteArrayOutputStream();
        Consumer<Optional<byte[]>> collector = piece -> piece.ifPresent(append(body, limit));
        var pending =
                client.sendAsync(
                        request,
                        head ->
                                head.statusCode() == OK
                                        ? BodySubscribers.ofByteArrayConsumer(collector)
                                        : BodySubscribers.discarding());
        try {
            int status = pending.get(deadline - System.nanoTime(), NANOSECONDS).statusCode();
            if (status == TOO_MANY_REQUESTS || status >= SERVER_ERRORS) {
                throw new Transient("answered with HTTP status " + status);
            } else if (status != OK) {
                throw new Refusal("answered with HTTP status " + status);
            }
            return body.toByteArray();
        } catch (TimeoutException e) {
            throw new Refusal("did not answer within " + timeout.toSeconds() + " s");
        } catch (ExecutionException e) {
            if (Refusal.cause(e, Refusal.class).isPresent()) {
                throw new Refusal(Refusal.explain(e));
            }
            throw new Transient("cannot be reached: " + describe(e.getCause()));
        } finally {
            pending.cancel(true);
        }
    }

    private static Consumer<byte[]> append(ByteArrayOutputStream body, Limit limit) {
        return piece -> {
            try {
                limit.check("sent an answer that", (long) body.size() + piece.length);
            } catch (Refusal tooLarge) {
                throw tooLarge.unchecked();
            }
            body.writeBytes(piece);
        };
    }

    /** The client's exceptions for these two have no message. */
    private static String describe(Throwable failure) {
        if (Refusal.cause(failure, UnresolvedAddressException.class).isPresent()) {
            return "its host name is unknown";
        }
        return failure instanceof ConnectException ? "no connection" : Refusal.explain(failure);
    }
}
