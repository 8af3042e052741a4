/* SPDX-License-Identifier: MIT */
/*
 * A process's way to its node's device files, over FUSE or the device socket. libmockgpu exports
 * this to the project's other libraries and tools, so that all of them reach the same node.
 * Calls return 0 or -errno, and are safe from many threads.
 */
#ifndef MG_RUNTIME_TRANSPORT_H
#define MG_RUNTIME_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/error.h"

#pragma GCC visibility push(default)

struct mg_dev;

/*
 * Opens nvidiaN, MG_MINOR_CTL or MG_MINOR_UVM. With MOCKGPU_NODE unset, the first call starts a
 * private node. On failure, as when the node is down or its driver unloaded, mg_error_detail()
 * says why.
 */
int mg_dev_open(unsigned int minor, struct mg_dev **dev);
void mg_dev_close(struct mg_dev *dev);
/* -ENODEV once the node has rebooted or died. */
int mg_dev_ioctl(struct mg_dev *dev, unsigned long command, void *argument);
/*
 * After an ioctl got -EAGAIN: waits until it is worth repeating, or returns -ETIMEDOUT.
 * No other thread may use @dev meanwhile.
 */
int mg_dev_poll(struct mg_dev *dev, int timeout_ms);

#pragma GCC visibility pop

/* What mg_error_detail() returns. */
extern __thread struct mg_why mg_detail;

/* The node's aperture; a connection that hangs up when the node dies is left in @lifeline. */
int mg_node_aperture(int *aperture, int *lifeline);
void mg_node_drop_aperture(int aperture, int lifeline);
bool mg_node_is_dead(int lifeline);
/* Sleeps while a word of the aperture is @seen, for at most @ns. Returns whether it has changed. */
bool mg_node_sleep(uint32_t *word, uint32_t seen, int64_t ns);
/* Wakes a GPU's firmware, which sleeps on @word of its doorbell. */
void mg_node_kick(unsigned int minor, uint32_t *word);

#endif
