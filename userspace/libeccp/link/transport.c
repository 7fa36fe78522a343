/* SPDX-License-Identifier: BSD-2-Clause */
#include "transport.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "eccp_channel.h"
#include "eccp_formats.h"

#define ANY_OWNER ((uid_t)-1)

static int close_with(int fd, int result)
{
	close(fd);
	return result;
}

static int connect_socket(const char *path, struct descriptor *descriptor, uid_t *owner)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct ucred server;

	if (strlen(path) >= sizeof(address.sun_path))
		return -ENAMETOOLONG;
	memcpy(address.sun_path, path, strlen(path) + 1);

	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)) != 0 ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &server, &(socklen_t){ sizeof(server) }) != 0)
		return close_with(fd, -errno);
	/* Keys would follow, so a stranger who has taken the path of a dead simulator is refused. */
	if (*owner != ANY_OWNER && server.uid != *owner && server.uid != 0)
		return close_with(fd, -EPERM);
	if (*owner == ANY_OWNER)
		*owner = server.uid;
	return descriptor_adopt_high(descriptor, fd);
}

/* If it fails, the transport stays as it was. */
static int open_path(struct transport *transport, const char *path)
{
	struct descriptor fresh = { 0 };
	struct stat file;
	int error = -ENOTTY;

	if (stat(path, &file) != 0)
		return -errno;
	if (S_ISSOCK(file.st_mode))
		error = connect_socket(path, &fresh, &transport->owner);
	else if (S_ISCHR(file.st_mode))
		error = descriptor_adopt_high(&fresh, open(path, O_RDWR | O_CLOEXEC | O_NOCTTY));
	if (error)
		return error;
	descriptor_release(&transport->descriptor);
	transport->descriptor = fresh;
	transport->is_socket = S_ISSOCK(file.st_mode);
	return 0;
}

/* A daemon leaves the folder in which it started. */
static void keep_absolute_path(struct transport *transport, const char *path)
{
	char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
	size_t longest = sizeof(((struct sockaddr_un *)NULL)->sun_path) - 1;

	if (folder && strlen(folder) + 1 + strlen(path) <= longest)
		snprintf(transport->path, sizeof(transport->path), "%s/%s", folder, path);
	else
		snprintf(transport->path, sizeof(transport->path), "%s", path);
	free(folder);
}

int transport_open(struct transport *transport, const char *path)
{
	*transport = (struct transport){ .owner = ANY_OWNER };
	keep_absolute_path(transport, path);

	int error = open_path(transport, path);

	if (transport->owner == ANY_OWNER)
		transport->owner = geteuid();
	return error;
}

static int send_attach(int socket, int passed_fd)
{
	union {
		struct eccp_header header;
		char bytes[ECCP_RECORD_ALIGN];
	} record = { .bytes = { 0 } };
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(passed_fd))];
	} control = { .bytes = { 0 } };
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &record, sizeof(record) },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};

	record.header.version = ECCP_CONTRACT_VERSION;
	record.header.op = ECCP_CHANNEL_OP_ATTACH;
	record.header.length = htole16(sizeof(record));
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	control.header.cmsg_len = CMSG_LEN(sizeof(passed_fd));
	memcpy(CMSG_DATA(&control.header), &passed_fd, sizeof(passed_fd));
	return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) < 0 ? -errno : 0;
}

static int new_socket_channel(int socket, struct descriptor *channel)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
		return -errno;

	int error = close_with(pair[1], send_attach(socket, pair[1]));

	return error ? close_with(pair[0], error) : descriptor_adopt_high(channel, pair[0]);
}

static bool has_hung_up(const struct descriptor *socket)
{
	struct pollfd watch = { .fd = socket->number, .events = POLLRDHUP };

	return poll(&watch, 1, 0) > 0;
}

static int make_usable(struct transport *transport)
{
	const struct descriptor *descriptor = &transport->descriptor;
	bool is_ours = descriptor_is_ours(descriptor);

	if (is_ours && !(transport->is_socket && has_hung_up(descriptor)))
		return 0;

	int error = open_path(transport, transport->path);

	/* After a chroot or a change of user, the path is not to blame. */
	if (is_ours)
		return error == -ENOENT ? -ECONNRESET : error;
	return descriptor_is_set(descriptor) && (error == -ENOENT || error == -EACCES) ? -EBADF : error;
}

int transport_new_channel(struct transport *transport, struct endpoint *endpoint)
{
	struct descriptor *channel = &endpoint->descriptor;
	int error = make_usable(transport);
	int fd = transport->descriptor.number;

	if (error)
		return error;
	endpoint->is_socket = transport->is_socket;
	error = transport->is_socket ? new_socket_channel(fd, channel) :
				       descriptor_adopt_high(channel, ioctl(fd, ECCP_IOC_NEW_CHANNEL));
	if (!error && fcntl(channel->number, F_SETFL, O_NONBLOCK) != 0) {
		error = -errno;
		descriptor_release(channel);
	}
	return error;
}

/*
 * Linux names a message's sender only if one of the two sockets asks, and eccp-sim may not have
 * its end yet. Ordinary requests do without, since a seccomp filter need not allow the call.
 */
static void name_administrator(int socket, const struct iovec *records, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint8_t op = ((const struct eccp_header *)records[i].iov_base)->op;

		if (eccp_op_is_administrative(op) || op == ECCP_CHANNEL_OP_SENSORS || op == ECCP_CHANNEL_OP_FLASH)
			(void)setsockopt(socket, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int));
	}
}

ssize_t transport_write(const struct endpoint *endpoint, struct iovec *records, size_t count)
{
	struct msghdr message = { .msg_iov = records, .msg_iovlen = count };
	int fd = endpoint->descriptor.number;

	if (!descriptor_is_ours(&endpoint->descriptor))
		return -EBADF;
	if (endpoint->is_socket)
		name_administrator(fd, records, count);

	ssize_t written = endpoint->is_socket ? sendmsg(fd, &message, MSG_NOSIGNAL) :
						writev(fd, records, (int)count);

	if (written < 0)
		return -errno;
	return written ? written : -EIO;
}

ssize_t transport_read(const struct endpoint *endpoint, void *bytes, size_t size)
{
	if (!descriptor_is_ours(&endpoint->descriptor))
		return -EBADF;

	ssize_t received = read(endpoint->descriptor.number, bytes, size);

	if (received < 0)
		return -errno;
	return received ? received : -ECONNRESET;
}
