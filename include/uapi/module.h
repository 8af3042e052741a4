/* SPDX-License-Identifier: MIT */
/*
 * What the device tells a client about a module that it has parsed. The client allocates the
 * data segment, fills it, and names it in each launch, so compiled code holds no address.
 *
 * A description is the header, then its kernels, params, symbols and relocations, then
 * @strings_size bytes of names, then the first @init_size bytes of the segment. The rest of
 * the segment is zero.
 */
#ifndef MG_UAPI_MODULE_H
#define MG_UAPI_MODULE_H

#include <linux/types.h>

#define MG_MAX_PTX_SIZE (256u << 20)
#define MG_MAX_ARG_SIZE 32764u
#define MG_MAX_STACK_SIZE (512u << 10)
#define MG_SEGMENT_ALIGN 512u

/* After a kernel, '.pragma "mockgpu_registers COUNT FRAME_SIZE NAME";' gives its cubin's figures. */
#define MG_REGISTERS_PRAGMA "mockgpu_registers"

struct mg_module_desc {
	__u32 nr_kernels;
	__u32 nr_params;
	__u32 nr_symbols;
	__u32 nr_relocs;
	__u32 strings_size;
	__u32 const_size; /* how much of the segment is .const */
	__u64 segment_size; /* .global and .const variables together */
	__u64 init_size;
};

#define MG_KERNEL_USES_HEAP 0x1u
#define MG_KERNEL_NEEDS_CLUSTER 0x2u
#define MG_KERNEL_IS_FLAWED 0x80u /* it will not compile, and trying says why */
#define MG_MAX_CLUSTER_BLOCKS 16u

struct mg_kernel_desc {
	__u32 name; /* offset into the names */
	__u32 first_param;
	__u32 nr_params;
	__u32 arg_size;
	__u32 shared_size; /* static, with that of its callees */
	__u32 local_size; /* of one thread, without recursion */
	__u32 registers;
	__u32 max_threads; /* .maxntid; 0 if there is none */
	__u32 required_block[3]; /* .reqntid; 0 if there is none */
	__u8 flags;
	__u8 required_cluster[3]; /* .reqnctapercluster; 0 if there is none */
};

struct mg_param_desc {
	__u32 offset;
	__u32 size;
};

#define MG_SYMBOL_MANAGED 0x1u

struct mg_symbol_desc {
	__u32 name;
	__u32 flags;
	__u64 offset;
	__u64 size;
};

/* Add the segment's address to the 8 bytes at @offset, which lie within @init_size. */
struct mg_reloc_desc {
	__u64 offset;
};

static inline const struct mg_kernel_desc *mg_desc_kernels(const struct mg_module_desc *desc)
{
	return (const struct mg_kernel_desc *)(desc + 1);
}

static inline const struct mg_param_desc *mg_desc_params(const struct mg_module_desc *desc)
{
	return (const struct mg_param_desc *)(mg_desc_kernels(desc) + desc->nr_kernels);
}

static inline const struct mg_symbol_desc *mg_desc_symbols(const struct mg_module_desc *desc)
{
	return (const struct mg_symbol_desc *)(mg_desc_params(desc) + desc->nr_params);
}

static inline const struct mg_reloc_desc *mg_desc_relocs(const struct mg_module_desc *desc)
{
	return (const struct mg_reloc_desc *)(mg_desc_symbols(desc) + desc->nr_symbols);
}

static inline const char *mg_desc_strings(const struct mg_module_desc *desc)
{
	return (const char *)(mg_desc_relocs(desc) + desc->nr_relocs);
}

static inline const void *mg_desc_init(const struct mg_module_desc *desc)
{
	return mg_desc_strings(desc) + desc->strings_size;
}

static inline __u64 mg_desc_size(const struct mg_module_desc *desc)
{
	return (const char *)mg_desc_init(desc) - (const char *)desc + desc->init_size;
}

#endif
