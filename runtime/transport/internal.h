/* SPDX-License-Identifier: MIT */
#ifndef MG_RUNTIME_TRANSPORT_INTERNAL_H
#define MG_RUNTIME_TRANSPORT_INTERNAL_H

#include "transport.h"
#include "uapi/socket.h"

/* Returns a new connection to the device socket, or -errno. */
int mg_node_connect(void);
/* Once a connection has been made. */
const char *mg_node_folder(void);
/* Sends @message with @payload bytes of data, and returns the result of the reply left in it. */
int mg_node_request(int socket, struct mg_socket_message *message, size_t payload, int *passed_fd);

int mg_dev_fd(const struct mg_dev *dev);
/* In a guest, the device files are the kernel module's, and there is no device socket. */
bool mg_node_is_guest(void);
int mg_kernel_aperture(int *aperture);

#endif
