/* SPDX-License-Identifier: MIT */
/*
 * The device files and the ioctls that a program computes with. Arguments are flat, so that FUSE
 * and a socket can carry them. Padding and unknown flags must be zero, or the call gets EINVAL.
 * After the node has rebooted, every ioctl on a file opened before gets ENODEV.
 *
 *   nvidiactl    what the node has, its health and its settings (uapi/manage.h)
 *   nvidia-uvm   one address space, and the host memory in it
 *   nvidiaN      one channel to GPU N, and that GPU's memory; holds the GPU while it is open
 */
#ifndef MG_UAPI_IOCTL_H
#define MG_UAPI_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* The release of NVIDIA's driver whose answers are modelled. */
#define MG_DRIVER_VERSION "580.178.04"
#define MG_UAPI_VERSION 1

#define MG_MAX_GPUS 16
#define MG_MINOR_CTL 255
#define MG_MINOR_UVM 256
#define MG_FIRST_IRQ 41 /* that GPU 0 shows; the others follow */

#define MG_VERSION_SIZE 16
#define MG_SERIAL_SIZE 16
#define MG_UUID_SIZE 16

struct mg_version {
	char client[MG_VERSION_SIZE]; /* in: MG_DRIVER_VERSION */
	__u32 uapi; /* in: MG_UAPI_VERSION */
	__u32 compatible; /* out; the driver logs a mismatch */
	char driver[MG_VERSION_SIZE]; /* out */
};

#define MG_NODE_HAS_FABRIC 0x1u /* its NVLinks run through switches, which need their manager */
#define MG_NODE_FABRIC_DOWN 0x2u

struct mg_node_info {
	__u32 gpus; /* a bit for each minor that the driver found when it loaded */
	__u32 drained; /* those of them that are hidden from new clients */
	__u32 flags;
	__u32 pad;
	__u64 vm_size; /* how much address space a client should reserve */
};

/* What the driver read when it probed the GPU; it still answers once the GPU is lost. */
struct mg_gpu_info {
	__u32 minor; /* in */
	__u16 pci_device_id; /* names the model: see tables/models.h */
	__u16 pci_domain;
	__u8 pci_bus;
	__u8 pci_slot;
	__u16 pad;
	__u32 nr_nvlinks; /* that are wired up; 0 if none */
	__u8 uuid[MG_UUID_SIZE];
	char serial[MG_SERIAL_SIZE];
};

#define MG_VM_ALIGN (2ull << 20)

struct mg_vm_create {
	__u64 base; /* in: of a range that the client has reserved, aligned to MG_VM_ALIGN */
	__u64 size; /* in: at most vm_size */
	__u64 token; /* out: names the address space to a GPU's file */
};

struct mg_alloc {
	__u64 size; /* in; out: rounded up to whole pages */
	__u64 address; /* out */
	__u64 offset; /* out: host memory's place in the aperture, which the client maps */
	__u32 flags;
	__u32 pad;
};

/* The buffer starts with that many fence words, of salt 0. When its exporter goes, all are reached. */
#define MG_EXPORT_FENCES 0x1u
#define MG_NR_SHARED_FENCES 4096u

/* Lets other address spaces import a buffer, until it is freed. */
struct mg_export {
	__u64 address; /* in: anywhere in it */
	__u64 id; /* out */
	__u64 offset; /* out: of @address within it */
	__u32 flags;
	__u32 pad;
};

/* Gives a buffer with the same pages, which last until both are freed. ESTALE if there is none. */
struct mg_import {
	__u64 id; /* in */
	struct mg_alloc buffer; /* out */
};

/*
 * MG_IOCTL_RESERVE allocates addresses with no memory. This puts the whole of a buffer of VRAM
 * among them, or with a @source of 0, takes it out again. Its pages last until then.
 */
struct mg_map {
	__u64 address;
	__u64 source;
	__u32 gpus; /* a bit for each minor whose kernels may use it; any copy engine may */
	__u32 pad;
};

struct mg_free {
	__u64 address;
};

/*
 * Fails with EBUSY if the compute mode or a drain forbids it, ENOLINK while the fabric is down,
 * and EUSERS past the limit of channels. On a GPU that is lost or awaits a reset it succeeds,
 * and the channel's error word says why nothing will run.
 */
struct mg_channel_create {
	__u64 token; /* in */
	__u64 address; /* in: host memory that holds a zeroed struct mg_channel_page */
	__u64 doorbell_offset; /* out: of the GPU's struct mg_doorbell, in the aperture */
	__u32 id; /* out */
	__u32 salt; /* out: for mg_fence_word() */
};

enum mg_peer_access {
	MG_PEER_NONE,
	MG_PEER_COPY, /* for the copy engine alone */
	MG_PEER_FULL,
};

/* Sets how this channel may reach the address space's memory on GPU @minor, now and later. */
struct mg_peer {
	__u32 minor;
	__u32 access;
};

#define MG_IOCTL_TYPE 'G'
#define MG_MAX_IOCTL_SIZE 4096

/* nvidiactl */
#define MG_IOCTL_VERSION _IOWR(MG_IOCTL_TYPE, 0x00, struct mg_version)
#define MG_IOCTL_NODE_INFO _IOR(MG_IOCTL_TYPE, 0x01, struct mg_node_info)
#define MG_IOCTL_GPU_INFO _IOWR(MG_IOCTL_TYPE, 0x02, struct mg_gpu_info)
/* nvidia-uvm */
#define MG_IOCTL_VM_CREATE _IOWR(MG_IOCTL_TYPE, 0x10, struct mg_vm_create)
#define MG_IOCTL_RESERVE _IOWR(MG_IOCTL_TYPE, 0x15, struct mg_alloc)
#define MG_IOCTL_MAP _IOW(MG_IOCTL_TYPE, 0x16, struct mg_map)
/* nvidia-uvm for host memory; nvidiaN, once it has a channel, for VRAM */
#define MG_IOCTL_ALLOC _IOWR(MG_IOCTL_TYPE, 0x11, struct mg_alloc)
#define MG_IOCTL_FREE _IOW(MG_IOCTL_TYPE, 0x12, struct mg_free)
#define MG_IOCTL_EXPORT _IOWR(MG_IOCTL_TYPE, 0x13, struct mg_export)
#define MG_IOCTL_IMPORT _IOWR(MG_IOCTL_TYPE, 0x14, struct mg_import)
/* nvidiaN */
#define MG_IOCTL_CHANNEL_CREATE _IOWR(MG_IOCTL_TYPE, 0x20, struct mg_channel_create)
#define MG_IOCTL_CHANNEL_DESTROY _IO(MG_IOCTL_TYPE, 0x21) /* frees its VRAM too */
#define MG_IOCTL_PEER _IOW(MG_IOCTL_TYPE, 0x22, struct mg_peer)

#endif
