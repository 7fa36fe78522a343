/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Makes full TLS 1.3 handshakes with a server on loopback, many at once, and checks each.
 * Usage: tls-loop full|hello PORT GROUP CERTIFICATE AT_ONCE
 *
 * It does its own cryptography while the server has nothing to do, and leaves that out of a round's
 * seconds. So it can share the server's CPU. With `hello` it hangs up on the server's first answer,
 * which keeps a server busy at little cost to the client.
 */
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <openssl/rand.h>
#include <openssl/ssl.h>

#include "rounds.h"

#define MAX_AT_ONCE 256
#define FLIGHT_BYTES 8192
#define PATIENCE_SECONDS 60

struct connection {
	SSL *tls;
	int socket;
};

static int same_bytes(unsigned char *bytes, int size)
{
	memset(bytes, 0x5a, (size_t)size);
	return 1;
}

static int always_ready(void)
{
	return 1;
}

/* With one key share, the paced card can keep a board's pace on P-384. */
static const RAND_METHOD constant_random = { .bytes = same_bytes, .status = always_ready };

static int new_socket(void)
{
	const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	CHECK(fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) == 0);
	return fd;
}

/* Its hello waits in its output. */
static SSL *new_tls(SSL_CTX *context)
{
	SSL *tls = SSL_new(context);

	CHECK(tls);
	SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
	CHECK(SSL_get_error(tls, SSL_connect(tls)) == SSL_ERROR_WANT_READ);
	return tls;
}

static void send_flight(const struct connection *connection)
{
	char bytes[FLIGHT_BYTES];
	int size = BIO_read(SSL_get_wbio(connection->tls), bytes, sizeof(bytes));

	CHECK(size > 0 && send(connection->socket, bytes, (size_t)size, MSG_NOSIGNAL) == size);
}

/* False at the end of the stream. */
static bool receive(const struct connection *connection)
{
	char bytes[FLIGHT_BYTES];
	int size = (int)recv(connection->socket, bytes, sizeof(bytes), 0);

	CHECK(size >= 0);
	return BIO_write(SSL_get_rbio(connection->tls), bytes, size) > 0;
}

static void prepare_finished(const struct connection *connection)
{
	int result;

	while ((result = SSL_connect(connection->tls)) != 1)
		CHECK(SSL_get_error(connection->tls, result) == SSL_ERROR_WANT_READ && receive(connection));
	CHECK(SSL_shutdown(connection->tls) == 0);
}

/* A server issues a ticket only once it has finished the handshake. */
static void check_and_free(const struct connection *connection)
{
	char complaint[FLIGHT_BYTES]; /* HAProxy's, that no request came */

	while (SSL_read(connection->tls, complaint, sizeof(complaint)) > 0)
		;
	CHECK(SSL_SESSION_has_ticket(SSL_get_session(connection->tls)));
	SSL_free(connection->tls);
	close(connection->socket);
}

/* Returns the seconds for which the server had work. The last answer is awaited first. */
static double shake_hands(SSL_CTX *context, const struct sockaddr_in *server, size_t count)
{
	struct connection all[MAX_AT_ONCE];
	double seconds = 0;

	for (size_t i = 0; i < count; i++)
		all[i] = (struct connection){ new_tls(context), new_socket() };
	seconds -= seconds_now();
	for (size_t i = 0; i < count; i++) {
		CHECK(connect(all[i].socket, (const struct sockaddr *)server, sizeof(*server)) == 0);
		send_flight(&all[i]);
	}
	for (size_t i = count; i-- > 0;)
		CHECK(receive(&all[i]));
	seconds += seconds_now();

	for (size_t i = 0; i < count; i++)
		prepare_finished(&all[i]);
	seconds -= seconds_now();
	for (size_t i = 0; i < count; i++)
		send_flight(&all[i]);
	for (size_t i = count; i-- > 0;)
		while (receive(&all[i]))
			;
	seconds += seconds_now();

	for (size_t i = 0; i < count; i++)
		check_and_free(&all[i]);
	return seconds;
}

static double say_hello(SSL_CTX *context, const struct sockaddr_in *server, size_t count)
{
	double start = seconds_now();
	SSL *tls = new_tls(context);
	char hello[FLIGHT_BYTES], answer[FLIGHT_BYTES];
	int size = BIO_read(SSL_get_wbio(tls), hello, sizeof(hello));
	int sockets[MAX_AT_ONCE];

	for (size_t i = 0; i < count; i++) {
		sockets[i] = new_socket();
		CHECK(connect(sockets[i], (const struct sockaddr *)server, sizeof(*server)) == 0);
		CHECK(send(sockets[i], hello, (size_t)size, MSG_NOSIGNAL) == size);
	}
	/* The server hangs up last, so that none of this is left for it to do later. */
	for (size_t i = count; i-- > 0;) {
		CHECK(recv(sockets[i], answer, sizeof(answer), 0) > 0);
		shutdown(sockets[i], SHUT_WR);
	}
	for (size_t i = 0; i < count; i++) {
		while (recv(sockets[i], answer, sizeof(answer), 0) > 0)
			;
		close(sockets[i]);
	}
	SSL_free(tls);
	return seconds_now() - start;
}

int main(int argc, char **argv)
{
	CHECK(argc == 6);

	const struct sockaddr_in server = { .sin_family = AF_INET,
					    .sin_port = htons((uint16_t)number(argv[2])),
					    .sin_addr = { htonl(INADDR_LOOPBACK) } };
	double (*burst)(SSL_CTX *, const struct sockaddr_in *, size_t) =
		strcmp(argv[1], "hello") == 0 ? say_hello : shake_hands;
	size_t at_once = number(argv[5]);
	SSL_CTX *context = SSL_CTX_new(TLS_client_method());

	CHECK(context && at_once > 0 && at_once <= MAX_AT_ONCE);
	CHECK(RAND_set_rand_method(&constant_random));
	CHECK(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION));
	CHECK(SSL_CTX_set1_groups_list(context, argv[3]));
	CHECK(SSL_CTX_load_verify_file(context, argv[4]));
	CHECK(X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN));
	SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);

	for (size_t count; (count = next_round());) {
		double seconds = 0;

		for (size_t done = 0; done < count; done += at_once)
			seconds += burst(context, &server, count - done < at_once ? count - done : at_once);
		end_round(seconds);
	}
	SSL_CTX_free(context);
}
