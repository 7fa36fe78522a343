/* SPDX-License-Identifier: BSD-2-Clause */
#include "transport.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "eccp_channel.h"

static int close_with(int fd, int result)
{
	close(fd);
	return result;
}

int above_standard_streams(int fd)
{
	if (fd < 0 || fd > STDERR_FILENO)
		return fd;

	int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	return close_with(fd, moved < 0 ? -errno : moved);
}

static int connect_socket(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (strlen(path) >= sizeof(address.sun_path))
		return -ENAMETOOLONG;
	memcpy(address.sun_path, path, strlen(path) + 1);

	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)) != 0)
		return close_with(fd, -errno);
	return fd;
}

static int open_device(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);

	return fd < 0 ? -errno : fd;
}

int transport_open(struct transport *transport, const char *path)
{
	struct stat file;
	struct ucred server = { .uid = geteuid() };

	*transport = (struct transport){ .path = path, .owner = server.uid, .fd = -1 };
	if (stat(path, &file) != 0)
		return -errno;
	transport->is_socket = S_ISSOCK(file.st_mode);
	if (!transport->is_socket && !S_ISCHR(file.st_mode))
		return -ENOTTY;

	int fd = above_standard_streams(transport->is_socket ? connect_socket(path) :
							       open_device(path));

	if (fd < 0)
		return fd;
	if (fstat(fd, &file) != 0)
		return close_with(fd, -errno);
	if (transport->is_socket &&
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &server, &(socklen_t){ sizeof(server) }) != 0)
		return close_with(fd, -errno);
	transport->owner = server.uid;
	transport->fd = fd;
	transport->device = file.st_dev;
	transport->inode = file.st_ino;
	return 0;
}

/* Keys would follow, so a stranger who has taken the path of a dead simulator is refused. */
static int reopen(struct transport *transport)
{
	struct transport fresh;
	int error = transport_open(&fresh, transport->path);

	if (error)
		return error;
	if (fresh.is_socket && fresh.owner != transport->owner && fresh.owner != 0)
		return close_with(fresh.fd, -EPERM);
	if (transport->fd >= 0)
		close(transport->fd);
	fresh.owner = transport->owner;
	*transport = fresh;
	return 0;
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

static int new_socket_channel(int socket)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
		return -errno;

	int error = close_with(pair[1], send_attach(socket, pair[1]));

	return error ? close_with(pair[0], error) : pair[0];
}

static int new_device_channel(int device)
{
	int fd = ioctl(device, ECCP_IOC_NEW_CHANNEL);

	return fd < 0 ? -errno : fd;
}

bool transport_has_ended(int channel)
{
	struct pollfd watch = { .fd = channel, .events = POLLRDHUP };

	return poll(&watch, 1, 0) > 0;
}

/* A daemon may have closed the descriptor, and its number may now be a stranger's. */
static bool is_still_ours(const struct transport *transport)
{
	struct stat file;

	return fstat(transport->fd, &file) == 0 && file.st_dev == transport->device &&
	       file.st_ino == transport->inode;
}

static int make_usable(struct transport *transport)
{
	if (transport->fd < 0)
		return reopen(transport);
	if (!is_still_ours(transport))
		return -EBADF;
	if (!transport->is_socket || !transport_has_ended(transport->fd))
		return 0;

	int error = reopen(transport);

	/* The path may only be missing from a chroot, so that is not the cause. */
	return error == -ENOENT ? -ECONNRESET : error;
}

int transport_new_channel(struct transport *transport)
{
	int error = make_usable(transport);

	if (error)
		return error;
	return above_standard_streams(transport->is_socket ? new_socket_channel(transport->fd) :
							     new_device_channel(transport->fd));
}

ssize_t transport_write(const struct transport *transport, int channel, struct iovec *records,
			size_t count)
{
	struct msghdr message = { .msg_iov = records, .msg_iovlen = count };
	ssize_t written = TEMP_FAILURE_RETRY(
		transport->is_socket ? sendmsg(channel, &message, MSG_DONTWAIT | MSG_NOSIGNAL) :
				       writev(channel, records, (int)count));

	return written < 0 ? -errno : written;
}
